#include "unit/ledger/books.h"

#include <unistd.h>

#include "base/text.h"

namespace gauger::test {

Claim job_claim(const std::string& id, const std::string& user, Interval time, Share devices,
                const std::string& nodes) {
  Claim claim{
      job_run(id, user, kStart + time.from), true, {kStart + time.from, kStart + time.to}, {{"a100", devices}}, nodes};
  claim.run.state = "COMPLETED";
  claim.run.finished = true;
  return claim;
}

ledger::ImportOutcome import_into(Ledger& ledger, const std::vector<Claim>& claims,
                                  const std::function<void(std::size_t)>& progress) {
  ledger::Import import{.source = "sacct", .origin = "dump"};
  for (const Claim& claim : claims) import.claims.add(claim);
  return ledger::import_claims(ledger, std::move(import), progress);
}

bool is_on_postgres() { return std::getenv("GAUGER_TEST_POSTGRES") != nullptr; }

std::filesystem::path new_store(const Scratch& scratch, const std::string& name) {
  const char* server = std::getenv("GAUGER_TEST_POSTGRES");
  if (server == nullptr) return scratch.path() / name;
  static int made = 0;
  const std::string schema = "ledger_" + std::to_string(::getpid()) + "_" + std::to_string(++made);
  ledger::Database(server, Ledger::Access::kWrite).execute("CREATE SCHEMA " + schema);
  return std::string(server) + "&options=-csearch_path%3D" + schema;
}

// No test cuts the power, and waiting for the disk would be most of their time.
Books::Books(Seconds interval) : Node(interval) {
  if (!is_on_postgres()) ledger.database().execute("PRAGMA synchronous = OFF");
}

void Books::add_trigger(const std::string& event, const std::string& for_sqlite, const std::string& for_postgres) {
  ledger.database().execute(is_on_postgres() ? "CREATE FUNCTION act() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN " +
                                                   for_postgres + "; RETURN NEW; END $$; CREATE TRIGGER act " + event +
                                                   " FOR EACH ROW EXECUTE FUNCTION act()"
                                             : "CREATE TRIGGER act " + event + " BEGIN " + for_sqlite + "; END");
}

void Books::be_off_for(Seconds length) {
  post();
  pause(length);
  restart(ledger.booked_until());
}

Report Books::report(const Query& query) {
  post();
  return ledger::report_of(ledger, query);
}

Allocated Books::allocated_by(std::vector<Field> fields, Query query) {
  query.by = std::move(fields);
  Allocated allocated;
  for (const ReportRow& row : report(query).rows) {
    allocated[join(row.labels, " ")] = in_device_seconds(row.bill.amounts.allocated);
  }
  return allocated;
}

std::int64_t Books::rows_in(const std::string& table) {
  auto row = ledger.database().prepare("SELECT COUNT(*) FROM " + table);
  row.next();
  return row.integer();
}

}  // namespace gauger::test
