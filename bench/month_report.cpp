// A month's priced report by user in a hub's ledger, against one SQL scan of its buckets. Both have to give the same
// sums. It also times that month's findings and utilisation report.
// Usage: month_report [DEVICES [LEDGER]]. LEDGER is a file or a postgresql:// URL, which is filled if empty, and kept.

#include <random>

#include "ledger/posting.h"
#include "ledger/run_store.h"
#include "ledger/span_store.h"
#include "report/findings.h"
#include "report/summary.h"
#include "report_race.h"
#include "scratch_ledger.h"

namespace gauger::bench {
namespace {

using namespace ledger;

constexpr int kUsers = 1000;
constexpr int kDevicesOfNode = 8;
// The UTC days that January in New York touches.
constexpr Interval kBooked{kNewYear, kNewYear + 32 * kDay};

// Every device is always held. A node's jobs have 1, 2, 4 or 8 devices, and last from 10 minutes to a day.
class Cluster {
 public:
  Cluster(Ledger& ledger, int nodes) : database_(ledger.database()) {
    for (int node = 0; node < nodes; ++node) {
      Postings postings{.node = fmt::format("node{}", node)};
      const std::string model = node / 4 % 2 == 0 ? "NVIDIA A100-SXM4-80GB" : "NVIDIA H100 80GB HBM3";
      for (int i = 0; i < kDevicesOfNode; ++i) {
        const std::string uuid = fmt::format("GPU-{}-{}", node, i);
        postings.devices[uuid] = {.uuid = uuid, .model = model};
      }
      post(ledger, postings);
      const Transaction moment(database_, Database::Access::kRead);
      auto row = database_.prepare("SELECT id FROM devices WHERE node = ? ORDER BY id");
      row.bind(postings.node);
      for (int i = 0; row.next(); ++i) {
        if (i % (1 << node % 4) == 0) slots_.push_back({model});
        slots_.back().devices.push_back(row.integer());
      }
    }
  }

  // Runs, spans and roll-ups go through the ledger's own writers. Each span gets one bucket with all of its amounts.
  void write_spans(Interval day) {
    Transaction transaction(database_, Database::Access::kWrite);
    SpanChanges changes;
    for (Slot& slot : slots_) {
      if (slot.fleet_grouping == 0) slot.fleet_grouping = grouping_with_model(database_, {}, slot.model);
      for (const Id device : slot.devices) changes.added.push_back(span_of({0, slot.fleet_grouping}, device, day));
      for (Seconds from = day.from; from < day.to; from = slot.job.end) {
        if (slot.job.end <= from) slot.job = next_job(from, slot.model);
        for (const Id device : slot.devices) {
          changes.added.push_back(span_of(slot.job, device, day.within({from, slot.job.end})));
        }
      }
    }
    change_spans(database_, std::move(changes));
    transaction.commit();
  }

 private:
  // With no run, it stands for the fleet.
  struct Job {
    Id run = 0;
    Id grouping = 0;
    Seconds end = 0;
    Share use = 0;
    std::int64_t memory_bytes = 0;
  };

  // Devices that are always held together.
  struct Slot {
    std::string model;
    std::vector<Id> devices;
    Id fleet_grouping = 0;
    Job job;
  };

  std::int64_t between(std::int64_t least, std::int64_t most) {
    return std::uniform_int_distribution(least, most)(random_);
  }

  // One in 20 is never used.
  Job next_job(Seconds start, const std::string& model) {
    const std::string id = std::to_string(++last_job_);
    const auto user = between(1, kUsers);
    const Run run{.key = slurm_run_key("cluster", id, start),
                  .owner = {"cluster", fmt::format("user{}", user), fmt::format("account{}", user % 40), "", id},
                  .partition = fmt::format("partition{}", between(1, 3)),
                  .submitted = start};
    return {save_run(database_, run).id, grouping_with_model(database_, run, model),
            start + between(10 * kMinute, kDay), between(1, 20) == 1 ? 0 : between(kWhole / 10, kWhole),
            between(1, 80) << 30};
  }

  // Each amount is a whole multiple of the span's seconds, so that `write_buckets` can part it exactly.
  TracedSpan span_of(const Job& job, Id device, Interval time) {
    const std::int64_t held = kWhole * time.length();
    Amounts amounts{.allocated = held, .metered = held, .energy_millijoules = between(1, 700'000) * time.length()};
    if (job.run != 0) {
      amounts = with_use(amounts, {held, 0, job.use * time.length()});
      amounts.peak_memory_bytes = job.memory_bytes;
    }
    const SpanKind kind = job.run == 0 ? SpanKind::kCapacity : SpanKind::kHeld;
    const SpanRow span{0, kind, job.run, device, job.grouping, time, kWhole, kWhole, "slurm", kQuarterHour};
    return {span, 0, 0, {{round_down(time.from, kQuarterHour), amounts}}};
  }

  Database& database_;
  std::vector<Slot> slots_;
  std::minstd_rand random_{1};
  int last_job_ = 0;
};

// By SQL, as the writers would take far longer. A quarter-hour at a time, so that the rows lie as a hub leaves them.
void write_buckets(Database& database, Interval day) {
  std::string parts;
  for (const auto& column : kAmountColumns) parts += fmt::format("{} / (ended - started) * inside, ", column.name);
  Transaction transaction(database, Database::Access::kWrite);
  for (Seconds from = day.from; from < day.to; from += kQuarterHour) {
    database.execute(fmt::format(
        "INSERT INTO buckets (seconds, span_id, started, {0}) SELECT 900, id, {2}, {1} peak_memory_bytes FROM (SELECT "
        "*, CASE WHEN ended < {3} THEN ended ELSE {3} END - CASE WHEN started > {2} THEN started ELSE {2} END AS "
        "inside "
        "FROM spans WHERE ended > {2} AND ended <= {4} AND started < {3}) s",
        amount_columns(), parts, from, from + kQuarterHour, day.to));
  }
  transaction.commit();
}

void fill(Ledger& ledger, int nodes) {
  Database& database = ledger.database();
  const bool is_postgres = database.is_postgres();
  // Without a log, which would write every page twice and makes no read faster or slower.
  database.execute(is_postgres ? "ALTER TABLE buckets SET UNLOGGED"
                               : "PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF");
  database.use_cache(512);
  Cluster cluster(ledger, nodes);
  for (Seconds day = kBooked.from; day < kBooked.to; day += kDay) cluster.write_spans({day, day + kDay});
  database.execute(is_postgres ? "TRUNCATE buckets" : "DELETE FROM buckets");
  database.note_growth_of("spans");
  for (Seconds day = kBooked.from; day < kBooked.to; day += kDay) write_buckets(database, {day, day + kDay});
  if (is_postgres) database.execute("VACUUM ANALYZE");
  database.use_write_ahead_log();
}

double megabytes_of(Database& database) {
  auto row = database.prepare(database.is_postgres()
                                  ? "SELECT pg_database_size(current_database())"
                                  : "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
  row.next();
  return static_cast<double>(row.integer()) / 1e6;
}

int measure(Ledger& ledger, int nodes) {
  if (rows_in(ledger, "spans") == 0) fill(ledger, nodes);
  Database& database = ledger.database();
  fmt::print("A month's report by user on {} (target: at least {} times faster than a scan)\n",
             database.is_postgres() ? "PostgreSQL" : "SQLite", kTargetRatio);
  fmt::print("  {}, {}, {}, {:.0f} MB\n", count_of(rows_in(ledger, "devices"), "device"),
             count_of(rows_in(ledger, "runs"), "job"), count_of(rows_in(ledger, "buckets"), "bucket"),
             megabytes_of(database));

  // Not UTC, so that the window's edges are not those of the roll-ups.
  report::Request request = report::read_request(report::Subject::kReport, {{"month", "2025-01"}},
                                                 settings::Zone("America/New_York"), kBooked.to);
  request.query.prices.prices = {{.model = "a100", .per_hour = 2 * kMoneyUnit},
                                 {.model = "h100", .per_hour = 4 * kMoneyUnit}};
  const bool is_met = beats_the_scan(database.location(), request.query);

  const double summary =
      seconds_to_read(database.location(), [&](Ledger& reader) { report::summary_of(reader, request); });
  request.limit = 20;
  std::size_t count = 0;
  const double findings =
      seconds_to_read(database.location(), [&](Ledger& reader) { count = report::findings_of(reader, request).count; });
  fmt::print("  the largest 20 of {}: {:.1f} s\n  the utilisation report, with its findings: {:.1f} s\n",
             count_of(static_cast<std::int64_t>(count), "finding"), findings, summary);
  return is_met ? 0 : 1;
}

int run(std::string_view device_count, const char* location) {
  const int devices = parse_number<int>(device_count).value_or(0);
  if (devices < 1 || devices % kDevicesOfNode != 0) throw UsageError(quote(device_count) + " is not a multiple of 8");
  if (location == nullptr) {
    ScratchLedger books;
    return measure(books.ledger, devices / kDevicesOfNode);
  }
  Ledger ledger(location, Ledger::Access::kWrite);
  return measure(ledger, devices / kDevicesOfNode);
}

}  // namespace
}  // namespace gauger::bench

int main(int count, char** arguments) {
  try {
    return gauger::bench::run(count > 1 ? arguments[1] : "10000", count > 2 ? arguments[2] : nullptr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
