#pragma once

#include <variant>

#include "model/finding_rules.h"
#include "model/report.h"

namespace gauger {

// Named values that back a finding; `monostate` is unknown. The names last as long as the program.
using Figures =
    std::vector<std::pair<std::string_view, std::variant<std::monostate, std::string, double, std::int64_t, bool>>>;

// A piece of waste worth a conversation. Its sentences may quote anybody's words.
struct Finding {
  FindingKind kind = FindingKind::kNeverUsed;
  // All empty for a failed device that nobody held. For a gang, the names that its pods have in common, and no key.
  Run run;
  // Of a fault.
  std::string device_uuid;
  // Sorted.
  std::vector<std::string> nodes;
  // From its first moment in the window to its last.
  Interval time;
  // It was still so when the books were last written, a moment ago.
  bool ongoing = false;
  // `amounts.allocated` is the time lost, and the other amounts are 0.
  Bill lost;
  std::string evidence;
  std::string advice;
  Figures figures;
  // Of a half-started one, as `Shortfalls` has it.
  std::string gang;

  double hours() const { return in_device_hours(lost.amounts.allocated); }
  std::optional<double> cost() const { return lost.cost(); }
  // "Held and never used"
  std::string_view title() const;
  // The same in every window and on every day: the kind, the run or the gang and, for a fault, the device.
  std::string identity() const;
  bool is_owners_doing() const { return kind != FindingKind::kDeviceFault && kind != FindingKind::kGangWait; }
};

struct FindingList {
  // Nothing if none was asked for and the ledger is empty.
  std::optional<Interval> window;
  std::string currency;
  bool simulated = false;
  // Of all that were found, also those past a limit.
  std::size_t count = 0;
  Bill lost;
  // The largest first.
  std::vector<Finding> findings;
};

}  // namespace gauger
