#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "base/time.h"

namespace gauger {

// The C API has these numbers.
enum class Condition { kDoubleBitEcc, kPcie, kRetiredPages, kThermal, kPower, kNvlink, kXid };

inline constexpr std::array<std::string_view, 7> kConditionNames{
    "double_bit_ecc", "pcie", "retired_pages", "thermal", "power", "nvlink", "xid"};

// A reading above one is a violation. Unless set, they are 10 pages, 100 °C and 250 W, as in go-dcgm.
struct PolicyLimits {
  std::optional<int> retired_pages;
  std::optional<int> temperature_celsius;
  std::optional<int> power_watts;

  bool operator==(const PolicyLimits&) const = default;
};

struct Violation {
  Condition condition = Condition::kXid;
  // The counter's total, the pages of both kinds, the degrees, the whole watts, or the XID.
  std::int64_t value = 0;
  // Of the three conditions that have one.
  std::optional<std::int64_t> limit;
  // Of retired pages: those of them that a double-bit error retired.
  std::optional<std::int64_t> double_bit_pages;
  // Of NVLink: `flit_crc`, `data_crc`, `replay` or `recovery`.
  std::string counter;
};

// What an XID does to a device's health.
enum class XidClass { kIgnored, kApplication, kWarning, kFailure };

inline constexpr std::array<std::string_view, 4> kXidClassNames{"ignored", "application", "warning", "failure"};

struct HealthRules {
  // In place of the built-in classes.
  std::map<int, XidClass> xid_classes;
  // An XID that has not come again for so long clears, even if no reset was seen.
  Duration xid_warning_quiet = std::chrono::minutes{10};
  Duration xid_failure_quiet = std::chrono::hours{24};
};

}  // namespace gauger
