#include "agent/diagnosis.h"

#include "base/text.h"
#include "health/rules.h"

namespace gauger::agent {
namespace {

std::vector<Owner> pods_in(std::span<const Device> family) {
  std::vector<Owner> pods;
  for (const Device& device : family) {
    for (const Tenant& tenant : device.tenants) {
      const Owner& owner = tenant.run.owner;
      const Owner pod{.namespace_name = owner.namespace_name, .pod = owner.pod, .pod_uid = owner.pod_uid};
      if (pod != Owner{} && std::ranges::count(pods, pod) == 0) pods.push_back(pod);
    }
  }
  std::ranges::sort(pods, {}, [](const Owner& pod) { return std::tie(pod.namespace_name, pod.pod, pod.pod_uid); });
  return pods;
}

std::optional<DeviceFailure> failure_of(std::span<const Device> family, Instant now) {
  const Device& device = family.front();
  const auto incident = std::ranges::find_if(device.incidents, [&](const Incident& one) {
    return one.severity == Health::kFailure &&
           (one.rule != health::kSilentRule || now - one.since >= kLongestPardonedSilence);
  });
  if (incident == device.incidents.end()) return std::nullopt;
  return DeviceFailure{.uuid = device.info.uuid,
                       .name = device.info.vendor + " " + std::to_string(device.info.index),
                       .cause = incident->rule + (incident->code ? " " + std::to_string(*incident->code) : ""),
                       .since = incident->since,
                       .account = incident->evidence + (incident->advice.empty() ? "" : "; " + incident->advice),
                       .pods = pods_in(family)};
}

bool is_known_to_work(const Device& device) {
  return device.readings.health != Health::kUnknown && verdict_of(device) != Health::kFailure && !device.warming_up;
}

// It may have devices that are not listed.
bool is_failing_driver(const CollectorStatus& collector) {
  return collector.state == CollectorStatus::State::kFailing &&
         (collector.name == "nvml" || collector.name == "dcmi" || collector.name == "amdgpu");
}

}  // namespace

Diagnosis diagnose(const Snapshot& snapshot) {
  Diagnosis diagnosis{.node = snapshot.node, .simulated = snapshot.simulated};
  const auto families = families_of(std::span(snapshot.devices));
  for (const auto family : families) {
    if (auto failure = failure_of(family, snapshot.time)) diagnosis.failures.push_back(*std::move(failure));
    if (is_known_to_work(family.front())) diagnosis.working.push_back(family.front().info.uuid);
  }
  if (!diagnosis.failures.empty()) {
    diagnosis.verdict = Diagnosis::Verdict::kFailed;
  } else if (!families.empty() && diagnosis.working.size() == families.size() &&
             std::ranges::none_of(snapshot.collectors, is_failing_driver)) {
    diagnosis.verdict = Diagnosis::Verdict::kWell;
  }
  return diagnosis;
}

std::string headline_of(const DeviceFailure& failure) {
  return failure.name + " (" + failure.uuid + ") has failed: " + failure.cause;
}

std::string pods_of(const DeviceFailure& failure) {
  std::vector<std::string> names;
  names.reserve(failure.pods.size());
  for (const Owner& pod : failure.pods)
    names.push_back(pod.pod.empty() ? pod.pod_uid : pod.namespace_name + "/" + pod.pod);
  return names.empty() ? "no pod is on it" : "pods on it: " + join(names, ", ");
}

}  // namespace gauger::agent
