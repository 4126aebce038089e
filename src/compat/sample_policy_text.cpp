#include <fmt/format.h>

#include "compat/sample_lines.h"
#include "compat/sample_text.h"

namespace gauger::compat {
namespace {

constexpr std::size_t kPolicyColumn = 11;

// In the order of Condition.
constexpr auto kConditionTitles =
    std::to_array<std::string_view>({"Double-bit ECC error", "PCI error", "Max Retired Pages Limit", "Thermal Limit",
                                     "Power Limit", "Nvlink Error", "XID Error"});
static_assert(kConditionTitles.size() == kConditionNames.size());

// DCGM's field for the total of an NVLink counter.
Whole field_id(std::string_view counter) {
  if (counter == "flit_crc") return 409;
  if (counter == "data_crc") return 419;
  if (counter == "replay") return 429;
  if (counter == "recovery") return 439;
  return std::nullopt;
}

// The members of go-dcgm's struct for the condition, in order.
std::string data_of(const Violation& violation) {
  switch (violation.condition) {
    case Condition::kDoubleBitEcc:
      return fmt::format("Device {}", violation.value);
    case Condition::kNvlink:
      return fmt::format("{} {}", number_text(field_id(violation.counter)), violation.value);
    case Condition::kRetiredPages:
      return fmt::format("{} {}", violation.value - violation.double_bit_pages.value_or(0),
                         number_text(violation.double_bit_pages));
    default:
      return std::to_string(violation.value);
  }
}

}  // namespace

std::string violation_text(const Snapshot& snapshot, const Event& event, const settings::Zone& zone) {
  if (!event.violation) return "";
  Lines lines(kPolicyColumn);
  lines.number("GPU", recorded_id(snapshot, event.device_uuid, event.device_index));
  lines.text("Error", kConditionTitles.at(static_cast<std::size_t>(event.violation->condition)));
  lines.text("Timestamp", time_text(to_seconds(event.time), zone));
  lines.text("Data", "{" + data_of(*event.violation) + "}");
  lines.text("Detail", event.message);
  if (event.holders) lines.holders(*event.holders);
  if (event.id != 0) lines.number("Event", event.id);
  lines.mark_if_simulated(snapshot);
  return lines.finish();
}

}  // namespace gauger::compat
