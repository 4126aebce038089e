#pragma once

#include <span>

#include "model/snapshot.h"

// The fields that a counters file can name.
namespace gauger::compat {

struct Unit {
  enum class Form { kRounded, kRoundedDown, kSixDecimals };

  // From gauger's unit to this one.
  double factor = 1;
  Form form = Form::kRounded;

  void write(double value, std::string& text) const;
};

struct CounterField {
  enum class Kind {
    // A MIG instance repeats its GPU's value.
    kOfBoard,
    // A MIG instance has its own value, or none.
    kOfSlice,
    // It can only be a label.
    kText,
    // These have labels of their own.
    kXid,
    kXidCount,
    kXidTotal,
    kClockEventCount,
    kClockEventTotal,
    kHealth,
    kPeers,
  };

  // With spaces between them. One that does not begin with `DCGM_` or `dcgm_` lacks `DCGM_FI_`.
  std::string_view names;
  Figure (*read)(const Device&) = nullptr;
  Unit unit = {};
  Kind kind = Kind::kOfBoard;
  std::string_view (*text)(const Device&) = nullptr;

  std::vector<std::string> full_names() const;
};

// DCGM 4.6 counts it from 0 to 100. DCGM 4.7, which brought base units, counts it from 0 to 1 as it does the other.
inline constexpr std::string_view kAmbiguousUtilization = "DCGM_FI_DEV_GPU_UTIL_RATIO";
inline constexpr std::string_view kUtilizationAsRatio = "DCGM_FI_DEV_GPU_UTIL_RATIO_V2";

std::span<const CounterField> counter_fields();
// Null if we cannot serve it.
const CounterField* find_counter_field(std::string_view name);
// Whether DCGM has had this field only since 4.7.
bool came_with_base_units(const CounterField& field);

}  // namespace gauger::compat
