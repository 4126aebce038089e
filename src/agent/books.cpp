#include "agent/books.h"

#include "base/error.h"
#include "base/log.h"
#include "ledger/history.h"
#include "ledger/revisions.h"

namespace gauger::agent {
namespace {

using State = CollectorStatus::State;

// What a kill can lose, beside the interval itself.
constexpr Duration kWritePeriod = std::chrono::seconds{5};
constexpr Duration kFlushPatience = std::chrono::seconds{2};
constexpr int kLastFlushes = 4;

ledger::Role become_its_agent(ledger::Ledger& ledger, const Snapshot& first) {
  ledger::Role role = ledger.hold_role("agent");
  ledger.database().check_integrity();
  ledger.admit(first.simulated);
  ledger::skip_revisions(ledger, first.time);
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

Books::Books(const std::filesystem::path& file, const Snapshot& first)
    : ledger_(file, ledger::Ledger::Access::kWrite),
      role_(become_its_agent(ledger_, first)),
      past_{ledger_.booked_until(), ledger::numbered_events(ledger_, first.node)},
      writer_(ledger_, kWritePeriod) {}

void Books::catch_up() {
  if (writer_.status().state == State::kWorking) writer_.flush(kFlushPatience);
}

void Books::close() {
  for (int attempt = 0; attempt < kLastFlushes; ++attempt) {
    if (!writer_.flush(kFlushPatience)) continue;
    if (!ledger_.database().is_postgres()) make_whole_in_one_file(ledger_.database().location());
    return;
  }
  const CollectorStatus status = writer_.status();
  throw Error("the last of the books could not be written: " +
              (status.state == State::kFailing ? status.detail : "the disk does not answer"));
}

}  // namespace gauger::agent
