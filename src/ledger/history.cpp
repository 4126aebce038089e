#include "ledger/history.h"

#include "base/text.h"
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
void keep_newest(Database& database, const std::string& table, const std::vector<std::string_view>& order) {
  const std::string key = join(order, ", ");
  database
      .prepare("DELETE FROM " + table + " WHERE (" + key + ") <= (SELECT " + key + " FROM " + table + " ORDER BY " +
               join(order, " DESC, ") + " DESC LIMIT 1 OFFSET ?)")
      .bind(kMostRecords)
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

}  // namespace

void post_events(Database& database, const Postings& postings) {
  for (const Event& event : postings.events) {
    const std::string json = wire::event_json(event);
    database
        .prepare(
            "INSERT INTO events (milliseconds, id, node, kind, device_uuid, message, json) "
            "VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING")
        .bind(event.time.time_since_epoch().count(), event.id, postings.node, event.kind, event.device_uuid,
              event.message, json)
        .run();
  }
  if (!postings.events.empty()) keep_newest(database, "events", {"milliseconds", "id"});
}

void post_processes(Database& database, const Postings& postings) {
  static const std::string sql =
      "INSERT INTO processes (device_id, run_id, ended, pid, started, name, peak_memory_bytes, used, " +
      join(detail_columns(), ", ") + ") SELECT d.id, r.id, " + placeholders(6 + detail_columns().size()) +
      " FROM devices d, runs r WHERE d.node = ? AND d.uuid = ? AND r.run = ? ON CONFLICT DO NOTHING";
  for (const ProcessSummary& stay : postings.processes) {
    std::string xid_times;
    for (const Seconds time : stay.xid_times) xid_times += (xid_times.empty() ? "" : " ") + std::to_string(time);
    auto insert = database.prepare(sql);
    insert.bind(stay.seen.to, stay.pid, stay.seen.from, stay.name, stay.peak_memory_bytes,
                std::optional<std::int64_t>(stay.used));
    insert.bind(stay.born, std::optional<std::int64_t>(stay.device_index), stay.estimated, xid_times);
    for (const auto& figure : kProcessFigures) insert.bind_real(stay.figures.*figure.member);
    insert.bind(postings.node, stay.device_uuid, stay.run_key).run();
  }
  if (!postings.processes.empty()) keep_newest(database, "processes", {"ended"});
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
