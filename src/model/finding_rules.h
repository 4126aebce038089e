#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/field.h"

namespace gauger {

enum class FindingKind {
  kNeverUsed,
  kGoneIdle,
  kLowUse,
  kUnusedDevices,
  kOversized,
  kNoShare,
  kDeviceFault,
  kGangWait,
};

inline constexpr std::array<std::string_view, 8> kFindingKindNames{
    "never_used", "gone_idle", "low_use", "unused_devices", "oversized", "no_share", "device_fault", "gang_wait"};

constexpr std::string_view to_string(FindingKind kind) { return kFindingKindNames.at(static_cast<std::size_t>(kind)); }
// Throws UsageError.
FindingKind finding_kind_named(std::string_view name);

// Work of which nothing is said. A run must meet every condition.
struct Exemption {
  // Met by any of its shell patterns.
  struct Condition {
    Field field = Field::kUser;
    std::vector<std::string> patterns;
  };

  std::vector<Condition> conditions;
  // None means all.
  std::vector<FindingKind> kinds;
  // Only for a run that has held devices for less than this.
  std::optional<Seconds> shorter_than;

  bool covers(const Run& run, Seconds held_for, FindingKind kind) const;
};

// docs/findings.md explains each.
struct FindingRules {
  Seconds shortest_job = 30 * kMinute;
  double least_hours = 0.25;
  double idle_ratio = 0.01;
  Seconds never_used_after = kHour;
  Seconds gone_idle_after = 4 * kHour;
  double low_use_ratio = 0.25;
  double slice_headroom_ratio = 0.2;
  std::vector<Exemption> exemptions;
};

}  // namespace gauger
