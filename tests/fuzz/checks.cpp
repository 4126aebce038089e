#include "checks.h"

#include <fstream>
#include <iostream>

#include "base/temporary_folder.h"
#include "base/text.h"

namespace gauger::fuzz {

void expect(bool holds, std::string_view rule) {
  if (holds) return;
  std::cerr << "broken rule: " << printable(rule) << '\n';
  std::abort();
}

bool unless_refused(const std::function<void()>& action) {
  static const bool is_wordy = std::getenv("GAUGER_FUZZ_REFUSALS") != nullptr;
  try {
    action();
    return true;
  } catch (const Error& error) {
    const std::string message = error.what();
    expect(!message.empty() && printable(message) == message, "a refusal is one printable line, unlike: " + message);
    if (is_wordy) std::cerr << "refused: " << message << '\n';
    return false;
  }
}

void never_refused(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    expect(false, std::string("what was read can be used, but: ") + error.what());
  }
}

const std::filesystem::path& folder() {
  static const TemporaryFolder temporary;
  return temporary.path();
}

std::filesystem::path write_file(std::string_view name, std::string_view content) {
  std::filesystem::path path = folder() / name;
  // Some file systems write a file out as soon as it is cut to nothing, so it is cut to its new length instead.
  std::ofstream(path, std::ios::app).close();
  expect((std::ofstream(path, std::ios::in) << content << std::flush).good(), "TMPDIR can be written to");
  std::filesystem::resize_file(path, content.size());
  return path;
}

}  // namespace gauger::fuzz
