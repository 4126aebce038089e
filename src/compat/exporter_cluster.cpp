#include "compat/exporter_cluster.h"

#include <regex>

#include "base/text.h"
#include "kube/watch.h"
#include "owners/kubelet_portions.h"

namespace gauger::compat {
namespace {

// A watch's objects, by a key that `key_of` makes.
template <class Object, auto key_of>
class Mirror {
 public:
  kube::Observer<Object> observer() {
    const auto listed = [this](std::vector<Object> objects) {
      const std::scoped_lock lock(mutex_);
      objects_.clear();
      for (Object& object : objects) keep(std::move(object));
    };
    const auto changed = [this](Object object) {
      const std::scoped_lock lock(mutex_);
      keep(std::move(object));
    };
    const auto deleted = [this](const Object& object) {
      const std::scoped_lock lock(mutex_);
      objects_.erase(key_of(object));
    };
    return {listed, changed, deleted};
  }

  template <class Reader>
  auto read(Reader reader) const {
    const std::scoped_lock lock(mutex_);
    return reader(objects_);
  }

 private:
  void keep(Object object) {
    std::string key = key_of(object);
    objects_.insert_or_assign(std::move(key), std::move(object));
  }

  mutable std::mutex mutex_;
  std::map<std::string, Object> objects_;
};

std::string key_of_pod(const kube::Pod& pod) { return pod.namespace_name + "/" + pod.name; }
std::string key_of_slice(const kube::ResourceSlice& slice) { return slice.name; }

class WatchedDetails final : public PodDetails {
 public:
  WatchedDetails(const KubernetesOptions& options, const std::string& node, const std::shared_ptr<kube::Api>& api)
      : shows_uid_(options.shows_uid) {
    kube::LabelFilter labels;
    if (options.shows_labels) {
      labels = [allows = options.allows_label](std::string_view key) { return !allows || allows(key); };
    }
    if (labels || shows_uid_) watches_.push_back(kube::watch_pods(api, node, labels, pods_.observer()));
    if (options.reads_claims) watches_.push_back(kube::watch_resource_slices(api, node, slices_.observer()));
  }

  void complete(PodOnDevice& pod) const override {
    pods_.read([&](const auto& pods) {
      const auto found = pods.find(pod.namespace_name + "/" + pod.pod);
      if (found == pods.end()) return;
      if (shows_uid_) pod.uid = found->second.uid;
      pod.labels = found->second.labels;
    });
  }

  std::string uuid_of(const kubelet::Assignment::Claim& claim) const override {
    return slices_.read([&](const auto& slices) { return owners::uuid_of(claim, slices); });
  }

  std::string problem() const override {
    for (const auto& watch : watches_) {
      if (auto status = watch->status(); status.errors > 0 && !status.problem.empty()) return std::move(status.problem);
    }
    return "";
  }

 private:
  const bool shows_uid_;
  Mirror<kube::Pod, key_of_pod> pods_;
  Mirror<kube::ResourceSlice, key_of_slice> slices_;
  std::vector<std::unique_ptr<kube::Watch>> watches_;
};

}  // namespace

std::unique_ptr<PodDetails> watch_pod_details(const KubernetesOptions& options, const std::string& node,
                                              const std::filesystem::path& kubeconfig,
                                              const settings::Environment& environment) {
  if (!options.shows_uid && !options.shows_labels && !options.reads_claims) return nullptr;
  return std::make_unique<WatchedDetails>(options, node, kube::connect(kubeconfig, environment));
}

std::function<bool(std::string_view)> matcher_of(const std::vector<std::string>& expressions) {
  if (expressions.empty()) return nullptr;
  std::vector<std::regex> patterns;
  for (const std::string& expression : expressions) {
    try {
      patterns.emplace_back(expression);
    } catch (const std::regex_error&) {
      throw UsageError(quote(expression) + " is not a regular expression in ECMAScript's syntax");
    }
  }
  return [patterns = std::move(patterns)](std::string_view key) {
    return std::ranges::any_of(patterns,
                               [&](const std::regex& one) { return std::regex_search(key.begin(), key.end(), one); });
  };
}

}  // namespace gauger::compat
