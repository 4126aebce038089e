#include "ledger/conduct_reader.h"

#include <cmath>

#include "ledger/gang_store.h"

namespace gauger::ledger {
namespace {

constexpr std::size_t kIdsInOneQuestion = 200;

const std::string kInIds = " IN (" + placeholders(kIdsInOneQuestion) + ")";
const std::string kUsageColumns = "allocated, used, no_process, underused, burst, estimated";
const std::string kStintColumns =
    "id, device_id, started, ended, share, kind, bucket_seconds, peak_memory_bytes, " + kUsageColumns;

// The first values of `sql` are those of `kInIds`, and the others `more`. A short list is filled up with an id that
// no row has, so that one statement serves for all.
void for_rows_of(Database& database, const std::string& sql, std::span<const Id> ids, const std::vector<Seconds>& more,
                 const std::function<void(Statement&)>& take) {
  for (std::size_t first = 0; first < ids.size(); first += kIdsInOneQuestion) {
    auto row = database.prepare(sql);
    for (std::size_t i = first; i < first + kIdsInOneQuestion; ++i) row.bind(i < ids.size() ? ids[i] : -1);
    for (const Seconds value : more) row.bind(value);
    while (row.next()) take(row);
  }
}

template <class Thing>
std::vector<Id> sorted_ids_of(const std::unordered_map<Id, Thing>& things) {
  std::vector<Id> ids;
  ids.reserve(things.size());
  for (const auto& [id, thing] : things) ids.push_back(id);
  std::ranges::sort(ids);
  return ids;
}

std::unordered_map<Id, Conduct*> by_run_id(std::span<Conduct> conducts) {
  std::unordered_map<Id, Conduct*> places;
  for (Conduct& conduct : conducts) places.emplace(conduct.run_id, &conduct);
  return places;
}

Usage read_usage(Statement& row) {
  return usage_of({row.integer(), row.integer(), row.integer(), row.integer(), row.integer(), row.integer()});
}

void sort_by_start(std::vector<Stint>& stints) {
  std::ranges::sort(stints, {}, [](const Stint& stint) { return std::pair(stint.time.from, stint.span_id); });
}

// A span may have grown past its buckets, by time that the scheduler told of.
void fill_between_buckets(Stint& stint) {
  std::vector<Interval> read;
  read.reserve(stint.buckets.size());
  for (const auto& [time, usage] : stint.buckets) read.push_back(time);
  for (const Interval gap : without({&stint.time, 1}, joined(std::move(read)))) {
    stint.buckets.emplace_back(gap, Usage{.unmeasured = stint.share * gap.length()});
  }
  std::ranges::sort(stint.buckets, {}, [](const auto& bucket) { return bucket.first.from; });
}

}  // namespace

ConductReader::ConductReader(Database& database, Interval time)
    : database_(database),
      time_(time),
      faults_(faults_during(database, {round_down(time.from, kDay), round_up(time.to, kDay)})),
      has_shortfalls_(can_hold_gangs(database) && database.prepare("SELECT 1 FROM shortfalls LIMIT 1").next()) {}

std::vector<Id> ConductReader::runs_of(const Scan& scan) {
  const Interval window = scan.periods.window();
  std::vector<Id> ids;
  if (const auto values = scan.job_values(); !values.empty()) {
    auto row = database_.prepare("SELECT r.id FROM runs r WHERE 1 = 1" + scan.job_condition("r"));
    for (const std::string& value : values) row.bind(value);
    while (row.next()) ids.push_back(row.integer());
  } else {
    // A day at a time and without DISTINCT, over which PostgreSQL takes minutes for a large fleet's month.
    // The sum keeps the planner from walking all of history in the order of runs.
    for (Seconds day = round_down(window.from, kDay); day < window.to; day += kDay) {
      auto row = database_.prepare(
          "SELECT run_id FROM spans WHERE ended > ? AND ended <= ? AND started < ? AND run_id + 0 > 0 "
          "AND bucket_seconds > 0");
      for (row.bind(std::max(day, window.from), day + kDay, window.to); row.next();) ids.push_back(row.integer());
    }
  }
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  return ids;
}

std::vector<Conduct> ConductReader::read_runs(std::span<const Id> ids) {
  static const std::string sql = "SELECT id, " + run_columns() + " FROM runs WHERE id" + kInIds;
  std::vector<Conduct> conducts;
  for_rows_of(database_, sql, ids, {}, [&](Statement& row) { conducts.push_back({row.integer(), read_run(row)}); });
  if (has_shortfalls_) read_shortfalls(conducts);
  return conducts;
}

void ConductReader::read_shortfalls(std::span<Conduct> conducts) {
  static const std::string sql =
      "SELECT r.id, f.gang, f.started, f.ended FROM runs r CROSS JOIN shortfalls f WHERE f.run = r.run AND r.id" +
      kInIds + " ORDER BY f.started";
  const auto places = by_run_id(conducts);
  for_rows_of(database_, sql, sorted_ids_of(places), {}, [&](Statement& row) {
    Shortfalls& shortfalls = places.at(row.integer())->shortfalls;
    shortfalls.gang = row.text();
    shortfalls.times.push_back({row.integer(), row.integer()});
  });
  for (Conduct& conduct : conducts) conduct.shortfalls.times = joined(std::move(conduct.shortfalls.times));
}

void ConductReader::read_stints(std::span<Conduct> conducts) {
  static const std::string sql = "SELECT " + kStintColumns + ", run_id FROM spans WHERE run_id" + kInIds +
                                 " AND started >= ? AND started < ? AND ended + 0 > ?";
  const auto places = by_run_id(conducts);
  for_rows_of(database_, sql, sorted_ids_of(places), {round_down(time_.from, kDay), time_.to, time_.from},
              [&](Statement& row) {
                Stint stint = read_stint(row);
                places.at(row.integer())->stints.push_back(std::move(stint));
              });
  for (Conduct& conduct : conducts) sort_by_start(conduct.stints);
  name_devices();
}

void ConductReader::read_elsewhere(std::span<Conduct> conducts) {
  static const std::string sql =
      "SELECT 0, device_id, MIN(started), MAX(ended), share, MAX(kind), 0, MAX(peak_memory_bytes), "
      "CAST(SUM(allocated) AS BIGINT), CAST(SUM(used) AS BIGINT), CAST(SUM(no_process) AS BIGINT), "
      "CAST(SUM(underused) AS BIGINT), CAST(SUM(burst) AS BIGINT), CAST(SUM(estimated) AS BIGINT), run_id "
      "FROM spans WHERE run_id" +
      kInIds + " AND (ended + 0 <= ? OR started >= ?) GROUP BY run_id, device_id, share, started >= ?";
  const auto places = by_run_id(conducts);
  for_rows_of(database_, sql, sorted_ids_of(places), {time_.from, time_.to, time_.to}, [&](Statement& row) {
    Stint stint = read_stint(row);
    places.at(row.integer())->elsewhere.push_back(std::move(stint));
  });
  for (Conduct& conduct : conducts) conduct.imported = imported_time_of(conduct.run_id);
  name_devices();
}

void ConductReader::seek_earlier_use(std::span<Conduct> conducts, double ratio) {
  static const std::string sql =
      "SELECT DISTINCT run_id FROM spans s WHERE run_id" + kInIds +
      " AND ended + 0 <= ? AND share > 0 AND used + burst > 0 AND EXISTS (SELECT 1 FROM buckets b WHERE b.seconds = "
      "s.bucket_seconds AND b.span_id = s.id AND (b.used + b.burst) * 1000000 > (b.used + b.no_process + b.underused) "
      "* ?)";
  auto in_doubt = by_run_id(conducts);
  std::erase_if(in_doubt, [&](const auto& place) {
    const auto has_earlier_above = [&](double least) {
      return std::ranges::any_of(place.second->elsewhere, [&](const Stint& stint) {
        return stint.share > 0 && stint.time.to <= time_.from && stint.usage.is_above(least);
      });
    };
    return !has_earlier_above(0) || has_earlier_above(ratio);
  });
  for_rows_of(database_, sql, sorted_ids_of(in_doubt), {time_.from, std::llround(ratio * kWhole)},
              [&](Statement& row) { in_doubt.at(row.integer())->had_busy_bucket_earlier = true; });
}

void ConductReader::read_buckets(std::span<Stint* const> stints) {
  static const std::string sql =
      "SELECT span_id, started, " + kUsageColumns + " FROM buckets WHERE span_id" + kInIds + " AND seconds = ?";
  std::map<Seconds, std::unordered_map<Id, Stint*>> by_length;
  for (Stint* stint : stints) by_length[stint->bucket_seconds].emplace(stint->span_id, stint);
  for (const auto& alike : by_length) {
    for_rows_of(database_, sql, sorted_ids_of(alike.second), {alike.first}, [&](Statement& row) {
      Stint& stint = *alike.second.at(row.integer());
      const Seconds started = row.integer();
      const Interval time = stint.time.within({started, started + stint.bucket_seconds});
      Usage usage = read_usage(row);
      usage.unmeasured = stint.share * time.length() - usage.measured();
      if (!time.empty()) stint.buckets.emplace_back(time, usage);
    });
  }
  for (Stint* stint : stints) fill_between_buckets(*stint);
}

std::vector<Id> ConductReader::idle_at_steps(std::span<const Stint* const> stints, Seconds step, double ratio) {
  const std::string sql = "SELECT DISTINCT span_id FROM buckets WHERE span_id" + kInIds +
                          " AND seconds = ? AND (used + burst) * 1000000 <= allocated * ? AND started IN (" +
                          placeholders(kDay / step) + ")";
  // By the length of their buckets and their day.
  std::map<std::pair<Seconds, Seconds>, std::vector<Id>> groups;
  for (const Stint* stint : stints) {
    groups[{stint->bucket_seconds, round_down(stint->time.from, kDay)}].push_back(stint->span_id);
  }
  std::vector<Id> idle;
  for (const auto& [group, ids] : groups) {
    std::vector<Seconds> values{group.first, static_cast<Share>(std::ceil(ratio * kWhole))};
    for (Seconds time = 0; time < kDay; time += step) values.push_back(group.second + time);
    for_rows_of(database_, sql, ids, values, [&](Statement& row) { idle.push_back(row.integer()); });
  }
  std::ranges::sort(idle);
  return idle;
}

std::vector<Conduct> ConductReader::read_down_time(Interval window) {
  static const std::string sql =
      "SELECT " + kStintColumns + " FROM spans WHERE ended > ? AND ended <= ? AND started < ? AND kind = ?";
  std::unordered_map<const BookedDevice*, std::size_t> places;
  std::vector<Conduct> conducts;
  {
    auto row = database_.prepare(sql);
    row.bind(window.from, round_up(window.to, kDay), window.to, static_cast<int>(SpanKind::kDown));
    while (row.next()) {
      Stint stint = read_stint(row);
      const auto [place, is_new] = places.try_emplace(stint.device, conducts.size());
      (is_new ? conducts.emplace_back() : conducts[place->second]).stints.push_back(std::move(stint));
    }
  }
  for (Conduct& conduct : conducts) sort_by_start(conduct.stints);
  name_devices();
  return conducts;
}

Stint ConductReader::read_stint(Statement& row) {
  return {.span_id = row.integer(),
          .device = device_numbered(row.integer()),
          .time = {row.integer(), row.integer()},
          .share = row.integer(),
          .watched = static_cast<SpanKind>(row.integer()) != SpanKind::kUnwatched,
          .bucket_seconds = row.integer(),
          .peak_memory_bytes = row.optional_integer(),
          .usage = read_usage(row)};
}

const BookedDevice* ConductReader::device_numbered(Id id) {
  const auto [device, is_new] = devices_.try_emplace(id);
  if (is_new) unnamed_devices_.push_back(id);
  return &device->second;
}

void ConductReader::name_devices() {
  static const std::string sql =
      "SELECT id, node, uuid, vendor, model, profile, parent_uuid FROM devices WHERE id" + kInIds;
  for_rows_of(database_, sql, unnamed_devices_, {}, [&](Statement& row) {
    BookedDevice& device = devices_.at(row.integer());
    for (std::string* name : {&device.node, &device.uuid, &device.vendor, &device.model, &device.profile}) {
      *name = row.text();
    }
    const std::string parent(row.text());
    const auto faults = faults_.find({device.node, parent.empty() ? device.uuid : parent});
    if (faults != faults_.end()) device.faults = faults->second;
  });
  unnamed_devices_.clear();
}

Seconds ConductReader::imported_time_of(Id run) {
  // Fills have no index by run, so they are read once for all.
  if (!imported_) {
    imported_.emplace();
    auto row = database_.prepare(
        "SELECT f.run_id, MAX(f.ended - f.started) FROM fills f JOIN claims c ON c.id = f.claim_id "
        "WHERE c.replaced_by = 0 OR c.replaced_by > (SELECT MAX(id) FROM imports) GROUP BY f.run_id");
    while (row.next()) {
      const Id id = row.integer();
      imported_->emplace(id, row.integer());
    }
  }
  const auto found = imported_->find(run);
  return found == imported_->end() ? 0 : found->second;
}

}  // namespace gauger::ledger
