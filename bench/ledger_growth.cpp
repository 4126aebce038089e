// How much a ledger grows for one device that a job holds for a year, at each interval. Ticks go through the agent's
// Bookkeeper into a real ledger, whose old buckets are merged as they come of age.
// Usage: ledger_growth [SECONDS...]

#include <random>

#include "base/error.h"
#include "base/text.h"
#include "engine/bookkeeper.h"
#include "ledger/posting.h"
#include "ledger/query.h"
#include "scratch_ledger.h"

namespace gauger::bench {
namespace {

constexpr double kTargetMegabytes = 1.5;
// So that each bucket is written while it is partial, and grows in place.
constexpr Seconds kPostEvery = 5 * kMinute;

Snapshot held_device() {
  const Run job{.key = slurm_run_key("cluster", "1234567", kNewYear),
                .owner = {.cluster = "cluster", .user = "researcher", .account = "physics", .job = "1234567"},
                .partition = "batch",
                .submitted = kNewYear};
  Device device{.info = {.uuid = "GPU-5fd4a1c2-7b3e-4f60-9a18-c2d94e07b6a3", .model = "NVIDIA H100 80GB HBM3"}};
  device.tenants.push_back({.run = job, .share = kWhole, .granted = kWhole, .source = "slurm", .since = kNewYear});
  return {.node = "node", .devices = {device}};
}

// Each reading changes at every tick, so that buckets have no round or empty figures that would be cheap to store.
void vary(Device& device, Seconds interval, std::minstd_rand& random) {
  const double load = std::uniform_real_distribution(0.0, 1.0)(random);
  const auto millijoules = static_cast<std::uint64_t>((100 + 600 * load) * 1000 * static_cast<double>(interval));
  device.readings.energy_millijoules = device.readings.energy_millijoules.value_or(0) + millijoules;
  device.readings.throttled = load > 0.9;
  Tenant& job = device.tenants.front();
  job.has_process = load > 0.1;
  job.utilization_ratio = load > 0.1 ? load : 0;
  job.memory_bytes = static_cast<std::uint64_t>(load * 8e10);
}

double growth_at(Seconds interval) {
  ScratchLedger books;
  const double empty = books.megabytes();
  engine::Bookkeeper bookkeeper(std::chrono::seconds{interval}, 0);
  std::minstd_rand random(1);
  Snapshot snapshot = held_device();
  Seconds elapsed = 0;
  for (Seconds posted = 0;; elapsed += interval) {
    snapshot.time = to_instant(kNewYear + elapsed);
    snapshot.uptime = std::chrono::seconds{elapsed};
    vary(snapshot.devices.front(), interval, random);
    bookkeeper.record(std::make_shared<Snapshot>(snapshot));
    if (elapsed - posted < kPostEvery && elapsed < kYear) continue;
    ledger::post(books.ledger, bookkeeper.take());
    ledger::merge_old_buckets(books.ledger, kNewYear + elapsed);
    posted = elapsed;
    if (elapsed >= kYear) break;
  }
  if (ledger::report_of(books.ledger, {}).total.amounts.measured() != Int128{kWhole} * elapsed) {
    throw Error("the ledger does not hold the whole year");
  }
  return books.megabytes() - empty;
}

int run(std::vector<std::string_view> intervals) {
  if (intervals.empty()) intervals = {"1", "60"};
  fmt::print("Ledger growth for one device held all year (target: under {} MB)\n", kTargetMegabytes);
  bool met = true;
  for (const std::string_view text : intervals) {
    const auto interval = parse_number<Seconds>(text);
    if (!interval || *interval < 1) throw UsageError(quote(text) + " is not a whole number of seconds");
    const double growth = growth_at(*interval);
    fmt::print("  every {:>3} s: {:.3f} MB\n", *interval, growth);
    met = met && growth < kTargetMegabytes;
  }
  return met ? 0 : 1;
}

}  // namespace
}  // namespace gauger::bench

int main(int count, char** arguments) {
  try {
    return gauger::bench::run({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
