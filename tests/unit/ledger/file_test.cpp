#include <sys/resource.h>

#include <csignal>
#include <fstream>

#include "ledger/schema.h"
#include "unit/ledger/books.h"

namespace gauger::test {
namespace {

using Access = Ledger::Access;

std::string bytes_of(const std::filesystem::path& file) { return read_file(file, 1 << 24); }

// Opening the file fails in both ways with `cause`, and leaves it as it was.
void expect_refused(const std::filesystem::path& file, const std::string& cause) {
  const std::string before = bytes_of(file);
  for (const Access access : {Access::kRead, Access::kWrite}) {
    const std::string error = error_of([&] { const Ledger opened(file, access); });
    EXPECT_THAT(error, HasSubstr(cause));
    EXPECT_THAT(error, HasSubstr(file.string()));
  }
  EXPECT_TRUE(bytes_of(file) == before);
}

TEST(LedgerFile, OnlyAWriterMakesOne) {
  const Scratch scratch;
  const auto file = scratch.path() / "new" / "ledger.db";
  EXPECT_THROW(Ledger(file, Access::kRead), NotFound);
  EXPECT_FALSE(exists(file.parent_path()));
  EXPECT_EQ(ledger::format_of(Ledger(file, Access::kWrite).database()), ledger::newest_format());
  EXPECT_EQ(Ledger(file, Access::kRead).booked_until(), 0);
  EXPECT_THAT(error_of([&] { Ledger(scratch.path(), Access::kWrite); }), HasSubstr("is a folder"));
  const std::string no_server = "postgresql://me:secret@/db?host=" + scratch.path().string();
  EXPECT_THAT(error_of([&] { Ledger(no_server, Access::kWrite); }), Not(HasSubstr("secret")));
}

TEST(LedgerFile, RefusesWhatIsNotALedgerOfItsFormat) {
  const Scratch scratch;
  expect_refused(scratch.write("notes.txt", std::string(5000, 'x')), "is no ledger");

  const auto foreign = scratch.path() / "foreign.db";
  ledger::Database(foreign, Access::kWrite).execute("CREATE TABLE ledger (name TEXT)");
  expect_refused(foreign, "not a gauger ledger");

  const auto newer = scratch.path() / "newer.db";
  Ledger(newer, Access::kWrite).database().execute("UPDATE ledger SET format = format + 1");
  expect_refused(newer, "upgrade gauger");

  const auto cut = scratch.path() / "cut.db";
  Ledger(cut, Access::kWrite).admit(false);
  resize_file(cut, file_size(cut) / 2);
  expect_refused(cut, "is damaged");
}

TEST(LedgerFile, DamagedPagesAreAnErrorAndNotAWrongSum) {
  const Scratch scratch;
  const auto file = scratch.path() / "ledger.db";
  {
    Ledger whole(file, Access::kWrite);
    std::vector<Claim> dump(500);
    for (std::size_t i = 0; i < dump.size(); ++i) dump[i] = job_claim(std::to_string(i), "ada", {0, 1});
    import_into(whole, dump);
  }
  std::fstream(file).seekp(-8 * 4096, std::ios::end) << std::string(8 * 4096, 'x');
  Ledger damaged(file, Access::kRead);
  EXPECT_THAT(error_of([&] { ledger::report_of(damaged, {}); }), HasSubstr("is damaged"));
  EXPECT_THAT(error_of([&] { damaged.database().check_integrity(); }), HasSubstr("is damaged"));
}

// Has 100 seconds in the ledger, and `waiting` with a day more.
class Troubled : public BooksTest {
 protected:
  Troubled() {
    start_process("gpu", {.pid = 1}, {{.user = "ada"}});
    run_for(100);
    post();
    run_for(kDay);
    waiting = take();
  }

  void expect_posting_to_fail(const std::string& cause) {
    EXPECT_THAT(error_of([&] { ledger::post(ledger, waiting); }), HasSubstr(cause));
    EXPECT_EQ(total().allocated, held(100));
  }

  void expect_nothing_lost() {
    run_for(100);
    waiting.absorb(take());
    ledger::post(ledger, waiting);
    EXPECT_EQ(total().idle(), held(kDay + 200));
    ledger.database().check_integrity();
  }

  Postings waiting;
};

TEST_F(Troubled, ALockedLedgerCanBeReadAndLosesNothing) {
  ledger.database().set_patience(Duration{20});
  {
    Ledger other(file, Access::kWrite);
    const ledger::Transaction lock(other.database(), Access::kWrite);
    expect_posting_to_fail("is locked");
  }
  expect_nothing_lost();
}

TEST_F(Troubled, ALedgerWithNoRoomLosesNothing) {
  if (is_on_postgres()) add_trigger("BEFORE INSERT ON buckets", "", "RAISE disk_full");
  if (!is_on_postgres()) ledger.database().execute("PRAGMA max_page_count = 1");
  expect_posting_to_fail("is full");
  ledger.database().execute(is_on_postgres() ? "DROP TRIGGER act ON buckets" : "PRAGMA max_page_count = 1000000");
  expect_nothing_lost();
}

TEST_F(Troubled, AWriteThatTheKernelRefusesLosesNothing) {
  if (is_on_postgres()) GTEST_SKIP() << "only a file is written by this process";
  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{file_size(std::filesystem::path(file) += "-wal") + 5000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &small);
  const std::string error = error_of([&] { ledger::post(ledger, waiting); });
  ::setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_THAT(error, HasSubstr("is full"));
  expect_nothing_lost();
}

TEST_F(Troubled, ASimulationNeverEntersRealBooks) {
  waiting.simulated = true;
  expect_posting_to_fail("holds real books");
}

TEST_F(Troubled, AReaderHasADeadline) {
  ledger::post(ledger, waiting);
  Ledger reader(file, Access::kRead);
  reader.database().set_deadline({});
  const auto read_on = [&] { reader.database().prepare("SELECT COUNT(*) FROM buckets a, buckets b, buckets c").run(); };
  EXPECT_THAT(error_of(read_on), HasSubstr("ask for a shorter window"));
  reader.database().set_deadline(std::chrono::minutes{1});
  EXPECT_EQ(ledger::report_of(reader, {}).total.amounts.allocated, held(kDay + 100));
}

using Marks = BooksTest;

TEST_F(Marks, ASimulationTakesImportsButNoRealAgent) {
  seen.sample.simulated = true;
  run_for(10);
  post();
  import({job_claim("1", "ada", {0, 10})});
  EXPECT_TRUE(report().simulated);
  seen.sample.simulated = false;
  run_for(10);
  EXPECT_THAT(error_of([&] { post(); }), HasSubstr("holds a simulation"));
}

TEST_F(Marks, AnImportMakesAnEmptyLedgerReal) {
  EXPECT_EQ(ledger.is_simulated(), std::nullopt);
  import({job_claim("1", "ada", {0, 10})});
  EXPECT_EQ(ledger.is_simulated(), false);
}

TEST_F(Marks, ASecondAgentIsRefusedUnderAnyNameOfTheFile) {
  if (is_on_postgres()) GTEST_SKIP() << "only a file has links";
  create_symlink(file, scratch.path() / "link.db");
  Ledger second(scratch.path() / "link.db", Access::kWrite);
  {
    const ledger::Role first = ledger.hold_role("agent");
    EXPECT_THAT(error_of([&] { second.hold_role("agent"); }), HasSubstr("another agent"));
    EXPECT_TRUE(second.hold_role("import"));
  }
  EXPECT_TRUE(second.hold_role("agent"));
}

}  // namespace
}  // namespace gauger::test
