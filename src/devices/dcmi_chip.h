#pragma once

#include "devices/dcmi_line.h"

namespace gauger::devices::dcmi {

class Chip final : public Probe {
 public:
  // `position` stands in for the chip's logic id until that is known.
  Chip(std::shared_ptr<Context> context, Address address, int chips_on_card, int position);

  const Address& address() const { return line_.address(); }

  DeviceInfo placeholder() const override { return info_; }
  std::vector<DeviceSample> read(const Moment& now, const Introduce& introduce) override;
  bool fails_to_identify() const override { return fails_to_identify_; }

  // For one who manages the chip, and takes no readings.
  const std::string& name() const { return name_; }
  Line& line() { return line_; }
  std::optional<unsigned> read_alarm_level(Duration now);

 private:
  // Whether it has described the chip anew.
  bool get_acquainted(Duration now);
  void identify(Duration now);
  void describe();
  void locate();
  Facts read_facts(Duration now);
  void read_power(DeviceSample& chip);
  std::optional<std::vector<ProcessReading>> read_processes();
  std::vector<DeviceSample> read_slices();

  Line line_;
  int chips_on_card_;
  // The driver has given the chip's id, or has refused to. After a refusal it is asked again, seldom.
  bool identified_ = false;
  std::atomic<bool> fails_to_identify_{false};
  Duration next_identification_ = Duration::min();
  bool listed_ = false;
  Duration next_description_ = Duration::min();
  // As the driver spells it: `310P3`, `910B4`, `Ascend910`.
  std::string name_;
  DeviceInfo info_;
  Facts facts_;
  PciDevice pci_;
  Figure rated_clock_mhz_;
  Duration next_rating_ = Duration::min();
  std::vector<DeviceInfo> vnpus_;
};

}  // namespace gauger::devices::dcmi
