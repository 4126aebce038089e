#include "cli/import_reading.h"

#include <fmt/format.h>

#include "base/text.h"
#include "cli/progress.h"

namespace gauger::cli {
namespace {

// All but the cluster of what decides how a file is read.
std::string describe(const std::string& kind, const imports::Options& options) {
  return fmt::format("{} timezone={} columns={} map={} date-order={} shards-per-gpu={}", kind, options.zone.name(),
                     join(options.columns, ","), join(options.map, ","), options.date_order, options.shards_per_gpu);
}

Reading read_all(const std::string& kind, Reader reader, const imports::Options& options) {
  Reading reading{.import = {.source = kind,
                             .origin = options.source,
                             .time = options.now,
                             .cluster = options.cluster,
                             .options = describe(kind, options)}};
  ProgressLine progress;
  const auto take = [&](Claim&& claim) {
    for (const DeviceCount& devices : claim.devices) {
      reading.claimed += DeviceTime{devices.count} * claim.held.length();
      reading.window = {std::min(reading.window.from, claim.held.from), std::max(reading.window.to, claim.held.to)};
    }
    reading.instant_runs += !claim.devices.empty() && claim.held.empty() ? 1 : 0;
    reading.import.claims.add(claim);
  };
  const auto tell = [&](const imports::Progress& done) {
    progress.show("read " + count_of(done.rows, "row"), done.fraction);
  };
  reading.summary = reader(options, {take, tell});
  reading.import.fingerprint = reading.summary.fingerprint;
  return reading;
}

}  // namespace

imports::Options reading_options_of(const Arguments& arguments, const settings::Settings& settings) {
  imports::Options options{.source = arguments.value("source"), .cluster = settings.cluster, .zone = settings.timezone};
  if (arguments.has("source") && options.source.empty()) throw UsageError("the file's name is empty");
  options.now = to_seconds(system_clock().now());
  options.date_order = arguments.value("date-order");
  options.shards_per_gpu = settings.shards_per_gpu;
  for (auto [name, items] : {std::pair{"columns", &options.columns}, std::pair{"map", &options.map}}) {
    for (const std::string& list : arguments.values(name)) {
      for (const auto item : split(list, ',')) items->emplace_back(item);
    }
  }
  return options;
}

Reading read_in_one_date_order(const std::string& kind, Reader reader, imports::Options options) {
  try {
    return read_all(kind, reader, options);
  } catch (const imports::LateDateOrder& late) {
    if (options.source == "-" || !std::filesystem::is_regular_file(options.source)) throw;
    options.date_order = late.date_order;
  }
  return read_all(kind, reader, options);
}

ledger::ImportOutcome store_import(ledger::Ledger& books, ledger::Import import) {
  ProgressLine progress;
  const auto all = static_cast<double>(import.claims.size());
  return ledger::import_claims(books, std::move(import), [&](std::size_t staged) {
    progress.show("stored " + count_of(static_cast<std::int64_t>(staged), "row"), static_cast<double>(staged) / all);
  });
}

}  // namespace gauger::cli
