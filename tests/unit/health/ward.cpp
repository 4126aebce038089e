#include "ward.h"

namespace gauger::health {
namespace {

const Readings kWell{.health = Health::kHealthy, .power_watts = 60, .temperature_celsius = 30};

std::string name_of(const std::string& rule, std::optional<std::int64_t> code) {
  return code ? rule + " " + std::to_string(*code) : rule;
}

}  // namespace

Ward::Ward(HealthRules rules, PolicyLimits limits) : examiner_(std::make_unique<Examiner>(std::move(rules), limits)) {
  devices.push_back({.info = {.uuid = "GPU-a", .index = 2, .vendor = "nvidia"}, .sample_age = 0s, .readings = kWell});
}

Device& Ward::add_slice(int instance, Share fraction) {
  DeviceInfo info{.uuid = "MIG-" + std::to_string(devices.size()), .parent_uuid = "GPU-a", .fraction = fraction};
  info.instance = instance;
  return devices.emplace_back(Device{.info = info, .sample_age = 0s, .readings = kWell});
}

void Ward::lose() {
  gpu().readings = {.health = Health::kFailure};
  gpu().symptoms = {.lost = true};
  figures() = {};
}

void Ward::bring_back() {
  gpu().readings = kWell;
  gpu().symptoms = {};
}

XidReport& Ward::xid(int code, std::string text, std::optional<Duration> age) {
  const Instant time = age ? snapshot.time - *age : snapshot.time + 1ms;
  return xids_.emplace_back(XidReport{
      .time = time, .device_uuid = "GPU-a", .code = code, .text = std::move(text), .earlier = age.has_value()});
}

Lines Ward::tick(Duration step) {
  snapshot = {.time = snapshot.time + step, .uptime = snapshot.uptime + step, .devices = devices};
  snapshot.xids.swap(xids_);
  examiner_->examine(snapshot);
  events.insert(events.end(), snapshot.events.begin(), snapshot.events.end());
  Lines lines;
  if (devices.empty()) return lines;
  for (const Incident& one : seen().incidents) {
    lines.push_back(name_of(one.rule, one.code) + " " + std::string(to_string(one.severity)));
  }
  return lines;
}

Lines Ward::run(Duration length, Duration step) {
  for (; length > step; length -= step) tick(step);
  return tick(length);
}

void Ward::restart(HealthRules rules) {
  examiner_ = std::make_unique<Examiner>(std::move(rules), PolicyLimits{});
  examiner_->recall(events);
  told_ = events.size();
}

Lines Ward::news() {
  Lines lines;
  for (; told_ < events.size(); ++told_) lines.push_back(line_of(events[told_]));
  return lines;
}

Tenant job(const std::string& user, const std::string& id, Share share) {
  return {.run = {.key = "slurm/" + id, .owner = {.user = user, .job = id}}, .share = share, .source = "slurm"};
}

std::string line_of(const Event& event) {
  if (event.violation) {
    const Violation& violation = *event.violation;
    const std::string counter = violation.counter.empty() ? "" : " " + violation.counter;
    return name_of(std::string(kConditionNames[static_cast<int>(violation.condition)]) + counter, violation.value);
  }
  const std::string name = name_of(event.rule, event.code);
  if (event.kind == kIncidentOpened) return "opened " + name + " " + std::string(to_string(*event.severity));
  return event.kind == kIncidentCleared ? "cleared " + name : event.kind;
}

Lines users_of(const Event& event) {
  Lines users;
  for (const Holder& holder : *event.holders) users.push_back(holder.owner.user);
  return users;
}

}  // namespace gauger::health
