#include "gang/dispatcher.h"

#include <algorithm>
#include <ranges>

#include "gang/queue.h"
#include "gang/standing.h"

namespace gauger::gang {

struct Dispatcher::State {
  DispatchOptions options;
  Cluster cluster{options.is_watching};
  Queue queue;
  Outcome last;
  // Of the cluster at the last round. Nothing if the queue has changed since.
  std::optional<std::uint64_t> planned_version;

  void refresh() {
    if (!cluster.has_changes()) return;
    queue.refresh(cluster);
    planned_version.reset();
  }
};

Dispatcher::Dispatcher(DispatchOptions options) : state_(std::make_unique<State>(options)) {}
Dispatcher::~Dispatcher() = default;

void Dispatcher::set(Pod pod) { state_->cluster.set(std::move(pod)); }
void Dispatcher::set(const Node& node) { state_->cluster.set(node); }
void Dispatcher::set(PodGroup group) { state_->cluster.cache().set(std::move(group)); }
void Dispatcher::set(const VolumeClaim& claim) {
  state_->cluster.set_claim(claim.namespace_name + "/" + claim.name, claim);
}
void Dispatcher::set(const Volume& volume) { state_->cluster.set_volume(volume.name, volume); }
void Dispatcher::remove_pod(const std::string& uid) { state_->cluster.remove_pod(uid); }
void Dispatcher::remove_node(const std::string& name) { state_->cluster.remove_node(name); }
void Dispatcher::remove_volume(const std::string& name) { state_->cluster.set_volume(name, std::nullopt); }

void Dispatcher::remove_pod_group(Dialect dialect, const std::string& namespace_name, const std::string& name) {
  state_->cluster.cache().remove_pod_group(dialect, namespace_name, name);
}

void Dispatcher::remove_claim(const std::string& namespace_name, const std::string& name) {
  state_->cluster.set_claim(namespace_name + "/" + name, std::nullopt);
}

std::shared_ptr<const Pod> Dispatcher::pod(const std::string& uid) const { return state_->cluster.pod(uid); }

bool Dispatcher::is_due(Instant now) const {
  const auto& [options, cluster, queue, last, planned_version] = *state_;
  if (cluster.has_changes() || !planned_version) return true;
  return !queue.units().empty() && (planned_version != cluster.version() || (last.deadline && now >= *last.deadline));
}

std::optional<Instant> Dispatcher::next_deadline() const { return state_->last.deadline; }

std::vector<Release> Dispatcher::plan(Instant now, bool explains) {
  auto& [options, cluster, queue, last, planned_version] = *state_;
  std::vector<Release> releases;
  // A release may let others follow, and leaves the reasons of those before it out of date.
  for (bool is_again = true; is_again;) {
    state_->refresh();
    Round round(cluster, options, last.hold_times, now, explains);
    for (const Unit& unit : std::views::values(queue.units())) round.consider(unit);
    Outcome outcome = round.finish();
    is_again = !outcome.releases.empty();
    std::ranges::move(outcome.releases, std::back_inserter(releases));
    outcome.releases.clear();
    if (!explains) outcome.verdicts = std::move(last.verdicts);
    last = std::move(outcome);
  }
  planned_version = cluster.version();
  return releases;
}

bool Dispatcher::confirm(const Release& release) {
  Cluster& cluster = state_->cluster;
  const auto is_promised = [&](const Release::Placement& one) { return cluster.is_promised(one.pod->uid, one.node); };
  const auto stands = [&](const Release::Placement& one) {
    return is_promised(one) && cluster.fleet().find(one.node) != nullptr && !cluster.is_overfilled(one.node, *one.pod);
  };
  if (std::ranges::all_of(release.placements, stands)) return true;
  for (const Release::Placement& one : release.placements | std::views::filter(is_promised)) withdraw(one.pod->uid);
  return false;
}

void Dispatcher::withdraw(const std::string& uid) { state_->cluster.promise(uid, ""); }

void Dispatcher::hinder(const std::string& uid, const std::string& obstacle) { state_->cluster.hinder(uid, obstacle); }

const std::vector<Verdict>& Dispatcher::verdicts() const { return state_->last.verdicts; }

std::vector<GangStatus> Dispatcher::gangs() {
  state_->refresh();
  return standing_of_gangs(state_->cluster, state_->last);
}

}  // namespace gauger::gang
