#include "top/words.h"

#include <fmt/format.h>

#include "health/rules.h"
#include "views/figures.h"

namespace gauger::top {

std::string age(Duration length) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(length);
  return seconds.count() <= 0 ? "0s" : format_duration(seconds);
}

Ink ink_of(Health verdict) {
  constexpr std::array kInks{Ink::kFaint, Ink::kGood, Ink::kWarning, Ink::kBad};
  return kInks.at(static_cast<std::size_t>(verdict));
}

std::string model_of(const DeviceInfo& info) {
  if (info.is_slice()) return "└ " + views::name_or_unknown(info.profile);
  for (const std::string_view maker : {"NVIDIA ", "Ascend ", "AMD "}) {
    if (info.model.starts_with(maker)) return info.model.substr(maker.size());
  }
  return views::name_or_unknown(info.model);
}

Phrase state_of(const Device& device, Instant now) {
  const auto loss = std::ranges::find(device.incidents, health::kLostRule, &Incident::rule);
  if (loss != device.incidents.end()) return {"lost " + age(now - loss->since), Ink::kBad};
  if (!device.sample_age) return {"never answered", Ink::kBad};
  if (device.silent) return {"silent " + age(*device.sample_age), Ink::kBad};
  const Health verdict = verdict_of(device);
  if (verdict == Health::kHealthy && device.readings.throttled == true) return {"throttled", Ink::kWarning};
  return {std::string(to_string(verdict)), ink_of(verdict)};
}

std::string memory_of(const Device& device) {
  const Readings& now = device.readings;
  if (device.info.unified_memory) return views::size(now.memory_used_bytes) + " unified";
  if (!now.memory_total_bytes) return views::size(now.memory_used_bytes);
  const auto gibibytes = [](std::optional<std::uint64_t> bytes) {
    if (!bytes) return std::string(views::kUnknown);
    const double number = static_cast<double>(*bytes) / (1 << 30);
    return number > 0 && number < 0.05 ? "<0.1" : fmt::format("{:.1f}", number);
  };
  return fmt::format("{}/{} GiB", gibibytes(now.memory_used_bytes), gibibytes(now.memory_total_bytes));
}

std::string use_of(Figure ratio, bool estimated) { return (estimated ? "~" : "") + views::percent(ratio); }

std::string share_of(const Tenant& tenant) {
  return tenant.share > 0 ? views::percent(share_to_ratio(tenant.share)) : "none";
}

Phrase activity_of(const History& history, const Device& device, const Tenant& tenant) {
  if (tenant.share == 0) return {"guest", Ink::kFaint};
  const auto idleness = history.idleness(device, tenant);
  if (idleness) return {"idle " + age(idleness->length) + (idleness->at_least ? "+" : ""), Ink::kWarning};
  return tenant.utilization_ratio ? Phrase{"busy", Ink::kGood} : Phrase{"unmeasured", Ink::kFaint};
}

// DCMI's manuals give its codes in hexadecimal.
std::string name_of(const Incident& incident) {
  if (!incident.code) return incident.rule;
  return incident.rule == health::kXidRule ? fmt::format("{} {}", incident.rule, *incident.code)
                                           : fmt::format("{} {:#x}", incident.rule, *incident.code);
}

}  // namespace gauger::top
