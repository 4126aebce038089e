#include "agent/failure_events.h"
#include "agent/health_outlets.h"
#include "base/text.h"

namespace gauger::agent {
namespace {

constexpr Duration kHeartbeat = std::chrono::minutes{5};

wire::Json condition_for(const Diagnosis& diagnosis) {
  const auto condition = [&](const char* status, const char* reason, std::string_view message) {
    return wire::Json{{"type", diagnosis.simulated ? "GaugerSimulatedDeviceFailure" : "GaugerDeviceFailure"},
                      {"status", status},
                      {"reason", reason},
                      {"message", note_of(message, diagnosis.simulated)}};
  };
  if (diagnosis.verdict == Diagnosis::Verdict::kWell) return condition("False", "DevicesWork", "no device has failed");
  if (diagnosis.verdict == Diagnosis::Verdict::kInDoubt) {
    return condition("Unknown", "DevicesUnknown",
                     "not every device answers, or there is none; `gauger doctor` says why");
  }
  std::vector<std::string> failures;
  failures.reserve(diagnosis.failures.size());
  for (const DeviceFailure& one : diagnosis.failures) failures.push_back(headline_of(one) + "; " + pods_of(one));
  return condition("True", "DeviceFailed", join(failures, ". "));
}

wire::Json condition_of(const wire::Json& node, const std::string& type) {
  for (const wire::Json& condition : list_at(node, "/status/conditions")) {
    if (condition.value("type", "") == type) return condition;
  }
  return wire::Json::object();
}

class NodeCondition final : public HealthOutlet {
 public:
  NodeCondition(std::shared_ptr<kube::Api> api, const Clock& clock) : api_(std::move(api)), clock_(clock) {}

  void note(const Diagnosis& diagnosis) override { events_.note(diagnosis, clock_.now()); }

  std::string tell(const Diagnosis& diagnosis, const std::stop_token& stop) override {
    const wire::Json node = read_node(*api_, diagnosis.node, stop);
    wire::Json wanted = condition_for(diagnosis);
    const wire::Json old = condition_of(node, wanted.value("type", ""));
    // Only a device that is seen to work has recovered.
    if (diagnosis.verdict == Diagnosis::Verdict::kInDoubt && old.value("status", "") == "True") wanted = old;

    const auto stays = [&](const char* field) { return old.value(field, "") == wanted.value(field, ""); };
    if (!stays("status") || !stays("message") || clock_.uptime() >= next_heartbeat_) {
      const std::string now = api_time(clock_.now()) + "Z";
      wanted["lastHeartbeatTime"] = now;
      if (!stays("status")) wanted["lastTransitionTime"] = now;
      // The server merges conditions by their type, so the others are left alone.
      const wire::Json patch{{"status", {{"conditions", wire::Json::array({wanted})}}}};
      api_->call({kube::Request::Method::kStrategicPatch, node_path(diagnosis.node) + "/status", {}, wire::dump(patch)},
                 stop);
      next_heartbeat_ = clock_.uptime() + kHeartbeat;
    }
    events_.send(*api_, node, stop);
    return wanted.value("type", "") + " is " + wanted.value("status", "");
  }

 private:
  const std::shared_ptr<kube::Api> api_;
  const Clock& clock_;
  FailureEvents events_;
  Duration next_heartbeat_{};
};

}  // namespace

std::unique_ptr<HealthOutlet> node_condition(std::shared_ptr<kube::Api> api, const Clock& clock) {
  return std::make_unique<NodeCondition>(std::move(api), clock);
}

}  // namespace gauger::agent
