#include "ledger/scraped_spans.h"

#include <utility>

#include "ledger/claim_store.h"
#include "ledger/run_store.h"
#include "model/scraped.h"

namespace gauger::ledger {
namespace {

std::string minor_in(std::string_view unnamed_uuid) {
  return std::string(unnamed_uuid.substr(unnamed_uuid.rfind('/') + 1));
}

}  // namespace

DeviceKin kin_of(Database& database, const std::string& physical_uuid, const std::string& node) {
  DeviceKin kin;
  auto same = database.prepare(
      "SELECT id FROM devices WHERE uuid = ? UNION ALL SELECT id FROM devices WHERE parent_uuid = ? AND parent_uuid <> "
      "''");
  for (same.bind(physical_uuid, physical_uuid); same.next();) kin.same.push_back(same.integer());

  const bool is_unnamed = physical_uuid.starts_with(kUnnamedDevice);
  std::string own_minor = is_unnamed ? minor_in(physical_uuid) : "";
  std::vector<std::string> minors;
  auto row = database.prepare(
      "SELECT d.id, d.uuid, (SELECT MAX(p.minor) FROM places p WHERE p.node = d.node AND p.device_id = d.id) "
      "FROM devices d WHERE d.node = ?");
  for (row.bind(node); row.next();) {
    const Id id = row.integer();
    const std::string uuid(row.text());
    const auto placed = row.optional_integer();
    const std::string minor = uuid.starts_with(kUnnamedDevice) ? minor_in(uuid) : placed ? std::to_string(*placed) : "";
    if (uuid == physical_uuid) own_minor = minor;
    if (uuid.starts_with(kUnnamedDevice) == is_unnamed) continue;
    kin.neighbours.push_back(id);
    minors.push_back(minor);
  }
  for (std::size_t i = 0; i < minors.size(); ++i) {
    if (minors[i] == own_minor) kin.namesakes.push_back(kin.neighbours[i]);
  }
  return kin;
}

Run run_numbered(Database& database, Id run_id) {
  static const std::string sql = "SELECT " + run_columns() + " FROM runs WHERE id = ?";
  auto row = database.prepare(sql);
  return row.bind(run_id).next() ? read_run(row) : Run{};
}

void save_part(Database& database, SpanRow span, const Buckets& buckets, Interval kept) {
  Buckets parts;
  for (const auto& [started, amounts] : buckets) {
    const Interval time = span.time.within({started, started + span.bucket_seconds});
    if (!time.within(kept).empty()) parts.emplace_hint(parts.end(), started, part_within(amounts, time, kept));
  }
  span.time = span.time.within(kept);
  if (!span.time.empty()) save_span(database, nullptr, std::move(span), parts);
}

DeviceTime HistoryEraser::erase(std::span<const Id> devices, Interval time, bool only_holdings) {
  static const std::string sql =
      select_spans() + " WHERE source = 'prometheus' AND device_id = ? AND ended > ? AND ended <= ? AND started < ?";
  DeviceTime held = 0;
  for (const Id device : devices) {
    const auto spans = read_spans(database_.prepare(sql).bind(device, time.from, round_up(time.to, kDay), time.to));
    for (const SpanRow& span : spans) {
      if (span.run_id == 0 && only_holdings) continue;
      if (span.run_id != 0) {
        held += DeviceTime{span.share} * span.time.within(time).length();
        note(span.run_id);
      }
      const Buckets buckets = span.time.to > time.to ? read_buckets(database_, span) : Buckets{};
      cut_span(database_, span, {0, time.from});
      save_part(database_, span, buckets, {time.to, kEndOfTime});
    }
  }
  return held;
}

void HistoryEraser::reconcile_claims() {
  const auto runs = std::exchange(runs_, {});
  if (runs.empty() || !database_.prepare("SELECT 1 FROM claims LIMIT 1").next()) return;
  for (const Id id : runs) reconcile_claims_of(database_, run_numbered(database_, id));
}

}  // namespace gauger::ledger
