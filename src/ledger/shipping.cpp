#include "ledger/shipping.h"

#include "base/error.h"
#include "ledger/batches.h"
#include "ledger/claim_store.h"
#include "ledger/device_store.h"
#include "ledger/gang_store.h"
#include "ledger/history.h"
#include "ledger/run_store.h"
#include "ledger/scraped_store.h"
#include "ledger/shipped_spans.h"

namespace gauger::ledger {
namespace {

// What touches other nodes' books cannot be done beside their shipments.
struct MustWriteAlone {};

// One shipment, within a transaction. Rows that shipments share are locked in one order: the origin, then the nodes,
// the runs, the groupings and the days, each by key.
class Receiver {
 public:
  Receiver(Ledger& ledger, const Shipment& shipment, bool is_alone)
      : ledger_(ledger), database_(ledger.database()), shipment_(shipment), is_alone_(is_alone) {}

  Receipt receive() {
    check_mark();
    ShipCursor cursor = lock_origin();
    if (shipment_.after != cursor.revision || shipment_.until == cursor.revision) return {false, cursor};
    if (!is_marked_) ledger_.admit(shipment_.simulated);
    store_nodes();
    store_devices();
    store_runs();
    auto changes = changes_for(database_, shipment_, ids_);
    if (!changes) return {false, {cursor.revision}};
    store_history();
    store_spans(*std::move(changes));

    cursor.revision = shipment_.until;
    if (shipment_.last) cursor = {cursor.revision, cursor.revision, end_of_books()};
    database_.prepare("UPDATE origins SET revision = ?, complete_revision = ?, complete_until = ? WHERE id = ?")
        .bind(cursor.revision, cursor.complete_revision, cursor.complete_until, ids_.origin)
        .queue();
    return {true, cursor};
  }

 private:
  void write_alone() const {
    if (!is_alone_) throw MustWriteAlone{};
  }

  void check_mark() {
    const auto is_simulated = ledger_.is_simulated();
    is_marked_ = is_simulated.has_value();
    if (is_marked_ && is_simulated != shipment_.simulated) {
      throw UsageError(shipment_.simulated ? "these are real books, which simulated devices may not enter"
                                           : "these books are a simulation, which real devices may not enter");
    }
  }

  ShipCursor lock_origin() {
    auto row = database_.prepare(
        "INSERT INTO origins (name, revision, complete_revision, complete_until) VALUES (?, 0, 0, 0) "
        "ON CONFLICT (name) DO UPDATE SET revision = origins.revision "
        "RETURNING id, revision, complete_revision, complete_until");
    row.bind(shipment_.origin).next();
    ids_.origin = row.integer();
    return {row.integer(), row.integer(), row.integer()};
  }

  Seconds end_of_books() const {
    Seconds end = 0;
    for (const auto& [node, time] : shipment_.booked_until) end = std::max(end, time);
    return end;
  }

  // The row is also the lock that keeps two ledgers of one node apart.
  void store_nodes() {
    static const BatchSql sql{"INSERT INTO nodes (name, booked_until) VALUES ", "(?, ?)",
                              " ON CONFLICT (name) DO UPDATE SET booked_until = excluded.booked_until"
                              " WHERE excluded.booked_until > nodes.booked_until"};
    auto nodes = shipment_.booked_until;
    for (const ShippedDevice& device : shipment_.devices) nodes.try_emplace(device.node, 0);
    for (const ShippedEvent& event : shipment_.events) nodes.try_emplace(event.node, 0);
    in_batches(database_, sql, nodes,
               [](Statement& upsert, const auto& node) { upsert.bind(node.first, node.second); });
  }

  void store_devices() {
    static const BatchSql sql{
        "SELECT d.node, uuid, id, parent_uuid, device_index, minor, model FROM devices d "
        "LEFT JOIN places p ON p.node = d.node AND p.device_id = d.id WHERE d.node IN (",
        "?", ") ORDER BY device_index DESC"};
    struct Known {
      Id id = 0;
      std::string parent_uuid;
      std::int64_t index = 0;
      std::optional<std::int64_t> minor;
    };
    std::set<std::string_view> nodes;
    for (const ShippedDevice& device : shipment_.devices) nodes.insert(device.node);
    std::map<std::pair<std::string, std::string>, Known> known;
    in_batches(database_, sql, nodes, kBindItself, [&](Statement& row) {
      while (row.next()) {
        Known& device = known[{std::string(row.text()), std::string(row.text())}];
        device = {row.integer(), std::string(row.text()), row.integer(), row.optional_integer()};
        models_[device.id] = row.text();
      }
    });
    for (const auto& [node, info] : shipment_.devices) {
      Known& device = known[{node, info.uuid}];
      const bool has_other_model = device.id != 0 && !info.model.empty() && info.model != models_[device.id];
      if (has_other_model) write_alone();
      if (device.id == 0 || has_other_model ||
          (info.minor && (info.minor != device.minor || info.index != device.index))) {
        device = {(info.minor ? save_device : add_device)(database_, node, info), info.parent_uuid};
        if (models_[device.id].empty() || has_other_model) models_[device.id] = info.model;
      }
      ids_.devices.push_back(device.id);
    }
    for (const auto& [key, device] : known) {
      const auto parent = known.find({key.first, device.parent_uuid});
      ids_.physical[device.id] = parent == known.end() ? device.id : parent->second.id;
    }
  }

  static Run with_news(const Run& stored, const ShippedRun& shipped) {
    if (shipped.changed) return brought_up_to_date(stored, shipped.run);
    Run names = stored;
    fill_unknown(names, shipped.run);
    return names;
  }

  void store_runs() {
    static const std::string columns = "id, " + run_columns();
    static const BatchSql select{"SELECT " + columns + " FROM runs WHERE run IN (", "?", ")"};
    static const BatchSql add_or_lock{"INSERT INTO runs (" + run_columns() + ") VALUES ", row_of(kRunColumnCount),
                                      " ON CONFLICT (run) DO UPDATE SET revision = runs.revision RETURNING " + columns};
    std::map<std::string, RunRow> stored;
    const auto read = [&](Statement& row) {
      while (row.next()) {
        const RunRow found{row.integer(), read_run(row)};
        stored[found.run.key] = found;
      }
    };
    in_batches(database_, select, shipment_.runs, [](Statement& row, const auto& one) { row.bind(one.run.key); }, read);
    std::map<std::string_view, const ShippedRun*> news;
    std::vector<std::string_view> new_pods;
    for (const ShippedRun& shipped : shipment_.runs) {
      const auto found = stored.find(shipped.run.key);
      if (found == stored.end() || with_news(found->second.run, shipped) != found->second.run) {
        news[shipped.run.key] = &shipped;
      }
      if (found == stored.end() && !shipped.run.owner.pod_uid.empty()) new_pods.push_back(shipped.run.key);
    }
    in_batches(
        database_, add_or_lock, news, [](Statement& row, const auto& one) { bind_run(row, one.second->run); }, read);
    const auto gangs = take_gang_names(database_, new_pods);
    for (const auto& [key, shipped] : news) {
      RunRow& row = stored.at(shipped->run.key);
      Run names = with_news(row.run, *shipped);
      if (const auto gang = gangs.find(names.key); gang != gangs.end()) names.owner.gang = gang->second;
      if (!have_same_grouping(names, row.run)) write_alone();
      rename_run(database_, row, names);
      row.run = names;
      touch(row.id, 0);
    }
    for (const ShippedRun& shipped : shipment_.runs) ids_.runs.push_back(stored.at(shipped.run.key).id);
    for (auto& [key, row] : stored) runs_[row.id] = std::move(row.run);
  }

  void store_history() {
    store_events(database_, shipment_.events);
    std::vector<StayRow> stays;
    stays.reserve(shipment_.processes.size());
    for (const auto& [device, run, stay] : shipment_.processes)
      stays.push_back({ids_.devices[device], ids_.runs[run], stay});
    store_stays(database_, stays);
  }

  // Imported rows of this run that end after `since` have to be looked at again.
  void touch(Id run_id, Seconds since) {
    if (run_id == 0) return;
    Seconds& earliest = touched_.try_emplace(run_id, since).first->second;
    earliest = std::min(earliest, since);
  }

  void find_groupings(std::vector<TracedSpan>& spans) {
    std::map<std::vector<std::string_view>, std::vector<TracedSpan*>> alike;
    for (TracedSpan& span : spans) {
      if (span.grouping_id != 0) continue;
      std::vector<std::string_view> names{models_.at(span.device_id)};
      for (const Field field : kGroupingFields) names.push_back(value_of(runs_.at(span.run_id), field));
      alike[names].push_back(&span);
    }
    for (const auto& [names, members] : alike) {
      const Id id = grouping_with_model(database_, runs_.at(members.front()->run_id), names.front());
      for (TracedSpan* span : members) span->grouping_id = id;
    }
  }

  void store_spans(SpanChanges changes) {
    std::vector<BookedTime> booked;
    for (const SpanRow& span : changes.dropped) touch(span.run_id, 0);
    for (const TracedSpan& span : changes.added) {
      touch(span.run_id, 0);
      booked.push_back({span.device_id, span.kind, span.time});
    }
    for (const TracedSpan& span : changes.grown) {
      touch(span.run_id, span.buckets.begin()->first);
      booked.push_back({span.device_id, span.kind, span.time.within({span.buckets.begin()->first, kEndOfTime})});
    }
    const auto [has_claims, end_of_history] = imported();
    const bool meets_history =
        std::ranges::any_of(booked, [end = end_of_history](const auto& one) { return one.time.from < end; });
    const std::vector<Run> claimed = has_claims ? runs_with_claims() : std::vector<Run>();
    if (meets_history || !claimed.empty()) write_alone();

    find_groupings(changes.added);
    change_spans(database_, std::move(changes));
    if (meets_history) yield_history(database_, booked);
    for (const Run& run : claimed) reconcile_claims_of(database_, run);
  }

  // Whether the ledger has imported rows, and the end of its history from Prometheus.
  std::pair<bool, Seconds> imported() {
    auto row = database_.prepare(
        "SELECT (SELECT MAX(id) FROM claims), (SELECT MAX(ended) FROM spans WHERE source = 'prometheus')");
    row.next();
    return {row.optional_integer().has_value(), row.optional_integer().value_or(0)};
  }

  std::vector<Run> runs_with_claims() {
    static const std::string sql = "SELECT MAX(ended) FROM claims WHERE " + std::string(kOfJob);
    std::set<Id> unknown;
    for (const auto& [id, since] : touched_) {
      if (!runs_.contains(id)) unknown.insert(id);
    }
    runs_.merge(runs_numbered(database_, unknown));
    std::vector<std::pair<const Run*, Seconds>> jobs;
    for (const auto& [id, since] : touched_) {
      if (is_job(runs_.at(id))) jobs.emplace_back(&runs_.at(id), since);
    }
    std::vector<Run> claimed;
    database_.ask_each(
        sql, jobs.size(),
        [&](std::size_t i, Statement& select) {
          const Run& run = *jobs[i].first;
          select.bind(run.owner.job, run.job_alias, run.owner.pod_uid);
        },
        [&](std::size_t i, Statement& row) {
          if (row.next() && row.optional_integer() >= jobs[i].second) claimed.push_back(*jobs[i].first);
        });
    return claimed;
  }

  Ledger& ledger_;
  Database& database_;
  const Shipment& shipment_;
  bool is_alone_;
  bool is_marked_ = false;
  ShipmentIds ids_;
  std::map<Id, std::string> models_;
  // The fleet's spans have the run 0.
  std::map<Id, Run> runs_{{0, {}}};
  std::map<Id, Seconds> touched_;
};

Receipt receive_within(Transaction&& transaction, Receiver&& receiver) {
  const Receipt receipt = receiver.receive();
  if (receipt.taken) transaction.commit();
  return receipt;
}

Receipt store_shipment(Ledger& ledger, const Shipment& shipment) {
  Database& database = ledger.database();
  const auto alone = [&] { return receive_within({database, Database::Access::kWrite}, {ledger, shipment, true}); };
  // SQLite has one writer at a time anyway.
  if (!database.is_postgres()) return alone();
  try {
    return receive_within({database, kBesideOthers}, {ledger, shipment, false});
  } catch (const MustWriteAlone&) {
    return alone();
  } catch (const LostRace&) {
    return alone();
  }
}

}  // namespace

std::string receive_shipment(Ledger& ledger, std::string_view body) {
  return receipt_json(store_shipment(ledger, shipment_from_json(body)));
}

}  // namespace gauger::ledger
