#include "report/job_totals.h"

#include <unordered_set>

#include "base/text.h"
#include "ledger/tally.h"

namespace gauger::report {
namespace {

// No byte of UTF-8.
constexpr char kBetweenJobNames = '\xFF';

// The user is part of it, as a scheduler gives its ids out again, and so is the namespace, as each has its own names.
std::string job_key_of(const ledger::Item& item) {
  const bool has_id = !item[Field::kJob].empty();
  std::string key(1, has_id ? 'j' : 'r');
  for (const Field field : {Field::kCluster, Field::kUser, Field::kNamespace}) {
    key.append(item[field]).append(1, kBetweenJobNames);
  }
  return key.append(item[has_id ? Field::kJob : Field::kRun]);
}

// The filter that finds the job of a key, with that one value.
std::pair<Field, std::string> sought_by(const std::string& key) {
  return {key.front() == 'j' ? Field::kJob : Field::kRun, key.substr(key.rfind(kBetweenJobNames) + 1)};
}

void scan_holdings(ledger::Database& database, const ledger::Scan& scan) {
  ledger::scan_spans(database, scan);
  ledger::scan_claims(database, scan);
}

// Keeps only a key and a number of each job, as a month can have a million. Returns the keys of the largest.
std::vector<std::string> count_jobs(ledger::Database& database, ledger::Query query, std::size_t top,
                                    Summary& summary) {
  query.by = {Field::kCluster, Field::kUser, Field::kNamespace, Field::kJob, Field::kState};
  ledger::Tally tally(query);
  auto fields = tally.fields();
  if (std::ranges::count(fields, Field::kRun) == 0) fields.push_back(Field::kRun);
  std::unordered_map<std::string, DeviceTime> jobs;
  std::unordered_map<std::string, std::size_t> jobs_of_user;
  std::unordered_set<std::size_t> runs;
  std::map<std::string, StateTotal> states;
  const auto take = [&](const ledger::Item& item) {
    if (item.amounts.allocated == 0 || !tally.is_wanted(item)) return;
    const auto [job, is_new] = jobs.try_emplace(job_key_of(item));
    job->second += item.amounts.allocated;
    if (is_new) ++jobs_of_user[std::string(item[Field::kUser])];
    StateTotal& state = states[to_upper(bare_state(item[Field::kState]))];
    state.bill += tally.bill_of(item);
    if (runs.insert(std::hash<std::string_view>{}(item[Field::kRun])).second) ++state.runs;
  };
  const ledger::Periods periods(summary.report.window->within(*summary.books), fields, query.zone, query.prices);
  scan_holdings(database, {periods, fields, "", take, query.where});

  summary.job_count = jobs.size();
  for (UserTotal& user : summary.users) user.jobs = jobs_of_user[user.labels.front()];
  for (auto& [name, state] : states) summary.states.push_back({name, state.bill, state.runs});
  std::ranges::stable_sort(summary.states, std::greater{},
                           [](const StateTotal& one) { return one.bill.amounts.allocated; });

  std::vector<std::pair<std::string, DeviceTime>> largest(std::min(top, jobs.size()));
  std::partial_sort_copy(jobs.begin(), jobs.end(), largest.begin(), largest.end(),
                         [](const auto& one, const auto& other) {
                           return std::tie(other.second, one.first) < std::tie(one.second, other.first);
                         });
  std::vector<std::string> keys;
  keys.reserve(largest.size());
  for (auto& [key, allocated] : largest) keys.push_back(std::move(key));
  return keys;
}

// All that one job ever held.
class JobLife {
 public:
  void add(const ledger::Item& item) {
    start_ = std::min(start_, item.time.from);
    if (std::pair(item.time.to, item[Field::kRun]) <= std::pair(end_, std::string_view(total_.run.key))) return;
    end_ = item.time.to;
    for (const Field field : kRunFields) value_of(total_.run, field) = item[field];
  }

  void add_in_window(const ledger::Item& item, const Bill& bill) {
    total_.bill += bill;
    if (item.amounts.allocated == 0) return;
    runs_.emplace(item[Field::kRun]);
    const auto share = static_cast<Share>(item.amounts.allocated / item.time.length());
    changes_[item.time.from] += share;
    changes_[item.time.to] -= share;
  }

  JobTotal total() const {
    JobTotal total = total_;
    total.runs = runs_.size();
    total.start = start_;
    total.run.state = bare_state(total_.run.state);
    Share held = 0;
    Seconds since = 0;
    for (const auto& [time, change] : changes_) {
      if (held > 0) total.duration += time - since;
      held += change;
      since = time;
      total.devices = std::max(total.devices, static_cast<double>(held) / kWhole);
    }
    return total;
  }

 private:
  JobTotal total_;
  Seconds start_ = kEndOfTime;
  Seconds end_ = 0;
  std::unordered_set<std::string> runs_;
  std::map<Seconds, Share> changes_;
};

// Reads all the books of these jobs, as their starts and their last states may lie outside the window.
std::vector<JobTotal> describe_jobs(ledger::Database& database, ledger::Query query,
                                    const std::vector<std::string>& keys, const Summary& summary) {
  query.by = {Field::kRun};
  ledger::Tally tally(query);
  std::unordered_map<std::string, JobLife> lives;
  std::map<Field, std::vector<std::string>> sought;
  for (const std::string& key : keys) {
    lives[key];
    auto [field, value] = sought_by(key);
    sought[field].push_back(std::move(value));
  }
  const Interval window = *summary.report.window;
  const ledger::Periods periods(*summary.books, tally.fields(), query.zone, query.prices,
                                std::array{window.from, window.to});
  for (const auto& [field, values] : sought) {
    const bool by_id = field == Field::kJob;
    const auto take = [&](const ledger::Item& item) {
      const auto life = lives.find(job_key_of(item));
      if (!ledger::is_holding(item.kind) || life == lives.end() || item[Field::kJob].empty() == by_id) return;
      life->second.add(item);
      if (!item.time.within(window).empty() && tally.is_wanted(item))
        life->second.add_in_window(item, tally.bill_of(item));
    };
    const std::array where{ledger::Filter{field, values}};
    scan_holdings(database, {periods, tally.fields(), "", take, where});
  }
  std::vector<JobTotal> jobs;
  jobs.reserve(keys.size());
  for (const std::string& key : keys) jobs.push_back(lives.at(key).total());
  return jobs;
}

}  // namespace

void add_jobs(ledger::Database& database, const ledger::Query& query, std::size_t top, Summary& summary) {
  if (!summary.books || summary.report.window->within(*summary.books).empty()) return;
  summary.jobs = describe_jobs(database, query, count_jobs(database, query, top, summary), summary);
}

}  // namespace gauger::report
