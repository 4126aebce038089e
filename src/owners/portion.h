#pragma once

#include <optional>
#include <string>

#include "model/share.h"

namespace gauger::owners {

// What one container was given of one device, in the words of whoever gave it.
struct Portion {
  std::string container;
  // As `device_named` takes them.
  std::string resource;
  std::string id;
  // Koordinator may give this alone.
  std::optional<int> minor;
  // It has the larger of the two.
  Share share = kWhole;
  std::optional<std::uint64_t> memory_bytes;
  // Containers that have one device under one slot have the same part of it.
  std::string slot;
  // It ends before the others start.
  bool is_init = false;

  bool operator==(const Portion&) const = default;
};

}  // namespace gauger::owners
