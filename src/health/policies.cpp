#include "health/policies.h"

#include "health/wording.h"

namespace gauger::health {
namespace {

struct CounterPolicy {
  Condition condition;
  Figure Telemetry::* figure;
  const char* counter;
  const char* subject;
};

constexpr auto kCounterPolicies = std::to_array<CounterPolicy>({
    {Condition::kDoubleBitEcc, &Telemetry::ecc_double_volatile, "", "double-bit ECC errors"},
    {Condition::kPcie, &Telemetry::pcie_replays, "", "PCIe replays"},
    {Condition::kNvlink, &Telemetry::nvlink_flit_crc_errors, "flit_crc", "NVLink flit CRC errors"},
    {Condition::kNvlink, &Telemetry::nvlink_data_crc_errors, "data_crc", "NVLink data CRC errors"},
    {Condition::kNvlink, &Telemetry::nvlink_replay_errors, "replay", "NVLink replay errors"},
    {Condition::kNvlink, &Telemetry::nvlink_recovery_errors, "recovery", "NVLink recovery errors"},
});

struct LimitPolicy {
  Condition condition;
  std::optional<int> PolicyLimits::* limit;
  int default_limit;
  Figure (*read)(const Device&);
  const char* unit;
};

Figure pages_retired_on(const Device& device) {
  const Figure& single = device.telemetry.retired_pages_single;
  const Figure& twice = device.telemetry.retired_pages_double;
  return single || twice ? Figure(single.value_or(0) + twice.value_or(0)) : std::nullopt;
}
Figure temperature(const Device& device) { return device.readings.temperature_celsius; }
Figure power(const Device& device) { return device.readings.power_watts; }

constexpr auto kLimitPolicies = std::to_array<LimitPolicy>({
    {Condition::kRetiredPages, &PolicyLimits::retired_pages, 10, pages_retired_on, " retired pages"},
    {Condition::kThermal, &PolicyLimits::temperature_celsius, 100, temperature, " C"},
    {Condition::kPower, &PolicyLimits::power_watts, 250, power, " W"},
});

Event tell_of_crossing(const LimitPolicy& policy, const Device& device, double reading, int limit, Herald& herald) {
  Violation violation{.condition = policy.condition, .value = whole(reading), .limit = limit};
  const Figure& twice = device.telemetry.retired_pages_double;
  if (policy.condition == Condition::kRetiredPages && twice) violation.double_bit_pages = whole(*twice);
  const std::string what = whole_text(reading) + policy.unit + ", above the limit of " + std::to_string(limit);
  return herald.violation(std::move(violation), what, {});
}

}  // namespace

bool sets_limit(const PolicyLimits& limits, Condition condition) {
  return std::ranges::any_of(kLimitPolicies, [&](const LimitPolicy& policy) {
    return policy.condition == condition && (limits.*policy.limit).has_value();
  });
}

void tell_of_rises(const Telemetry& figures, const Counters& counters, Herald& herald) {
  for (const CounterPolicy& policy : kCounterPolicies) {
    if (!counters[policy.figure].rose()) continue;
    const std::int64_t total = whole(*(figures.*policy.figure));
    herald.violation({.condition = policy.condition, .value = total, .counter = policy.counter},
                     policy.subject + (" rose to " + std::to_string(total)), {Blame::Who::kAlsoJustLeft});
  }
}

void Breaches::check(const Device& device, const PolicyLimits& limits, Duration uptime, Herald& herald) {
  for (const LimitPolicy& policy : kLimitPolicies) {
    const int limit = (limits.*policy.limit).value_or(policy.default_limit);
    const Figure reading = policy.read(device);
    const bool beyond = reading && whole(*reading) > limit;
    const auto known = breaches_.find(policy.condition);
    if (known == breaches_.end()) {
      if (beyond) breaches_[policy.condition] = {tell_of_crossing(policy, device, *reading, limit, herald), uptime};
      continue;
    }
    Breach& breach = known->second;
    breach.within_since = reading && !beyond ? std::optional(breach.within_since.value_or(uptime)) : std::nullopt;
    if (beyond) breach.is_in_force = true;
    if (!breach.within_since || uptime - *breach.within_since < kRearmAfter) continue;
    breach.is_in_force = false;
    const bool pauses = policy.condition == Condition::kPower && !limits.power_watts;
    if (!pauses || uptime - breach.told_at >= kDefaultPowerPause) breaches_.erase(known);
  }
}

std::vector<Event> Breaches::in_force() const {
  std::vector<Event> events;
  events.reserve(breaches_.size());
  for (const auto& [condition, breach] : breaches_) {
    if (breach.is_in_force) events.push_back(breach.event);
  }
  return events;
}

}  // namespace gauger::health
