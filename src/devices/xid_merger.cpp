#include "devices/xid_merger.h"

#include <algorithm>

namespace gauger::devices {
namespace {

void forget_before(std::deque<Duration>& times, Duration limit) {
  while (!times.empty() && times.front() < limit) times.pop_front();
}

}  // namespace

bool XidMerger::is_echo(const HeardXid& xid, Duration at) {
  Echoes& echoes = awaited_[{xid.report.device_uuid, xid.report.code, xid.report.earlier}];
  auto& own = echoes[xid.source];
  forget_before(own, at - kEchoWindow);
  if (!own.empty() && own.front() <= at + kEchoWindow) {
    own.pop_front();
    return true;
  }
  for (auto& other : echoes) {
    if (&other != &own) other.push_back(at);
  }
  return false;
}

std::vector<XidReport> XidMerger::merge(std::vector<HeardXid> heard, const Moment& now) {
  const auto steady_now = std::chrono::steady_clock::now();
  std::ranges::stable_sort(heard, {}, &HeardXid::source);
  std::vector<XidReport> reports;
  for (HeardXid& xid : heard) {
    const Duration age = std::max(std::chrono::floor<Duration>(steady_now - xid.at), Duration::zero());
    if (is_echo(xid, now.uptime - age)) continue;
    xid.report.time = now.wall - age;
    reports.push_back(std::move(xid.report));
  }
  std::ranges::stable_sort(reports, {}, &XidReport::time);

  for (auto& [key, echoes] : awaited_) {
    for (auto& times : echoes) forget_before(times, now.uptime - kEchoWindow);
  }
  std::erase_if(awaited_, [](const auto& entry) {
    return std::ranges::all_of(entry.second, [](const auto& times) { return times.empty(); });
  });
  return reports;
}

}  // namespace gauger::devices
