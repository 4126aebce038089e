#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"

namespace gauger {

struct Invocation {
  // The program is looked for on PATH. No shell sees these.
  std::vector<std::string> arguments;
  // `NAME=value` is added to our own environment; a bare `NAME` is taken out of it.
  std::vector<std::string> environment;
  std::optional<Duration> timeout;
};

// Runs a program and hands over its standard output as it comes. Throws an Error, with the first line of the
// program's standard error, if it cannot start, fails or overruns. The program never outlives the call.
void run_program(const Invocation& invocation, const std::function<void(std::string_view)>& on_output);

// The same, returning the output, which may be `limit` bytes at most.
std::string output_of(const Invocation& invocation, std::size_t limit);

bool is_on_path(std::string_view program);

}  // namespace gauger
