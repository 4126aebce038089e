#include "health/roster.h"

#include <set>

namespace gauger::health {
namespace {

// How late the news of a fault may be.
constexpr Duration kRemembered = std::chrono::seconds{10};

}  // namespace

void Roster::update(std::span<const Device> family, const Snapshot& snapshot) {
  ++updates_;
  std::set<std::optional<int>> places;
  for (const Device& device : family) {
    auto& seats = seats_[*places.insert(device.info.instance).first];
    for (const Tenant& tenant : device.tenants) {
      Seat& seat = seats[tenant.run.key];
      seat.holder.run_key = tenant.run.key;
      seat.holder.owner = tenant.run.owner;
      // The compute instances of one GPU instance are one place.
      if (seat.last_seen != updates_) seat.holder.share = 0;
      seat.holder.share += static_cast<Share>(prorate(tenant.share, device.info.fraction, kWhole));
      seat.scheduled = tenant.is_scheduled();
      seat.last_seen = updates_;
    }
  }
  for (auto& [place, seats] : seats_) {
    for (auto& [key, seat] : seats) {
      if (seat.last_seen + 1 != updates_) continue;
      seat.left = snapshot.time;
      seat.left_at_uptime = snapshot.uptime;
    }
    std::erase_if(seats, [&](const auto& entry) {
      return entry.second.last_seen < updates_ && snapshot.uptime - entry.second.left_at_uptime > kRemembered;
    });
  }
  std::erase_if(seats_, [&](const auto& entry) { return entry.second.empty() && !places.contains(entry.first); });
}

std::vector<Holder> Roster::holders(std::optional<Instant> since, std::optional<int> instance) const {
  const bool narrowed = instance && seats_.contains(instance);
  std::map<std::string_view, Holder> by_run;
  for (const auto& [place, seats] : seats_) {
    for (const auto& [key, seat] : seats) {
      const bool was_there = since && (seat.last_seen + 1 == updates_ || seat.left >= *since);
      if (seat.last_seen != updates_ && !was_there) continue;
      // A job that was given the whole device holds each of its slices.
      if (narrowed && place != instance && (place || !seat.scheduled)) continue;
      const auto [entry, is_new] = by_run.try_emplace(key, seat.holder);
      if (!is_new) entry->second.share = std::min(entry->second.share + seat.holder.share, kWhole);
    }
  }
  std::vector<Holder> holders;
  holders.reserve(by_run.size());
  for (auto& [key, holder] : by_run) holders.push_back(std::move(holder));
  return holders;
}

}  // namespace gauger::health
