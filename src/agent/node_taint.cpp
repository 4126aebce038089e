#include "agent/health_outlets.h"
#include "agent/node_object.h"
#include "base/log.h"

namespace gauger::agent {
namespace {

class NodeTaint final : public HealthOutlet {
 public:
  explicit NodeTaint(std::shared_ptr<kube::Api> api) : api_(std::move(api)) {}

  std::string tell(const Diagnosis& diagnosis, const std::stop_token& stop) override {
    constexpr int kMostTries = 5;
    for (int tries = 1;; ++tries) {
      try {
        return adjust(diagnosis, stop) ? "the node is tainted" : "the node is not tainted";
      } catch (const kube::Refusal& refusal) {
        if (refusal.status() != kConflict || tries == kMostTries) throw;
      }
    }
  }

 private:
  static constexpr const char* kValue = "set-by-gauger";
  static constexpr const char* kEffect = "NoSchedule";

  // Returns whether the node then has a taint with our key.
  bool adjust(const Diagnosis& diagnosis, const std::stop_token& stop) {
    const std::string key = diagnosis.simulated ? "gauger/simulated-device-failure" : "gauger/device-failure";
    const wire::Json node = read_node(*api_, diagnosis.node, stop);
    wire::Json taints = list_at(node, "/spec/taints");
    // The server allows one taint for each key and effect.
    const auto found = std::find_if(taints.begin(), taints.end(), [&](const wire::Json& taint) {
      return taint.value("key", "") == key && taint.value("effect", "") == kEffect;
    });
    const bool has_one = found != taints.end();
    if (diagnosis.verdict == Diagnosis::Verdict::kFailed && !has_one) {
      taints.push_back({{"key", key}, {"value", kValue}, {"effect", kEffect}});
    } else if (diagnosis.verdict == Diagnosis::Verdict::kWell && has_one && found->value("value", "") == kValue) {
      taints.erase(found);
    } else {
      return has_one;
    }
    // A patch replaces the whole list, so it must fail if the node has changed since we read it.
    const wire::Json patch{{"metadata", {{"resourceVersion", node.at("metadata").at("resourceVersion")}}},
                           {"spec", {{"taints", taints}}}};
    api_->call({kube::Request::Method::kMergePatch, node_path(diagnosis.node), {}, wire::dump(patch)}, stop);
    log_line((has_one ? "lifted the taint " : "set the taint ") + key + " on " + diagnosis.node);
    return !has_one;
  }

  const std::shared_ptr<kube::Api> api_;
};

}  // namespace

std::unique_ptr<HealthOutlet> node_taint(std::shared_ptr<kube::Api> api) {
  return std::make_unique<NodeTaint>(std::move(api));
}

}  // namespace gauger::agent
