#include "plugin/cluster.h"

#include "kube/watch.h"

namespace gauger::plugin {
namespace {

constexpr const char* kLockKey = "hami.io/mutex.lock";
constexpr int kConflict = 409;
constexpr int kMostConflicts = 20;

std::optional<std::string> lock_in(const wire::Json& metadata) {
  const auto annotations = metadata.find("annotations");
  if (annotations == metadata.end() || !annotations->contains(kLockKey)) return std::nullopt;
  return annotations->at(kLockKey).get<std::string>();
}

}  // namespace

std::vector<kube::Pod> Cluster::pods(const std::stop_token& stop) const { return kube::list_pods(*api_, node_, stop); }

std::optional<std::string> Cluster::lock(const std::stop_token& stop) const { return lock_in(node_metadata(stop)); }

void Cluster::annotate_node(const kube::Names& annotations, const std::stop_token& stop) const {
  patch(node_path(), {{"annotations", annotations}}, stop);
}

void Cluster::annotate(const kube::Pod& pod, const kube::Names& annotations) const {
  patch("/api/v1/namespaces/" + kube::escaped(pod.namespace_name) + "/pods/" + kube::escaped(pod.name),
        {{"uid", pod.uid}, {"annotations", annotations}});
}

void Cluster::release_lock(const std::string& held) const {
  for (int conflicts = 0;; ++conflicts) {
    const wire::Json node = node_metadata({});
    if (lock_in(node) != held) return;
    try {
      return patch(node_path(),
                   {{"resourceVersion", node.at("resourceVersion")}, {"annotations", {{kLockKey, nullptr}}}});
    } catch (const kube::Refusal& refusal) {
      if (refusal.status() != kConflict || conflicts == kMostConflicts) throw;
    }
  }
}

wire::Json Cluster::node_metadata(const std::stop_token& stop) const {
  return api_->call({.path = node_path(), .metadata_only = true}, stop).at("metadata");
}

void Cluster::patch(const std::string& path, const wire::Json& metadata, const std::stop_token& stop) const {
  const std::string body = wire::dump({{"metadata", metadata}});
  api_->call({.method = kube::Request::Method::kMergePatch, .path = path, .body = body, .metadata_only = true}, stop);
}

}  // namespace gauger::plugin
