#pragma once

#include <gmock/gmock.h>

#include "ledger/importing.h"
#include "ledger/posting.h"
#include "ledger/query.h"
#include "support/errors.h"
#include "support/scratch.h"
#include "unit/engine/node.h"

namespace gauger::test {

using ledger::Ledger;
using ledger::Query;
using ::testing::HasSubstr;

// Device-seconds allocated, by a row's labels joined with spaces.
using Allocated = std::map<std::string, double>;

// sacct's row for a job that has completed, submitted when it started. `time` counts from kStart.
Claim job_claim(const std::string& id, const std::string& user, Interval time, Share devices = kWhole,
                const std::string& nodes = "n1");

ledger::ImportOutcome import_into(Ledger& ledger, const std::vector<Claim>& claims,
                                  const std::function<void(std::size_t)>& progress = {});

// The suite runs twice: on files, and on the server that GAUGER_TEST_POSTGRES names.
bool is_on_postgres();
// A place for a ledger that nothing has used: a file in `scratch`, or a new schema.
std::filesystem::path new_store(const Scratch& scratch, const std::string& name = "ledger.db");

// A node and a ledger of its own.
class Books : public Node {
 public:
  explicit Books(Seconds interval = 10);

  void post() { ledger::post(ledger, take()); }
  // Posts, and starts a new agent after `length`.
  void be_off_for(Seconds length);
  ledger::ImportOutcome import(const std::vector<Claim>& claims) { return import_into(ledger, claims); }

  // Each posts first.
  Report report(const Query& query = {});
  Allocated allocated_by(std::vector<Field> fields, Query query = {});
  Amounts total() { return report().total.amounts; }

  std::int64_t rows_in(const std::string& table);
  // Runs a statement at each `event`, such as "AFTER INSERT ON claims". Each store has its own.
  void add_trigger(const std::string& event, const std::string& for_sqlite, const std::string& for_postgres);

  Scratch scratch;
  std::filesystem::path file = new_store(scratch);
  Ledger ledger{file, Ledger::Access::kWrite};
};

// With the one device `gpu`.
class BooksTest : public ::testing::Test, public Books {
 protected:
  BooksTest() { add_device("gpu"); }
};

}  // namespace gauger::test
