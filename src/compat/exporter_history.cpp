#include "compat/exporter_history.h"

#include <utility>

namespace gauger::compat {
namespace {

constexpr int kSteps = 256;

// A channel was stopped or cleaned up, mostly because of another XID.
bool follows_on(std::int64_t code) { return code == 43 || code == 45; }

bool is_xid(const Incident& incident) { return incident.rule == "xid" && incident.code; }

bool has_incident(const Device& board, int code) {
  return std::ranges::any_of(board.incidents, [&](const Incident& open) { return is_xid(open) && open.code == code; });
}

}  // namespace

void RecentCount::add(Instant time, std::uint64_t count, Duration window) {
  if (additions_.empty() || time - additions_.back().first > window / kSteps) additions_.emplace_back(time, 0);
  additions_.back().second += count;
  count_ += count;
}

void RecentCount::forget_until(Instant time) {
  for (; !additions_.empty() && additions_.front().first <= time; additions_.pop_front()) {
    count_ -= additions_.front().second;
  }
}

int BoardHistory::ailing_xid(const Device& board) const {
  // A failure is best explained by its first XID, and any other state by its newest.
  const Incident* failure = nullptr;
  for (const Incident& incident : board.incidents) {
    if (!is_xid(incident) || incident.severity != Health::kFailure) continue;
    if (failure == nullptr || incident.since < failure->since) failure = &incident;
  }
  if (failure != nullptr) return static_cast<int>(*failure->code);
  for (const Incident& incident : board.incidents) {
    if (is_xid(incident) && !follows_on(*incident.code)) return static_cast<int>(*incident.code);
  }

  std::optional<int> cause;
  int follower = 0;
  for (const XidTally& tally : *board.xid_tallies) {
    const auto known = xids.find(tally.code);
    if (known == xids.end() || known->second.recent.count() == 0) continue;
    const bool is_over = known->second.had_incident && !has_incident(board, tally.code);
    if (follows_on(tally.code)) {
      if (!is_over) follower = tally.code;
    } else {
      cause = is_over ? cause.value_or(0) : tally.code;
    }
  }
  return cause.value_or(follower);
}

void History::observe(const Snapshot& snapshot) {
  if (engine_started_ && snapshot.engine.started != engine_started_) {
    for (auto& board : boards_) {
      for (auto& xid : board.second.xids) xid.second.tally = 0;
    }
  }
  for (const Device& board : snapshot.devices) {
    if (board.info.is_slice()) continue;
    BoardHistory& history = boards_[board.info.uuid];
    count_xids(snapshot, board, history);
    count_clock_events(snapshot.time, board, history);
  }
  engine_started_ = snapshot.engine.started;
}

const BoardHistory& History::of(const Device& board) const {
  static const BoardHistory kNone;
  const auto found = boards_.find(board.info.uuid);
  return found == boards_.end() ? kNone : found->second;
}

void History::count_xids(const Snapshot& snapshot, const Device& board, BoardHistory& history) const {
  if (!board.xid_tallies) return;
  const Instant window_start = snapshot.time - windows_.xids;
  // Of the XIDs that an older agent had before we came, only the last has a known time.
  const bool came_late = !engine_started_ && snapshot.engine.started < window_start;
  for (const XidTally& tally : *board.xid_tallies) {
    BoardHistory::Xid& xid = history.xids[tally.code];
    if (tally.count > xid.tally) {
      xid.recent.add(tally.last, came_late ? 1 : tally.count - xid.tally, windows_.xids);
      xid.had_incident = false;
    }
    xid.tally = tally.count;
    xid.had_incident = xid.had_incident || has_incident(board, tally.code);
  }
  for (auto& xid : history.xids) xid.second.recent.forget_until(window_start);
}

void History::count_clock_events(Instant now, const Device& board, BoardHistory& history) const {
  if (const Figure& figure = board.telemetry.clock_event_reasons; figure >= 0 && figure < 0x1p63) {
    const auto reasons = static_cast<std::uint64_t>(*figure);
    const std::uint64_t onsets = reasons & ~history.clock_event_reasons.value_or(reasons);
    const std::int64_t period = now.time_since_epoch() / windows_.period;
    for (std::size_t bit = 0; bit < views::kClockEventNames.size(); ++bit) {
      if ((reasons >> bit & 1) == 0) continue;
      BoardHistory::ClockEvent& event = history.clock_events[bit];
      event.onsets += onsets >> bit & 1;
      if (std::exchange(event.counted_period, period) != period) event.recent.add(now, 1, windows_.clock_events);
    }
    history.clock_event_reasons = reasons;
  }
  for (auto& event : history.clock_events) event.second.recent.forget_until(now - windows_.clock_events);
}

}  // namespace gauger::compat
