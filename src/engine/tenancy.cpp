#include "engine/tenancy.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/known_sum.h"
#include "engine/container_use.h"

namespace gauger::engine {
namespace {

using Role = Process::Role;

struct Weights {
  std::vector<double> parts;
  bool estimated = false;
};

// The driver's figures where it has any; else memory; else equal parts.
Weights weigh(const std::vector<Occupant>& occupants) {
  const auto by = [&](auto measure) {
    std::vector<double> parts(occupants.size());
    std::ranges::transform(occupants, parts.begin(), [&](const Occupant& one) { return measure(*one.process); });
    const double total = std::accumulate(parts.begin(), parts.end(), 0.0);
    if (total <= 0) return std::vector<double>{};
    for (double& part : parts) part /= total;
    return parts;
  };
  if (auto parts = by([](const Process& one) { return one.utilization_ratio.value_or(0); }); !parts.empty()) {
    return {std::move(parts), false};
  }
  auto parts = by([](const Process& one) { return static_cast<double>(one.memory_bytes.value_or(0)); });
  return {parts.empty() ? by([](const Process&) { return 1.0; }) : std::move(parts), true};
}

void share_utilization(const std::vector<Occupant>& occupants, std::optional<double> utilization) {
  const Weights weights = weigh(occupants);
  for (std::size_t i = 0; i < occupants.size(); ++i) {
    Process& process = *occupants[i].process;
    process.utilization_ratio = utilization ? std::optional(*utilization * weights.parts[i]) : std::nullopt;
    process.estimated = weights.estimated && occupants.size() > 1 && utilization > 0.0;
  }
}

// Adds each process to its run's tenant, which is made if the run holds nothing. Returns how many runs are present.
std::size_t seat(std::vector<Tenant>& tenants, const std::vector<Occupant>& occupants) {
  std::map<std::string, std::size_t> places;
  for (std::size_t place = 0; place < tenants.size(); ++place) places.emplace(tenants[place].run.key, place);
  for (const auto& [process, run] : occupants) {
    const auto [place, is_new] = places.try_emplace(run->key, tenants.size());
    if (is_new) tenants.push_back({.run = *run, .source = std::string(kByProcess)});
    Tenant& tenant = tenants[place->second];
    tenant.has_process = true;
    tenant.estimated = process->estimated;
    add_known(tenant.memory_bytes, process->memory_bytes);
    add_known(tenant.utilization_ratio, process->utilization_ratio);
    if (!tenant.is_scheduled() && process->started) {
      tenant.since = std::min(tenant.since.value_or(kEndOfTime), to_seconds(*process->started));
    }
  }
  return std::ranges::count(tenants, true, &Tenant::has_process);
}

void give_shares(std::vector<Tenant>& tenants, bool scheduled) {
  std::vector<Share> granted(tenants.size(), 1);
  if (scheduled) std::ranges::transform(tenants, granted.begin(), &Tenant::granted);
  const bool fits = scheduled && std::accumulate(granted.begin(), granted.end(), Share{0}) <= kWhole;
  const auto shares = fits ? granted : apportion(kWhole, granted);
  for (std::size_t i = 0; i < tenants.size(); ++i) {
    tenants[i].share = shares[i];
    if (!scheduled) tenants[i].granted = shares[i];
  }
}

// What is known of a holder none of whose processes was seen on the device.
void describe_absent(Tenant& holder, const Occupancy& occupancy, bool alone) {
  const bool may_be_there = !occupancy.is_complete();
  if (!may_be_there) {
    holder.has_process = false;
    holder.memory_bytes = 0;
  }
  if (alone && occupancy.utilization_ratio) {
    holder.utilization_ratio = occupancy.utilization_ratio;
  } else if (!may_be_there || occupancy.utilization_ratio == 0.0) {
    holder.utilization_ratio = 0;
  }
}

}  // namespace

std::vector<Tenant> settle_tenancy(Occupancy occupancy) {
  auto& occupants = occupancy.occupants;
  const auto is_helper = [](const Occupant& one) { return one.process->role == Role::kHelper; };
  const bool has_helpers = std::ranges::any_of(occupants, is_helper);
  if (std::ranges::all_of(occupants, is_helper)) {
    share_utilization(occupants, occupancy.utilization_ratio);
    occupants.clear();
  } else {
    // An MPS server works for its clients, so the device's use is the tenants' alone.
    for (const Occupant& one : occupants) {
      if (is_helper(one)) one.process->utilization_ratio.reset();
    }
    std::erase_if(occupants, is_helper);
    share_utilization(occupants, occupancy.listed ? occupancy.utilization_ratio : std::nullopt);
  }

  std::vector<Tenant> tenants = std::move(occupancy.holders);
  const bool scheduled = !tenants.empty();
  const std::size_t present = seat(tenants, occupants);
  // In one order, so that the same run keeps the odd millionth from tick to tick.
  std::ranges::sort(tenants, {}, [](const Tenant& tenant) -> const std::string& { return tenant.run.key; });
  give_shares(tenants, scheduled);

  for (Tenant& tenant : tenants) {
    if (!tenant.has_process) {
      describe_absent(tenant, occupancy, tenants.size() == 1 && !has_helpers);
    } else if (present == 1 && (occupancy.listed || tenants.size() == 1)) {
      tenant.utilization_ratio = occupancy.utilization_ratio;
      tenant.estimated = false;
    }
    measure_containers(tenant, occupancy);
  }
  return tenants;
}

}  // namespace gauger::engine
