#include "agent/agent.h"

#include <array>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

namespace gauger::agent {
namespace {

using State = CollectorStatus::State;

// What a kill can lose, beside the interval itself.
constexpr Duration kWritePeriod = std::chrono::seconds{5};
constexpr Duration kFlushPatience = std::chrono::seconds{2};
constexpr int kLastFlushes = 4;
constexpr Duration kLongestTick = std::chrono::seconds{30};

Descriptor become_its_agent(ledger::Ledger& ledger, bool simulated) {
  Descriptor role = ledger.take_role("agent");
  ledger.database().check_integrity();
  ledger.admit(simulated);
  return role;
}

// An agent leaves without closing its ledger, and people copy a stopped agent's ledger without its log.
void make_whole_in_one_file(const std::filesystem::path& file) {
  try {
    ledger::Database database(file, ledger::Database::Access::kWrite);
    database.set_patience(kFlushPatience);
    database.empty_log();
  } catch (const Error& error) {
    log_line("the newest books stay in " + file.string() + "-wal: " + error.what());
  }
}

}  // namespace

Agent::Agent(engine::Source& engine, const std::shared_ptr<const Snapshot>& first, const std::filesystem::path& ledger,
             Duration interval, const Clock& clock)
    : engine_(engine),
      clock_(clock),
      interval_(interval),
      ledger_(ledger, ledger::Ledger::Access::kWrite),
      role_(become_its_agent(ledger_, first->simulated)),
      bookkeeper_(interval, ledger_.booked_until()),
      writer_(ledger_, kWritePeriod) {
  record(first);
}

void Agent::tick() { record(engine_.snapshot()); }

void Agent::flush() {
  for (int attempt = 0; attempt < kLastFlushes; ++attempt) {
    if (writer_.flush(kFlushPatience)) return make_whole_in_one_file(ledger_.database().file());
  }
  const CollectorStatus status = writer_.status();
  throw Error("the last of the books could not be written: " +
              (status.state == State::kFailing ? status.detail : "the disk does not answer"));
}

std::shared_ptr<const Snapshot> Agent::snapshot() {
  std::unique_lock lock(mutex_);
  const auto newest = newest_;
  lock.unlock();
  auto shown = std::make_shared<Snapshot>(*newest);
  const Duration since = clock_.uptime() - shown->uptime;
  for (Device& device : shown->devices) {
    if (device.sample_age) *device.sample_age += since;
  }
  shown->collectors.push_back(writer_.status());
  return shown;
}

std::vector<views::OwnerTotal> Agent::totals() {
  const std::lock_guard lock(mutex_);
  return totals_.list();
}

bool Agent::is_alive() {
  const std::lock_guard lock(mutex_);
  return clock_.uptime() - newest_->uptime <= interval_ + kLongestTick;
}

std::unique_ptr<ledger::Ledger> Agent::open_books() {
  if (writer_.status().state == State::kWorking) writer_.flush(kFlushPatience);
  return std::make_unique<ledger::Ledger>(ledger_.database().file(), ledger::Ledger::Access::kRead);
}

void Agent::record(const std::shared_ptr<const Snapshot>& snapshot) {
  const auto bookings = bookkeeper_.record(snapshot);
  Postings postings = bookkeeper_.take();
  for (const Event& event : postings.events) log_line(event.message);
  writer_.submit(std::move(postings));
  log_changes(snapshot->collectors);

  const std::lock_guard lock(mutex_);
  newest_ = snapshot;
  totals_.add(bookings, snapshot->uptime);
}

void Agent::log_changes(std::vector<CollectorStatus> collectors) {
  collectors.push_back(writer_.status());
  for (const auto& [name, state, detail, errors] : collectors) {
    State& logged = logged_states_.try_emplace(name, State::kAbsent).first->second;
    if (std::exchange(logged, state) == state) continue;
    log_line(join(std::array{name, detail}, state == State::kFailing ? " is failing: " : ": "));
  }
}

}  // namespace gauger::agent
