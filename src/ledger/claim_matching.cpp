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
         " AND started > ?4 ORDER BY started LIMIT 1), ?4) ORDER BY started, id";
}

}  // namespace

std::vector<std::vector<ClaimRow>> earlier_rows_of_each(Database& database, std::span<const Claim> claims) {
  static const std::string by_job = select_neighbours("job");
  static const std::string by_alias = select_neighbours("job_alias");
  std::vector<std::vector<ClaimRow>> rows(claims.size());
  std::vector<std::size_t> asked;
  for (const bool is_by_alias : {false, true}) {
    asked.clear();
    for (std::size_t i = 0; i < claims.size(); ++i) {
      if (!is_by_alias || !claims[i].run.job_alias.empty()) asked.push_back(i);
    }
    const auto bind = [&](std::size_t i, Statement& neighbours) {
      const Claim& claim = claims[asked[i]];
      neighbours.bind(is_by_alias ? claim.run.job_alias : claim.run.owner.job, claim.run.owner.cluster, claim.held.from,
                      claim.held.to);
    };
    const auto read = [&](std::size_t i, Statement& neighbours) {
      const Claim& claim = claims[asked[i]];
      while (neighbours.next()) {
        ClaimRow row = read_claim(neighbours);
        const bool is_found_already = is_by_alias && row.claim.run.owner.job == claim.run.owner.job;
        if (!is_found_already && is_same_attempt(row.claim, claim)) rows[asked[i]].push_back(std::move(row));
      }
    };
    database.ask_each(is_by_alias ? by_alias : by_job, asked.size(), bind, read);
  }
  return rows;
}

std::vector<ClaimRow> earlier_rows_of(Database& database, const Claim& claim) {
  return std::move(earlier_rows_of_each(database, {&claim, 1}).front());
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
