#pragma once

#include "health/counters.h"
#include "model/snapshot.h"

namespace gauger::health {

// A physical device, as a rule sees it.
struct Subject {
  const Device& device;
  const Telemetry& figures;
  const Counters& counters;
  bool has_slices = false;
};

struct Finding {
  Health severity = Health::kWarning;
  std::string evidence;
  std::optional<std::int64_t> code;
  // In place of the rule's.
  std::string_view advice;
};

// No findings if all is well, and nothing at all if the readings cannot tell.
using Verdict = std::optional<std::vector<Finding>>;

inline Verdict well() { return std::vector<Finding>{}; }
inline Verdict warn(std::string evidence, std::string_view advice = {}) {
  return std::vector<Finding>{{Health::kWarning, std::move(evidence), std::nullopt, advice}};
}
inline Verdict fail(std::string evidence, std::string_view advice = {}) {
  return std::vector<Finding>{{Health::kFailure, std::move(evidence), std::nullopt, advice}};
}

// Its driver has just told of it, and it is not lost.
inline bool is_present(const Device& device) {
  return !device.silent && !device.symptoms.lost && device.readings != Readings{};
}

// One for each rule. docs/health.md has their limits.
namespace checks {

Verdict lost(const Subject& subject);
Verdict silent(const Subject& subject);
Verdict reset_required(const Subject& subject);
Verdict recovery_action(const Subject& subject);
Verdict alarm(const Subject& subject);
Verdict error_code(const Subject& subject);
Verdict inforom(const Subject& subject);
Verdict thermal_slowdown(const Subject& subject);
Verdict power_cap(const Subject& subject);
Verdict power_unreadable(const Subject& subject);

Verdict double_bit_ecc(const Subject& subject);
Verdict retirement_pending(const Subject& subject);
Verdict retired_pages(const Subject& subject);
Verdict retiring_fast(const Subject& subject);
Verdict remap_pending(const Subject& subject);
Verdict remap_failed(const Subject& subject);
Verdict remapped_rows(const Subject& subject);
Verdict memory_unrepairable(const Subject& subject);

Verdict pcie_replays(const Subject& subject);
Verdict nvlink_down(const Subject& subject);
Verdict nvlink_crc(const Subject& subject);
Verdict nvlink_errors(const Subject& subject);
Verdict nvlink5_errors(const Subject& subject);
Verdict nvlink_past_errors(const Subject& subject);
Verdict nvlink_bit_errors(const Subject& subject);
Verdict nvlink_recoveries(const Subject& subject);
Verdict fabric_manager(const Subject& subject);
Verdict fabric_health(const Subject& subject);

}  // namespace checks
}  // namespace gauger::health
