#pragma once

#include "model/snapshot.h"

namespace gauger::agent {

// A driver that is merely slow for a moment takes no node out of service.
inline constexpr Duration kLongestPardonedSilence = std::chrono::seconds{30};

struct DeviceFailure {
  std::string uuid;
  // `nvidia 0`.
  std::string name;
  // The rule of its oldest failing incident, with the code: `xid 79`.
  std::string cause;
  Instant since;
  // The evidence and the advice, which may change at each tick.
  std::string account;
  // The pods on it and on its slices, each once and in order.
  std::vector<Owner> pods;

  bool operator==(const DeviceFailure& other) const {
    return uuid == other.uuid && cause == other.cause && pods == other.pods;
  }
};

// What a cluster needs to know of a node's devices. Two are equal if it need not be told again.
struct Diagnosis {
  enum class Verdict { kInDoubt, kWell, kFailed };

  std::string node;
  bool simulated = false;
  Verdict verdict = Verdict::kInDoubt;
  std::vector<DeviceFailure> failures;
  // The UUIDs of the physical devices that are known to work.
  std::vector<std::string> working;

  bool operator==(const Diagnosis&) const = default;
};

Diagnosis diagnose(const Snapshot& snapshot);

// `nvidia 0 (GPU-…) has failed: xid 79`.
std::string headline_of(const DeviceFailure& failure);
// `pods on it: team/train, team/serve`, or `no pod is on it`.
std::string pods_of(const DeviceFailure& failure);

}  // namespace gauger::agent
