#include "ledger/courier.h"

#include "base/error.h"
#include "ledger/history.h"
#include "ledger/revisions.h"
#include "ledger/run_store.h"
#include "ledger/span_store.h"

namespace gauger::ledger {
namespace {

constexpr std::size_t kMostRowsInAPiece = 2000;
// Of copies of one ledger that have gone their own ways.
constexpr int kMostNames = 1000;
constexpr int kMostTriesOfAPiece = 4;

// The revision of the last of the next `rows` changes. Nothing if there are fewer.
std::optional<Revision> revision_after(Database& database, Revision after, std::size_t rows) {
  static const std::string sql = [] {
    std::string changes;
    for (const std::string table : {"runs", "dropped_spans", "spans", "events", "processes"}) {
      changes += (changes.empty() ? "" : " UNION ALL ") + ("SELECT revision FROM " + table + " WHERE revision > ?1");
    }
    return changes + " ORDER BY revision LIMIT 1 OFFSET ?2";
  }();
  auto row = database.prepare(sql);
  return row.bind(after, rows - 1).next() ? row.optional_integer() : std::nullopt;
}

// Fills a shipment whose revisions are set. Called within a transaction.
class Packer {
 public:
  Packer(Database& database, Shipment& shipment) : database_(database), shipment_(shipment) {}

  void pack(const ShipCursor& cursor) {
    for (const Id id : ids_revised("runs")) place_of_run(id);
    shipment_.dropped_spans = ids_revised("dropped_spans");
    pack_spans(cursor);
    shipment_.events = events_revised(database_, shipment_.after, shipment_.until);
    for (StayRow& row : stays_revised(database_, shipment_.after, shipment_.until)) {
      shipment_.processes.push_back({place_of_device(row.device_id), place_of_run(row.run_id), std::move(row.stay)});
    }
    if (!shipment_.last) return;
    for (auto row = database_.prepare("SELECT name, booked_until FROM nodes"); row.next();) {
      shipment_.booked_until.insert({std::string(row.text()), row.integer()});
    }
  }

 private:
  static constexpr std::string_view kRevised = " WHERE revision > ? AND revision <= ?";

  std::vector<Id> ids_revised(const std::string& table, const std::string& and_more = {}, Revision value = 0) {
    std::vector<Id> ids;
    auto row = database_.prepare("SELECT id FROM " + table + std::string(kRevised) + and_more);
    row.bind(shipment_.after, shipment_.until);
    if (!and_more.empty()) row.bind(value);
    while (row.next()) ids.push_back(row.integer());
    return ids;
  }

  void pack_spans(const ShipCursor& cursor) {
    const auto ids = ids_revised("spans", " AND rewritten <= ?", cursor.complete_revision);
    const std::set<Id> only_grown(ids.begin(), ids.end());
    const std::string sql = select_spans() + std::string(kRevised) + " ORDER BY revision";
    for (const SpanRow& row : read_spans(database_.prepare(sql).bind(shipment_.after, shipment_.until))) {
      ShippedSpan span{row.id,      row.kind,   place_of_device(row.device_id),
                       {},          row.time,   row.share,
                       row.granted, row.source, row.bucket_seconds};
      if (row.run_id != 0) span.run = place_of_run(row.run_id);
      if (row.bucket_seconds > 0) {
        span.grown = only_grown.contains(row.id);
        const Seconds since = span.grown ? std::min(cursor.complete_until, row.time.to - 1) : 0;
        span.buckets = read_buckets(database_, row, round_down(since, row.bucket_seconds));
      }
      shipment_.spans.push_back(std::move(span));
    }
  }

  std::size_t place_of_device(Id id) {
    const auto [place, is_new] = devices_.try_emplace(id, devices_.size());
    if (is_new) {
      auto row = database_.prepare(
          "SELECT d.node, uuid, parent_uuid, device_index, d.vendor, model, minor, profile FROM devices d "
          "LEFT JOIN places p ON p.node = d.node AND p.device_id = d.id WHERE d.id = ? ORDER BY device_index");
      if (!row.bind(id).next()) throw lacking("device");
      shipment_.devices.push_back({std::string(row.text()),
                                   {.uuid = std::string(row.text()),
                                    .parent_uuid = std::string(row.text()),
                                    .index = static_cast<int>(row.integer()),
                                    .vendor = std::string(row.text()),
                                    .model = std::string(row.text()),
                                    .minor = row.optional_integer(),
                                    .profile = std::string(row.text())}});
    }
    return place->second;
  }

  std::size_t place_of_run(Id id) {
    static const std::string sql = "SELECT " + run_columns() + ", revision FROM runs WHERE id = ?";
    const auto [place, is_new] = runs_.try_emplace(id, runs_.size());
    if (is_new) {
      auto row = database_.prepare(sql);
      if (!row.bind(id).next()) throw lacking("run");
      shipment_.runs.push_back({read_run(row), row.integer() > shipment_.after});
    }
    return place->second;
  }

  Error lacking(const std::string& what) const {
    return Error{"the ledger " + database_.file().string() + " is damaged (a " + what + " is missing); restore a copy"};
  }

  Database& database_;
  Shipment& shipment_;
  std::map<Id, std::size_t> devices_;
  std::map<Id, std::size_t> runs_;
};

}  // namespace

void Courier::find_place(Ledger& ledger, std::string name) {
  Shipment question{.simulated = ledger.is_simulated().value_or(false)};
  for (int names = 0; names < kMostNames; ++names) {
    question.origin = name;
    cursor_ = receipt_from_json(deliver_(shipment_json(question))).cursor;
    const auto other_name = name_apart(ledger.database(), name, cursor_.revision);
    if (!other_name) {
      origin_ = name;
      return;
    }
    name = *other_name;
  }
  throw Error("the hub has too many other copies of this ledger");
}

std::pair<Shipment, std::string> Courier::pack(Ledger& ledger) {
  Database& database = ledger.database();
  const Transaction moment(database, Database::Access::kRead);
  const Revision newest = lineage_of(database).value_or(Lineage{}).revision;
  for (std::size_t rows = kMostRowsInAPiece;;) {
    Shipment shipment{.origin = origin_, .simulated = ledger.is_simulated().value_or(false), .after = cursor_.revision};
    shipment.until = revision_after(database, shipment.after, rows).value_or(newest);
    shipment.last = shipment.until == newest;
    Packer(database, shipment).pack(cursor_);
    std::string body = shipment_json(shipment);
    if (body.size() <= piece_bytes_ || rows == 1) return {std::move(shipment), std::move(body)};
    rows = std::max<std::size_t>(std::min(rows, shipment.rows()) * piece_bytes_ / body.size() * 3 / 4, 1);
  }
}

bool Courier::ship_piece(Ledger& ledger) {
  const auto lineage = lineage_of(ledger.database());
  if (!lineage) return false;
  for (int tries = 0; tries < kMostTriesOfAPiece; ++tries) {
    if (origin_.empty()) find_place(ledger, lineage->name);
    const auto [shipment, body] = pack(ledger);
    const Receipt receipt = receipt_from_json(deliver_(body));
    cursor_ = receipt.cursor;
    if (receipt.taken) spans_shipped_ += std::ssize(shipment.spans);
    if (cursor_.revision == shipment.until) return !shipment.last;
    // Unless it only wants the spans whole, an answer was lost, or the hub's books are other ones now.
    if (cursor_.revision != shipment.after) origin_.clear();
    if (cursor_.revision > shipment.after) return true;
  }
  throw Error("the hub takes none of the books; are the hubs behind its URL all on one ledger?");
}

}  // namespace gauger::ledger
