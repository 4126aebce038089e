#include "ledger/merging.h"

#include <set>
#include <thread>

#include "base/error.h"
#include "base/temporary_folder.h"
#include "base/text.h"
#include "ledger/claim_store.h"
#include "ledger/courier.h"
#include "ledger/gang_store.h"
#include "ledger/revisions.h"
#include "ledger/schema.h"
#include "ledger/scraped_import.h"
#include "ledger/shipping.h"

namespace gauger::ledger {
namespace {

constexpr Duration kPauseBetweenPieces{6};
constexpr int kFormatWithRevisions = 3;

// Then it goes on from where its agent's shipments have come.
bool has_all_revisions(Database& database) {
  return format_of(database) >= kFormatWithRevisions && lineage_of(database) &&
         !database.prepare("SELECT 1 FROM spans WHERE revision = 0").next();
}

// The same for the same books, so that a second merge finds the first one's cursor.
std::string name_by_content(Database& database) {
  std::string name;
  for (const std::string sql :
       {"SELECT name || ' ' || booked_until FROM nodes ORDER BY 1",
        "SELECT node || ' ' || uuid FROM devices ORDER BY 1",
        "SELECT id || ' ' || run || ' ' || \"user\" || ' ' || account || ' ' || state FROM runs ORDER BY id",
        "SELECT id || ' ' || run_id || ' ' || started || ' ' || ended || ' ' || used FROM spans ORDER BY id",
        "SELECT '' || COUNT(*) FROM events UNION ALL SELECT '' || COUNT(*) FROM processes"}) {
    for (auto row = database.prepare(sql); row.next();) name = digest_of(name.append(row.text()));
  }
  return "copy-" + name;
}

// Returns how many spans it took.
std::int64_t ship_directly(Ledger& from, Ledger& into) {
  Courier courier([&](std::string_view body) { return receive_shipment(into, body); });
  // The pause lets an agent that writes to `into` have its turn.
  while (courier.ship_piece(from)) std::this_thread::sleep_for(kPauseBetweenPieces);
  return courier.spans_shipped();
}

std::int64_t merge_agents_books(Ledger& from, Ledger& into) {
  if (!from.database().prepare("SELECT 1 FROM nodes").next()) return 0;
  into.admit(from.is_simulated().value_or(false));
  if (has_all_revisions(from.database())) return ship_directly(from, into);
  const TemporaryFolder folder;
  const std::string file = folder.path() / "copy.db";
  from.database().prepare("VACUUM INTO ?").bind(file).run();
  Ledger copy(file, Ledger::Access::kWrite);
  restart_lineage(copy, name_by_content(copy.database()));
  return ship_directly(copy, into);
}

// As the table had it, before the ledger numbered the tasks that share one.
void take_number_off(std::string& key) {
  const auto mark = key.rfind('#');
  if (mark != std::string::npos && parse_number<unsigned>(std::string_view(key).substr(mark + 1)) > 1U)
    key.resize(mark);
}

// The rows of an import that no later one has replaced. With them go the earlier imports' tasks of the same keys, as
// they did in its table, or a task that is just like one of those would be taken for it.
void gather_claims(Database& database, Id first, Id last, ClaimBatch& claims) {
  static const std::string select = select_claims() + " WHERE (replaced_by = 0 OR replaced_by > ?1) AND ";
  static const std::string earlier = select + "id < ?2 AND whole_job = 0 AND ";
  const Id published = last_published(database);
  std::set<std::string> task_keys;
  const auto gather = [&](Statement& rows, bool notes_keys) {
    while (rows.next()) {
      Claim claim = read_claim(rows).claim;
      if (!claim.whole_job) take_number_off(claim.run.key);
      if (!claim.whole_job && notes_keys) task_keys.insert(claim.run.key);
      claims.add(claim);
    }
  };
  gather(database.prepare(select + "id BETWEEN ?2 AND ?3").bind(published, first, last), first > 1);
  const std::string of_key = earlier + "run = ?3 UNION ALL " + earlier + "run > ?3 || '#' AND run < ?3 || '$'";
  for (const std::string& key : task_keys) gather(database.prepare(of_key).bind(published, first, key), false);
}

// Whether the same input has since been imported with other options, as when a wrong time zone was corrected.
bool is_corrected_in(Ledger& into, const Import& import) {
  if (import.fingerprint.empty()) return false;
  auto row =
      into.database().prepare("SELECT \"cluster\", options FROM imports WHERE fingerprint = ? AND imported >= ?");
  for (row.bind(import.fingerprint, import.time); row.next();) {
    const std::string cluster(row.text());
    const bool differs = row.text() != import.options || cluster != import.cluster;
    if (differs && may_be_equal(cluster, import.cluster)) return true;
  }
  return false;
}

// Each of its imports is made again.
ImportOutcome merge_imports(Ledger& from, Ledger& into) {
  Database& database = from.database();
  const Transaction moment(database, Database::Access::kRead);
  ImportOutcome sum;
  auto row = database.prepare(
      "SELECT source, origin, imported, fingerprint, \"cluster\", options, first_claim, last_claim FROM imports ORDER "
      "BY id");
  while (row.next()) {
    Import import{std::string(row.text()), std::string(row.text()), row.integer(),
                  std::string(row.text()), std::string(row.text()), std::string(row.text())};
    const Id first_claim = row.integer();
    gather_claims(database, first_claim, row.integer(), import.claims);
    if (import.claims.size() == 0) continue;
    if (is_corrected_in(into, import)) {
      sum.outdated += static_cast<std::int64_t>(import.claims.size());
      continue;
    }
    const ImportOutcome outcome = import_claims(into, std::move(import));
    for (const auto count : {&ImportOutcome::added, &ImportOutcome::updated, &ImportOutcome::unchanged,
                             &ImportOutcome::outdated, &ImportOutcome::withdrawn, &ImportOutcome::doubtful}) {
      sum.*count += outcome.*count;
    }
  }
  return sum;
}

}  // namespace

MergeOutcome merge_ledger(Ledger& from, Ledger& into) {
  const MergeOutcome outcome{merge_agents_books(from, into), merge_imports(from, into), merge_history(from, into)};
  merge_gangs(from, into);
  return outcome;
}

}  // namespace gauger::ledger
