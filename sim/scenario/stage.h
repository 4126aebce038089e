#pragma once

#include <array>
#include <mutex>

#include "sim/scenario/meters.h"
#include "sim/scenario/xids.h"

namespace gauger::sim {

// Plays a scenario file, and takes up a new one when the file is replaced. Called from any thread.
class Stage {
 public:
  // Throws an Error with the file, line and cause.
  Stage(std::filesystem::path file, const Clock& clock);

  Scene scene();
  // Time stands still from now on, and the clock is not used again.
  void stop();

  // The device's energy counter.
  std::uint64_t millijoules(const Scene& now, const Device& device);
  Meters& meters() { return meters_; }
  // It is given the XIDs that come while it lives, each when a scene is first asked for after it.
  std::shared_ptr<XidQueue> new_xid_queue();

 private:
  using FileVersion = std::array<std::int64_t, 4>;

  FileVersion version_on_disk() const;
  void reload_if_replaced();
  void happen_now(const Fault& fault);

  const std::filesystem::path file_;
  std::mutex mutex_;
  const Clock* clock_;
  FileVersion version_;
  Scene scene_;
  Duration looked_at_;
  // The latest time that has been played, which a clock that steps back does not lower.
  Duration played_until_{};
  Meters meters_;
  std::vector<std::weak_ptr<XidQueue>> xid_queues_;
};

// What a stand-in exports as `gauger_stand_in`. The name marks it as one, and a call makes it play `stage`.
using Attach = void(const std::shared_ptr<Stage>& stage);

}  // namespace gauger::sim
