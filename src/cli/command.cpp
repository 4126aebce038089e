#include "cli/command.h"

#include <cstdio>
#include <cstdlib>

#include "base/error.h"
#include "base/text.h"

namespace gauger::cli {

std::vector<std::string> Arguments::values(std::string_view name) const {
  const auto found = flags_.find(name);
  return found == flags_.end() ? std::vector<std::string>{} : found->second;
}

std::vector<std::string> Arguments::items(std::string_view name) const {
  std::vector<std::string> all;
  for (const std::string& list : values(name)) {
    for (const std::string_view item : split(list, ',')) all.emplace_back(trim(item));
  }
  return all;
}

std::string Arguments::value(std::string_view name) const { return has(name) ? values(name).back() : ""; }

std::string Arguments::format(const std::vector<std::string_view>& known) const {
  std::string name = has("format") ? to_lower(value("format")) : has("json") ? "json" : "text";
  if (has("json") && name != "json") throw UsageError("--json and --format disagree; give one");
  if (std::ranges::count(known, name) == 0) {
    throw UsageError("unknown format " + quote(name) + "; there are " + join(known, ", "));
  }
  return name;
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw system_failure("cannot write the output");
  }
}

void leave(int status) {
  std::fflush(nullptr);
  std::_Exit(status);
}

}  // namespace gauger::cli
