#include "hub/hub.h"

#include "base/version.h"
#include "engine/process_journal.h"
#include "hub/gang_routes.h"
#include "hub/snapshots.h"
#include "ledger/history.h"
#include "ledger/shipping.h"
#include "views/exposition.h"
#include "wire/snapshot_json.h"

namespace gauger::hub {
namespace {

// Apart, so that neither a long report nor a cluster that catches up makes a node seem silent, or the page slow.
enum LaneNumber : std::size_t { kReportLane, kLookupLane, kShipmentLane, kSnapshotLane };

// All the agents of a large cluster may come at once, as after an outage.
constexpr std::size_t kMostAgentsWaiting = 1500;
constexpr std::size_t kMostHubConnections = 4096;

std::string one_node(const std::string& node) {
  if (node.empty()) throw UsageError("this is a hub, which has many nodes; name one, as in node=gpu01");
  return node;
}

std::filesystem::path made_ready(const std::filesystem::path& ledger) {
  try {
    const ledger::Ledger books(ledger, ledger::Ledger::Access::kWrite);
  } catch (const ledger::TryAgain&) {
    // The upkeep logs the cause, and goes on trying.
    return ledger;
  }
  return ledger;
}

}  // namespace

Hub::Hub(const std::filesystem::path& ledger, const Clock& clock)
    : clock_(clock), stores_(made_ready(ledger)), upkeep_(stores_, events_, clock) {}

template <class Work>
auto Hub::ask(const Work& work) {
  std::invoke_result_t<Work, ledger::Ledger&> answer;
  stores_.use([&](ledger::Ledger& books) { answer = work(books); });
  return answer;
}

void Hub::take(const Snapshot& snapshot, Duration interval) {
  take_json(wire::shipped_snapshot_json(snapshot, interval));
}

void Hub::take_json(std::string_view snapshot) {
  const Arrival arrival = arrival_of(snapshot);
  stores_.use([&](ledger::Ledger& books) { save_snapshot(books, arrival, clock_.now()); });
}

http::Capacity Hub::capacity() const {
  return {kMostHubConnections,
          {{"reports", 2, 16},
           {"look-ups", 2, 64},
           {"shipments", 4, kMostAgentsWaiting},
           {"snapshots", 2, kMostAgentsWaiting}}};
}

std::optional<std::size_t> Hub::lane_of(api::Route route, const http::Request& request) const {
  using enum api::Route;
  switch (route) {
    case kShipLedger:
      return kShipmentLane;
    case kShipSnapshot:
      return kSnapshotLane;
    case kBooks:
    case kProcess:
      return kReportLane;
    case kPs: {
      const auto names_node = [](const auto& given) { return given.first == "node" && !given.second.empty(); };
      return std::ranges::any_of(request.parameters, names_node) ? kLookupLane : kReportLane;
    }
    case kSnapshot:
    case kEvents:
    case kFleet:
    case kHealth:
    case kGangs:
      return kLookupLane;
    default:
      return std::nullopt;
  }
}

std::string Hub::metrics() {
  const auto [ailment, nodes] = upkeep_.status();
  views::Exposition page;
  page.about(views::Labels().add("version", version()))
      .add({"gauger_build_info", "Always 1; the label is gauger's version."}, 1);
  page.about({}).add({"gauger_hub_ledger_up", "Whether the ledger answers."}, ailment ? 0 : 1);
  for (const auto& [kind, intake] : {std::pair{"ledger", &shipments_}, std::pair{"snapshot", &snapshots_}}) {
    const auto labels = views::Labels().with("kind", kind);
    page.about(labels).add({"gauger_hub_received_bytes_total", "The bodies of shipments and snapshots."},
                           static_cast<double>(intake->bytes));
    for (const auto& [outcome, count] : {std::pair{"taken", &intake->taken}, std::pair{"refused", &intake->refused},
                                         std::pair{"failed", &intake->failed}}) {
      page.about(labels.with("outcome", outcome))
          .add({"gauger_hub_received_total", "Shipments and snapshots, by what became of them."},
               static_cast<double>(*count));
    }
  }
  for (const Presence& node : nodes) {
    const auto subject = page.about(views::Labels().add("node", node.name));
    subject.add({"gauger_node_silent", "Whether the node's snapshots have stopped."}, node.silent ? 1 : 0);
    subject.add({"gauger_node_last_heard_timestamp_seconds", "When its latest snapshot came."},
                in_seconds(node.last_heard.time_since_epoch()));
  }
  add_gang_series(gangs_, page);
  return page.render();
}

std::optional<std::string> Hub::ailment() {
  // The cause names the database, and anybody may ask.
  if (upkeep_.status().ailment) return "the ledger does not answer; the hub's log says why";
  return std::nullopt;
}

std::string Hub::ps_json(const std::string& node) {
  return wire::cluster_json(ask([&](ledger::Ledger& books) { return stored_snapshots(books, node, clock_.now()); }));
}

std::string Hub::snapshot_json(const std::string& node) {
  const auto cluster =
      ask([&](ledger::Ledger& books) { return stored_snapshots(books, one_node(node), clock_.now()); });
  return wire::whole_snapshot_json(cluster.nodes.front().snapshot, cluster.nodes.front().presence);
}

std::vector<ProcessSummary> Hub::process(const std::string& node, int pid) {
  return engine::of_last_process(
      ask([&](ledger::Ledger& books) { return ledger::stays_of(books, one_node(node), pid); }));
}

ClusterDigest Hub::digest(bool only_troubled) {
  return ask([&](ledger::Ledger& books) { return stored_digests(books, only_troubled, clock_.now()); });
}

Hub::Stream Hub::events(const std::string& node, std::optional<EventId> after) {
  // The listener may come from a hub that has looked more recently.
  stores_.use([&](ledger::Ledger& books) { events_.refresh(books); });
  return events_.stream(node, after);
}

std::vector<NodeEvent> Hub::latest_events(std::size_t count) {
  return ask([&](ledger::Ledger& books) { return latest_stored_events(books, count); });
}

std::string Hub::read_books(const std::function<std::string(ledger::Ledger&)>& read) { return ask(read); }

http::Response Hub::answer_own(api::Route route, const http::Request& request) {
  if (route == api::Route::kGangs) return {200, api::kJson, answer_about_gangs(gangs_, request.path)};
  const bool is_ledger = route == api::Route::kShipLedger;
  Intake& intake = is_ledger ? shipments_ : snapshots_;
  intake.bytes += request.body.size();
  try {
    std::string receipt = "{}\n";
    if (is_ledger) {
      receipt = ask([&](ledger::Ledger& books) { return ledger::receive_shipment(books, request.body); });
    } else {
      take_json(request.body);
    }
    ++intake.taken;
    return {200, api::kJson, std::move(receipt)};
  } catch (const UsageError&) {
    ++intake.refused;
    throw;
  } catch (const Error&) {
    ++intake.failed;
    throw;
  }
}

}  // namespace gauger::hub
