#pragma once

#include "kube/api.h"
#include "kube/objects.h"

namespace gauger::plugin {

// All that the plugin asks of the API server, about one node. Any thread may call it. It throws as Api::call does.
class Cluster {
 public:
  Cluster(std::shared_ptr<kube::Api> api, std::string node) : api_(std::move(api)), node_(std::move(node)) {}

  const std::string& node() const { return node_; }
  // Whole and of this moment.
  std::vector<kube::Pod> pods(const std::stop_token& stop = {}) const;
  // The text of HAMi's lock on the node. Throws if there is no such node.
  std::optional<std::string> lock(const std::stop_token& stop = {}) const;

  void annotate_node(const kube::Names& annotations, const std::stop_token& stop) const;
  // Fails if another pod has taken its name.
  void annotate(const kube::Pod& pod, const kube::Names& annotations) const;
  // Unless it is no longer `held`.
  void release_lock(const std::string& held) const;

 private:
  wire::Json node_metadata(const std::stop_token& stop) const;
  std::string node_path() const { return "/api/v1/nodes/" + kube::escaped(node_); }
  void patch(const std::string& path, const wire::Json& metadata, const std::stop_token& stop = {}) const;

  std::shared_ptr<kube::Api> api_;
  std::string node_;
};

}  // namespace gauger::plugin
