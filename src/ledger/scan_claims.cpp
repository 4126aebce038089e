#include "ledger/claim_store.h"
#include "ledger/remainder.h"
#include "ledger/scan.h"

namespace gauger::ledger {
namespace {

struct PublishedImport {
  Id first_claim = 0;
  Id last_claim = 0;
  std::string source;
};

// Each import's own extent serves as an index of times.
std::vector<PublishedImport> imports_touching(Database& database, Interval window) {
  std::vector<PublishedImport> imports;
  auto row = database.prepare("SELECT first_claim, last_claim, source FROM imports WHERE ended > ? AND started < ?");
  for (row.bind(window.from, window.to); row.next();) {
    imports.push_back({row.integer(), row.integer(), std::string(row.text())});
  }
  return imports;
}

// `select` ends in a WHERE clause, calls its claims `c`, and wants a range of claims and then a window.
void for_each_row(Database& database, const Scan& scan, const PublishedImport& import, const std::string& select,
                  const std::function<void(Statement&)>& take) {
  const Interval window = scan.periods.window();
  const auto job_values = scan.job_values();
  auto row = database.prepare(select + " AND (c.replaced_by = 0 OR c.replaced_by > (SELECT MAX(id) FROM imports))");
  row.bind(import.first_claim, import.last_claim, window.from, window.to);
  for (const std::string& value : job_values) row.bind(value);
  while (row.next()) take(row);
}

void hand_over(const Scan& scan, Item& item, const Portion& portion) {
  item[Field::kNode] = portion.node;
  item[Field::kModel] = portion.model;
  for (const Interval& period : scan.periods.touching(portion.time)) {
    item.amounts.allocated = Int128{portion.share} * portion.time.within(period).length();
    scan.hand_over(item, period, portion.time);
  }
}

}  // namespace

void scan_claims(Database& database, const Scan& scan) {
  const bool by_node = scan.wants(Field::kNode);
  // With a job, its index leads the search, and the range of claims is kept out of it.
  const std::string whole_claims = "SELECT c.started, c.ended, c.devices, c.nodes" + scan.run_columns_of("c") +
                                   " FROM claims c WHERE " + (scan.job.empty() ? "c.id" : "c.id + 0") +
                                   " BETWEEN ? AND ? AND c.ended > ? AND c.started < ? AND c.overlap = 0" +
                                   scan.job_condition("c");
  const std::string fills =
      "SELECT f.node, f.model, f.share, f.started, f.ended" + scan.run_columns_of("r") +
      " FROM fills f CROSS JOIN claims c CROSS JOIN runs r WHERE c.id = f.claim_id AND r.id = f.run_id"
      " AND f.claim_id BETWEEN ? AND ? AND f.ended > ? AND f.started < ?" +
      scan.job_condition("r");

  for (const PublishedImport& import : imports_touching(database, scan.periods.window())) {
    Item item{.kind = SpanKind::kUnwatched, .source = import.source};
    Claim claim;
    for_each_row(database, scan, import, whole_claims, [&](Statement& row) {
      claim.held = {row.integer(), row.integer()};
      claim.devices = decode_devices(row.text());
      claim.nodes = row.text();
      scan.read_run_labels(row, item);
      if (by_node) {
        for (const Portion& portion : remainder_of(claim, {})) hand_over(scan, item, portion);
      } else {
        for (const auto& [model, count] : claim.devices) hand_over(scan, item, {"", model, count, claim.held});
      }
    });
    for_each_row(database, scan, import, fills, [&](Statement& row) {
      const Portion fill{
          std::string(row.text()), std::string(row.text()), row.integer(), {row.integer(), row.integer()}};
      scan.read_run_labels(row, item);
      hand_over(scan, item, fill);
    });
  }
}

}  // namespace gauger::ledger
