#pragma once

#include <mutex>
#include <set>

#include "compat/exporter_pods.h"
#include "settings/settings.h"

namespace gauger::compat {

// dcgm-exporter's Kubernetes flags.
struct KubernetesOptions {
  bool is_on = false;
  // Empty for the one under `kubelet_root`.
  std::filesystem::path socket;
  // Beside NVIDIA's and AMD's own.
  std::vector<std::string> resources;
  bool shows_replicas = false;
  bool shows_uid = false;
  bool shows_labels = false;
  // Which of a pod's labels; all if it is empty.
  std::function<bool(std::string_view key)> allows_label;
  bool reads_claims = false;
};

// What only the API server knows. Any thread may call it, and it never waits.
class PodDetails {
 public:
  virtual ~PodDetails() = default;
  // Adds the UID and the labels, as far as they are wanted and known.
  virtual void complete(PodOnDevice& pod) const = 0;
  // Empty if it is not known.
  virtual std::string uuid_of(const kubelet::Assignment::Claim& claim) const = 0;
  // Empty while it keeps up with the cluster.
  virtual std::string problem() const = 0;
};

// What the kubelet last said of its pods' devices.
class KubeletPods {
 public:
  using Ask = std::function<std::vector<kubelet::Assignment>()>;

  // A kubelet that restarts takes no labels away, and one that we cannot reach leaves no old ones for long.
  static constexpr Duration kKeptFor = std::chrono::minutes{1};

  // `details` may be null. `clock` outlives it.
  KubeletPods(KubernetesOptions options, Ask ask, std::unique_ptr<PodDetails> details, const Clock& clock);

  // From one thread, which it may keep waiting. A failure is logged once.
  void refresh();

  // These two never wait for the kubelet.
  std::vector<PodOnDevice> on(const Snapshot& snapshot);
  std::vector<std::string> troubles() const;

 private:
  bool is_wanted(const kubelet::Assignment& assignment) const;
  void warn_of_stranger(const kubelet::Assignment& assignment);

  const KubernetesOptions options_;
  const Ask ask_;
  const std::unique_ptr<PodDetails> details_;
  const Clock& clock_;
  std::string logged_problem_;

  mutable std::mutex mutex_;
  std::vector<kubelet::Assignment> assignments_;
  Duration answered_{};
  std::string failure_;
  // The resources that have had an id which names no device.
  std::set<std::string> strangers_;
};

}  // namespace gauger::compat
