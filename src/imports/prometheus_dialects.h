#pragma once

#include <array>
#include <optional>
#include <set>
#include <span>

#include "imports/prometheus_api.h"
#include "model/device.h"
#include "model/run.h"

// The series of OpenPAI, dcgm-exporter and HAMi: their names, their units and what their labels mean.
namespace gauger::imports::prometheus {

enum class Dialect { kOpenPai, kDcgm, kHami };
inline constexpr std::array<std::string_view, 3> kDialectNames{"openpai", "dcgm", "hami"};

// Ratios run from 0 to 1, memory is in bytes and energy in joules.
enum class Quantity {
  // Of a whole device or slice, though a series that names a holder may have only that holder's part.
  kBusy,
  kMemory,
  // Of one container.
  kOwnBusy,
  kOwnMemory,
  kMemoryLimit,
  // What a scheduler gave a container, and has to give.
  kMemoryGranted,
  kCoresGranted,
  kMemorySize,
  // Of a physical device.
  kEnergy,
  kPower,
};
inline constexpr std::size_t kQuantityCount = static_cast<std::size_t>(Quantity::kPower) + 1;

struct Metric {
  std::string_view name;
  Dialect dialect;
  Quantity quantity;
  // Turns a value into the quantity's unit.
  double scale;
  // A value above this, or below 0, is no reading.
  double most;
  // A free device has this series too.
  bool lists_free;
};

// Of two that give the same quantity, the earlier is believed.
std::span<const Metric> known_metrics();

// What a series is about.
struct Subject {
  const Metric* metric = nullptr;
  Quantity quantity = Quantity::kBusy;
  std::string scrape_job;
  std::string target;
  std::string node;
  // The node is known only by the address that was scraped.
  bool is_node_guessed = false;
  DeviceInfo device;
  std::optional<DeviceInfo> slice;
  // Its key is empty if the series names no holder.
  Run run;
  // Tells apart the containers of a pod, whose figures add up.
  std::string part;
};

struct Naming {
  // Wins over the series' `cluster` label, which wins over `default_cluster`.
  std::string cluster;
  std::string default_cluster;
  // For devices whose series name no model.
  std::string model;
  // From a node's name or address in the series to its name in the books.
  std::map<std::string, std::string, std::less<>> nodes;
};

class Interpreter {
 public:
  explicit Interpreter(const Naming& naming) : naming_(naming) {}

  // Called for all the series of an answer before any is asked about.
  void learn(const Labels& labels);
  // Nothing if it names no device, or is of no known metric.
  std::optional<Subject> subject_of(const Labels& labels) const;

 private:
  void read_dcgm(const Labels& labels, Subject& subject) const;
  void name_run(const Labels& labels, Run& run) const;
  bool is_exporter(const Labels& labels, std::string_view pod) const;

  const Naming& naming_;
  // The pods that were scraped. On a free device their names stand where a holder's would.
  std::set<std::string, std::less<>> exporters_;
};

}  // namespace gauger::imports::prometheus
