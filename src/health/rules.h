#pragma once

#include "health/checks.h"

namespace gauger::health {

struct Rule {
  std::string_view name;
  System system;
  Verdict (*check)(const Subject&);
  // It may hold the placeholder of `for_vendor`.
  std::string_view advice;
  std::string_view clears;
};

inline constexpr std::string_view kLostRule = "lost";
inline constexpr std::string_view kSilentRule = "silent";
inline constexpr std::string_view kResetRequiredRule = "reset_required";
inline constexpr std::string_view kRecoveryActionRule = "recovery_action";
inline constexpr std::string_view kXidRule = "xid";

// Those that judge a device by its readings: all but kXidRule and kDriverRule.
std::span<const Rule> rules();

// For a warning or a failure of the driver's own that no other incident explains. It has no check.
inline constexpr Rule kDriverRule{"driver", System::kDriver, nullptr,
                                  "See the kernel's log and the vendor's own tool for the cause.",
                                  "when the driver finds the device well"};

}  // namespace gauger::health
