#pragma once

#include <variant>

#include "devices/nvml_errand.h"
#include "devices/nvml_events.h"

namespace gauger::devices::nvml {

// All that is read of one GPU off the tick, on threads that no other GPU shares. The tick's thread calls it.
class Background {
 public:
  Background(const std::shared_ptr<Context>& context, Device gpu, const std::string& uuid);

  // Starts what is due, and adds the newest results to the tick's `sample`. `lacks_pcie_rates`: GPM will give none.
  void complete(DeviceSample& sample, const Moment& now, bool lacks_pcie_rates);
  // The GPU has been away or has changed its mode.
  void outdate();
  // They outlast the GPU's loss.
  Facts facts() const;
  // Whether each reading has been made once, as of the last `complete`.
  bool settled() const { return settled_; }

 private:
  struct Checkup {
    Wiring wiring;
    Telemetry telemetry;
    Symptoms symptoms;
  };
  struct PcieRates {
    Figure received, sent;
  };
  // When each page was retired for a double-bit error; nothing if the driver will not say.
  using Retirements = std::optional<std::vector<Seconds>>;

  static void check_up(Visit& visit, Device gpu, Checkup& checkup);
  static void time_pcie(Visit& visit, Device gpu, PcieRates& rates);
  void add_checkup(DeviceSample& sample);
  bool add_pcie_rates(Telemetry& telemetry, const Moment& now);
  bool add_recent_retirements(Telemetry& telemetry, const Moment& now);

  std::shared_ptr<Context> context_;
  std::string uuid_;
  // Reading flash can take seconds, which must not hold up what changes often.
  Worker often_, seldom_;
  // For the calls that name another GPU too, and so hang if that one does.
  Worker among_peers_;
  Errand<Checkup> checkup_;
  Errand<PcieRates> pcie_;
  Errand<Facts> facts_;
  Errand<std::monostate> paths_;
  Errand<Retirements> retirements_;
  Errand<bool> inforom_corrupt_;
  XidListener xids_;
  // The last of each figure that a tick has given.
  Telemetry from_ticks_;
  Figure retired_pages_;
  bool settled_ = false;
};

}  // namespace gauger::devices::nvml
