#pragma once

#include "devices/amd_sensors.h"
#include "devices/amd_usage.h"
#include "devices/pci.h"
#include "devices/worker.h"

namespace gauger::devices::amd {

// What the driver and its probes share, for as long as any of them lives.
struct Node {
  Node(const std::filesystem::path& sys, const std::filesystem::path& proc);

  std::filesystem::path folder_of(const std::string& bus_id) const;

  const std::filesystem::path sys_root;
  const std::filesystem::path proc_root;
  const std::string driver_version;
  ErrorCount errors{0};
  Census census;
  // The driver names each card here, and counts the changes.
  PciMap places;
  std::atomic<unsigned> changes{0};
};

class Card final : public Probe {
 public:
  // `info` has its identity, index and bus id.
  Card(std::shared_ptr<Node> node, DeviceInfo info);

  DeviceInfo placeholder() const override { return first_info_; }
  std::vector<DeviceSample> read(const Moment& now, const Introduce& introduce) override;

 private:
  // What is measured on another thread.
  struct Traffic {
    std::mutex mutex;
    bool measuring = false;
    std::optional<Duration> asked_at;
    std::pair<Figure, Figure> rates;
  };

  void become(std::string uuid);
  void find_doors();
  void describe();
  DeviceSample lost();
  void read_awake(Duration now, DeviceSample& card);
  void add_traffic(Duration now, DeviceSample& card);

  std::shared_ptr<Node> node_;
  const DeviceInfo first_info_;
  DeviceInfo info_;
  std::filesystem::path folder_;
  Doors doors_;
  PciDevice pci_;
  std::optional<Sensors> sensors_;
  Facts facts_;
  bool has_facts_ = false;
  // The node's count when this card's links were found.
  unsigned changes_ = 0;
  Duration next_description_ = Duration::min();
  Duration next_ecc_ = Duration::min();
  Duration next_traffic_ = Duration::min();
  std::pair<Figure, Figure> ecc_;
  Usage usage_;
  std::shared_ptr<const Roll> roll_;
  std::shared_ptr<Traffic> traffic_ = std::make_shared<Traffic>();
  // Null unless the card can measure its traffic.
  std::unique_ptr<Worker> traffic_worker_;
};

}  // namespace gauger::devices::amd
