#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>

namespace gauger::owners {

// What HAMi's slicing library keeps in a container's shared-memory file. The container can write anything there.
struct HamiRegion {
  // For each of its devices; nothing if it has none.
  std::optional<std::uint64_t> limit_bytes;
  // By the device's place among the container's own.
  std::array<std::uint64_t, 8> used_bytes{};

  bool operator==(const HamiRegion&) const = default;
};

// Reads the file in a container's folder. Nothing if it has not been written yet. Throws an Error that says why it
// is not to be believed. It never waits, follows a link, or opens anything but a plain file.
std::optional<HamiRegion> read_hami_region(const std::filesystem::path& folder);

}  // namespace gauger::owners
