#include "top/history.h"

#include "engine/source.h"

namespace gauger::top {
namespace {

// Of the holder's share.
constexpr double kIdleBelow = 0.05;

// Nothing if we cannot tell.
std::optional<bool> is_idle(const Device& device, const Tenant& tenant) {
  if (tenant.share == 0 || !tenant.utilization_ratio) return std::nullopt;
  // A split by memory cannot say which of several holders keeps the device busy.
  const Figure use = tenant.estimated ? device.readings.utilization_ratio : tenant.utilization_ratio;
  if (!use) return std::nullopt;
  return *use < kIdleBelow * share_to_ratio(tenant.share);
}

}  // namespace

Figure figure_of(const Device& device, Measure measure) {
  const Readings& now = device.readings;
  if (measure == Measure::kUse) return now.utilization_ratio;
  if (measure == Measure::kPower) return now.power_watts;
  if (measure == Measure::kHeat) return now.temperature_celsius;
  if (!now.memory_used_bytes || now.memory_total_bytes.value_or(0) == 0) return std::nullopt;
  return static_cast<double>(*now.memory_used_bytes) / static_cast<double>(*now.memory_total_bytes);
}

History::History(std::shared_ptr<const Snapshot> first, Duration interval)
    : now_(std::move(first)), interval_(interval) {
  extend_traces(1, false);
  follow_holders();
}

bool History::record(std::shared_ptr<const Snapshot> snapshot) {
  const Duration passed = snapshot->time - now_->time;
  if (passed == Duration::zero()) return false;
  now_ = std::move(snapshot);
  const bool is_gap = passed < Duration::zero() || passed > engine::tolerance_for(step());
  const auto steps = std::clamp<std::int64_t>((passed + step() / 2) / step(), is_gap ? 2 : 1, kLongestTrace);
  extend_traces(static_cast<std::size_t>(steps), is_gap);
  if (is_gap) spells_.clear();
  follow_holders();
  return true;
}

void History::extend_traces(std::size_t steps, bool is_gap) {
  decltype(traces_) present;
  for (const Device& device : now_->devices) {
    present.insert(traces_.extract(device.info.uuid));
    for (const Measure measure : kMeasures) {
      Trace& trace = present[device.info.uuid].at(static_cast<std::size_t>(measure));
      const Figure between = is_gap || trace.empty() ? std::nullopt : trace.back();
      trace.insert(trace.end(), steps - 1, between);
      trace.push_back(figure_of(device, measure));
      while (trace.size() > kLongestTrace) trace.pop_front();
    }
  }
  traces_ = std::move(present);
}

void History::follow_holders() {
  decltype(spells_) present;
  for (const Device& device : now_->devices) {
    for (const Tenant& tenant : device.tenants) {
      const auto idle = is_idle(device, tenant);
      if (!idle) continue;
      const std::pair key{device.info.uuid, tenant.run.key};
      present.insert(spells_.extract(key));
      Spell& spell = present[key];
      if (!*idle) spell = {.at_least = false};
      if (*idle && !spell.idle_since) spell.idle_since = now_->time;
    }
  }
  spells_ = std::move(present);
}

const Trace& History::trace(const Device& device, Measure measure) const {
  return traces_.at(device.info.uuid).at(static_cast<std::size_t>(measure));
}

std::optional<Idleness> History::idleness(const Device& device, const Tenant& tenant) const {
  const auto found = spells_.find({device.info.uuid, tenant.run.key});
  if (found == spells_.end() || !found->second.idle_since) return std::nullopt;
  return Idleness{now_->time - *found->second.idle_since, found->second.at_least};
}

}  // namespace gauger::top
