#pragma once

#include <gmock/gmock.h>

#include <set>

#include "base/text.h"
#include "gang/dispatcher.h"

namespace gauger::gang {

inline constexpr Seconds kBegin = 1'800'000'000;
inline constexpr auto kGpu = "nvidia.com/gpu";

inline Node node_with(const std::string& name, std::int64_t gpus, Labels labels = {}) {
  labels.emplace(kHostnameLabel, name);
  return {name, std::move(labels), {{"cpu", 64'000}, {"pods", 110}, {kGpu, gpus}}};
}

inline Rules at_least(std::int64_t min) { return {.min = min, .total = min}; }

// A dispatcher, and a cluster that carries out its releases at once. A pod's UID is its name.
class Playground : public testing::Test {
 protected:
  Pod lone(const std::string& name, std::int64_t gpus = 1) const {
    return {.uid = name,
            .namespace_name = "ml",
            .name = name,
            .created = now_,
            .needs = {{{kGpu, gpus}}},
            .scheduler_name = std::string(kSchedulerName)};
  }

  // Of the gang that its name begins with, up to a dash. Without rules it belongs to a PodGroup.
  Pod member(const std::string& name, std::optional<Rules> rules, std::int64_t gpus = 1) const {
    Pod pod = lone(name, gpus);
    pod.membership = {.dialect = rules ? Dialect::kKoordinator : Dialect::kSig,
                      .gang = name.substr(0, name.find('-')),
                      .rules = std::move(rules)};
    return pod;
  }

  void add(const Pod& pod) { dispatcher_->set(pods_[pod.uid] = pod); }

  void add_gang(const std::string& name, int size, const std::optional<Rules>& rules, std::int64_t gpus = 1) {
    for (int i = 0; i < size; ++i) add(member(name + "-" + std::to_string(i), rules, gpus));
  }

  void add_running(const std::string& name, const std::string& node, std::int64_t gpus = 1) {
    Pod pod = lone(name, gpus);
    pod.node = node;
    add(pod);
  }

  void add_nodes(std::initializer_list<std::int64_t> gpus) {
    for (const std::int64_t count : gpus) add(node_with("n" + std::to_string(nodes_.size()), count));
  }

  void add(const Node& node) { dispatcher_->set(nodes_[node.name] = node); }
  void define(const std::string& name, const Rules& rules) {
    dispatcher_->set({Dialect::kSig, "ml", name, "g", now_, rules});
  }

  void remove(const std::string& name) {
    pods_.erase(name);
    dispatcher_->remove_pod(name);
  }

  void restart(DispatchOptions options = {}) {
    dispatcher_.emplace(options);
    for (const auto& [name, node] : nodes_) dispatcher_->set(node);
    for (const auto& [name, pod] : pods_) dispatcher_->set(pod);
  }

  void bind(const Release& release, std::size_t count = SIZE_MAX) {
    for (std::size_t i = 0; i < std::min(count, release.placements.size()); ++i) {
      Pod pod = pods_.at(release.placements[i].pod->uid);
      pod.node = release.placements[i].node;
      pod.gates.clear();
      for (const auto uid : split(release.companions, ',')) pod.released_with.emplace_back(uid);
      add(pod);
    }
  }

  std::vector<Release> plan() { return dispatcher_->plan(to_instant(now_)); }

  // The names of the pods that this round binds, if it is due.
  std::set<std::string> round() {
    std::set<std::string> names;
    if (!dispatcher_->is_due(to_instant(now_))) return names;
    for (const Release& release : plan()) {
      EXPECT_TRUE(dispatcher_->confirm(release));
      bind(release);
      for (const auto& placement : release.placements) names.insert(placement.pod->name);
    }
    return names;
  }

  GangStatus gang(const std::string& name) {
    for (const GangStatus& one : dispatcher_->gangs()) {
      if (one.name == name) return one;
    }
    ADD_FAILURE() << "there is no gang " << name;
    return {};
  }

  std::int64_t held(const std::string& name) {
    return std::ranges::count(gang(name).members, MemberStatus::State::kHeld, &MemberStatus::state);
  }

  std::string reason_of(const std::string& pod) const {
    for (const Verdict& verdict : dispatcher_->verdicts()) {
      if (std::ranges::count(verdict.pods, pod, [](const auto& one) { return one->name; }) > 0) return verdict.reason;
    }
    return "";
  }

  std::optional<Dispatcher> dispatcher_{std::in_place};
  Seconds now_ = kBegin;
  std::map<std::string, Pod> pods_;
  std::map<std::string, Node> nodes_;
};

}  // namespace gauger::gang
