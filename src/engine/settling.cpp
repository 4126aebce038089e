#include "engine/settling.h"

#include <thread>
#include <utility>

namespace gauger::engine {
namespace {

// NVML wants the two samples of a rate more than 100 ms apart.
constexpr Duration kBetweenLooks{150};
constexpr Duration kLongestSettling{2000};

}  // namespace

std::shared_ptr<const Snapshot> settled_snapshot(Source& source) {
  auto settled = std::make_shared<Snapshot>(*source.snapshot());
  const auto deadline = std::chrono::steady_clock::now() + kLongestSettling;
  while (std::ranges::any_of(settled->devices, &Device::warming_up) && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(kBetweenLooks);
    const Snapshot earlier = std::exchange(*settled, *source.snapshot());
    settled->xids.insert(settled->xids.begin(), earlier.xids.begin(), earlier.xids.end());
    settled->events.insert(settled->events.begin(), earlier.events.begin(), earlier.events.end());
  }
  return settled;
}

}  // namespace gauger::engine
