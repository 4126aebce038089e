#include "agent/agent.h"

#include <array>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "ledger/history.h"

namespace gauger::agent {
namespace {

using State = CollectorStatus::State;

constexpr Duration kLongestTick = std::chrono::seconds{30};
constexpr std::size_t kMostLinesOfATick = 32;

void log_events(std::span<const Event> events) {
  const std::size_t shown = std::min(events.size(), kMostLinesOfATick);
  for (const Event& event : events.first(shown)) log_line(event.message);
  const auto rest = events.subspan(shown);
  if (!rest.empty()) log_line(count_of(std::ssize(rest), "more event") + " of this moment are at /api/v1/events");
}

}  // namespace

Agent::Agent(engine::Source& engine, const std::shared_ptr<const Snapshot>& first, const std::filesystem::path& ledger,
             Duration interval, const Clock& clock, Kind kind)
    : engine_(engine),
      interval_(interval),
      ledger_(ledger),
      node_(first->node),
      simulated_(first->simulated),
      books_(kind == Kind::kBookkeeping ? std::make_unique<Books>(ledger, *first) : nullptr),
      watch_(interval, clock, books_ ? books_->take_past() : engine::Watch::Past{}) {
  if (books_) add_collector([this] { return books_->writer().status(); });
  record(first);
}

std::shared_ptr<const Snapshot> Agent::tick() {
  auto snapshot = engine_.snapshot();
  record(snapshot);
  return snapshot;
}

void Agent::flush() {
  if (books_) books_->close();
}

std::shared_ptr<const Snapshot> Agent::snapshot() {
  auto shown = watch_.own_copy();
  for (const auto& status : own_collectors_) shown->collectors.push_back(status());
  return shown;
}

std::vector<ProcessSummary> Agent::process(int pid) {
  auto stays = watch_.stays_of(pid);
  try {
    ledger::Ledger books(ledger_, ledger::Ledger::Access::kRead);
    if (books.is_simulated() == simulated_) {
      std::ranges::move(ledger::stays_of(books, node_, pid), std::back_inserter(stays));
    }
  } catch (const NotFound&) {
    // There is no ledger, so no more is known.
    return engine::of_last_process(std::move(stays));
  } catch (const Error&) {
    if (stays.empty()) throw;
  }
  return engine::of_last_process(std::move(stays));
}

std::vector<views::OwnerTotal> Agent::totals() {
  const std::lock_guard lock(mutex_);
  return totals_.list();
}

bool Agent::is_alive() { return watch_.since_last_snapshot() <= interval_ + kLongestTick; }

std::unique_ptr<ledger::Ledger> Agent::open_books() {
  if (books_) books_->catch_up();
  return std::make_unique<ledger::Ledger>(ledger_, ledger::Ledger::Access::kRead);
}

void Agent::record(const std::shared_ptr<const Snapshot>& snapshot) {
  auto [bookings, postings] = watch_.record(snapshot);
  if (books_) {
    log_events(postings.events);
    books_->writer().submit(std::move(postings));
    log_changes(snapshot->collectors);
  }
  const std::lock_guard lock(mutex_);
  totals_.add(bookings, snapshot->uptime);
}

void Agent::log_changes(std::vector<CollectorStatus> collectors) {
  for (const auto& status : own_collectors_) collectors.push_back(status());
  for (const auto& [name, state, detail, errors] : collectors) {
    State& logged = logged_states_.try_emplace(name, State::kAbsent).first->second;
    if (std::exchange(logged, state) == state) continue;
    log_line(join(std::array{name, detail}, state == State::kFailing ? " is failing: " : ": "));
  }
}

}  // namespace gauger::agent
