#pragma once

#include <deque>
#include <memory>

#include "kube/objects.h"
#include "model/run.h"

namespace gauger::owners {

// Which labels say who pays.
struct OwnerLabels {
  std::string user = "gauger/user";
  std::string account = "gauger/account";
  // A pod's own go before its Namespace's.
  bool of_pods = false;
};

// A pod's controller and, once the API server has told, the one at the top of its chain.
struct Lineage {
  std::string namespace_name;
  kube::Controller nearest;
  std::optional<kube::Controller> top;
};

// Who pays for a pod, and which job it is of.
class PodNames {
 public:
  explicit PodNames(OwnerLabels labels) : labels_(std::move(labels)) {}

  void list(const std::vector<kube::Namespace>& namespaces);
  void change(const kube::Namespace& changed);
  void remove(const kube::Namespace& removed) { payers_.erase(removed.name); }
  bool has_listed() const { return has_listed_; }

  // Null if it has no controller. Pods with one controller share it, and it is forgotten with the last of them.
  std::shared_ptr<Lineage> lineage_of(const kube::Pod& pod, bool is_urgent);
  // One whose top is to be asked for; null if there is none.
  std::shared_ptr<Lineage> next_question();
  bool has_questions() const { return !questions_.empty(); }
  void forget_unused();

  struct Payer {
    std::string user;
    std::string account;
  };

  // What a pod's labels say, if they are to be believed.
  Payer own_payer(const kube::Pod& pod) const { return labels_.of_pods ? payer_of(pod.labels) : Payer{}; }
  // Leaves what is not known as it is.
  void name(Run& run, const Payer& own, const Lineage* lineage) const;

 private:
  Payer payer_of(const kube::Names& labels) const;

  OwnerLabels labels_;
  bool has_listed_ = false;
  // Of the namespaces that have one.
  std::map<std::string, Payer> payers_;
  std::map<std::string, std::weak_ptr<Lineage>> lineages_;
  std::deque<std::weak_ptr<Lineage>> questions_;
};

}  // namespace gauger::owners
