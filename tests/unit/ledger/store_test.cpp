#include <future>

#include "ledger/backup.h"
#include "ledger/postgres_dialect.h"
#include "ledger/schema.h"
#include "unit/ledger/books.h"

namespace gauger::test {
namespace {

using namespace std::string_literals;
using ledger::Database;
using ledger::Statement;
using ledger::Transaction;
using ::testing::ElementsAre;
using ::testing::Not;
using Access = Database::Access;

class Store : public ::testing::Test {
 protected:
  Store() { database.execute("CREATE TABLE things (id {id}, name TEXT NOT NULL, size INTEGER, picture BLOB)"); }

  static void add(Database& to, std::int64_t id, const std::string& name = "") {
    to.prepare("INSERT INTO things (id, name) VALUES (?, ?)").bind(id, name).queue();
  }
  static std::int64_t number(Database& from, const std::string& sql = "SELECT COUNT(*) FROM things") {
    auto row = from.prepare(sql);
    row.next();
    return row.integer();
  }

  Scratch scratch;
  std::filesystem::path place = new_store(scratch);
  Database database{place, Access::kWrite};
  Database other{place, Access::kWrite};
};

TEST_F(Store, KeepsAnyBytesOfTextApartAndInTheirOrder) {
  const std::vector<std::string> ordered{"", "B", "_", "a", "a'?", "a+", "b", "é"};
  const std::vector<std::string> odd{"z\0z"s, "z\xFF", "z\xFE", "z\xC3", "z\xED\xA0\x80", "z\U0010FFFF", "z\U0010F000"};
  std::int64_t id = 100;
  for (const auto& name : ordered) add(database, --id, name);
  std::vector<std::string> read;
  for (auto row = database.prepare("SELECT name FROM things WHERE name <> '?' ORDER BY name"); row.next();) {
    read.emplace_back(row.text());
  }
  EXPECT_EQ(read, ordered);
  for (const auto& name : odd) add(database, --id, name);
  for (const auto& name : odd) {
    auto row = database.prepare("SELECT MIN(name), COUNT(*) FROM things WHERE name = ?");
    ASSERT_TRUE(row.bind(name).next());
    EXPECT_EQ(row.text(), name);
    EXPECT_EQ(row.integer(), 1);
  }
}

TEST_F(Store, GivesBackNumbersNullsAndBlobs) {
  const std::int64_t least = std::numeric_limits<std::int64_t>::min();
  const std::string picture = "\0\xFF\U0010FFFF"s;
  database.prepare("INSERT INTO things (name, size, picture) VALUES ('', ?, ?)")
      .bind(least, ledger::Blob{picture})
      .run();
  auto row = database.prepare("SELECT size, picture, ?, ?, ?, CAST(NULL AS TEXT), 1 < 2, id FROM things");
  row.bind(std::optional<std::int64_t>()).bind_real(0.1).bind_real(std::nan("")).next();
  EXPECT_EQ(row.integer(), least);
  EXPECT_EQ(row.blob(), picture);
  EXPECT_EQ(row.optional_integer(), std::nullopt);
  EXPECT_EQ(row.optional_real(), 0.1);
  EXPECT_EQ(row.optional_real(), std::nullopt);
  EXPECT_EQ(row.text(), "");
  EXPECT_EQ(row.integer(), 1);
  EXPECT_EQ(row.text(), "1");
}

TEST_F(Store, SumsAreExact) {
  for (const std::int64_t size : {0L, 7L, -10'000L, 300'000'000L, 100'000'001L, 9'223'372'036'854'775'807L}) {
    auto row = database.prepare("SELECT SUM(size), AVG(size) / 1000000 FROM (SELECT ? AS size) AS one");
    row.bind(size).next();
    EXPECT_EQ(row.integer(), size);
    EXPECT_DOUBLE_EQ(row.optional_real().value_or(-1), static_cast<double>(size) / 1e6);
  }
}

TEST_F(Store, ManyRowsSurviveStatementsThatRunWhileTheyAreRead) {
  constexpr int kRows = 6000;
  const std::string filler(1000, 'x');
  Transaction transaction(database, Access::kWrite);
  for (int id = 1; id <= kRows; ++id) add(database, id, filler + std::to_string(id));
  int seen = 0;
  for (auto row = database.prepare("SELECT name FROM things ORDER BY id"); row.next();) {
    const std::string_view name = row.text();
    if (++seen % 1000 == 3) {
      EXPECT_EQ(number(database, "SELECT id FROM things ORDER BY id"), 1);
    }
    ASSERT_EQ(name, filler + std::to_string(seen));
  }
  EXPECT_EQ(seen, kRows);
}

TEST_F(Store, AsksManyAtOnce) {
  const Transaction transaction(database, Access::kWrite);
  for (const int id : {1, 2, 3}) add(database, id);
  std::vector<std::int64_t> sums(3);
  database.ask_each(
      "SELECT id FROM things WHERE id > ?", sums.size(), [](std::size_t i, Statement& row) { row.bind(i); },
      [&](std::size_t i, Statement& row) {
        while (row.next()) sums[i] += row.integer() * number(database);
      });
  EXPECT_THAT(sums, ElementsAre(18, 15, 9));
}

TEST_F(Store, AQueuedFailureUndoesItsTransactionAndNoLaterOne) {
  const auto add_all = [&](int last) {
    Transaction transaction(database, Access::kWrite);
    for (const int id : {1, last}) add(database, id);
    database.prepare("UPDATE things SET size = 5").queue();
    transaction.commit();
  };
  EXPECT_THROW(add_all(1), Error);
  EXPECT_EQ(number(database), 0);
  add_all(2);
  EXPECT_EQ(number(other, "SELECT SUM(size) FROM things"), 10);
}

TEST_F(Store, AReaderSeesOneMomentAndCannotWrite) {
  database.use_write_ahead_log();
  Database reader(place, Access::kRead);
  EXPECT_THROW(add(reader, 1), Error);
  {
    const Transaction moment(reader, Access::kRead);
    EXPECT_EQ(number(reader), 0);
    {
      const Transaction within(reader, Access::kRead);
    }
    add(database, 1);
    EXPECT_EQ(number(reader), 0);
  }
  EXPECT_EQ(number(reader), 1);
}

TEST_F(Store, AnOnlyWriterKeepsOutThoseBesideOthers) {
  const Transaction only(database, Access::kWrite);
  other.set_patience({});
  EXPECT_THROW(Transaction(other, ledger::kBesideOthers), ledger::TryAgain);
}

TEST_F(Store, ARoleHasOneHolderAtATime) {
  {
    const ledger::Role role = database.try_role("agent");
    EXPECT_TRUE(role);
    EXPECT_FALSE(other.try_role("agent"));
    EXPECT_FALSE(database.try_role("agent"));
    EXPECT_TRUE(other.try_role("import"));
    EXPECT_TRUE(Database(new_store(scratch, "next.db"), Access::kWrite).try_role("agent"));
  }
  EXPECT_TRUE(other.try_role("agent"));
}

TEST_F(Store, OtherTablesAreLeftAsTheyAre) {
  EXPECT_THAT(error_of([&] { Ledger(place, Access::kWrite); }), HasSubstr("not a gauger ledger"));
  EXPECT_FALSE(database.has_table("ledger"));
}

TEST_F(Store, ManyMayFindItEmptyAtOnce) {
  const auto empty = new_store(scratch, "empty.db");
  EXPECT_THROW(Ledger(empty, Access::kRead), NotFound);
  std::array<std::future<std::int64_t>, 4> marks;
  for (auto& mark : marks) {
    mark = std::async(std::launch::async, [&] {
      return number(Ledger(empty, Access::kWrite).database(), "SELECT SUM(format) FROM ledger");
    });
  }
  for (auto& mark : marks) EXPECT_EQ(mark.get(), ledger::newest_format());
}

class Server : public Store {
 protected:
  void SetUp() override {
    if (!is_on_postgres()) GTEST_SKIP() << "a file has no server";
  }

  void cut_off(std::int64_t backend) {
    other.execute("SELECT pg_terminate_backend(" + std::to_string(backend) + ", 60000)");
  }
  std::int64_t backend() { return number(database, "SELECT pg_backend_pid()"); }
};

TEST_F(Server, ASumMayPass64Bits) {
  auto row = database.prepare("SELECT SUM(size), SUM(size) FROM (VALUES (?1), (?1), (?1)) AS sizes (size)");
  row.bind(-(1L << 62)).next();
  EXPECT_TRUE(row.wide_integer() == Int128{-3} * (1L << 62));
  EXPECT_THAT(error_of([&] { row.integer(); }), HasSubstr("too large"));
}

TEST_F(Server, OfTwoThatWaitForEachOtherOneLoses) {
  std::array<std::promise<void>, 2> has_first;
  const auto wins = [&](Database& own, int mine) {
    try {
      own.set_patience(std::chrono::minutes{1});
      Transaction transaction(own, ledger::kBesideOthers);
      own.lock(std::to_string(mine));
      number(own);
      has_first.at(mine).set_value();
      has_first.at(1 - mine).get_future().wait();
      own.lock(std::to_string(1 - mine));
      add(own, mine);
      transaction.commit();
      return true;
    } catch (const ledger::LostRace&) {
      return false;
    }
  };
  auto first = std::async(std::launch::async, [&] { return wins(database, 0); });
  const bool second = wins(other, 1);
  EXPECT_NE(first.get(), second);
  EXPECT_EQ(number(database), 1);
}

TEST_F(Server, ALostConnectionEndsItsTransactionAndIsMadeAnew) {
  {
    Transaction transaction(database, Access::kWrite);
    add(database, 1);
    cut_off(backend());
    EXPECT_THROW(number(database), ledger::TryAgain);
    EXPECT_THROW(add(database, 2), ledger::TryAgain);
    EXPECT_THROW(transaction.commit(), ledger::TryAgain);
  }
  EXPECT_EQ(number(database), 0);
  cut_off(backend());
  EXPECT_EQ(number(database), 0);
}

TEST_F(Server, ARoleIsTakenAgainOrNothingIsWritten) {
  const ledger::Role role = database.try_role("agent");
  cut_off(backend());
  {
    const ledger::Role usurper = other.try_role("agent");
    EXPECT_THAT(error_of([&] { add(database, 1); }), HasSubstr("took this one's place"));
  }
  add(database, 1);
  EXPECT_FALSE(other.try_role("agent"));
}

TEST_F(Server, ADeadlineEndsAWait) {
  database.set_deadline(Duration{50});
  EXPECT_THAT(error_of([&] { database.prepare("SELECT pg_sleep(3600)").run(); }), HasSubstr("took more than"));
  database.set_deadline(std::chrono::minutes{1});
  EXPECT_EQ(number(database), 0);
}

TEST(ServerUrl, IsNamedWithoutItsPassword) {
  using ledger::postgres::name_of;
  EXPECT_EQ(name_of("postgres://me:sec%40ret@db:5/books?sslpassword=secret"), "postgresql://me@db:5/books");
  EXPECT_EQ(name_of("postgresql:///books?password=secret&host=/run"), "postgresql:///books?host=/run");
  for (const char* url : {"postgresql://me:x@secret@db/books", "postgresql://me:5/secret@db/books",
                          "postgres://me:secret", "postgresql://me:secret%zz@db", "postgresql://db?password=x&secret",
                          "mysql://me:secret@db", "postgresql://db?password=x@secret"}) {
    EXPECT_THROW(name_of(url), UsageError) << url;
    EXPECT_THAT(error_of([&] { name_of(url); }), Not(HasSubstr("secret")));
  }
}

using Backup = BooksTest;

TEST_F(Backup, HasOneMomentOfTheBooksWhichGoOnAfterARestore) {
  start_process("gpu", {.pid = 1}, {{.user = "a\xFF"}});
  run_for(100);
  post();
  std::vector<Claim> dump(12'000);
  for (std::size_t i = 0; i < dump.size(); ++i) dump[i] = job_claim(std::to_string(i), "bob", {0, 1});
  import(dump);

  Ledger source(file, Access::kRead);
  const auto copy = scratch.path() / "copy.db";
  const auto write_meanwhile = [&](std::int64_t) {
    EXPECT_FALSE(exists(copy));
    run_for(50);
    post();
  };
  ledger::back_up(source, copy, {.progress = write_meanwhile});
  EXPECT_EQ(total().allocated, held(12'150));

  Ledger saved(copy, Access::kRead);
  const auto restored = new_store(scratch, "restored.db");
  ledger::back_up(saved, restored);
  ledger = Ledger(restored, Access::kWrite);
  restart(ledger.booked_until());
  EXPECT_EQ(allocated_by({Field::kUser}), (Allocated{{"a\xFF", 100}, {"bob", 12'000}}));
  add_device("new");
  start_process("new", {.pid = 2}, {{.user = "cy"}});
  run_for(30);
  EXPECT_GT(allocated_by({Field::kUser})["cy"], 0);
}

TEST_F(Backup, ThatFailsLeavesNothing) {
  std::vector<Claim> dump(10'000);
  for (std::size_t i = 0; i < dump.size(); ++i) dump[i] = job_claim(std::to_string(i), "bob", {0, 1});
  import(dump);
  const Scratch folder;
  const auto copy = new_store(folder);
  EXPECT_THROW(ledger::back_up(ledger, copy, {.progress = [](std::int64_t) { throw Error("stopped"); }}), Error);
  EXPECT_TRUE(is_empty(folder.path()));
  EXPECT_THROW(Ledger(copy, Access::kRead), NotFound);

  const auto taken = folder.path() / "taken.db";
  const auto take_the_name = [&](std::int64_t) { folder.write("taken.db", "mine"); };
  EXPECT_THAT(error_of([&] { ledger::back_up(ledger, taken, {.progress = take_the_name}); }), HasSubstr("exists"));
  EXPECT_EQ(read_file(taken, 100), "mine");
}

}  // namespace
}  // namespace gauger::test
