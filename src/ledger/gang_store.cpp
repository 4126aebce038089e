#include "ledger/gang_store.h"

#include <ranges>

#include "ledger/batches.h"
#include "model/conduct.h"

namespace gauger::ledger {
namespace {

// A run's key, and a UTC midnight.
using RunDay = std::pair<std::string, Seconds>;

struct ShortfallRow {
  std::string_view run;
  std::string_view gang;
  Interval time;
};

void store_tracked(Database& database, Interval time) {
  const auto stored = times_tracked(database, time);
  for (const Interval other : stored) time = spanning(time, other);
  if (stored == std::vector{time}) return;
  database.prepare("DELETE FROM gangs_tracked WHERE started >= ? AND started <= ?").bind(time.from, time.to).queue();
  database.prepare("INSERT INTO gangs_tracked VALUES (?, ?)").bind(time.from, time.to).queue();
}

std::map<RunDay, std::vector<Interval>> cut_at_midnights(const std::map<std::string, Shortfalls>& shortfalls) {
  std::map<RunDay, std::vector<Interval>> days;
  for (const auto& [run, of_run] : shortfalls) {
    for (const Interval time : of_run.times) {
      for (Seconds day = round_down(time.from, kDay); day < time.to; day += kDay) {
        days[{run, day}].push_back(time.within({day, day + kDay}));
      }
    }
  }
  return days;
}

std::map<RunDay, std::vector<Interval>> shortfalls_touching(Database& database, Interval time) {
  std::map<RunDay, std::vector<Interval>> days;
  auto row =
      database.prepare("SELECT run, started, ended FROM shortfalls WHERE ended >= ? AND ended <= ? AND started <= ?");
  for (row.bind(time.from, round_up(time.to, kDay), time.to); row.next();) {
    std::string run(row.text());
    const Interval stored{row.integer(), row.integer()};
    days[{std::move(run), round_down(stored.from, kDay)}].push_back(stored);
  }
  return days;
}

// Rows of one run and day that touch become one. What another hub has stored already is not written again.
void store_shortfalls(Database& database, const std::map<std::string, Shortfalls>& shortfalls) {
  static const BatchSql upsert{"INSERT INTO shortfalls (run, started, ended, gang) VALUES ", row_of(4),
                               " ON CONFLICT (run, started) DO UPDATE SET ended = excluded.ended"};
  auto news = cut_at_midnights(shortfalls);
  if (news.empty()) return;
  Interval extent{kEndOfTime, 0};
  for (const Interval time : std::views::join(std::views::values(news))) extent = spanning(extent, time);
  auto stored = shortfalls_touching(database, extent);

  std::vector<ShortfallRow> changed;
  for (auto& [key, times] : news) {
    const std::vector<Interval>& before = stored[key];
    times.insert(times.end(), before.begin(), before.end());
    const auto after = joined(std::move(times));
    for (const Interval time : before) {
      if (std::ranges::binary_search(after, time.from, {}, &Interval::from)) continue;
      database.prepare("DELETE FROM shortfalls WHERE run = ? AND started = ?").bind(key.first, time.from).queue();
    }
    for (const Interval time : after) {
      if (std::ranges::count(before, time) == 0) changed.push_back({key.first, shortfalls.at(key.first).gang, time});
    }
  }
  in_batches(database, upsert, changed, [](Statement& write, const ShortfallRow& row) {
    write.bind(row.run, row.time.from, row.time.to, row.gang);
  });
}

// No roll-up is by gang, so no hours move.
void store_gang_names(Database& database, const std::map<std::string, std::string>& names) {
  for (const auto& [run, gang] : names) {
    database.prepare("UPDATE runs SET gang = ?, revision = 0 WHERE run = ? AND gang = ''").bind(gang, run).queue();
    database
        .prepare(
            "INSERT INTO gang_names SELECT ?, ? WHERE NOT EXISTS (SELECT 1 FROM runs WHERE run = ?) "
            "ON CONFLICT DO NOTHING")
        .bind(run, gang, run)
        .queue();
  }
}

void add_history(Transaction&& transaction, Database& database, const GangHistory& history) {
  database.lock("gangs");
  for (const Interval time : joined(history.tracked)) store_tracked(database, time);
  store_shortfalls(database, history.shortfalls);
  store_gang_names(database, history.gang_names);
  transaction.commit();
}

void merge_gang_names(Database& from, Ledger& into) {
  constexpr std::size_t kNamesAtOnce = 2000;
  GangHistory history;
  auto row = from.prepare("SELECT run, gang FROM gang_names UNION ALL SELECT run, gang FROM runs WHERE gang <> ''");
  while (row.next()) {
    std::string& gang = history.gang_names[std::string(row.text())];
    gang = row.text();
    if (history.gang_names.size() == kNamesAtOnce) store_gangs(into, std::exchange(history, {}));
  }
  if (!history.gang_names.empty()) store_gangs(into, history);
}

}  // namespace

bool can_hold_gangs(Database& database) { return database.has_table("shortfalls"); }

void store_gangs(Ledger& ledger, const GangHistory& history) {
  Database& database = ledger.database();
  // A shipment beside it could add a run without seeing the name that is being kept for it.
  if (!history.gang_names.empty()) return add_history({database, Database::Access::kWrite}, database, history);
  add_history({database, kBesideOthers}, database, history);
}

void merge_gangs(Ledger& from, Ledger& into) {
  Database& source = from.database();
  const Transaction moment(source, Database::Access::kRead);
  if (!can_hold_gangs(source)) return;
  const auto tracked = times_tracked(source, {0, kEndOfTime});
  if (!tracked.empty()) store_gangs(into, {tracked});
  GangHistory history;
  Seconds day = 0;
  for (auto row = source.prepare("SELECT started, ended, run, gang FROM shortfalls ORDER BY ended"); row.next();) {
    const Interval time{row.integer(), row.integer()};
    const Seconds own_day = round_down(time.from, kDay);
    if (std::exchange(day, own_day) != own_day) store_gangs(into, std::exchange(history, {}));
    Shortfalls& of_run = history.shortfalls[std::string(row.text())];
    of_run.gang = row.text();
    of_run.times.push_back(time);
  }
  if (!history.shortfalls.empty()) store_gangs(into, history);
  merge_gang_names(source, into);
}

std::map<std::string, std::string> take_gang_names(Database& database, const std::vector<std::string_view>& run_keys) {
  static const BatchSql sql{"DELETE FROM gang_names WHERE run IN (", "?", ") RETURNING run, gang"};
  std::map<std::string, std::string> names;
  in_batches(database, sql, run_keys, kBindItself, [&](Statement& row) {
    while (row.next()) {
      std::string& gang = names[std::string(row.text())];
      gang = row.text();
    }
  });
  return names;
}

std::vector<Interval> times_tracked(Database& database, Interval time) {
  std::vector<Interval> times;
  auto row = database.prepare("SELECT started, ended FROM gangs_tracked WHERE ended >= ? AND started <= ? ORDER BY 1");
  for (row.bind(time.from, time.to); row.next();) times.push_back({row.integer(), row.integer()});
  return times;
}

}  // namespace gauger::ledger
