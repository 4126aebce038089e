#include "report/slices.h"

#include <algorithm>
#include <array>
#include <map>
#include <string>

#include "model/model_names.h"

namespace gauger::report {
namespace {

struct SliceSize {
  std::string_view name;
  // MIG's compute slots, or AI Cores.
  int units = 0;
  // A MIG profile's name rounds this up, by as much as a fifth.
  std::int64_t mebibytes = 0;
};

struct SlicedModel {
  // For `is_alias_of`. It must tell the model's memory.
  std::string_view alias;
  int units = 0;
  // The smallest first. Those left over have no units.
  std::array<SliceSize, 5> sizes;
};

// The first that matches counts.
constexpr auto kSlicedModels = [] {
  constexpr std::int64_t kGiB = 1024;
  using Sizes = std::array<SliceSize, 5>;
  constexpr Sizes kOf80{{{"1g.10gb", 1, 10 * kGiB},
                         {"1g.20gb", 1, 20 * kGiB},
                         {"2g.20gb", 2, 20 * kGiB},
                         {"3g.40gb", 3, 40 * kGiB},
                         {"4g.40gb", 4, 40 * kGiB}}};
  constexpr Sizes kOf40{{{"1g.5gb", 1, 5 * kGiB},
                         {"1g.10gb", 1, 10 * kGiB},
                         {"2g.10gb", 2, 10 * kGiB},
                         {"3g.20gb", 3, 20 * kGiB},
                         {"4g.20gb", 4, 20 * kGiB}}};
  constexpr Sizes kOf94{{{"1g.12gb", 1, 12 * kGiB},
                         {"1g.24gb", 1, 24 * kGiB},
                         {"2g.24gb", 2, 24 * kGiB},
                         {"3g.47gb", 3, 47 * kGiB},
                         {"4g.47gb", 4, 47 * kGiB}}};
  constexpr Sizes kOf141{{{"1g.18gb", 1, 18 * kGiB},
                          {"1g.35gb", 1, 35 * kGiB},
                          {"2g.35gb", 2, 35 * kGiB},
                          {"3g.71gb", 3, 71 * kGiB},
                          {"4g.71gb", 4, 71 * kGiB}}};
  constexpr Sizes kOf180{{{"1g.23gb", 1, 23 * kGiB},
                          {"1g.45gb", 1, 45 * kGiB},
                          {"2g.45gb", 2, 45 * kGiB},
                          {"3g.90gb", 3, 90 * kGiB},
                          {"4g.90gb", 4, 90 * kGiB}}};
  constexpr Sizes kOf910B3{{{"vir05_1c_16g", 5, 16 * kGiB}, {"vir10_3c_32g", 10, 32 * kGiB}}};
  return std::to_array<SlicedModel>(
      {{"a30", 4, {{{"1g.6gb", 1, 6 * kGiB}, {"2g.12gb", 2, 12 * kGiB}}}},
       {"a100 40gb", 7, kOf40},
       {"a100 80gb", 7, kOf80},
       {"h100 80gb", 7, kOf80},
       {"h100 pcie", 7, kOf80},
       {"h100 nvl", 7, kOf94},
       {"h200", 7, kOf141},
       {"b200", 7, kOf180},
       {"310p3", 8, {{{"vir01", 1, 3072}, {"vir02", 2, 6144}, {"vir04", 4, 12288}}}},
       {"910a", 30, {{{"vir02", 2, 2184}, {"vir04", 4, 4369}, {"vir08", 8, 8738}, {"vir16", 16, 17476}}}},
       {"910b2", 24, {{{"vir03_1c_8g", 3, 8 * kGiB}, {"vir06_1c_16g", 6, 16 * kGiB}, {"vir12_3c_32g", 12, 32 * kGiB}}}},
       {"910b3", 20, kOf910B3},
       {"910b4-1", 20, kOf910B3},
       {"910b4", 20, {{{"vir05_1c_8g", 5, 8 * kGiB}, {"vir10_3c_16g", 10, 16 * kGiB}}}}});
}();

const SlicedModel* sliced_model_named(std::string_view name) {
  // A fleet has few models and many runs.
  thread_local std::map<std::string, const SlicedModel*, std::less<>> known;
  if (const auto found = known.find(name); found != known.end()) return found->second;
  const auto* model =
      std::ranges::find_if(kSlicedModels, [&](const SlicedModel& one) { return is_alias_of(one.alias, name); });
  return known.emplace(name, model == kSlicedModels.end() ? nullptr : model).first->second;
}

}  // namespace

std::optional<Slice> smaller_slice(std::string_view model, Share held, std::int64_t memory_bytes, double use,
                                   double headroom) {
  const SlicedModel* sliced = sliced_model_named(model);
  if (sliced == nullptr) return std::nullopt;
  for (const SliceSize& size : sliced->sizes) {
    const Slice slice{size.name, kWhole * size.units / sliced->units, size.mebibytes << 20};
    if (slice.share == 0 || slice.share >= held) break;
    if (static_cast<double>(memory_bytes) <= static_cast<double>(slice.memory_bytes) * (1 - headroom) &&
        use <= share_to_ratio(slice.share) * (1 - headroom)) {
      return slice;
    }
  }
  return std::nullopt;
}

}  // namespace gauger::report
