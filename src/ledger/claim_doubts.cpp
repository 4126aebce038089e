#include "ledger/claim_doubts.h"

#include <utility>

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

constexpr std::size_t kJobsAtOnce = 1000;

// The times of the new rows that have these names.
struct NewJob {
  std::string job;
  std::string alias;
  std::string cluster;
  std::vector<Interval> times;
};

// A table may know an array's task by what sacct has as its alias.
std::int64_t count_overlapping(Database& database, const std::vector<NewJob>& jobs, Id first_claim,
                               const std::vector<bool>& is_met) {
  static const std::string sql =
      "SELECT id, started, ended FROM claims WHERE ((job IN (?1, ?2) AND job <> '') OR (job_alias IN (?1, ?2) AND "
      "job_alias <> '')) AND id + 0 < ?3 AND replaced_by = 0 AND ended > started AND "
      "(\"cluster\" IN ('', ?4) OR ?4 = '') ORDER BY started";
  std::int64_t overlapping = 0;
  database.ask_each(
      sql, jobs.size(),
      [&](std::size_t i, Statement& row) { row.bind(jobs[i].job, jobs[i].alias, first_claim, jobs[i].cluster); },
      [&](std::size_t i, Statement& row) {
        Cover cover;
        while (row.next()) {
          if (!is_met[row.integer()]) cover.add({row.integer(), row.integer()});
        }
        overlapping += std::ranges::count_if(jobs[i].times, [&](Interval time) { return cover.overlaps(time); });
      });
  return overlapping;
}

}  // namespace

std::int64_t count_doubtful(Database& database, Id first_claim, const std::vector<bool>& is_met) {
  if (first_claim == 1) return 0;
  const Transaction reading(database, Database::Access::kRead);
  std::int64_t doubtful = 0;
  std::vector<NewJob> jobs;
  auto row = database.prepare(
      "SELECT id, job, job_alias, \"cluster\", started, ended FROM claims WHERE id >= ? AND job <> '' AND "
      "replaced_by = 0 ORDER BY job || '', job_alias, \"cluster\"");
  for (row.bind(first_claim); row.next();) {
    if (is_met[row.integer()]) continue;
    const auto [job, alias, cluster] = std::array{row.text(), row.text(), row.text()};
    if (jobs.empty() || jobs.back().job != job || jobs.back().alias != alias || jobs.back().cluster != cluster) {
      if (jobs.size() == kJobsAtOnce)
        doubtful += count_overlapping(database, std::exchange(jobs, {}), first_claim, is_met);
      jobs.push_back({std::string(job), std::string(alias), std::string(cluster)});
    }
    jobs.back().times.push_back({row.integer(), row.integer()});
  }
  return doubtful + count_overlapping(database, jobs, first_claim, is_met);
}

}  // namespace gauger::ledger
