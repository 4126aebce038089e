#include "model/finding.h"

#include <fnmatch.h>

#include "base/error.h"
#include "base/text.h"

namespace gauger {

FindingKind finding_kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kFindingKindNames, name);
  if (found == kFindingKindNames.end()) {
    throw UsageError("unknown kind " + quote(name) + "; there are " + join(kFindingKindNames, ", "));
  }
  return static_cast<FindingKind>(found - kFindingKindNames.begin());
}

bool Exemption::covers(const Run& run, Seconds held_for, FindingKind kind) const {
  // Leave to waste is no reason to hide a broken device.
  if (kinds.empty() ? kind == FindingKind::kDeviceFault : std::ranges::count(kinds, kind) == 0) return false;
  if (shorter_than && held_for >= *shorter_than) return false;
  return std::ranges::all_of(conditions, [&](const Condition& condition) {
    const std::string& name = value_of(run, condition.field);
    return !name.empty() && std::ranges::any_of(condition.patterns, [&](const std::string& pattern) {
      return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
    });
  });
}

std::string_view Finding::title() const {
  // In the order of FindingKind.
  static constexpr auto kTitles = std::to_array<std::string_view>(
      {"Held and never used", "Gone idle", "Low use", "Some devices unused", "Fits a smaller slice",
       "Use without a share", "Lost to a device's fault", "Half-started gang"});
  return kTitles.at(static_cast<std::size_t>(kind));
}

std::string Finding::identity() const {
  std::string identity(to_string(kind));
  if (!run.key.empty()) identity.append("/").append(run.key);
  if (!gang.empty()) identity.append(run.owner.cluster.empty() ? "" : "/" + run.owner.cluster).append("/" + gang);
  // A device that has never given its UUID is told apart only by its node.
  if (!device_uuid.empty()) identity.append("/").append(join(nodes, ",")).append("/").append(device_uuid);
  return identity;
}

}  // namespace gauger
