#include "imports/tres.h"

#include <fmt/core.h>

#include <array>

#include "base/error.h"
#include "base/text.h"
#include "imports/limits.h"
#include "imports/numbers.h"

namespace gauger::imports {
namespace {

enum Kind { kGpu, kNpu, kShard, kMps };
constexpr std::array<std::string_view, 4> kKindNames{"gpu", "npu", "shard", "mps"};

bool equals_in_any_case(std::string_view text, std::string_view lower) {
  return std::ranges::equal(text, lower, [](char a, char b) { return a == b || a - 'A' + 'a' == b; });
}

std::string_view take_until(std::string_view& text, char mark) {
  const std::string_view taken = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return trim(taken);
}

class Tally {
 public:
  // `name` is such as `gpu` or `gpu:a100`. Names that only look alike, such as `gpumem`, count for nothing.
  void add(std::string_view name, std::string_view count_text, std::string_view entry) {
    const std::string_view kind_name = take_until(name, ':');
    const auto* kind =
        std::ranges::find_if(kKindNames, [&](auto known) { return equals_in_any_case(kind_name, known); });
    if (kind == kKindNames.end()) return;
    const auto count = parse_number<std::int64_t>(count_text);
    if (!count || *count < 0 || *count > kMostDevices) {
      throw Error(fmt::format("the count in {} is not a whole number from 0 to {}", quote(entry), kMostDevices));
    }
    Counts& counts = kinds_[static_cast<std::size_t>(kind - kKindNames.begin())];
    if (name.empty()) {
      if (counts.total) throw Error(quote(entry) + " gives a second total");
      counts.total = *count * kWhole;
    } else if (counts.typed.size() == kMostDeviceTypes || name.size() > kLongestName) {
      throw Error(fmt::format("{} is past the limit of {} types, or of {} bytes in a type's name", quote(entry),
                              kMostDeviceTypes, kLongestName));
    } else {
      counts.typed.push_back({valid_utf8(to_lower(name)), *count * kWhole});
    }
  }

  Accelerators result(int shards_per_gpu) {
    Accelerators found;
    Share sum = 0;
    for (const Kind kind : {kGpu, kNpu, kShard, kMps}) {
      for (DeviceCount& device : kinds_[kind].broken_down()) {
        if (device.count == 0) continue;
        if (kind == kMps || (kind == kShard && shards_per_gpu == 0)) {
          (kind == kMps ? found.has_mps : found.has_unsized_shards) = true;
          continue;
        }
        if (kind == kShard) device.count /= shards_per_gpu;
        scale_if_mig(device);
        sum += device.count;
        const auto same = std::ranges::find(found.devices, device.model, &DeviceCount::model);
        if (same != found.devices.end()) {
          same->count += device.count;
        } else {
          found.devices.push_back(std::move(device));
        }
      }
    }
    if (sum > kMostDevices * kWhole) throw Error("it lists more than " + count_of(kMostDevices, "device"));
    return found;
  }

 private:
  struct Counts {
    // The untyped entry is the total, and only the types that Slurm is told to track are listed beside it.
    std::vector<DeviceCount>& broken_down() {
      Share sum = 0;
      for (const DeviceCount& device : typed) sum += device.count;
      if (total.value_or(sum) > sum) typed.push_back({"", *total - sum});
      if (total.value_or(sum) < sum) {
        std::vector<Share> weights(typed.size());
        std::ranges::transform(typed, weights.begin(), &DeviceCount::count);
        const std::vector<Share> parts = apportion(*total, weights);
        for (std::size_t i = 0; i < typed.size(); ++i) typed[i].count = parts[i];
      }
      return typed;
    }

    std::optional<Share> total;
    std::vector<DeviceCount> typed;
  };

  std::array<Counts, kKindNames.size()> kinds_;
};

}  // namespace

// A MIG type ends in its profile: `3g.20gb`, or as sites also spell it, `3g20gb` or `3g_20gb`. `Ng` counts a GPU's
// compute units, of which most have 7.
void scale_if_mig(DeviceCount& device) {
  const std::string type = to_lower(device.model);
  const std::size_t memory_end = type.rfind("gb");
  if (memory_end == std::string_view::npos) return;
  const std::string_view profile = std::string_view(type).substr(0, memory_end);
  const std::size_t memory_at = profile.find_last_not_of("0123456789") + 1;
  const auto gigabytes = parse_number<int>(profile.substr(memory_at));
  const std::size_t at = profile.substr(0, memory_at).find_last_not_of("._-");
  if (!gigabytes || at == std::string_view::npos || at == 0 || type[at] != 'g' || (at > 1 && is_digit(type[at - 2])))
    return;
  const int units = type[at - 1] - '0';
  if (units < 1 || units > 7) return;
  // Only the A30 has 6 GB to a unit.
  const bool has_four = *gigabytes == 6 * units || type.find("a30") != std::string_view::npos ||
                        type.find("6000") != std::string_view::npos;
  const std::size_t model_end = type.find_last_of("_- ", at);
  device.model.resize(model_end == std::string_view::npos ? 0 : model_end);
  device.count = device.count * units / (has_four && units <= 4 ? 4 : 7);
}

Accelerators parse_tres(std::string_view list, int shards_per_gpu) {
  if (is_absent(list)) return {};
  if (list.ends_with('+')) throw Error(quote(list) + " was cut short by sacct; make the dump with -P");
  constexpr std::string_view kPrefix = "gres/";
  Tally tally;
  while (!list.empty()) {
    const std::string_view entry = take_until(list, ',');
    const std::size_t equals = entry.find('=');
    if (equals == std::string_view::npos)
      throw Error(quote(entry) + " is not a resource and its count, such as gres/gpu=1");
    if (!equals_in_any_case(entry.substr(0, kPrefix.size()), kPrefix)) continue;
    tally.add(entry.substr(kPrefix.size(), equals - kPrefix.size()), entry.substr(equals + 1), entry);
  }
  return tally.result(shards_per_gpu);
}

Accelerators parse_gres(std::string_view list, int shards_per_gpu) {
  // Where slurmctld has lost the name, it prints the number that it makes of the letters of `gpu`.
  constexpr std::string_view kGpuNumber = "7696487";
  Tally tally;
  while (!list.empty()) {
    const std::string_view entry = take_until(list, ',');
    const std::size_t colon = entry.rfind(':');
    const std::string_view name = entry.substr(0, colon);
    tally.add(name == kGpuNumber ? "gpu" : name, colon == std::string_view::npos ? "1" : entry.substr(colon + 1),
              entry);
  }
  return tally.result(shards_per_gpu);
}

}  // namespace gauger::imports
