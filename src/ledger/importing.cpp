#include "ledger/importing.h"

#include <thread>

#include "base/error.h"
#include "ledger/claim_doubts.h"
#include "ledger/claim_lookahead.h"
#include "ledger/run_store.h"

namespace gauger::ledger {
namespace {

constexpr Duration kLongestTransaction{400};
constexpr Duration kPauseForOthers{6};
constexpr int kRowsAtOnce = 1000;
constexpr int kCacheMebibytes = 64;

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
    database.prepare("DELETE FROM fills WHERE claim_id = ?").bind(id).queue();
    database.prepare("DELETE FROM claims WHERE id = ?").bind(id).queue();
  }
  return !ids.empty();
}

std::string has_run_with(const std::string& column) {
  return "EXISTS (SELECT 1 FROM runs r WHERE r." + column + " = claims." + column + " AND r." + column + " <> '')";
}

void reconcile_jobs(Database& database, std::vector<JobOrPod> jobs) {
  if (jobs.empty()) return;
  in_short_transactions(database, [&] {
    reconcile_claims_of(database, jobs.back());
    jobs.pop_back();
    return !jobs.empty();
  });
}

// Undoes what was staged and never published, and finishes what follows a publication. No sum changes.
void tidy(Database& database) {
  const Id published = last_published(database);
  const Id last_claim = single_number(database, "SELECT COALESCE(MAX(last_claim), 0) FROM imports");
  // What a row that is taken out had of an agent's holding may now be another task's.
  auto bereft = jobs_of_claims(database, "replaced_by > 0 AND replaced_by <= ? AND overlap > 0", published);
  in_short_transactions(database, [&] {
    if (delete_some(database, "id > ?", last_claim)) return true;
    if (delete_some(database, "replaced_by > 0 AND replaced_by <= ?", published)) return true;
    return database
               .prepare(
                   "UPDATE claims SET replaced_by = 0 WHERE id IN (SELECT id FROM claims WHERE replaced_by > 0 LIMIT "
                   "?)")
               .bind(kRowsAtOnce)
               .run() > 0;
  });
  reconcile_jobs(database, std::move(bereft));
  reconcile_jobs(database, jobs_of_claims(database, "overlap = 1 AND import_id <= ?", published));
}

class Stager {
 public:
  Stager(Database& database, const ClaimBatch& claims)
      : database_(database),
        claims_(claims),
        first_claim_(single_number(database, "SELECT COALESCE(MAX(last_claim), 0) FROM imports") + 1),
        row_{.id = first_claim_ - 1, .import_id = last_published(database) + 1},
        is_met_(first_claim_ + claims.size()) {}

  std::size_t staged() const { return next_; }
  const ImportOutcome& outcome() const { return outcome_; }

  // Marks what is left of this input's earlier imports with other options, which would count beside the new rows.
  void withdraw_other_readings(const Import& import) {
    if (import.fingerprint.empty()) return;
    std::vector<std::pair<Id, Id>> ranges;
    {
      auto row =
          database_.prepare("SELECT \"cluster\", options, first_claim, last_claim FROM imports WHERE fingerprint = ?");
      for (row.bind(import.fingerprint); row.next();) {
        const std::string cluster(row.text());
        const bool differs = row.text() != import.options || cluster != import.cluster;
        const Id first = row.integer();
        if (differs && may_be_equal(cluster, import.cluster)) ranges.emplace_back(first, row.integer());
      }
    }
    for (auto& range : ranges) {
      in_short_transactions(database_, [&] {
        const Id last = std::min(range.first + kRowsAtOnce - 1, range.second);
        outcome_.withdrawn +=
            database_.prepare("UPDATE claims SET replaced_by = ? WHERE id BETWEEN ? AND ? AND replaced_by = 0")
                .bind(row_.import_id, range.first, last)
                .run();
        range.first = last + 1;
        return last < range.second;
      });
    }
  }

  void match_tasks() { twins_ = find_twins(database_, claims_); }

  bool stage_some() {
    const std::size_t end = std::min(next_ + kRowsAtOnce, claims_.size());
    for (lookahead_.ask(next_, end); next_ < end; ++next_) {
      claims_.unpack(next_, row_.claim);
      if (!is_news(row_.claim)) continue;
      ++row_.id;
      insert_claim(database_, row_);
      lookahead_.note_written(row_.claim.run);
      if (!row_.claim.devices.empty()) extent_ = spanning(extent_, row_.claim.held);
    }
    return next_ < claims_.size();
  }

  // An agent that records a job after this reconciles its claims itself.
  void give_way_to_agents() {
    if (!has_jobs(database_)) return;
    reconcile_jobs(database_, jobs_of_claims(database_,
                                             "id >= ? AND (" + has_run_with("job") + " OR " +
                                                 has_run_with("job_alias") + " OR " + has_run_with("pod_uid") + ")",
                                             first_claim_));
  }

  void count_doubts() { outcome_.doubtful = count_doubtful(database_, first_claim_, is_met_); }

  void publish(Ledger& ledger, const Import& import) {
    if (row_.id < first_claim_ && outcome_.withdrawn == 0) return;
    Transaction transaction(database_, Database::Access::kWrite);
    // Real history may join a simulation, whose reports stay marked.
    if (!ledger.is_simulated()) ledger.admit(false);
    database_.prepare("INSERT INTO imports VALUES (" + placeholders(11) + ")")
        .bind(row_.import_id, import.source, import.origin, import.time, first_claim_, row_.id, extent_.from,
              extent_.to, import.fingerprint, import.cluster, import.options)
        .run();
    transaction.commit();
  }

 private:
  // Counts the claim, and if it is to be stored, marks the rows that it replaces.
  bool is_news(Claim& claim) {
    const auto earlier = lookahead_.earlier_rows(next_, claim);
    if (earlier.empty()) {
      if (!claim.whole_job) number_key(claim.run.key, twins_[next_]);
      ++outcome_.added;
      return true;
    }
    bool was_known = false;
    for (const ClaimRow& row : earlier) {
      if (row.id < first_claim_) is_met_[row.id] = true;
      was_known = was_known || is_met_[row.id];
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
      database_.prepare("UPDATE claims SET replaced_by = ? WHERE id = ?").bind(row_.import_id, row.id).queue();
      lookahead_.note_written(row.claim.run);
    }
    is_met_[row_.id + 1] = was_known;
    ++outcome_.updated;
    return true;
  }

  Database& database_;
  const ClaimBatch& claims_;
  Id first_claim_;
  // The last that was stored, and the room for the next.
  ClaimRow row_;
  std::vector<Twin> twins_;
  Lookahead lookahead_{database_, claims_, twins_, first_claim_ == 1};
  // By id, the earlier imports' rows that this one has too, and the rows that replace them.
  std::vector<bool> is_met_;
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

void in_short_transactions(Database& database, const std::function<bool()>& step,
                           const std::function<void()>& committed) {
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

ImportOutcome import_claims(Ledger& ledger, Import import, const std::function<void(std::size_t)>& progress) {
  const Role role = ledger.hold_role("import");
  Database& database = ledger.database();
  database.use_cache(kCacheMebibytes);
  import.claims.sort();
  tidy(database);

  Stager stager(database, import.claims);
  try {
    const auto tell = [&] {
      if (progress) progress(stager.staged());
    };
    stager.withdraw_other_readings(import);
    stager.match_tasks();
    in_short_transactions(database, [&] { return stager.stage_some(); }, tell);
    if (stager.outcome().added >= kRowsAtOnce) database.note_growth_of("claims");
    stager.give_way_to_agents();
    stager.count_doubts();
    stager.publish(ledger, import);
  } catch (const Error&) {
    tidy_if_possible(database);
    throw;
  }
  tidy_if_possible(database);
  return stager.outcome();
}

}  // namespace gauger::ledger
