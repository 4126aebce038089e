#include "ledger/scraped_store.h"

#include "base/text.h"
#include "ledger/claim_store.h"
#include "ledger/run_store.h"
#include "ledger/scraped_spans.h"
#include "model/scraped.h"

// The source is spelt out in the SQL, as only then are the history's own indexes used.
namespace gauger::ledger {
namespace {

// It is one look at an index.
bool has_history_after(Database& database, Seconds time) {
  auto row = database.prepare("SELECT COALESCE(MAX(ended), 0) FROM spans WHERE source = 'prometheus'");
  return row.next() && row.integer() > time;
}

// Rows that count in full, beside held history whose runs meet no imported row.
std::int64_t count_unmatched_claims(Database& database, Interval window) {
  if (last_published(database) == 0) return 0;
  std::map<std::string, Interval> extents;
  {
    auto row = database.prepare(
        "SELECT r.\"cluster\", MIN(s.started), MAX(s.ended) FROM spans s JOIN runs r ON r.id = s.run_id "
        "WHERE s.source = 'prometheus' AND s.ended > ? AND s.started < ? "
        "AND NOT EXISTS (SELECT 1 FROM claims c WHERE c.job = r.job AND c.job <> '' AND c.overlap > 0) "
        "AND NOT EXISTS (SELECT 1 FROM claims c WHERE c.pod_uid = r.pod_uid AND c.pod_uid <> '' AND c.overlap > 0) "
        "GROUP BY r.\"cluster\"");
    for (row.bind(window.from, window.to); row.next();) {
      Interval& extent = extents[std::string(row.text())];
      extent = window.within({row.integer(), row.integer()});
    }
  }
  std::int64_t most = 0;
  for (const auto& [cluster, extent] : extents) {
    // A row of another cluster is another job, unless it has the id of one in the history.
    auto row = database.prepare(
        "SELECT COUNT(*) FROM claims c WHERE c.overlap = 0 AND c.replaced_by = 0 AND c.devices <> '' "
        "AND c.ended > ? AND c.started < ? AND (c.\"cluster\" IN (?, '') OR ? = '' "
        "OR EXISTS (SELECT 1 FROM runs r WHERE r.job = c.job AND r.job <> '' AND r.\"cluster\" = ?))");
    row.bind(extent.from, extent.to, cluster, cluster, cluster).next();
    most = std::max(most, row.integer());
  }
  return most;
}

// Nodes whose history has no UUIDs and that nothing else names, where there are other books of the same time.
std::vector<std::string> unmatched_nodes(Database& database, Interval window) {
  std::vector<std::string> nodes;
  const std::string unnamed = std::string(kUnnamedDevice) + "%";
  Interval extent{kEndOfTime, 0};
  {
    auto row = database.prepare(
        "SELECT d.node, MIN(s.started), MAX(s.ended) FROM devices d JOIN spans s ON s.device_id = d.id "
        "WHERE d.uuid LIKE ? AND s.source = 'prometheus' AND s.ended > ? AND s.started < ? "
        "AND NOT EXISTS (SELECT 1 FROM devices o WHERE o.node = d.node AND o.uuid NOT LIKE ?) "
        "GROUP BY d.node ORDER BY d.node");
    for (row.bind(unnamed, window.from, window.to, unnamed); row.next();) {
      nodes.emplace_back(row.text());
      extent = spanning(extent, window.within({row.integer(), row.integer()}));
    }
  }
  if (nodes.empty()) return nodes;
  auto other = database.prepare(
      "SELECT 1 FROM spans s JOIN devices d ON d.id = s.device_id "
      "WHERE s.ended > ? AND s.ended <= ? AND s.started < ? AND d.uuid NOT LIKE ? LIMIT 1");
  if (!other.bind(extent.from, round_up(extent.to, kDay), extent.to, unnamed).next()) nodes.clear();
  return nodes;
}

}  // namespace

void yield_history(Database& database, std::span<const BookedTime> booked) {
  Seconds earliest = kEndOfTime;
  for (const BookedTime& one : booked) earliest = std::min(earliest, one.time.from);
  if (booked.empty() || !has_history_after(database, earliest)) return;

  HistoryEraser eraser(database);
  for (const BookedTime& one : booked) {
    // The other kinds lie within the capacity's time.
    const bool is_watched = one.kind == SpanKind::kCapacity;
    if (one.time.empty() || (!is_watched && one.kind != SpanKind::kUnwatched)) continue;
    std::string uuid;
    std::string node;
    {
      auto row = database.prepare(
          "SELECT CASE parent_uuid WHEN '' THEN uuid ELSE parent_uuid END, node FROM devices WHERE id = ?");
      if (!row.bind(one.device_id).next()) continue;
      uuid = row.text();
      node = row.text();
    }
    const DeviceKin kin = kin_of(database, uuid, node);
    eraser.erase(kin.same, one.time, !is_watched);
    eraser.erase(is_watched ? kin.neighbours : kin.namesakes, one.time, !is_watched);
  }
  eraser.reconcile_claims();
}

void correct_model(Database& database, Id device_id, std::string_view model) {
  database.prepare("UPDATE devices SET model = ? WHERE id = ?").bind(model, device_id).run();
  static const std::string sql = select_spans() + " WHERE source = 'prometheus' AND device_id = ?";
  for (const SpanRow& span : read_spans(database.prepare(sql).bind(device_id))) {
    SpanRow moved = span;
    moved.grouping_id = grouping_of(database, run_numbered(database, span.run_id), device_id);
    save_span(database, &span, moved);
  }
}

std::vector<std::string> doubts_of_history(Database& database, Interval window) {
  std::vector<std::string> doubts;
  if (window.empty() || !has_history_after(database, window.from)) return doubts;
  if (const auto claims = count_unmatched_claims(database, window); claims > 0) {
    doubts.push_back(count_of(claims, "imported row") +
                     " had time in common with Prometheus's history, but no job id and cluster; work that is in both "
                     "counts twice, so check with gauger report --by run");
  }
  if (const auto nodes = unmatched_nodes(database, window); !nodes.empty()) {
    doubts.push_back("OpenPAI's history of " + count_of(std::ssize(nodes), "node") + ", such as " +
                     quote(nodes.front()) +
                     ", cannot be matched with the other books of that time; if they have those nodes by other names, "
                     "they count twice, so import it again with --node-map");
  }
  return doubts;
}

}  // namespace gauger::ledger
