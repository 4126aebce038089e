#include "replay/books.h"

#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/text.h"

namespace gauger::replay {
namespace {

struct Record {
  const ReportRow* row = nullptr;
  Interval held;
  std::optional<Seconds> submitted;
};

// A report's rows do not have them.
void add_submit_times(ledger::Database& database, std::vector<Record>& records) {
  std::unordered_map<std::string_view, Record*> by_key;
  for (Record& record : records) by_key[record.row->labels.front()] = &record;
  for (const char* select : {"SELECT run, submitted FROM claims WHERE submitted IS NOT NULL ORDER BY id",
                             "SELECT run, submitted FROM runs WHERE submitted IS NOT NULL"}) {
    for (auto row = database.prepare(select); row.next();) {
      if (const auto found = by_key.find(row.text()); found != by_key.end()) found->second->submitted = row.integer();
    }
  }
}

Task task_of(const Record& record, const Run& run) {
  const Bill& bill = record.row->bill;
  const Seconds length = record.held.length();
  // The time that it waited for the rest of its gang was no work.
  const auto waited = static_cast<Seconds>(prorate(length, bill.amounts.gang_wait.value_or(0), bill.amounts.allocated));
  Task task{.share = std::max<Share>(static_cast<Share>((bill.amounts.allocated + length / 2) / length), 1),
            .length = std::max<Seconds>(length - waited, 1),
            .is_pod = !run.owner.pod.empty() || !run.owner.pod_uid.empty()};
  if (bill.priced > 0) task.per_hour = static_cast<Money>(bill.charge / bill.priced);
  return task;
}

// By cluster and namespace.
using GangName = std::tuple<std::string_view, std::string_view, std::string_view>;

// A gang's name is used again by its next attempt, and by a pod that replaces one of its own.
struct OpenGang {
  std::size_t job = 0;
  Seconds first_end = 0;
  bool has_submit_time = false;
};

}  // namespace

Workload workload_of(ledger::Ledger& ledger, ledger::Query query) {
  query.by = {Field::kRun};
  const Report report = ledger::read_report(ledger, query);
  Workload workload{.currency = report.currency, .simulated = report.simulated};
  std::vector<Record> records;
  for (const ReportRow& row : report.rows) {
    const Interval held = row.item.value().held;
    if (row.bill.amounts.allocated > 0 && !held.empty()) records.push_back({&row, held});
  }
  if (const auto rest = std::ssize(report.rows) - std::ssize(records); rest > 0) {
    workload.passed_over.push_back(count_of(rest, "run") + " that held no share of a device");
  }
  add_submit_times(ledger.database(), records);
  // The keys of rows without ids follow their order in the file, so they come last.
  std::ranges::sort(records, {}, [](const Record& one) {
    return std::tie(one.held.from, one.held.to, one.row->bill.amounts.allocated, one.row->labels);
  });

  // A controller's pods that declare no gang are one if they were seen half started.
  std::set<GangName> half_started;
  for (const Record& record : records) {
    const Owner& owner = record.row->item.value().run.owner;
    if (record.row->bill.amounts.gang_wait > 0) half_started.emplace(owner.cluster, owner.namespace_name, owner.job);
  }

  std::map<GangName, OpenGang> gangs;
  for (const Record& record : records) {
    const Run& run = record.row->item.value().run;
    OpenGang alone;
    const Owner& owner = run.owner;
    const bool is_by_job =
        owner.gang.empty() && half_started.contains({owner.cluster, owner.namespace_name, owner.job});
    const std::string& name = is_by_job ? owner.job : owner.gang;
    OpenGang& gang = name.empty() ? alone : gangs[{owner.cluster, owner.namespace_name, name}];
    if (record.held.from >= gang.first_end) {
      gang = {workload.jobs.size(), record.held.to};
      workload.jobs.push_back({.arrival = record.held.from});
    }
    gang.first_end = std::min(gang.first_end, record.held.to);
    Job& job = workload.jobs[gang.job];
    job.tasks.push_back(task_of(record, run));
    if (!record.submitted) continue;
    job.arrival = std::min(job.arrival, std::max(*record.submitted, query.from.value_or(0)));
    workload.with_submit_time += std::exchange(gang.has_submit_time, true) ? 0 : 1;
  }
  std::ranges::stable_sort(workload.jobs, {}, &Job::arrival);
  return workload;
}

Nodes nodes_of(ledger::Ledger& ledger, const ledger::Query& query) {
  // A device that was swapped is there twice, but has one place.
  auto row = ledger.database().prepare(
      "SELECT COUNT(*), (SELECT COUNT(*) FROM places p WHERE p.node = d.node) FROM devices d WHERE d.parent_uuid = '' "
      "AND d.id IN (SELECT device_id FROM spans WHERE ended > ? AND started < ?) GROUP BY d.node");
  Nodes nodes;
  for (row.bind(query.from.value_or(0), query.to.value_or(kEndOfTime)); row.next();) {
    const std::int64_t devices = row.integer();
    const std::int64_t places = row.integer();
    add_nodes(nodes, 1, places > 0 ? std::min(devices, places) : devices);
  }
  std::ranges::sort(nodes);
  return nodes;
}

}  // namespace gauger::replay
