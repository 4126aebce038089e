#include "owners/pod_names.h"

namespace gauger::owners {

void PodNames::list(const std::vector<kube::Namespace>& namespaces) {
  payers_.clear();
  for (const kube::Namespace& one : namespaces) change(one);
  has_listed_ = true;
}

void PodNames::change(const kube::Namespace& changed) {
  Payer payer = payer_of(changed.labels);
  if (payer.user.empty() && payer.account.empty()) {
    payers_.erase(changed.name);
  } else {
    payers_[changed.name] = std::move(payer);
  }
}

std::shared_ptr<Lineage> PodNames::lineage_of(const kube::Pod& pod, bool is_urgent) {
  // A static pod's controller is its node.
  if (!pod.controller || pod.controller->kind == "Node") return nullptr;
  // A tenant may write any UID there, so it is shared only with those that say just the same.
  const auto& [api_version, kind, name, uid] = *pod.controller;
  auto& known = lineages_[pod.namespace_name + '\n' + api_version + '\n' + kind + '\n' + name + '\n' + uid];
  if (auto lineage = known.lock()) return lineage;
  auto lineage = std::make_shared<Lineage>(Lineage{pod.namespace_name, *pod.controller});
  known = lineage;
  questions_.insert(is_urgent ? questions_.begin() : questions_.end(), known);
  return lineage;
}

std::shared_ptr<Lineage> PodNames::next_question() {
  while (!questions_.empty()) {
    auto lineage = questions_.front().lock();
    questions_.pop_front();
    if (!lineage || lineage->top) continue;
    // If it gets no answer, it is asked again after the others.
    questions_.emplace_back(lineage);
    return lineage;
  }
  return nullptr;
}

void PodNames::forget_unused() {
  std::erase_if(lineages_, [](const auto& known) { return known.second.expired(); });
  std::erase_if(questions_, [](const auto& question) { return question.expired(); });
}

void PodNames::name(Run& run, const Payer& own, const Lineage* lineage) const {
  const auto take = [&](const Payer& payer) {
    if (!payer.user.empty()) run.owner.user = payer.user;
    if (!payer.account.empty()) run.owner.account = payer.account;
  };
  if (const auto found = payers_.find(run.owner.namespace_name); found != payers_.end()) take(found->second);
  take(own);
  if (lineage != nullptr && lineage->top && run.owner.job.empty()) {
    run.owner.job = lineage->top->name;
    run.job_name = lineage->top->kind + "/" + lineage->top->name;
  }
}

PodNames::Payer PodNames::payer_of(const kube::Names& labels) const {
  const auto value = [&](const std::string& key) { return labels.contains(key) ? labels.at(key) : ""; };
  return {value(labels_.user), value(labels_.account)};
}

}  // namespace gauger::owners
