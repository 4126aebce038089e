#pragma once

#include <array>
#include <map>
#include <mutex>

#include "sim/scenario/scene.h"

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

 private:
  using FileVersion = std::array<std::int64_t, 4>;

  struct Meter {
    Duration read_at{};
    double millijoules = 0;
  };

  FileVersion version_on_disk() const;
  void reload_if_replaced();

  const std::filesystem::path file_;
  std::mutex mutex_;
  const Clock* clock_;
  FileVersion version_;
  Scene scene_;
  Duration looked_at_;
  std::map<std::string, Meter> meters_;
};

// What a stand-in exports as `gauger_stand_in`. The name marks it as one, and a call makes it play `stage`.
using Attach = void(const std::shared_ptr<Stage>& stage);

}  // namespace gauger::sim
