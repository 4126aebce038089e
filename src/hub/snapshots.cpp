#include "hub/snapshots.h"

#include "api/digest.h"
#include "base/error.h"
#include "base/text.h"
#include "http/gzip.h"
#include "wire/cluster_json.h"
#include "wire/digest_json.h"
#include "wire/snapshot_json.h"

namespace gauger::hub {
namespace {

// Two snapshots in a row may be lost, and the third may be this late.
constexpr int kIntervalsUntilSilent = 3;
constexpr Duration kDeliveryTime = std::chrono::seconds{5};
constexpr Duration kLongestTickInterval = std::chrono::hours{1};

std::int64_t stamp_of(Instant time) { return time.time_since_epoch().count(); }

const std::string kSelectPresence = "SELECT node, received, silent_from";

Presence read_presence(ledger::Statement& row, Instant now) {
  return {std::string(row.text()), Instant{Duration{row.integer()}}, row.integer() <= stamp_of(now)};
}

NotFound unheard_of(const std::string& node) {
  return NotFound{"this hub has no snapshot of the node " + quote(node) + "; `gauger ps` lists those that it has"};
}

std::string machine_of(const Snapshot& snapshot) {
  const auto whole = std::ranges::find(snapshot.devices, false, [](const Device& one) { return one.info.is_slice(); });
  return whole == snapshot.devices.end() ? "" : printable(whole->info.uuid);
}

// They would take turns in every view, and one would hide the other's silence.
void refuse_namesake(ledger::Ledger& books, const Arrival& arrival, Instant now) {
  if (arrival.machine.empty()) return;
  auto row = books.database().prepare(
      "SELECT machine FROM snapshots WHERE node = ? AND machine NOT IN ('', ?) AND silent_from > ?");
  if (!row.bind(arrival.node, arrival.machine, stamp_of(now)).next()) return;
  throw UsageError("a machine with other devices, such as " + quote(row.text()) + ", ships as the node " +
                   quote(arrival.node) + "; give each its own --node-name");
}

}  // namespace

Arrival arrival_of(std::string_view shipped_json) {
  const auto [snapshot, interval] = wire::shipped_snapshot_from_json(shipped_json);
  const NodeDigest digest = api::digest_of(snapshot);
  // An agent that samples seldom has nothing new to send in between.
  const Duration pace = std::max(interval, std::min(snapshot.engine.interval, kLongestTickInterval));
  return {.node = snapshot.node,
          .machine = machine_of(snapshot),
          .taken = snapshot.time,
          .simulated = snapshot.simulated,
          .lifetime = kIntervalsUntilSilent * pace + kDeliveryTime,
          .is_troubled = digest.is_troubled(),
          .digest = wire::digest_json(digest),
          .whole = http::gzipped(shipped_json, http::Effort::kLeast)};
}

void save_snapshot(ledger::Ledger& books, const Arrival& arrival, Instant now) {
  const auto mark = books.is_simulated();
  if (!mark) books.admit(arrival.simulated);
  if (mark == !arrival.simulated) {
    throw UsageError(arrival.simulated ? "this hub holds real books, which a simulated node may not enter"
                                       : "this hub holds a simulation, which a real node may not enter");
  }
  refuse_namesake(books, arrival, now);
  // The same snapshot again is no sign of life. An earlier one is taken once the node is silent, as its clock has then
  // been set back.
  books.database()
      .prepare(
          "INSERT INTO snapshots VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (node) DO UPDATE SET "
          "taken = excluded.taken, machine = excluded.machine, "
          "received = excluded.received, silent_from = excluded.silent_from, troubled = excluded.troubled, "
          "digest = excluded.digest, whole = excluded.whole WHERE excluded.taken > snapshots.taken "
          "OR (excluded.taken < snapshots.taken AND excluded.received >= snapshots.silent_from)")
      .bind(arrival.node, stamp_of(arrival.taken), stamp_of(now), stamp_of(now + arrival.lifetime), arrival.machine,
            arrival.is_troubled, arrival.digest, ledger::Blob{arrival.whole})
      .run();
}

std::vector<Presence> presences(ledger::Ledger& books, Instant now) {
  std::vector<Presence> nodes;
  for (auto row = books.database().prepare(kSelectPresence + " FROM snapshots"); row.next();) {
    nodes.push_back(read_presence(row, now));
  }
  std::ranges::sort(nodes, {}, &Presence::name);
  return nodes;
}

ClusterDigest stored_digests(ledger::Ledger& books, bool only_troubled, Instant now) {
  ClusterDigest cluster{now, books.is_simulated().value_or(false)};
  auto row =
      books.database().prepare(kSelectPresence + ", digest FROM snapshots WHERE troubled >= ? OR silent_from <= ?");
  for (row.bind(only_troubled, stamp_of(now)); row.next();) {
    const Presence presence = read_presence(row, now);
    cluster.nodes.push_back(api::as_heard(wire::digest_from_json(row.text()), presence));
  }
  std::ranges::sort(cluster.nodes, {}, [](const NodeDigest& node) -> const auto& { return node.presence.name; });
  return cluster;
}

ClusterSnapshot stored_snapshots(ledger::Ledger& books, const std::string& node, Instant now) {
  ClusterSnapshot cluster{now, books.is_simulated().value_or(false)};
  auto row =
      books.database().prepare(kSelectPresence + ", whole FROM snapshots" + (node.empty() ? "" : " WHERE node = ?"));
  if (!node.empty()) row.bind(node);
  while (row.next()) {
    const Presence presence = read_presence(row, now);
    cluster.nodes.push_back(
        api::as_heard(wire::snapshot_from_json(http::gunzipped(row.blob(), wire::kMostSnapshotBytes)), presence, now));
  }
  if (cluster.nodes.empty() && !node.empty()) throw unheard_of(node);
  std::ranges::sort(cluster.nodes, {}, [](const NodeSnapshot& one) -> const auto& { return one.presence.name; });
  return cluster;
}

void forget_node(ledger::Ledger& books, const std::string& node) {
  if (books.database().prepare("DELETE FROM snapshots WHERE node = ?").bind(node).run() == 0) throw unheard_of(node);
}

void forget_retired_nodes(ledger::Ledger& books, Instant now) {
  books.database().prepare("DELETE FROM snapshots WHERE received < ?").bind(stamp_of(now - kRetiredAfter)).run();
}

}  // namespace gauger::hub
