#include "agent/failure_events.h"

#include <fmt/core.h>

#include "base/log.h"

namespace gauger::agent {

void FailureEvents::note(const Diagnosis& diagnosis, Instant now) {
  const auto text = [&](std::string_view words) { return note_of(words, diagnosis.simulated); };
  for (const std::string& uuid : diagnosis.working) {
    const auto ended = episodes_.extract(uuid);
    if (!ended) continue;
    const Episode& episode = ended.mapped();
    recoveries_[uuid] = now;
    waiting_.push_back({episode.key + "/recovered", {}, true, now, text(episode.device + " works again")});
  }
  for (const DeviceFailure& failure : diagnosis.failures) {
    const auto [place, is_new] = episodes_.try_emplace(failure.uuid);
    Episode& episode = place->second;
    const std::string headline = headline_of(failure);
    if (is_new) {
      // An incident keeps its time when it falls to a warning and rises again.
      const Instant began = std::max(failure.since, recoveries_[failure.uuid]);
      episode.key = fmt::format("{}/{}/{}/{}", diagnosis.node, diagnosis.simulated, failure.uuid,
                                began.time_since_epoch().count());
      episode.device = fmt::format("{} ({})", failure.name, failure.uuid);
      waiting_.push_back(
          {episode.key, {}, false, now, text(fmt::format("{}; {}. {}", headline, pods_of(failure), failure.account))});
    }
    // Those that have left are forgotten, as a failure may outlast any number of pods.
    std::set<std::string> present;
    for (const Owner& pod : failure.pods) {
      if (pod.pod.empty() || pod.namespace_name.empty()) continue;
      const std::string key = fmt::format("{}/{}/{}/{}", episode.key, pod.namespace_name, pod.pod, pod.pod_uid);
      present.insert(key);
      if (episode.told_pods.contains(key)) continue;
      waiting_.push_back({key, pod, false, now, text(fmt::format("{}. {}", headline, failure.account))});
    }
    episode.told_pods = std::move(present);
  }
  while (waiting_.size() > kMostWaiting) waiting_.pop_front();
}

wire::Json FailureEvents::object_of(const Waiting& event, const wire::Json& node) {
  constexpr std::size_t kLongestInstance = 128;
  const wire::Json& metadata = node.at("metadata");
  const std::string node_name = metadata.at("name");
  wire::Json regarding{{"apiVersion", "v1"}, {"kind", "Node"}, {"name", node_name}, {"uid", metadata.at("uid")}};
  if (const auto& pod = event.pod) {
    regarding.update({{"kind", "Pod"}, {"namespace", pod->namespace_name}, {"name", pod->pod}, {"uid", pod->pod_uid}});
  }
  const auto microseconds = 1000 * (event.time.time_since_epoch().count() % 1000);
  return {{"apiVersion", "events.k8s.io/v1"},
          {"kind", "Event"},
          {"metadata", {{"name", fmt::format("gauger.{:016x}", std::hash<std::string>{}(event.key))}}},
          {"eventTime", fmt::format("{}.{:06}Z", api_time(event.time), microseconds)},
          {"type", event.is_recovery ? "Normal" : "Warning"},
          {"reason", event.is_recovery ? "DeviceRecovered" : "DeviceFailed"},
          {"action", "CheckDevices"},
          {"reportingController", "gauger"},
          {"reportingInstance", node_name.substr(0, kLongestInstance)},
          {"regarding", regarding},
          {"note", event.note}};
}

void FailureEvents::send(kube::Api& api, const wire::Json& node, const std::stop_token& stop) {
  for (; !waiting_.empty(); waiting_.pop_front()) {
    const Waiting& event = waiting_.front();
    const std::string place = event.pod ? event.pod->namespace_name : "default";
    const std::string path = "/apis/events.k8s.io/v1/namespaces/" + kube::escaped(place) + "/events";
    try {
      api.call({kube::Request::Method::kPost, path, {}, wire::dump(object_of(event, node))}, stop);
    } catch (const kube::Refusal& refusal) {
      if (refusal.status() == kConflict) continue;
      // A namespace that is being deleted, or has used up its quota, must not hold up the others' Events.
      if (!event.pod || (refusal.status() != 403 && refusal.status() != 404)) throw;
      log_line(fmt::format("the pod {}/{} gets no Event: {}", place, event.pod->pod, refusal.what()));
    }
  }
}

}  // namespace gauger::agent
