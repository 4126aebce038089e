#include "unit/ledger/books.h"

namespace gauger::test {
namespace {

using Settling = BooksTest;

TEST_F(Settling, AJobsTimeBeforeAndBetweenAgentsIsUnwatchedAndUnmeasured) {
  start_job("1", "ada", {{"gpu"}}, kStart - 2 * kDay);
  run_for(100);
  be_off_for(500);
  run_for(100);
  const Report books = report();
  EXPECT_EQ(books.total.amounts, (Amounts{.allocated = held(2 * kDay + 700), .no_process = held(200)}));
  EXPECT_EQ(books.fleet.unwatched, held(2 * kDay + 500));
  EXPECT_EQ(books.fleet.capacity.amounts.allocated, held(200));
  EXPECT_EQ(books.fleet.free(), 0);
}

TEST_F(Settling, JobsThatEndedDuringAnOutageAreBookedFromTheirRecords) {
  start_job("1", "ada", {{"gpu"}});
  run_for(100);
  be_off_for(500);
  end_job("1", kStart + 200);
  start_job("2", "bob", {{"gpu"}}, kStart + 300);
  end_job("2", kStart + 350);
  run_for(10);
  const Allocated expected{{"ada COMPLETED", 200}, {"bob COMPLETED", 50}};
  EXPECT_EQ(allocated_by({Field::kUser, Field::kState}), expected);
  be_off_for(10);
  run_for(10);
  EXPECT_EQ(allocated_by({Field::kUser, Field::kState}), expected);
}

TEST_F(Settling, AHoldingWhoseEndNobodySawEndsWhenItWasLastSeen) {
  start_job("1", "ada", {{"gpu"}});
  run_for(100);
  be_off_for(500);
  seen.schedule.allocations.clear();
  run_for(10);
  EXPECT_EQ(total().allocated, held(100));
}

TEST_F(Settling, AProcessHoldsThroughAnOutageOnlyIfItSurvived) {
  start_process("gpu", {.pid = 1}, {{.user = "ada"}});
  start_process("gpu", {.pid = 2}, {{.user = "bob"}});
  run_for(100);
  be_off_for(400);
  end_process(2);
  start_process("gpu", {.pid = 2}, {{.user = "bob"}});
  pause(100);
  run_for(100);
  EXPECT_EQ(allocated_by({Field::kUser}), (Allocated{{"ada", 350}, {"bob", 100}}));
  EXPECT_EQ(total().unmeasured(), held(250));
}

TEST_F(Settling, AProcessThatCameToTheDeviceDuringAnOutageHoldsFromWhenItIsSeen) {
  add_device("other");
  start_process("other", {.pid = 1}, {{.user = "ada"}});
  run_for(100);
  be_off_for(500);
  device("gpu").processes->push_back({.pid = 1});
  run_for(100);
  EXPECT_EQ(allocated_by({Field::kDevice}), (Allocated{{"gpu", 100}, {"other", 700}}));
}

TEST_F(Settling, AProcessDoesNotResumeThroughAClockStep) {
  start_process("gpu", {.pid = 1}, {{.user = "ada"}});
  run_for(100);
  step_clock(kHour);
  run_for(110);
  EXPECT_EQ(total().allocated, held(200));
}

TEST_F(Settling, AJobTakesTheOutageFromAProcessThatSurvivedIt) {
  start_process("gpu", {.pid = 1}, {{.user = "ada"}});
  run_for(100);
  be_off_for(500);
  start_job("1", "bob", {{"gpu"}}, kStart + 200);
  end_job("1", kStart + 300);
  run_for(100);
  EXPECT_EQ(allocated_by({Field::kUser}), (Allocated{{"ada", 600}, {"bob", 100}}));
}

TEST_F(Settling, AJobThatIsLearntLateTakesItsTimeFromFree) {
  run_for(100);
  start_job("1", "ada", {{"gpu"}}, kStart + 40);
  run_for(100);
  const Report books = report();
  EXPECT_EQ(books.total.amounts, (Amounts{.allocated = held(160), .no_process = held(100)}));
  EXPECT_EQ(books.fleet.free(), held(40));
  EXPECT_EQ(books.fleet.unwatched, 0);
}

TEST_F(Settling, AnEndThatIsLearntLateGivesTheTimeToTheNextJob) {
  start_job("2", "ada", {{"gpu"}});
  run_for(2000);
  post();
  end_job("2", kStart + 500);
  start_job("1", "bob", {{"gpu"}}, kStart + 600);
  end_job("1", kStart + 1500);
  std::ranges::reverse(seen.schedule.allocations);
  run_for(10);
  EXPECT_EQ(allocated_by({Field::kUser}), (Allocated{{"ada", 500}, {"bob", 900}}));
  EXPECT_EQ(total().idle(), held(500));
}

TEST_F(Settling, AStaleAnswerAfterAPauseDoesNotUndoTheEnd) {
  start_job("1", "ada", {{"gpu"}});
  run_for(100);
  pause(kHour);
  run_for(20);
  end_job("1", kStart + 300);
  run_for(10);
  EXPECT_EQ(total().allocated, held(300));
}

TEST_F(Settling, AJobInTimeThatTheClockRepeatsIsNotBookedOverAnother) {
  start_job("1", "ada", {{"gpu"}});
  run_for(100);
  end_job("1");
  run_for(10);
  step_clock(-80);
  start_job("2", "bob", {{"gpu"}});
  run_for(170);
  EXPECT_EQ(allocated_by({Field::kUser}), (Allocated{{"ada", 100}, {"bob", 100}}));
}

TEST_F(Settling, SlicesAreFilledSideBySideButNoneTwice) {
  add_slice("a", 500'000);
  add_slice("b", 500'000);
  start_job("1", "ada", {{"a"}}, kStart - 100);
  end_job("1", kStart - 40);
  start_job("2", "bob", {{"a"}}, kStart - 60);
  start_job("3", "cy", {{"b"}}, kStart - 100);
  run_for(10);
  EXPECT_EQ(allocated_by({Field::kUser}), (Allocated{{"ada", 30}, {"bob", 25}, {"cy", 55}}));
}

TEST_F(Settling, ARenamedNodeDoesNotBillItsJobsAgain) {
  start_job("1", "ada", {{"gpu", 250'000}});
  run_for(400);
  be_off_for(200);
  seen.node = "gpu-01";
  run_for(200);
  EXPECT_EQ(allocated_by({Field::kNode}), (Allocated{{"n1", 100}, {"gpu-01", 100}}));
}

TEST_F(Settling, AJobThatIsNamedLateKeepsItsReadingsAtItsRealStartAndShare) {
  run_for(10);
  device("gpu").readings.power_watts = 100;
  set_utilization("gpu", 0.5);
  start_process("gpu", {.pid = 1}, {{.user = "ada", .slurm_job = "1"}});
  run_for(90);
  EXPECT_EQ(allocated_by({Field::kRun}), (Allocated{{"job/n1/1/ada", 90}}));

  const std::string key = start_job("1", "ada", {{"gpu", 250'000}}, kStart + 12).run.key;
  start_job("2", "bob", {{"gpu", 750'000}}, kStart + 20);
  run_for(20);
  EXPECT_EQ(allocated_by({Field::kAccount}), (Allocated{{"ada-lab", 27}, {"bob-lab", 75}}));
  EXPECT_EQ(report({.where = {{Field::kRun, {key}}}}).total.amounts, (Amounts{.allocated = held(27),
                                                                              .used = held(27),
                                                                              .burst = held(27),
                                                                              .metered = held(27),
                                                                              .energy_millijoules = 2'700'000}));
}

TEST_F(Settling, AJobWhoseProcessCameWhileItsPredecessorSeemedToRunGetsItsTime) {
  start_job("1", "ada", {{"gpu"}});
  run_for(100);
  start_process("gpu", {.pid = 1}, {{.user = "bob", .slurm_job = "2"}});
  run_for(20);
  post();
  end_job("1", kStart + 100);
  start_job("2", "bob", {{"gpu"}}, kStart + 100);
  run_for(20);
  EXPECT_EQ(allocated_by({Field::kAccount}), (Allocated{{"ada-lab", 100}, {"bob-lab", 40}}));
}

TEST_F(Settling, EachAttemptOfARequeuedJobIsItsOwnRun) {
  start_job("1", "ada", {{"gpu"}});
  run_for(100);
  end_job("1");
  run_for(50);
  start_job("1", "ada", {{"gpu"}});
  run_for(30);
  post();
  const Report runs = ledger::card_of(ledger, {.job = "1"}).runs;
  ASSERT_EQ(runs.rows.size(), 2U);
  EXPECT_EQ(runs.rows[0].item->held, (Interval{kStart, kStart + 100}));
  EXPECT_EQ(runs.rows[1].item->held, (Interval{kStart + 150, kStart + 180}));
  EXPECT_EQ(runs.rows[1].mean_share(), 1);
}

}  // namespace
}  // namespace gauger::test
