#include "ledger/history.h"

#include "base/text.h"
#include "ledger/batches.h"
#include "ledger/run_store.h"
#include "ledger/schema.h"
#include "wire/snapshot_json.h"

namespace gauger::ledger {
namespace {

constexpr int kFormatWithFigures = 2;

// The columns of `processes` that came with that format.
const std::vector<std::string_view>& detail_columns() {
  static const auto columns = [] {
    std::vector<std::string_view> names{"born", "device_index", "estimated", "xid_times"};
    for (const auto& figure : kProcessFigures) names.push_back(figure.name);
    return names;
  }();
  return columns;
}

// `order` names the columns that go from old to new.
void keep_newest(Database& database, const std::string& table, const std::vector<std::string_view>& order,
                 std::size_t most = kMostRecords) {
  const std::string key = join(order, ", ");
  database
      .prepare("DELETE FROM " + table + " WHERE (" + key + ") <= (SELECT " + key + " FROM " + table + " ORDER BY " +
               join(order, " DESC, ") + " DESC LIMIT 1 OFFSET ?)")
      .bind(most)
      .run();
}

void read_details(Statement& row, ProcessSummary& stay) {
  stay.born = row.optional_integer();
  stay.device_index = row.optional_integer();
  stay.estimated = row.optional_integer() == 1;
  for (const std::string_view word : split(row.text(), ' ')) {
    if (const auto time = parse_number<Seconds>(word)) stay.xid_times.push_back(*time);
  }
  for (const auto& figure : kProcessFigures) stay.figures.*figure.member = row.optional_real();
}

const std::string& stay_columns() {
  static const std::string columns =
      "ended, pid, started, name, peak_memory_bytes, used, " + join(detail_columns(), ", ");
  return columns;
}

std::size_t stay_column_count() { return 6 + detail_columns().size(); }

std::string xid_times_of(const ProcessSummary& stay) {
  std::string text;
  for (const Seconds time : stay.xid_times) text += (text.empty() ? "" : " ") + std::to_string(time);
  return text;
}

void bind_stay(Statement& insert, const ProcessSummary& stay, const std::string& xid_times) {
  insert.bind(stay.seen.to, stay.pid, stay.seen.from, stay.name, stay.peak_memory_bytes,
              std::optional<std::int64_t>(stay.used));
  insert.bind(stay.born, std::optional<std::int64_t>(stay.device_index), stay.estimated, xid_times);
  for (const auto& figure : kProcessFigures) insert.bind_real(stay.figures.*figure.member);
}

}  // namespace

void post_events(Database& database, const Postings& postings) {
  std::vector<ShippedEvent> events;
  events.reserve(postings.events.size());
  for (const Event& event : postings.events) {
    events.push_back({postings.node, event.time.time_since_epoch().count(), event.id, event.kind, event.device_uuid,
                      event.message, wire::event_json(event)});
  }
  store_events(database, events);
  if (!events.empty()) keep_newest(database, "events", {"milliseconds", "id"});
}

void post_processes(Database& database, const Postings& postings) {
  static const std::string sql =
      "INSERT INTO processes (device_id, run_id, " + stay_columns() + ") SELECT d.id, r.id, " +
      placeholders(stay_column_count()) +
      " FROM devices d, runs r WHERE d.node = ? AND d.uuid = ? AND r.run = ? ON CONFLICT DO NOTHING";
  for (const ProcessSummary& stay : postings.processes) {
    const std::string xid_times = xid_times_of(stay);
    auto insert = database.prepare(sql);
    bind_stay(insert, stay, xid_times);
    insert.bind(postings.node, stay.device_uuid, stay.run_key).run();
  }
  if (!postings.processes.empty()) keep_newest(database, "processes", {"ended"});
}

std::vector<ShippedEvent> events_revised(Database& database, Revision after, Revision until) {
  std::vector<ShippedEvent> events;
  auto row = database.prepare(
      "SELECT node, milliseconds, id, kind, device_uuid, message, json FROM events "
      "WHERE revision > ? AND revision <= ? ORDER BY revision");
  for (row.bind(after, until); row.next();) {
    events.push_back({std::string(row.text()), row.integer(), row.integer(), std::string(row.text()),
                      std::string(row.text()), std::string(row.text()), std::string(row.text())});
  }
  return events;
}

std::vector<StayRow> stays_revised(Database& database, Revision after, Revision until) {
  std::vector<StayRow> stays;
  auto row = database.prepare("SELECT device_id, run_id, " + stay_columns() +
                              " FROM processes WHERE revision > ? AND revision <= ?");
  for (row.bind(after, until); row.next();) {
    ProcessSummary& stay = stays.emplace_back(StayRow{row.integer(), row.integer()}).stay;
    stay.seen.to = row.integer();
    stay.pid = static_cast<int>(row.integer());
    stay.seen.from = row.integer();
    stay.name = row.text();
    stay.peak_memory_bytes = row.optional_integer();
    stay.used = row.optional_integer();
    read_details(row, stay);
  }
  return stays;
}

void store_events(Database& database, const std::vector<ShippedEvent>& events) {
  static const BatchSql sql{"INSERT INTO events (milliseconds, id, node, kind, device_uuid, message, json) VALUES ",
                            row_of(7), " ON CONFLICT DO NOTHING"};
  in_batches(database, sql, events, [](Statement& insert, const ShippedEvent& event) {
    insert.bind(event.milliseconds, event.id, event.node, event.kind, event.device_uuid, event.message, event.json);
  });
}

void store_stays(Database& database, const std::vector<StayRow>& stays) {
  // A stay changes only by being moved from a run that had no name yet, so an older copy cannot move it back.
  static const BatchSql sql{"INSERT INTO processes (device_id, run_id, " + stay_columns() + ") VALUES ",
                            row_of(2 + stay_column_count()),
                            " ON CONFLICT (ended, device_id, pid) DO UPDATE SET run_id = excluded.run_id, revision = 0"
                            " WHERE EXISTS (SELECT 1 FROM runs WHERE id = excluded.run_id AND submitted IS NOT NULL)"};
  // PostgreSQL refuses a statement that has one key twice.
  std::map<std::tuple<Seconds, Id, int>, std::pair<const StayRow*, std::string>> by_key;
  for (const StayRow& row : stays)
    by_key[{row.stay.seen.to, row.device_id, row.stay.pid}] = {&row, xid_times_of(row.stay)};
  in_batches(database, sql, by_key, [](Statement& insert, const auto& one) {
    const auto& [row, xid_times] = one.second;
    bind_stay(insert.bind(row->device_id, row->run_id), row->stay, xid_times);
  });
}

void trim_history(Ledger& ledger) {
  Transaction transaction(ledger.database(), Database::Access::kWrite);
  keep_newest(ledger.database(), "events", {"milliseconds", "id"}, kMostClusterRecords);
  keep_newest(ledger.database(), "processes", {"ended"}, kMostClusterRecords);
  transaction.commit();
}

std::vector<Event> numbered_events(Ledger& ledger, std::string_view node) {
  std::vector<Event> events;
  auto row = ledger.database().prepare("SELECT json FROM events WHERE node = ? AND id > 0 ORDER BY id");
  for (row.bind(node); row.next();) {
    Event event = wire::event_from_json(row.text());
    const auto earlier = events.empty() ? nullptr : events.back().holders;
    if (earlier && event.holders && *earlier == *event.holders) event.holders = earlier;
    events.push_back(std::move(event));
  }
  return events;
}

std::vector<ProcessSummary> stays_of(Ledger& ledger, std::string_view node, int pid) {
  Database& database = ledger.database();
  const Transaction moment(database, Database::Access::kRead);
  // A reader does not migrate.
  const bool has_details = format_of(database) >= kFormatWithFigures;
  std::vector<ProcessSummary> stays;
  auto row = database.prepare("SELECT p.name, r.run, d.uuid, p.started, p.ended, p.peak_memory_bytes, p.used" +
                              (has_details ? ", p." + join(detail_columns(), ", p.") : "") +
                              " FROM processes p JOIN runs r ON r.id = p.run_id JOIN devices d ON d.id = p.device_id "
                              "WHERE p.pid = ? AND d.node = ?");
  for (row.bind(pid, node); row.next();) {
    ProcessSummary& stay = stays.emplace_back(ProcessSummary{.pid = pid,
                                                             .name = std::string(row.text()),
                                                             .run_key = std::string(row.text()),
                                                             .device_uuid = std::string(row.text()),
                                                             .seen = {row.integer(), row.integer()},
                                                             .peak_memory_bytes = row.optional_integer(),
                                                             .used = row.optional_integer()});
    if (has_details) read_details(row, stay);
    if (const auto run = find_run(database, stay.run_key)) stay.owner = run->run.owner;
  }
  return stays;
}

}  // namespace gauger::ledger
