#pragma once

#include <map>

#include "base/manual_clock.h"
#include "devices/monitor.h"
#include "support/scratch.h"

namespace gauger::devices {

using Files = std::map<std::string, std::string>;

// A /sys and a /proc laid out as the kernel does, and a Monitor that reads them.
// Only root can make a device file, so /dev/null, /dev/zero and their like play the cards' files in /dev/dri.
class AmdTree {
 public:
  AmdTree();

  static std::string bus_id(int card);
  // A PCI device below `bridges`, with these files.
  void add_pci_device(const std::string& bridges, const std::string& bus_id, const Files& files) const;
  // Cards 0 and 1 can be opened.
  void add_card(int card, const Files& files = {}, const std::string& driver = "amdgpu") const;
  void unbind(int card, const std::string& next_driver = "") const;
  std::filesystem::path folder(int card) const { return sys() / "bus/pci/devices" / bus_id(card); }
  void set(int card, const Files& files) const;
  // A read of the file fails, and not for being absent.
  void spoil(int card, const std::string& file) const;
  // `lines` follow those that every open file of the driver has.
  void open(int pid, int descriptor, int card, int client, const std::string& lines, bool display = false) const;
  void add_kfd_node(int number, int card, int gpu_id, int partition = 0) const;
  void write(const Files& files) const;

  std::filesystem::path sys() const { return scratch_.path() / "sys"; }
  std::filesystem::path proc() const { return scratch_.path() / "proc"; }

  // Moves to `time`, and waits for every card.
  const Sample& tick(Duration time);
  const DeviceSample& operator[](std::size_t place) const { return sample_.devices.at(place); }
  const CollectorStatus& status() const { return sample_.collectors.at(0); }

 private:
  test::Scratch scratch_;
  ManualClock clock_;
  Monitor monitor_;
  Sample sample_;
};

}  // namespace gauger::devices
