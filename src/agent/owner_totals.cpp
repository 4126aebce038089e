#include "agent/owner_totals.h"

namespace gauger::agent {

void OwnerTotals::add(const std::vector<engine::Booking>& bookings, Duration uptime) {
  for (const auto& [owner, amounts] : bookings) {
    std::string key;
    for (const Field field : kOwnerFields) key.append(value_of(owner, field)).append(1, '\0');
    const auto [place, is_new] = entries_.try_emplace(std::move(key));
    Entry& entry = place->second;
    if (is_new) entry.total.owner = owner;
    entry.total.amounts += amounts;
    entry.last_booked = uptime;
  }
  std::erase_if(entries_, [&](const auto& pair) { return uptime - pair.second.last_booked > kKeptFor; });
  // A tick within a second books nothing, which does not mean that everybody has left.
  if (!bookings.empty()) forget_departed(uptime);
}

std::vector<views::OwnerTotal> OwnerTotals::list() const {
  std::vector<views::OwnerTotal> totals;
  totals.reserve(entries_.size());
  for (const auto& [key, entry] : entries_) totals.push_back(entry.total);
  return totals;
}

void OwnerTotals::forget_departed(Duration uptime) {
  if (entries_.size() <= kMostDeparted) return;
  std::vector<decltype(entries_)::iterator> departed;
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    if (entry->second.last_booked < uptime) departed.push_back(entry);
  }
  std::ranges::sort(departed, std::greater{}, [](const auto& entry) { return entry->second.last_booked; });
  for (std::size_t i = kMostDeparted; i < departed.size(); ++i) entries_.erase(departed[i]);
}

}  // namespace gauger::agent
