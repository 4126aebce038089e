#include "sampler/suspects.h"

#include "base/text.h"

namespace gauger::sampler {

std::string suspects_in(const profile::Plan& plan) {
  std::vector<std::string> names;
  for (const auto& collector : plan.collectors) {
    if (!collector.library.empty()) names.push_back(quote(collector.name));
  }
  if (names.empty()) return "";
  return std::string("; the likely cause is ") + (names.size() == 1 ? "your collector " : "one of your collectors ") +
         join(names, ", ");
}

}  // namespace gauger::sampler
