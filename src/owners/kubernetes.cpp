#include "owners/kubernetes.h"

#include <condition_variable>
#include <thread>

#include "base/sleep.h"
#include "base/text.h"
#include "kube/controllers.h"
#include "kube/watch.h"
#include "owners/device_ids.h"
#include "owners/hami_region.h"
#include "owners/pod_book.h"

namespace gauger::owners {
namespace {

using namespace std::chrono_literals;
using CollectorState = CollectorStatus::State;

constexpr Duration kKubeletTimeout = 3s;
// The kubelet answers 100 calls a second, for all its clients together.
constexpr Duration kLeastKubeletPause = 200ms;
constexpr Duration kKubeletPauseForNewPods = 1s;
constexpr Duration kKubeletPause = 5s;
constexpr Duration kPauseAfterNoAnswer = 2s;
constexpr std::size_t kDoubtsTold = 3;

void read_regions(Allocation& pod, const std::filesystem::path& hami_root, std::vector<PodBook::Doubt>& doubts) {
  const Owner& owner = pod.run.owner;
  for (auto& [name, ids, devices] : pod.containers) {
    if (devices.empty()) continue;
    try {
      const auto region = read_hami_region(hami_root / "containers" / (owner.pod_uid + "_" + name));
      for (std::size_t i = 0; region && i < std::min(devices.size(), region->used_bytes.size()); ++i) {
        devices[i].reported_bytes = region->used_bytes[i];
        if (region->limit_bytes) devices[i].memory_limit_bytes = region->limit_bytes;
      }
    } catch (const Error& error) {
      doubts.push_back({owner.namespace_name + "/" + owner.pod + ", container " + name, error.what()});
    }
  }
}

std::string doubts_text(const std::vector<PodBook::Doubt>& doubts) {
  std::string text;
  for (std::size_t i = 0; i < std::min(doubts.size(), kDoubtsTold); ++i) {
    text += "; pod " + doubts[i].pod + ": " + doubts[i].reason;
  }
  return doubts.size() > kDoubtsTold ? text + "; and " + std::to_string(doubts.size() - kDoubtsTold) + " more" : text;
}

class Kubernetes final : public Scheduler {
 public:
  Kubernetes(std::shared_ptr<kube::Api> api, KubernetesOptions options, const Clock& clock)
      : api_(std::move(api)), options_(std::move(options)), book_(options_.cluster, options_.labels, clock) {
    const kube::LabelFilter is_payers = [this](std::string_view key) {
      return key == options_.labels.user || key == options_.labels.account;
    };
    pods_ = kube::watch_pods(api_, options_.node, options_.labels.of_pods ? is_payers : nullptr,
                             {told([this](const std::vector<kube::Pod>& pods) { book_.list(pods); }),
                              told([this](const kube::Pod& pod) { book_.change(pod); }),
                              told([this](const kube::Pod& pod) { book_.remove(pod); })});
    namespaces_ =
        kube::watch_namespaces(api_, is_payers,
                               {told([this](const std::vector<kube::Namespace>& all) { book_.names().list(all); }),
                                told([this](const kube::Namespace& one) { book_.names().change(one); }),
                                told([this](const kube::Namespace& one) { book_.names().remove(one); })});
    kubelet_thread_ = std::jthread([this](const std::stop_token& stop) { follow_kubelet(stop); });
    controller_thread_ = std::jthread([this](const std::stop_token& stop) { follow_controllers(stop); });
  }

  void observe(const Sample& sample) override {
    std::map<std::string, std::uint64_t> known;
    for (const DeviceSample& device : sample.devices) {
      if (auto kept = inventory_.memory_bytes.extract(device.info.uuid)) known.insert(std::move(kept));
      if (const auto total = device.readings.memory_total_bytes; total > 0U) known[device.info.uuid] = *total;
    }
    inventory_.memory_bytes = std::move(known);
  }

  Schedule schedule(const std::vector<DeviceInfo>& devices, Duration patience) override {
    if (!std::exchange(has_waited_, true)) wait_for_first_answers(patience);
    const kube::WatchStatus pods = pods_->status();
    const kube::WatchStatus namespaces = namespaces_->status();
    inventory_.devices = devices;
    std::vector<PodBook::Doubt> doubts;
    Schedule schedule{.cluster = options_.cluster, .node = options_.node};

    std::unique_lock lock(mutex_);
    book_.note_contact(is_current(pods));
    schedule.allocations = book_.allocations(inventory_, doubts);
    schedule.status = status_of({pods, namespaces, slices_status_, controllers_status_});
    schedule.other_statuses = {kubelet_status_};
    has_had_pods_ = has_had_pods_ || !schedule.allocations.empty();
    if (schedule.status.state == CollectorState::kWorking && kubelet_gives_devices_ && !has_had_pods_) {
      schedule.status.state = CollectorState::kFailing;
      schedule.status.detail = "the kubelet has pods with devices, but the API server has no pod on " +
                               quote(options_.node) + "; give --node-name as `kubectl get nodes` has it";
    }
    lock.unlock();

    for (Allocation& pod : schedule.allocations) {
      if (!pod.end) read_regions(pod, options_.hami_root, doubts);
    }
    if (schedule.status.state == CollectorState::kWorking) {
      const auto live = std::ranges::count(schedule.allocations, std::optional<Seconds>{}, &Allocation::end);
      schedule.status.detail = count_of(live, "pod") + " on " + options_.node + doubts_text(doubts);
    }
    return schedule;
  }

 private:
  static bool is_current(const kube::WatchStatus& watch) { return watch.listed && watch.problem.empty(); }

  static CollectorStatus status_of(std::initializer_list<kube::WatchStatus> parts) {
    CollectorStatus status{"kubernetes", CollectorState::kWorking};
    for (const kube::WatchStatus& part : parts) {
      status.errors += part.errors;
      if (is_current(part) || status.state == CollectorState::kFailing) continue;
      status.state = CollectorState::kFailing;
      status.detail = part.problem.empty() ? "the API server has not answered yet" : part.problem;
    }
    return status;
  }

  // What a watch calls to have `take` run under the lock.
  template <class Take>
  struct Told {
    Kubernetes* self;
    Take take;

    void operator()(const auto& news) const {
      const std::lock_guard lock(self->mutex_);
      take(news);
      self->has_news_ = true;
      self->changed_.notify_all();
    }
  };
  template <class Take>
  Told<Take> told(Take take) {
    return {this, std::move(take)};
  }

  void wait_for_first_answers(Duration patience) {
    std::unique_lock lock(mutex_);
    const PodNames& names = book_.names();
    changed_.wait_for(lock, patience,
                      [&] { return has_first_answers_ && names.has_listed() && !names.has_questions(); });
  }

  void follow_kubelet(const std::stop_token& stop) {
    do {
      ask_kubelet();
      if (!sleep_for(kLeastKubeletPause, stop)) return;
      std::unique_lock lock(mutex_);
      const bool is_urgent = !has_first_answers_ || book_.awaits_kubelet();
      changed_.wait_for(lock, stop, is_urgent ? kKubeletPauseForNewPods : kKubeletPause,
                        [&] { return std::exchange(has_news_, false) && (is_urgent || book_.awaits_kubelet()); });
    } while (!stop.stop_requested());
  }

  void ask_kubelet() {
    const kube::WatchStatus pods = pods_->status();
    std::unique_lock lock(mutex_);
    book_.note_contact(is_current(pods));
    const PodBook::Question question = book_.question_for_kubelet();
    const bool has_claims = book_.has_claims();
    lock.unlock();

    // Most clusters have no DRA, so its objects are not asked for until a pod needs them.
    if (has_claims && !slice_watch_) watch_slices();
    const kube::WatchStatus slices = slice_watch_ ? slice_watch_->status() : kube::WatchStatus{.listed = true};
    const auto socket = kubelet::pod_resources_socket(options_.kubelet_root);
    std::optional<std::vector<kubelet::Assignment>> assignments;
    std::string problem;
    try {
      assignments = kubelet::list_assignments(socket, kKubeletTimeout);
      if (std::ranges::any_of(*assignments, [](const auto& one) { return !replicated_id(one.id).empty(); })) {
        ReplicaCounts offered = count_replicas(kubelet::list_offered_ids(socket, kKubeletTimeout));
        offered.merge(replicas_);
        replicas_ = std::move(offered);
      }
    } catch (const Error& error) {
      problem = error.what();
    }

    lock.lock();
    if (assignments) book_.take_answer(question, kubelet_portions(*assignments, replicas_, slices_));
    kubelet_gives_devices_ = assignments && !assignments->empty();
    kubelet_status_.state = problem.empty() ? CollectorState::kWorking : CollectorState::kFailing;
    kubelet_status_.detail = problem.empty() ? socket.string() : problem;
    kubelet_status_.errors += problem.empty() ? 0 : 1;
    // Its first list is no failure while it is on its way.
    if (slices.listed || !slices.problem.empty()) slices_status_ = slices;
    has_first_answers_ = has_first_answers_ || (pods.listed && slices.listed);
    changed_.notify_all();
  }

  void watch_slices() {
    const auto keep = [this](const kube::ResourceSlice& slice) { slices_[slice.name] = slice; };
    const auto keep_only = [this, keep](const std::vector<kube::ResourceSlice>& all) {
      slices_.clear();
      std::ranges::for_each(all, keep);
    };
    slice_watch_ = kube::watch_resource_slices(
        api_, options_.node,
        {told(keep_only), told(keep), told([this](const kube::ResourceSlice& slice) { slices_.erase(slice.name); })});
  }

  void follow_controllers(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
      const auto lineage = book_.names().next_question();
      if (!lineage) {
        controllers_status_.problem.clear();
        changed_.notify_all();
        changed_.wait(lock, stop, [&] { return book_.names().has_questions(); });
        continue;
      }
      lock.unlock();
      try {
        kube::Controller top = kube::top_controller(*api_, lineage->namespace_name, lineage->nearest, stop);
        lock.lock();
        lineage->top = std::move(top);
        controllers_status_.problem.clear();
      } catch (const Error& error) {
        sleep_for(kPauseAfterNoAnswer, stop);
        lock.lock();
        controllers_status_ = {true, error.what(), controllers_status_.errors + 1};
      }
    }
  }

  const std::shared_ptr<kube::Api> api_;
  const KubernetesOptions options_;
  // The tick's own.
  Inventory inventory_;
  bool has_waited_ = false;
  bool has_had_pods_ = false;
  // The kubelet thread's own.
  ReplicaCounts replicas_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  PodBook book_;
  std::map<std::string, kube::ResourceSlice> slices_;
  CollectorStatus kubelet_status_{"kubelet", CollectorState::kFailing, "it has not answered yet"};
  kube::WatchStatus slices_status_{.listed = true};
  kube::WatchStatus controllers_status_{.listed = true};
  bool kubelet_gives_devices_ = false;
  bool has_news_ = false;
  bool has_first_answers_ = false;

  // These use all of the above, so they end first.
  std::unique_ptr<kube::Watch> pods_;
  std::unique_ptr<kube::Watch> namespaces_;
  std::unique_ptr<kube::Watch> slice_watch_;
  std::jthread kubelet_thread_;
  std::jthread controller_thread_;
};

}  // namespace

std::unique_ptr<Scheduler> watch_kubernetes(std::shared_ptr<kube::Api> api, KubernetesOptions options,
                                            const Clock& clock) {
  return std::make_unique<Kubernetes>(std::move(api), std::move(options), clock);
}

}  // namespace gauger::owners
