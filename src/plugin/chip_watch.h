#pragma once

#include <exception>
#include <map>
#include <mutex>
#include <thread>

#include "plugin/complaint.h"
#include "plugin/offer.h"

namespace gauger::plugin {

// Makes every call to the driver, on a thread of its own: it follows the chips' health, lets containers share them,
// and destroys idle vNPUs. The destructor waits for that thread, which may be stuck.
class ChipWatch {
 public:
  struct Pace {
    Duration health;
    // Zero leaves the vNPUs alone.
    Duration idle_vnpus;
  };

  ChipWatch(const std::string& library, Config config, Pace pace);

  // Nothing until the driver has listed a chip. Never waits for the driver, and offers nothing as healthy while that
  // hangs. Throws an Error if the configuration lacks the chips' model. Called from any thread.
  std::optional<Offer> offer() const;

 private:
  struct Watched {
    devices::AscendChip chip;
    bool is_healthy = false;
    int silences = 0;
    bool is_shared = false;
    std::vector<devices::Vnpu> idle;
    Complaint of_sharing;
    Complaint of_vnpus;
  };

  void run(const std::stop_token& stop);
  bool look();
  void take_in(const std::vector<devices::AscendChip>& chips);
  static void judge(Watched& watched);
  void share(Watched& watched);
  void destroy_idle_vnpus(Watched& watched);

  devices::AscendChips driver_;
  const Config config_;
  const Pace pace_;
  const Model* model_ = nullptr;
  // Those of the last list that was given.
  std::vector<Watched> watched_;
  std::map<std::string, Complaint> strangers_;
  Complaint of_driver_;
  Duration next_sweep_{};

  mutable std::mutex mutex_;
  std::optional<Offer> offer_;
  std::exception_ptr failure_;
  std::optional<Duration> busy_since_;
  mutable Complaint of_hang_;
  std::jthread thread_;
};

}  // namespace gauger::plugin
