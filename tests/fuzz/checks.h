#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace gauger::fuzz {

// Unless it holds, ends the program so that libFuzzer keeps the input.
void expect(bool holds, std::string_view rule);

// Whether `action` ran through. It may throw an Error of one printable line, and nothing else. GAUGER_FUZZ_REFUSALS
// has that line printed.
bool unless_refused(const std::function<void()>& action);

// For what is wrong if it is refused, such as reading back our own output.
void never_refused(const std::function<void()>& action);

// A private one, which lasts as long as the program.
const std::filesystem::path& folder();

// Writes a file in that folder, and returns its path.
std::filesystem::path write_file(std::string_view name, std::string_view content);

}  // namespace gauger::fuzz
