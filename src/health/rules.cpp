#include "health/rules.h"

#include "health/wording.h"

namespace gauger::health {
namespace {

constexpr std::string_view kReplace = "Drain the device and ask the vendor to replace it.";
constexpr std::string_view kResetWhenFree = "Reset the device{reset} when its jobs have ended.";
constexpr std::string_view kCheckLinks =
    "Drain the device and reset it{reset}. If this comes again, have its links checked.";

constexpr std::string_view kAnswers = "when the device answers again";
constexpr std::string_view kWithdrawn = "when the driver no longer reports it";
constexpr std::string_view kQuietMinute = "after 60 s without a rise";
constexpr std::string_view kCountRestarts = "when a reset starts the count again";
constexpr std::string_view kReplaced = "when the device is replaced";

using enum System;

constexpr auto kRules = std::to_array<Rule>({
    {kLostRule, kDriver, checks::lost, kRebootAdvice, kAnswers},
    {kSilentRule, kDriver, checks::silent,
     "See the kernel's log. If the driver stays hung, drain the node and reboot it.", kAnswers},
    {kResetRequiredRule, kDriver, checks::reset_required, kResetAdvice, kAnswers},
    {kRecoveryActionRule, kDriver, checks::recovery_action, kResetAdvice, "when the driver asks for nothing"},
    {"alarm", kDriver, checks::alarm, "Drain the chip, see what `npu-smi info -t health` says, and reset it{reset}.",
     kWithdrawn},
    {"error_code", kDriver, checks::error_code, "See what `npu-smi info -t health` says of the code.", kWithdrawn},

    {"double_bit_ecc", kMemory, checks::double_bit_ecc, kResetAdvice, kCountRestarts},
    {"retirement_pending", kMemory, checks::retirement_pending, kResetWhenFree, "when a reset has retired the page"},
    {"retired_pages", kMemory, checks::retired_pages, kReplace, kReplaced},
    {"retiring_fast", kMemory, checks::retiring_fast, kReplace, "when at most 1 page was retired in the last 7 days"},
    {"remap_pending", kMemory, checks::remap_pending, kResetWhenFree, "when a reset has remapped the row"},
    {"remap_failed", kMemory, checks::remap_failed, kReplace, kWithdrawn},
    {"remapped_rows", kMemory, checks::remapped_rows, "Plan to have the device replaced.", kReplaced},
    {"memory_unrepairable", kMemory, checks::memory_unrepairable, kReplace, kWithdrawn},

    {"pcie_replays", kPcie, checks::pcie_replays, "If this goes on, reseat the card and check its riser.",
     "when the replays of the last 60 s are within the limit"},
    {"nvlink_down", kNvlink, checks::nvlink_down, kCheckLinks, "when the links are up"},
    {"nvlink_crc", kNvlink, checks::nvlink_crc, kCheckLinks, kQuietMinute},
    {"nvlink_errors", kNvlink, checks::nvlink_errors, kCheckLinks, kQuietMinute},
    {"nvlink5_errors", kNvlink, checks::nvlink5_errors, kCheckLinks, kQuietMinute},
    {"nvlink_past_errors", kNvlink, checks::nvlink_past_errors, kResetWhenFree, kCountRestarts},
    {"nvlink_bit_errors", kNvlink, checks::nvlink_bit_errors, kCheckLinks, "when the rate is within the limit"},
    {"nvlink_recoveries", kNvlink, checks::nvlink_recoveries, kCheckLinks, kCountRestarts},
    {"fabric_manager", kNvlink, checks::fabric_manager, "Check that nvidia-fabricmanager runs, and see its log.",
     "when the GPU has joined the fabric"},
    {"fabric_health", kNvlink, checks::fabric_health, "Drain the device, and see the fabric manager's log.",
     kWithdrawn},

    {"inforom", kInforom, checks::inforom, "Ask the vendor to flash the InfoROM. Jobs can go on.",
     "when the InfoROM passes its next check"},
    {"thermal_slowdown", kThermal, checks::thermal_slowdown, "Check the fans, the airflow and the room's temperature.",
     kQuietMinute},
    {"power_cap", kPower, checks::power_cap,
     "Nothing is broken: a busy device runs at its cap. Raise the cap for more speed.", kQuietMinute},
    {"power_unreadable", kPower, checks::power_unreadable, "See the kernel's log, and check the power cables.",
     "when the power can be read"},
});

}  // namespace

std::span<const Rule> rules() { return kRules; }

}  // namespace gauger::health
