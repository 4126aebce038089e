#include <unistd.h>

#include <atomic>
#include <future>
#include <random>

#include "unit/ledger/books.h"

namespace gauger::test {
namespace {

using Importing = BooksTest;
// Added, updated, unchanged and outdated.
using Counts = std::array<std::int64_t, 4>;

Counts counts(const ledger::ImportOutcome& outcome) {
  return {outcome.added, outcome.updated, outcome.unchanged, outcome.outdated};
}

Claim running(Claim claim) {
  claim.run.state = "RUNNING";
  claim.run.finished = false;
  return claim;
}

Claim undated(Claim claim) {
  claim.run.submitted.reset();
  return claim;
}

TEST_F(Importing, HistoryIsUnmeasuredAndCountsOnce) {
  const std::vector dump{job_claim("1", "ada", {0, 100}, 4 * kWhole), job_claim("2", "bob", {50, 80})};
  EXPECT_EQ(counts(import(dump)), (Counts{2, 0, 0, 0}));
  EXPECT_EQ(counts(import(dump)), (Counts{0, 0, 2, 0}));
  const Report books = report();
  EXPECT_EQ(books.total.amounts, Amounts{.allocated = held(430)});
  EXPECT_EQ(books.fleet.unwatched, held(430));
  EXPECT_EQ(books.window, (Interval{kStart, kStart + 100}));
}

TEST_F(Importing, TheNewerDumpWinsInEitherOrderAndWithinOneFile) {
  const std::vector older{running(job_claim("1", "ada", {0, 60})), running(job_claim("2", "bob", {0, 60})),
                          running(job_claim("3", "cy", {0, 60}))};
  const std::vector newer{job_claim("1", "ada", {0, 100}), running(job_claim("2", "bob", {0, 200})),
                          job_claim("3", "cy", {0, 59})};
  const Allocated expected{{"ada COMPLETED", 100}, {"bob RUNNING", 200}, {"cy COMPLETED", 59}};
  import(older);
  EXPECT_EQ(counts(import(newer)), (Counts{0, 3, 0, 0}));
  EXPECT_EQ(counts(import(older)), (Counts{0, 0, 0, 3}));
  EXPECT_EQ(allocated_by({Field::kUser, Field::kState}), expected);
  EXPECT_EQ(rows_in("claims"), 3);

  Books joined;
  joined.import({older[0], newer[1], older[2], newer[0], older[1], newer[2]});
  EXPECT_EQ(joined.allocated_by({Field::kUser, Field::kState}), expected);
}

TEST_F(Importing, AttemptsAndClustersStayApart) {
  Claim elsewhere = job_claim("1", "ada", {0, 7});
  elsewhere.run.owner.cluster = "other";
  import({job_claim("1", "ada", {0, 100}), job_claim("1", "ada", {200, 250}), elsewhere});
  EXPECT_EQ(allocated_by({Field::kCluster}), (Allocated{{"lab", 150}, {"other", 7}}));
}

TEST_F(Importing, DumpsWithOtherColumnsMeetAndKeepEachOthersNames) {
  Claim raw = running(job_claim("9", "ada", {0, 60}));
  raw.run.job_alias = "7_0";
  Claim plain{
      .run = {.key = "slurm/7_0/0", .owner = {.job = "7_0"}, .job_alias = "7_0", .qos = "low", .finished = true},
      .whole_job = true,
      .held = {kStart, kStart + 100},
      .devices = raw.devices};
  import({raw});
  import({plain});
  EXPECT_EQ(allocated_by({Field::kJob, Field::kUser, Field::kQos, Field::kNode, Field::kState}),
            (Allocated{{"9 ada low n1 ", 100}}));
}

TEST_F(Importing, DumpsThatWereCutToTheirWindowsAreJoined) {
  for (const Interval window : {Interval{100, 300}, Interval{0, 200}, Interval{250, 400}, Interval{400, 500}}) {
    import({undated(job_claim("1", "ada", window))});
  }
  EXPECT_EQ(total().allocated, held(500));
  import({job_claim("1", "ada", {0, 500})});
  EXPECT_EQ(allocated_by({Field::kJob}), (Allocated{{"1", 500}}));
  EXPECT_EQ(rows_in("claims"), 1);
}

TEST_F(Importing, APieceOfAnAttemptFindsItAmongTheOthers) {
  Claim middle = job_claim("1", "ada", {200, 300});
  middle.held = {kStart + 240, kStart + 260};
  import({job_claim("1", "ada", {0, 10}), middle, job_claim("1", "ada", {400, 410})});
  for (const Interval piece : {Interval{200, 240}, Interval{250, 300}}) {
    middle.held = {kStart + piece.from, kStart + piece.to};
    EXPECT_EQ(counts(import({middle})), (Counts{0, 1, 0, 0}));
  }
  EXPECT_EQ(total().allocated, held(120));
}

TEST_F(Importing, AnInputThatIsReadAnewGivesWayOnlyWhenThatIsPublished) {
  const auto read_as = [&](const std::string& options, int jobs, const std::function<void(std::size_t)>& progress) {
    ledger::Import import{.fingerprint = "f", .options = options};
    for (int job = 0; job < jobs; ++job) import.claims.add(job_claim(options + std::to_string(job), "ada", {0, 1}));
    return ledger::import_claims(ledger, std::move(import), progress).withdrawn;
  };
  EXPECT_EQ(read_as("a", 2500, {}), 0);
  EXPECT_THROW(read_as("b", 7, [](std::size_t) { throw Error("stopped"); }), Error);
  EXPECT_EQ(total().allocated, held(2500));
  EXPECT_EQ(read_as("b", 7, {}), 2500);
  EXPECT_EQ(total().allocated, held(7));
  EXPECT_EQ(read_as("a", 0, {}), 7);
  EXPECT_EQ(rows_in("claims"), 0);
}

TEST_F(Importing, TasksOfOneJobAreKnownByTheirKeys) {
  std::vector tasks(3, job_claim("1", "ada", {0, 100}));
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    tasks[i].whole_job = false;
    tasks[i].run.key = "csv/" + std::to_string(i);
  }
  import(tasks);
  EXPECT_EQ(counts(import(tasks)), (Counts{0, 0, 3, 0}));
  EXPECT_EQ(total().allocated, held(300));
}

// Few values, so that many tasks differ in only one of them.
std::vector<Claim> any_tasks(std::mt19937& chance, const std::string& key) {
  std::vector<Claim> tasks;
  for (unsigned bits = 0; bits < 32; ++bits) {
    const auto pick = [&](unsigned bit, auto one, auto other) { return (bits >> bit & 1U) == 0 ? one : other; };
    Claim task = job_claim("1", pick(0, "ada", "bob"), {0, pick(1, 10, 70)}, pick(2, 1, 4) * kWhole, pick(3, "a", "b"));
    task.whole_job = false;
    task.run.key = key;
    task.run.state = pick(4, "COMPLETED", "FAILED");
    tasks.insert(tasks.end(), chance() % 3, task);
  }
  return tasks;
}

TEST(ImportingInParts, AnyFilesThatCoverATableGiveItsBooks) {
  const std::vector fields{Field::kUser, Field::kNode, Field::kState};
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 chance(seed);
    const auto table = any_tasks(chance, "csv/1/@0");
    std::vector<std::vector<Claim>> files(4);
    // Only a file that has all of a row's copies can tell how many there are.
    for (std::size_t row = 0, home = 0; row < table.size(); ++row) {
      if (row == 0 || table[row] != table[row - 1]) home = chance() % files.size();
      for (std::size_t file = 0; file < files.size(); ++file) {
        if (file == home || chance() % 3 == 0) files[file].push_back(table[row]);
      }
    }
    Books whole;
    whole.import(table);
    Books parts;
    for (auto& file : files) {
      std::ranges::shuffle(file, chance);
      parts.import(file);
    }
    EXPECT_EQ(parts.allocated_by(fields), whole.allocated_by(fields)) << "seed " << seed;
    EXPECT_EQ(parts.allocated_by({Field::kRun}).size(), table.size()) << "seed " << seed;
  }
}

TEST_F(Importing, ARowWithoutDevicesDoesNotWidenTheBooks) {
  Claim nameless = job_claim("2", "bob", {-kDay, kDay});
  nameless.devices.clear();
  import({nameless});
  EXPECT_EQ(report().window, std::nullopt);
  import({job_claim("1", "ada", {0, 100})});
  EXPECT_EQ(report().window, (Interval{kStart, kStart + 100}));
}

TEST_F(Importing, DevicesAreSpreadEvenlyOverNodes) {
  Claim claim = job_claim("1", "ada", {0, 10}, 3 * kWhole, "n[1-2]");
  claim.devices.push_back({"v100", kWhole});
  import({claim});
  EXPECT_EQ(allocated_by({Field::kNode, Field::kModel}),
            (Allocated{{"n1 a100", 20}, {"n2 a100", 10}, {"n2 v100", 10}}));
}

// The ledger has job 1, from an agent and from a dump. The interrupted dump renames and lengthens it, and adds job 2.
class Interrupted : public BooksTest {
 protected:
  Interrupted() {
    start_job("1", "ada", {{"gpu"}});
    run_for(50);
    post();
    import({running(job_claim("1", "ada", {0, 60}))});
  }

  Allocated books() { return allocated_by({Field::kUser, Field::kState}); }

  const std::vector<Claim> dump{job_claim("1", "ada", {0, 100}), job_claim("2", "bob", {0, 30})};
  const Allocated before{{"ada RUNNING", 60}};
  const Allocated after{{"ada COMPLETED", 100}, {"bob COMPLETED", 30}};
};

TEST_F(Interrupted, AFailedImportChangesNothing) {
  EXPECT_THROW(import_into(ledger, dump, [](std::size_t) { throw Error("stopped"); }), Error);
  EXPECT_EQ(books(), before);
  EXPECT_EQ(rows_in("claims"), 1);
  import(dump);
  EXPECT_EQ(books(), after);
}

TEST_F(Interrupted, AKilledImportChangesNothing) {
  const auto import_until_killed = [&] {
    Ledger own(file, Ledger::Access::kWrite);
    import_into(own, dump, [](std::size_t) { ::kill(::getpid(), SIGKILL); });
  };
  EXPECT_EXIT(import_until_killed(), ::testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(rows_in("claims"), 3);
  EXPECT_EQ(books(), before);
  import({job_claim("3", "cy", {0, 5})});
  EXPECT_EQ(books(), (Allocated{{"ada RUNNING", 60}, {"cy COMPLETED", 5}}));
  EXPECT_EQ(rows_in("claims"), 2);
}

TEST_F(Interrupted, AnAgentWritesWhileAnImportIsStagedAndNeitherCountsTwice) {
  Ledger importer(file, Ledger::Access::kWrite);
  ledger.database().set_patience({});
  import_into(importer, dump, [&](std::size_t) {
    run_for(30);
    EXPECT_EQ(books(), (Allocated{{"ada RUNNING", 80}}));
    EXPECT_THAT(error_of([&] { import(dump); }), HasSubstr("another import"));
  });
  EXPECT_EQ(books(), after);
}

TEST_F(Importing, AnAgentGetsInBetweenTheTransactionsOfALongImport) {
  // A trigger makes staging slow, so that a short dump takes many transactions.
  add_trigger("AFTER INSERT ON claims", "SELECT length(hex(randomblob(50000)))", "PERFORM md5(repeat('x', 50000))");
  std::vector<Claim> dump(100'000, job_claim("", "ada", {0, 1}));
  for (std::size_t i = 0; i < dump.size(); ++i) dump[i].run.owner.job = std::to_string(i);
  Ledger importer(file, Ledger::Access::kWrite);
  std::promise<void> begun;
  std::atomic<int> transactions = 0;
  std::atomic<bool> posted = false;
  auto importing = std::async(std::launch::async, [&] {
    import_into(importer, dump, [&](std::size_t) {
      if (transactions++ == 0) begun.set_value();
      if (posted) throw Error("enough");
    });
  });
  begun.get_future().wait();
  std::this_thread::sleep_for(Duration{50});
  run_for(10);
  post();
  posted = true;
  EXPECT_EQ(error_of([&] { importing.get(); }), "enough");
}

}  // namespace
}  // namespace gauger::test
