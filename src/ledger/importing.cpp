#include "ledger/importing.h"

#include <thread>

#include "base/error.h"
#include "ledger/claim_store.h"
#include "ledger/run_store.h"

namespace gauger::ledger {
namespace {

constexpr Duration kLongestTransaction{400};
constexpr Duration kPauseForOthers{6};
constexpr int kRowsAtOnce = 1000;
constexpr int kCacheMebibytes = 64;

// Calls `step` until it returns false, in as many short transactions as that takes. `committed` is called after
// each, so that it may block without keeping an agent out.
void in_short_transactions(Database& database, const std::function<bool()>& step,
                           const std::function<void()>& committed = {}) {
  for (bool more = true; more;) {
    Transaction transaction(database, Database::Access::kWrite);
    const Duration until = system_clock().uptime() + kLongestTransaction;
    do {
      more = step();
    } while (more && system_clock().uptime() < until);
    transaction.commit();
    if (committed) committed();
    if (more) std::this_thread::sleep_for(kPauseForOthers);
  }
}

Id single_number(Database& database, const std::string& sql) {
  auto row = database.prepare(sql);
  return row.next() ? row.integer() : 0;
}

// Deletes some of the claims that meet `condition`, and says whether there were any.
bool delete_some(Database& database, const std::string& condition, Id value) {
  std::vector<Id> ids;
  {
    auto row = database.prepare("SELECT id FROM claims WHERE " + condition + " LIMIT ?");
    for (row.bind(value, kRowsAtOnce); row.next();) ids.push_back(row.integer());
  }
  for (const Id id : ids) {
    database.prepare("DELETE FROM fills WHERE claim_id = ?").bind(id).run();
    database.prepare("DELETE FROM claims WHERE id = ?").bind(id).run();
  }
  return !ids.empty();
}

// Undoes what was staged and never published, and finishes what follows a publication. No sum changes.
void tidy(Database& database) {
  const Id published = last_published(database);
  const Id last_claim = single_number(database, "SELECT COALESCE(MAX(last_claim), 0) FROM imports");
  in_short_transactions(database, [&] {
    if (delete_some(database, "id > ?", last_claim)) return true;
    if (delete_some(database, "replaced_by > 0 AND replaced_by <= ?", published)) return true;
    if (database
            .prepare(
                "UPDATE claims SET replaced_by = 0 WHERE id IN (SELECT id FROM claims WHERE replaced_by > 0 LIMIT ?)")
            .bind(kRowsAtOnce)
            .run() > 0) {
      return true;
    }
    const auto unnamed =
        read_claims(database.prepare(select_claims() + " WHERE overlap = 1 LIMIT ?").bind(kRowsAtOnce));
    for (const ClaimRow& row : unnamed) reconcile(database, row, true);
    return !unnamed.empty();
  });
}

bool is_same_attempt(const Claim& one, const Claim& other) {
  if (one.run.submitted && other.run.submitted) return one.run.submitted == other.run.submitted;
  // A job has one attempt at a time, and `sacct -T` may have cut its start.
  const bool overlap = !one.held.within(other.held).empty() && may_be_equal(one.run.owner.user, other.run.owner.user);
  return overlap || one.held.from == other.held.from;
}

bool is_older(const Claim& claim, const Claim& stored) {
  return std::pair(claim.run.finished, claim.held.to) < std::pair(stored.run.finished, stored.held.to);
}

// A newer row with what only the stored one knew.
void inherit(Claim& claim, const Claim& stored) {
  const bool lacks_final_state = claim.run.finished && !stored.run.finished && claim.run.state.empty();
  fill_unknown(claim.run, stored.run);
  if (lacks_final_state) claim.run.state.clear();
  claim.run.key = stored.run.key;
  // A dump without JobIDRaw knows an array's task only by its alias.
  if (claim.run.owner.job == claim.run.job_alias) claim.run.owner.job = stored.run.owner.job;
  // `sacct -T` cuts a job's start to its window.
  if (claim.whole_job) claim.held.from = std::min(claim.held.from, stored.held.from);
  if (claim.nodes.empty()) claim.nodes = stored.nodes;
  if (claim.devices.empty()) claim.devices = stored.devices;
}

class Stager {
 public:
  Stager(Database& database, const ClaimBatch& claims)
      : database_(database),
        claims_(claims),
        first_claim_(single_number(database, "SELECT COALESCE(MAX(last_claim), 0) FROM imports") + 1),
        row_{.id = first_claim_ - 1, .import_id = last_published(database) + 1} {}

  std::size_t staged() const { return next_; }
  const ImportOutcome& outcome() const { return outcome_; }

  bool stage_some() {
    // An agent that records its first job later reconciles these claims itself.
    const bool agents_know_jobs = has_jobs(database_);
    for (const std::size_t end = std::min(next_ + kRowsAtOnce, claims_.size()); next_ < end; ++next_) {
      claims_.unpack(next_, row_.claim);
      if (!is_news(row_.claim)) continue;
      ++row_.id;
      insert_claim(database_, row_);
      if (agents_know_jobs && is_job(row_.claim.run)) reconcile(database_, row_, false);
      if (!row_.claim.devices.empty()) extent_ = spanning(extent_, row_.claim.held);
    }
    return next_ < claims_.size();
  }

  void publish(Ledger& ledger, const Import& import) {
    if (row_.id < first_claim_) return;
    Transaction transaction(database_, Database::Access::kWrite);
    // Real history may join a simulation, whose reports stay marked.
    if (!ledger.is_simulated()) ledger.admit(false);
    database_.prepare("INSERT INTO imports VALUES (?, ?, ?, ?, ?, ?, ?, ?)")
        .bind(row_.import_id, import.source, import.origin, import.time, first_claim_, row_.id, extent_.from,
              extent_.to)
        .run();
    transaction.commit();
  }

 private:
  std::vector<ClaimRow> earlier_rows_of(const Claim& claim) {
    // In a first import only a neighbour can be the same run, unless aliases and raw ids are mixed.
    if (first_claim_ == 1 && !claims_.repeats(next_) && claim.run.job_alias.empty()) return {};
    static const std::string by_key = select_claims() + " WHERE run = ? AND whole_job = 0";
    auto rows = claim.whole_job ? claims_of_job(database_, claim.run)
                                : read_claims(database_.prepare(by_key).bind(claim.run.key));
    std::erase_if(rows, [&](const ClaimRow& row) {
      return row.replaced_by != 0 || (claim.whole_job && !(row.claim.whole_job && is_same_attempt(row.claim, claim)));
    });
    return rows;
  }

  // Counts the claim, and if it is to be stored, marks the rows that it replaces.
  bool is_news(Claim& claim) {
    const auto earlier = earlier_rows_of(claim);
    if (earlier.empty()) {
      ++outcome_.added;
      return true;
    }
    for (const ClaimRow& row : earlier) {
      if (is_older(claim, row.claim)) {
        const Seconds start = claim.held.from;
        claim = row.claim;
        if (claim.whole_job) claim.held.from = std::min(claim.held.from, start);
        if (earlier.size() == 1 && claim == row.claim) {
          ++outcome_.outdated;
          return false;
        }
      }
      inherit(claim, row.claim);
    }
    if (earlier.size() == 1 && claim == earlier.front().claim) {
      ++outcome_.unchanged;
      return false;
    }
    for (const ClaimRow& row : earlier) {
      database_.prepare("UPDATE claims SET replaced_by = ? WHERE id = ?").bind(row_.import_id, row.id).run();
    }
    ++outcome_.updated;
    return true;
  }

  Database& database_;
  const ClaimBatch& claims_;
  Id first_claim_;
  // The last that was stored, and the room for the next.
  ClaimRow row_;
  std::size_t next_ = 0;
  Interval extent_{kEndOfTime, 0};
  ImportOutcome outcome_;
};

// What it leaves undone changes no sum, and the next import does it.
void tidy_if_possible(Database& database) {
  try {
    tidy(database);
  } catch (const Error&) {
    return;
  }
}

}  // namespace

ImportOutcome import_claims(Ledger& ledger, Import import, const std::function<void(std::size_t)>& progress) {
  const Descriptor role = ledger.take_role("import");
  Database& database = ledger.database();
  database.use_cache(kCacheMebibytes);
  import.claims.sort();
  tidy(database);

  Stager stager(database, import.claims);
  try {
    const auto tell = [&] {
      if (progress) progress(stager.staged());
    };
    in_short_transactions(database, [&] { return stager.stage_some(); }, tell);
    stager.publish(ledger, import);
  } catch (const Error&) {
    tidy_if_possible(database);
    throw;
  }
  tidy_if_possible(database);
  return stager.outcome();
}

}  // namespace gauger::ledger
