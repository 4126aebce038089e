#include "owners/hami_region.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"

namespace gauger::owners {
namespace {

// The file has no version, so only its size tells this layout from the others.
struct RegionLayout {
  struct Slot {
    std::array<std::int32_t, 2> pids;
    std::array<std::uint64_t, 8> used_bytes;
    std::uint32_t is_active;
  };

  std::uint64_t limit_bytes;
  std::array<std::byte, 1072> time_slicing;
  std::array<Slot, 64> slots;
};
static_assert(sizeof(RegionLayout) == 6200);

// No device has a petabyte, and sums of figures below it cannot overflow.
constexpr std::uint64_t kMostRegionBytes = std::uint64_t{1} << 50;

std::uint64_t plausible(std::uint64_t bytes) {
  if (bytes >= kMostRegionBytes) throw Error("its region claims more memory than a device has");
  return bytes;
}

HamiRegion add_up(const RegionLayout& layout) {
  HamiRegion region;
  if (layout.limit_bytes != 0) region.limit_bytes = plausible(layout.limit_bytes);
  for (const RegionLayout::Slot& slot : layout.slots) {
    // One that is not active keeps its old figures.
    if (slot.is_active == 0) continue;
    for (std::size_t i = 0; i < slot.used_bytes.size(); ++i) region.used_bytes[i] += plausible(slot.used_bytes[i]);
  }
  return region;
}

// O_PATH opens nothing, so a FIFO does not wait and a device is not woken.
Descriptor point_at_region(const std::filesystem::path& folder) {
  const Descriptor place(::open(folder.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  Descriptor file(place ? ::openat(place.get(), "vnpu_local_shmem", O_PATH | O_NOFOLLOW | O_CLOEXEC) : -1);
  if (!file && errno != ENOENT) throw system_failure("its region cannot be reached");
  return file;
}

}  // namespace

std::optional<HamiRegion> read_hami_region(const std::filesystem::path& folder) {
  const Descriptor pointer = point_at_region(folder);
  if (!pointer) return std::nullopt;
  struct stat status{};
  if (::fstat(pointer.get(), &status) != 0 || !S_ISREG(status.st_mode)) throw Error("its region is not a plain file");
  if (status.st_size == 0) return std::nullopt;
  if (status.st_size != sizeof(RegionLayout)) {
    throw Error("its region has " + std::to_string(status.st_size) + " bytes, which is no layout that gauger knows");
  }

  const std::string same_file = "/proc/self/fd/" + std::to_string(pointer.get());
  const Descriptor file(::open(same_file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!file) throw system_failure("its region cannot be read");
  RegionLayout layout{};
  if (::pread(file.get(), &layout, sizeof layout, 0) != sizeof layout) throw Error("its region was cut short");
  return add_up(layout);
}

}  // namespace gauger::owners
