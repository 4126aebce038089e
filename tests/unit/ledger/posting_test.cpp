#include "ledger/history.h"
#include "unit/ledger/books.h"

namespace gauger::test {
namespace {

using Posting = BooksTest;

TEST_F(Posting, AJobWithThreeTasksRunningAndThreeWaitingIsBilledThreeDevices) {
  for (int task = 0; task < 6; ++task) {
    const std::string uuid = "gpu" + std::to_string(task);
    add_device(uuid);
    Allocation& job = start_job(std::to_string(100 + task), "ada", {});
    job.run.job_alias = "7_" + std::to_string(task);
    if (task < 3) job.grants.push_back({uuid});
  }
  run_for(kHour);
  post();
  const JobCard card = ledger::card_of(ledger, {.job = "7"});
  EXPECT_EQ(card.runs.total.amounts.allocated, held(3 * kHour));
  EXPECT_EQ(card.runs.rows.size(), 3U);
  EXPECT_EQ(report().fleet.free(), held(4 * kHour));
}

TEST_F(Posting, PostingAgainChangesNothingEvenAfterACorrection) {
  set_utilization("gpu", 0.5);
  start_process("gpu", {.pid = 1}, {{.user = "ada", .slurm_job = "1"}});
  std::vector<Postings> all;
  const auto post_after = [&](Seconds length) {
    run_for(length);
    ledger::post(ledger, all.emplace_back(take()));
  };
  post_after(500);
  start_job("1", "ada", {{"gpu"}}, kStart);
  post_after(500);
  end_process(1);
  end_job("1", kStart + 700);
  step_clock(2);
  post_after(20);

  const Amounts once = total();
  EXPECT_EQ(once, (Amounts{.allocated = held(700), .used = held(350), .underused = held(350)}));
  for (const Postings& postings : {all[2], all[0], all[1], all[2]}) {
    ledger::post(ledger, postings);
    EXPECT_EQ(total(), once);
  }
  EXPECT_EQ(ledger.latest_events(10).size(), 1U);
  EXPECT_EQ(rows_in("processes"), 1);
  EXPECT_EQ(ledger.booked_until("n1"), now());
}

TEST_F(Posting, StorageFollowsBucketsAndNotSamples) {
  start_process("gpu", {.pid = 1}, {{.user = "ada"}});
  for (int i = 0; i < 360; ++i) {
    run_for(10);
    post();
  }
  EXPECT_EQ(rows_in("spans"), 2);
  EXPECT_EQ(rows_in("buckets"), 2 * 4);
}

TEST_F(Posting, OldBucketsMergeIntoHoursAndKeepTheirSums) {
  start_process("gpu", {.pid = 1, .memory_bytes = 5}, {{.user = "ada"}});
  set_utilization("gpu", 1);
  run_for(kQuarterHour);
  set_utilization("gpu", 0);
  run_for(2 * kHour - kQuarterHour);
  end_process(1);
  be_off_for(kDay);
  run_for(10);
  const auto within = [&](Seconds length) {
    return report({.from = kStart, .to = kStart + length, .by = {Field::kDevice}}).total.amounts;
  };
  const Amounts hour = within(kHour);
  EXPECT_EQ(hour.peak_memory_bytes, 5);

  EXPECT_FALSE(ledger::merge_old_buckets(ledger, kStart + 2 * kHour + ledger::kQuarterHoursKept - 1));
  EXPECT_EQ(within(kQuarterHour).used, held(900));
  ledger::merge_old_buckets(ledger, kStart + 2 * kHour + ledger::kQuarterHoursKept);
  EXPECT_EQ(rows_in("buckets WHERE seconds = 3600"), 4);
  EXPECT_EQ(rows_in("buckets WHERE seconds = 900"), 1);
  EXPECT_EQ(within(kHour), hour);
  EXPECT_EQ(within(kQuarterHour).used, held(225));
  EXPECT_EQ(within(7).allocated, held(7));
}

TEST_F(Posting, ASpanThatMayStillGrowIsNotMerged) {
  start_process("gpu", {.pid = 1}, {{.user = "ada"}});
  run_for(kHour);
  post();
  ledger::merge_old_buckets(ledger, kEndOfTime);
  run_for(kHour);
  EXPECT_EQ(total().idle(), held(2 * kHour));
}

TEST_F(Posting, ANameThatComesLateMovesTheRollUps) {
  start_job("1", "ada", {{"gpu"}}).run.owner.account.clear();
  run_for(kDay + 100);
  EXPECT_EQ(allocated_by({Field::kAccount}), (Allocated{{"", kDay + 100}}));
  seen.schedule.allocations[0].run.owner.account = "physics";
  run_for(100);
  EXPECT_EQ(allocated_by({Field::kAccount}), (Allocated{{"physics", kDay + 200}}));
}

TEST_F(Posting, AContainersFirstUserStays) {
  start_process("gpu", {.pid = 1}, {{.user = "ada", .container_id = "c"}});
  run_for(10);
  post();
  seen.identities[1].user = "bob";
  run_for(10);
  EXPECT_EQ(allocated_by({Field::kUser}), (Allocated{{"ada", 20}}));
}

TEST_F(Posting, ACardListsTheJobsEndedProcesses) {
  start_job("1", "ada", {{"gpu"}});
  start_process("gpu", {.pid = 41, .memory_bytes = 9}, {{.name = "train", .user = "ada", .slurm_job = "1"}});
  set_utilization("gpu", 0.5);
  run_for(100);
  end_process(41);
  run_for(10);
  post();
  const JobCard card = ledger::card_of(ledger, {.job = "1"});
  ASSERT_EQ(card.processes.size(), 1U);
  EXPECT_EQ(card.processes[0].name, "train");
  EXPECT_EQ(card.processes[0].seen, (Interval{kStart, kStart + 100}));
  EXPECT_EQ(card.processes[0].used, held(50));
  EXPECT_EQ(card.processes[0].peak_memory_bytes, 9);
  EXPECT_THROW(ledger::card_of(ledger, {.job = "2"}), NotFound);
}

TEST_F(Posting, OnlyTheNewestEventsAreKept) {
  Postings postings{.node = "n1"};
  for (Seconds i = 0; i < Seconds{kMostRecords} + 5; ++i) postings.events.push_back({to_instant(i), "clock_step"});
  ledger::post(ledger, postings);
  EXPECT_EQ(rows_in("events"), kMostRecords);
  EXPECT_EQ(ledger.latest_events(1).at(0).time, postings.events.back().time);
}

TEST_F(Posting, AHubKeepsOnlyTheNewestRecords) {
  ledger::Database& database = ledger.database();
  const std::string numbers = "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < " +
                              std::to_string(ledger::kMostClusterRecords + 5) + ") INSERT INTO ";
  database.execute(numbers +
                   "events (milliseconds, id, node, kind, device_uuid, message, json)"
                   " SELECT n, n, 'n1', 'clock_step', '', '', '' FROM numbers");
  database.execute(numbers +
                   "processes (ended, device_id, pid, started, run_id, name) SELECT n, 1, 1, 0, 1, '' FROM numbers");
  ledger::trim_history(ledger);
  EXPECT_EQ(rows_in("events"), ledger::kMostClusterRecords);
  EXPECT_EQ(rows_in("events WHERE milliseconds <= 5"), 0);
  EXPECT_EQ(rows_in("processes"), ledger::kMostClusterRecords);
  EXPECT_EQ(rows_in("processes WHERE ended <= 5"), 0);
}

}  // namespace
}  // namespace gauger::test
