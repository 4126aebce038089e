#include "profile/verdict_words.h"

#include <cmath>
#include <span>

#include "base/text.h"
#include "profile/json_writer.h"

namespace gauger::profile {

std::string percent(double ratio) { return rounded(std::round(ratio * 100)) + "%"; }

std::string rounded(double number) {
  const double scale = number >= 100 ? 1 : number >= 10 ? 10 : 100;
  std::string text;
  append_number(text, std::round(number * scale) / scale);
  return text;
}

std::string size_of(double bytes) {
  for (const std::string_view unit : {" B", " KiB", " MiB", " GiB"}) {
    if (bytes < 1024) return rounded(bytes).append(unit);
    bytes /= 1024;
  }
  return rounded(bytes) + " TiB";
}

std::string cpus_of(double count) { return rounded(count) + (rounded(count) == "1" ? " CPU" : " CPUs"); }

std::string listed(const std::vector<std::string>& names) {
  constexpr std::size_t kMost = 4;
  if (names.size() < 2) return join(names, "");
  const std::size_t first = std::min(names.size(), kMost) - 1;
  const std::string last = names.size() > kMost ? std::to_string(names.size() - first) + " more" : names.back();
  return join(std::span(names).first(first), ", ") + " and " + last;
}

bool is_npu(const DeviceDescription& device) { return device.vendor == "ascend"; }

std::string device_name(const DeviceDescription& device) {
  return (is_npu(device) ? "NPU " : "GPU ") + std::to_string(device.index);
}

std::string reworded_for_npus(std::string advice) {
  using Words = std::pair<std::string_view, std::string_view>;
  for (const auto& [from, to] :
       {Words{" a GPU", " an NPU"}, Words{"GPU", "NPU"}, Words{"CUDA_VISIBLE_DEVICES", "ASCEND_RT_VISIBLE_DEVICES"}}) {
    for (auto at = advice.find(from); at != std::string::npos; at = advice.find(from, at + to.size())) {
      advice.replace(at, from.size(), to);
    }
  }
  return advice;
}

}  // namespace gauger::profile
