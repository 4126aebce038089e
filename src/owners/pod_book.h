#pragma once

#include <unordered_set>

#include "owners/kubelet_portions.h"
#include "owners/pod_grants.h"
#include "owners/pod_names.h"

namespace gauger::owners {

// The pods of one node, from their binding to a little after their end. It asks nobody, and is told what happens.
class PodBook {
 public:
  // An ended pod is in so many seconds of schedules, by which the books have surely seen it.
  static constexpr Duration kShownAfterEnd = std::chrono::seconds{12};

  PodBook(std::string cluster, OwnerLabels labels, const Clock& clock)
      : cluster_(std::move(cluster)), names_(std::move(labels)), clock_(clock) {}

  void list(const std::vector<kube::Pod>& pods);
  void change(const kube::Pod& pod);
  void remove(const kube::Pod& pod);
  // Whether the three above are being called as things happen.
  void note_contact(bool is_in_contact);

  PodNames& names() { return names_; }
  bool has_claims() const;

  // The pods that the kubelet's next answer may be about, by UID, and whether it has surely heard of each.
  using Question = std::map<std::string, bool>;
  Question question_for_kubelet() const;
  void take_answer(const Question& question, const PortionsByName& answer);
  // A pod that asks for devices may have some that we do not know of.
  bool awaits_kubelet() const;

  struct Doubt {
    // `NAMESPACE/POD`.
    std::string pod;
    std::string reason;
  };
  // Adds to `doubts` why pods are not billed as their annotations say.
  std::vector<Allocation> allocations(const Inventory& inventory, std::vector<Doubt>& doubts);

 private:
  struct Entry {
    // Without devices.
    Allocation allocation;
    PodNames::Payer own_payer;
    std::shared_ptr<Lineage> lineage;
    // The first that were believed.
    std::vector<Portion> annotated;
    std::string disbelief;
    std::vector<Portion> by_kubelet;
    bool asks_for_devices = false;
    bool has_claims = false;
    bool is_admitted = false;
    // `by_kubelet` is this pod's and no namesake's.
    bool is_confirmed = false;
    // It had ended before we knew of it, and nobody says when.
    bool has_no_known_time = false;
    // It had ended before we knew of it, so the kubelet may no longer say what it held.
    bool was_never_seen_alive = false;
    Seconds last_seen = 0;
    // When we saw its deletion begin. Until then a container that had stopped would have been started again.
    Seconds told_to_go = 0;
    Duration since_end{};
    Duration shown{};

    std::string name() const { return allocation.run.owner.namespace_name + "/" + allocation.run.owner.pod; }
  };

  Entry begin(const kube::Pod& pod);
  void finish(Entry& entry, std::string state, std::optional<Seconds> finished);
  void drop_shown();

  std::string cluster_;
  PodNames names_;
  const Clock& clock_;
  // By UID.
  std::map<std::string, Entry> entries_;
  // Those that have ended and are not deleted yet, which must not begin again.
  std::unordered_set<std::string> ended_;
  // What the kubelet said of pods that have ended, for as long as it goes on saying so.
  PortionsByName left_behind_;
  bool is_in_contact_ = false;
  std::optional<Duration> last_shown_;
};

}  // namespace gauger::owners
