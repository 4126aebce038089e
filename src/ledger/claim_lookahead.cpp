#include "ledger/claim_lookahead.h"

namespace gauger::ledger {
namespace {

const std::string& select_twin() {
  static const std::string sql = select_claims() + " WHERE id = ?";
  return sql;
}

}  // namespace

bool Lookahead::may_have_earlier_rows(std::size_t place, const Claim& claim) const {
  if (!claim.whole_job) return twins_[place].id != 0;
  // In a first import only a neighbour can be the same run, unless aliases and raw ids are mixed.
  return !is_first_ || claims_.repeats(place) || !claim.run.job_alias.empty();
}

void Lookahead::ask(std::size_t first, std::size_t end) {
  answers_.clear();
  written_.clear();
  if (!database_.is_postgres()) return;
  std::vector<Claim> jobs;
  std::vector<std::size_t> job_places;
  std::vector<std::size_t> task_places;
  Claim claim;
  for (std::size_t place = first; place < end; ++place) {
    claims_.unpack(place, claim);
    if (!may_have_earlier_rows(place, claim)) continue;
    (claim.whole_job ? job_places : task_places).push_back(place);
    if (claim.whole_job) jobs.push_back(claim);
  }
  auto rows = earlier_rows_of_each(database_, jobs);
  for (std::size_t i = 0; i < rows.size(); ++i) answers_[job_places[i]] = std::move(rows[i]);
  database_.ask_each(
      select_twin(), task_places.size(), [&](std::size_t i, Statement& row) { row.bind(twins_[task_places[i]].id); },
      [&](std::size_t i, Statement& row) { answers_[task_places[i]] = read_claims(row); });
}

std::vector<ClaimRow> Lookahead::earlier_rows(std::size_t place, const Claim& claim) {
  if (!may_have_earlier_rows(place, claim)) return {};
  const auto answer = answers_.find(place);
  const bool is_stale =
      claim.whole_job && (written_.contains(claim.run.owner.job) || written_.contains(claim.run.job_alias));
  if (answer != answers_.end() && !is_stale) return std::move(answer->second);
  return claim.whole_job ? earlier_rows_of(database_, claim)
                         : read_claims(database_.prepare(select_twin()).bind(twins_[place].id));
}

void Lookahead::note_written(const Run& run) {
  if (answers_.empty()) return;
  for (const std::string* name : {&run.owner.job, &run.job_alias}) {
    if (!name->empty()) written_.insert(*name);
  }
}

}  // namespace gauger::ledger
