// A year's priced report by user, against one SQL scan of the same ledger's buckets. Both have to give the same sums.
// Usage: year_report [DEVICES]

#include <random>

#include "base/error.h"
#include "base/text.h"
#include "ledger/posting.h"
#include "ledger/run_store.h"
#include "ledger/span_store.h"
#include "report_race.h"
#include "scratch_ledger.h"

namespace gauger::bench {
namespace {

using namespace ledger;

constexpr int kUsers = 300;
// A day more at each end, so that the window's edges cut through spans.
constexpr Interval kBooked{kNewYear - kDay, kNewYear + kYear + kDay};

// Writes what a year of agents would have left, old buckets as hours, with the ledger's own writers.
class Cluster {
 public:
  Cluster(Ledger& ledger, int devices) : database_(ledger.database()), jobs_(devices) {
    Postings postings{.node = "node"};
    for (int i = 0; i < devices; ++i) {
      const std::string uuid = fmt::format("GPU-{}", i);
      postings.devices[uuid] = {.uuid = uuid, .model = i % 2 == 0 ? "NVIDIA A100-SXM4-80GB" : "NVIDIA H100 80GB HBM3"};
    }
    post(ledger, postings);
  }

  void write_day(Interval day) {
    Transaction transaction(database_, Database::Access::kWrite);
    Id device = 0;
    for (Job& job : jobs_) {
      write_span(SpanKind::kCapacity, {}, ++device, day);
      for (Seconds from = day.from; from < day.to; from = job.end) {
        if (job.end <= from) job = next_job(from);
        write_span(SpanKind::kHeld, job.run, device, day.within({from, job.end}));
      }
    }
    transaction.commit();
  }

 private:
  struct Job {
    RunRow run;
    Seconds end = 0;
  };

  std::int64_t between(std::int64_t least, std::int64_t most) {
    return std::uniform_int_distribution(least, most)(random_);
  }

  Job next_job(Seconds start) {
    const std::string id = std::to_string(++last_job_);
    const auto user = between(1, kUsers);
    const Run run{.key = slurm_run_key("cluster", id, start),
                  .owner = {"cluster", fmt::format("user{}", user), fmt::format("account{}", user % 40), "", id},
                  .partition = fmt::format("partition{}", between(1, 3)),
                  .submitted = start};
    return {save_run(database_, run), start + between(10 * kMinute, kDay)};
  }

  void write_span(SpanKind kind, const RunRow& run, Id device, Interval time) {
    const Seconds length = time.to <= kBooked.to - kQuarterHoursKept ? kHour : kQuarterHour;
    std::map<Seconds, Amounts> buckets;
    for (Seconds started = round_down(time.from, length); started < time.to; started += length) {
      const Seconds seconds = time.within({started, started + length}).length();
      const std::int64_t held = kWhole * seconds;
      const Amounts metered{.allocated = held, .metered = held, .energy_millijoules = between(1, 700'000 * seconds)};
      buckets[started] = kind == SpanKind::kHeld ? with_use(metered, {held, 0, between(0, held)}) : metered;
    }
    save_span(database_, nullptr,
              {0, kind, run.id, device, grouping_of(database_, run.run, device), time, kWhole, kWhole, "slurm", length},
              buckets);
  }

  Database& database_;
  std::vector<Job> jobs_;
  std::minstd_rand random_{1};
  int last_job_ = 0;
};

int run(std::string_view device_count) {
  const int devices = parse_number<int>(device_count).value_or(0);
  if (devices < 1) throw UsageError(quote(device_count) + " is not a number of devices");
  ScratchLedger books;
  Cluster cluster(books.ledger, devices);
  // Filled without a log, which would write every page twice, and read with one, as any ledger is.
  books.ledger.database().execute("PRAGMA journal_mode = OFF");
  books.ledger.database().use_cache(256);
  for (Seconds day = kBooked.from; day < kBooked.to; day += kDay) cluster.write_day({day, day + kDay});
  books.ledger.database().use_write_ahead_log();
  fmt::print("A year's report by user (target: at least {} times faster than a scan)\n", kTargetRatio);
  fmt::print("  {}, {}, {}, ", count_of(devices, "device"), count_of(rows_in(books.ledger, "runs"), "job"),
             count_of(rows_in(books.ledger, "buckets"), "bucket"));
  // After a read, which opens the new log; SQLite cannot empty it before.
  fmt::print("{:.0f} MB\n", books.megabytes());

  // Not UTC, so that the window's edges and the change of price are not those of the roll-ups.
  const settings::Zone zone("America/New_York");
  const Query query{
      .from = zone.parse("2025-01-01"),
      .to = zone.parse("2026-01-01"),
      .by = {Field::kUser},
      .zone = zone,
      .prices = {.prices = {{.model = "a100", .per_hour = 2 * kMoneyUnit},
                            {.model = "h100", .from = zone.parse("2025-07-01"), .per_hour = 4 * kMoneyUnit}}}};
  return beats_the_scan(books.file, query) ? 0 : 1;
}

}  // namespace
}  // namespace gauger::bench

int main(int count, char** arguments) {
  try {
    return gauger::bench::run(count > 1 ? arguments[1] : "1000");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
