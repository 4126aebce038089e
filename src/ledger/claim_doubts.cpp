#include "ledger/claim_doubts.h"

namespace gauger::ledger {
namespace {

// Times in which any of many rows ran. They are added in the order of their starts.
class Cover {
 public:
  void add(Interval time) {
    if (times_.empty() || times_.back().to < time.from) times_.push_back(time);
    times_.back().to = std::max(times_.back().to, time.to);
  }

  bool overlaps(Interval time) const {
    const auto next = std::ranges::upper_bound(times_, time.from, {}, &Interval::to);
    return next != times_.end() && !next->within(time).empty();
  }

 private:
  std::vector<Interval> times_;
};

// A table may know an array's task by what sacct has as its alias.
Cover earlier_times(Database& database, const Run& run, Id first_claim, const std::vector<bool>& is_met) {
  static const std::string sql =
      "SELECT id, started, ended FROM claims WHERE ((job IN (?1, ?2) AND job <> '') OR (job_alias IN (?1, ?2) AND "
      "job_alias <> '')) AND id + 0 < ?3 AND replaced_by = 0 AND ended > started AND "
      "(\"cluster\" IN ('', ?4) OR ?4 = '') ORDER BY started";
  Cover cover;
  auto row = database.prepare(sql);
  for (row.bind(run.owner.job, run.job_alias, first_claim, run.owner.cluster); row.next();) {
    if (!is_met[row.integer()]) cover.add({row.integer(), row.integer()});
  }
  return cover;
}

}  // namespace

std::int64_t count_doubtful(Database& database, Id first_claim, const std::vector<bool>& is_met) {
  if (first_claim == 1) return 0;
  const Transaction reading(database, Database::Access::kRead);
  std::int64_t doubtful = 0;
  Run run;
  Cover cover;
  auto row = database.prepare(
      "SELECT id, job, job_alias, \"cluster\", started, ended FROM claims WHERE id >= ? AND job <> '' AND "
      "replaced_by = 0 ORDER BY job || '', job_alias, \"cluster\"");
  for (row.bind(first_claim); row.next();) {
    if (is_met[row.integer()]) continue;
    const std::array names{row.text(), row.text(), row.text()};
    if (names != std::array<std::string_view, 3>{run.owner.job, run.job_alias, run.owner.cluster}) {
      run.owner.job = names[0];
      run.job_alias = names[1];
      run.owner.cluster = names[2];
      cover = earlier_times(database, run, first_claim, is_met);
    }
    doubtful += cover.overlaps({row.integer(), row.integer()}) ? 1 : 0;
  }
  return doubtful;
}

}  // namespace gauger::ledger
