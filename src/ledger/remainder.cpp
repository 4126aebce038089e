#include "ledger/remainder.h"

#include <map>
#include <set>

#include "base/hostlist.h"
#include "model/model_names.h"

namespace gauger::ledger {
namespace {

// What is left of the claim through a time in which all of `recorded` hold.
std::vector<Portion> left_by(const Claim& claim, const std::vector<std::string>& nodes,
                             const std::vector<const Portion*>& recorded) {
  const Share total = total_of(claim);
  const std::vector<Share> even = apportion(total, std::vector<Share>(nodes.size(), 1));

  // Never more than the job's total, also where it was spread unevenly, or an agent has another name for its node.
  Share left = total;
  std::set<std::string_view> covered;
  std::vector<DeviceCount> models = claim.devices;
  for (const Portion* portion : recorded) {
    left -= portion->share;
    covered.insert(portion->node);
    // The models that agents saw are dealt last.
    std::ranges::stable_partition(models,
                                  [&](const DeviceCount& one) { return !is_alias_of(one.model, portion->model); });
  }

  std::vector<Portion> portions;
  auto model = models.begin();
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (covered.contains(nodes[i])) continue;
    for (Share wanted = std::min(even[i], left); wanted > 0;) {
      const Share dealt = std::min(wanted, model->count);
      if (dealt > 0) portions.push_back({nodes[i], model->model, dealt});
      wanted -= dealt;
      left -= dealt;
      model->count -= dealt;
      if (model->count == 0) ++model;
    }
  }
  return portions;
}

}  // namespace

Share total_of(const Claim& claim) {
  Share total = 0;
  for (const DeviceCount& devices : claim.devices) total += devices.count;
  return total;
}

std::vector<Portion> remainder_of(const Claim& claim, const std::vector<Portion>& recorded) {
  std::vector<std::string> nodes = expand_hostlist(claim.nodes);
  if (nodes.empty()) nodes.emplace_back();

  // The moments at which the recorded portions change, each with those that start there.
  std::map<Seconds, std::vector<const Portion*>> starts{{claim.held.from, {}}, {claim.held.to, {}}};
  for (const Portion& portion : recorded) {
    const Interval time = portion.time.within(claim.held);
    if (time.empty()) continue;
    starts[time.from].push_back(&portion);
    starts.try_emplace(time.to);
  }

  std::vector<Portion> remainder;
  std::vector<Portion> open;
  std::vector<const Portion*> holding;
  Seconds opened = 0;
  for (const auto& [now, starting] : starts) {
    std::erase_if(holding, [until = now](const Portion* portion) { return portion->time.to <= until; });
    holding.insert(holding.end(), starting.begin(), starting.end());
    auto portions = now < claim.held.to ? left_by(claim, nodes, holding) : std::vector<Portion>{};
    if (portions == open) continue;
    for (Portion& portion : open) remainder.emplace_back(std::move(portion)).time = {opened, now};
    open = std::move(portions);
    opened = now;
  }
  return remainder;
}

}  // namespace gauger::ledger
