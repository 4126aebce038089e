#include "ledger/claim_matching.h"

namespace gauger::ledger {
namespace {

// As `sacct -T` cuts one record at the edge of a window, which may end at 23:59:59.
bool is_continued_by(const Claim& first, const Claim& second) {
  const bool was_cut = !first.run.finished || (second.run.finished && first.run.state == second.run.state);
  const Seconds gap = second.held.from - first.held.to;
  return (gap == 0 || gap == 1) && was_cut && first.devices == second.devices && first.nodes == second.nodes;
}

// A job has one attempt at a time, and `sacct -T` may have cut its start. One submit time may have several.
bool is_same_attempt(const Claim& one, const Claim& other) {
  const bool same_start = one.held.from == other.held.from;
  const bool overlap = one.held.from < other.held.to && other.held.from < one.held.to;
  if (!one.run.submitted || !other.run.submitted) {
    return same_start || (overlap && may_be_equal(one.run.owner.user, other.run.owner.user));
  }
  return one.run.submitted == other.run.submitted &&
         (same_start || overlap || is_continued_by(one, other) || is_continued_by(other, one));
}

// A job may have any number of attempts, as one of scrontab does. They follow one another, so only those that start
// within a row's time, and the nearest on either side, can be the same. It wants an id, a cluster and that time.
std::string select_neighbours(const std::string& id_column) {
  const std::string of_job = " WHERE " + id_column + " = ?1 AND " + id_column +
                             " <> '' AND whole_job = 1 AND replaced_by = 0 AND (\"cluster\" IN ('', ?2) OR ?2 = '')";
  const std::string start_or = "COALESCE((SELECT started FROM claims" + of_job;
  return select_claims() + of_job + " AND started BETWEEN " + start_or +
         " AND started < ?3 ORDER BY started DESC LIMIT 1), ?3) AND " + start_or +
         " AND started > ?4 ORDER BY started LIMIT 1), ?4)";
}

}  // namespace

std::vector<ClaimRow> earlier_rows_of(Database& database, const Claim& claim) {
  static const std::string by_job = select_neighbours("job");
  static const std::string by_alias = select_neighbours("job_alias");
  const Run& run = claim.run;
  const auto neighbours = [&](const std::string& sql, const std::string& id) {
    return read_claims(database.prepare(sql).bind(id, run.owner.cluster, claim.held.from, claim.held.to));
  };
  auto rows = neighbours(by_job, run.owner.job);
  if (!run.job_alias.empty()) {
    for (ClaimRow& row : neighbours(by_alias, run.job_alias)) {
      if (row.claim.run.owner.job != run.owner.job) rows.push_back(std::move(row));
    }
  }
  std::erase_if(rows, [&](const ClaimRow& row) { return !is_same_attempt(row.claim, claim); });
  return rows;
}

bool is_older(const Claim& claim, const Claim& stored) {
  return std::pair(claim.run.finished, claim.held.to) < std::pair(stored.run.finished, stored.held.to);
}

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
  if (claim.devices.size() == 1 && stored.devices.size() == 1 && claim.devices[0].model.empty()) {
    claim.devices[0].model = stored.devices[0].model;
  }
}

}  // namespace gauger::ledger
