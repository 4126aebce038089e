#pragma once

#include <optional>
#include <string_view>

#include "model/share.h"

// The slices that each model can be cut into: MIG's profiles from NVIDIA's MIG user guide, and vNPU templates.
namespace gauger::report {

struct Slice {
  std::string_view name;
  Share share = 0;
  std::int64_t memory_bytes = 0;
};

// The smallest slice of `model` that is less than `held`, and has `headroom` of itself left beyond `memory_bytes` and
// `use`, a part of the whole device.
std::optional<Slice> smaller_slice(std::string_view model, Share held, std::int64_t memory_bytes, double use,
                                   double headroom);

}  // namespace gauger::report
