#include "unit/ledger/books.h"

namespace gauger::test {
namespace {

// Whether the dump is imported before the agent has posted, or after, the books come out the same.
class Overlap : public BooksTest, public ::testing::WithParamInterface<bool> {
 protected:
  void meet(const std::vector<Claim>& dump) {
    if (!GetParam()) post();
    import(dump);
    post();
  }
};

Claim task(Interval time, Share devices = kWhole, const std::string& nodes = "") {
  Claim claim = job_claim("1", "ada", time, devices, nodes);
  claim.whole_job = false;
  claim.run.key = "csv/1/@" + std::to_string(time.from);
  return claim;
}

INSTANTIATE_TEST_SUITE_P(, Overlap, ::testing::Bool(),
                         [](const auto& order) { return order.param ? "ImportFirst" : "AgentFirst"; });

TEST_P(Overlap, AnImportFillsOnlyOtherNodesAndTimesAndGivesTheFinalState) {
  start_job("1", "ada", {{"gpu"}});
  run_for(100);
  meet({job_claim("1", "ada", {0, 300}, 2 * kWhole, "n[1-2]")});
  EXPECT_EQ(allocated_by({Field::kNode, Field::kDevice, Field::kState}),
            (Allocated{{"n1 gpu COMPLETED", 100}, {"n1  COMPLETED", 200}, {"n2  COMPLETED", 300}}));
  run_for(100);
  const Report runs = report({.by = {Field::kRun}});
  ASSERT_EQ(runs.rows.size(), 1U);
  EXPECT_EQ(runs.total.amounts.allocated, held(600));
  EXPECT_EQ(runs.total.amounts.idle(), held(200));
  EXPECT_EQ(runs.rows[0].item->run.state, "COMPLETED");
  EXPECT_THAT(runs.rows[0].item->sources, ::testing::ElementsAre("sacct", "slurm"));
}

TEST_P(Overlap, AnImportNamesAJobThatTheAgentKnewOnlyByItsProcess) {
  start_process("gpu", {.pid = 1}, {{.user = "ada", .slurm_job = "1"}});
  run_for(kDay + 10);
  meet({job_claim("1", "ada", {-20, kDay + 10})});
  EXPECT_EQ(allocated_by({Field::kAccount}), (Allocated{{"ada-lab", kDay + 30}}));
}

TEST_P(Overlap, AnotherNameForTheNodeDoublesNothing) {
  start_job("1", "ada", {{"gpu"}});
  run_for(100);
  meet({job_claim("1", "ada", {0, 100}, kWhole, "n1.example")});
  EXPECT_EQ(total().allocated, held(100));
}

TEST_P(Overlap, ASliceThatTheDumpCountsAsADeviceDoublesNothing) {
  add_slice("slice", 250'000);
  start_job("1", "ada", {{"slice"}});
  run_for(100);
  meet({job_claim("1", "ada", {0, 100})});
  EXPECT_EQ(total().allocated, held(25));
}

TEST_P(Overlap, AnEarlierAttemptIsAddedAndDoesNotEndTheRunningOne) {
  start_job("1", "ada", {{"gpu"}});
  run_for(100);
  Claim earlier = job_claim("1", "ada", {-500, -200});
  earlier.run.state = "REQUEUED";
  meet({earlier});
  EXPECT_EQ(allocated_by({Field::kState}), (Allocated{{"REQUEUED", 300}, {"RUNNING", 100}}));
}

TEST_P(Overlap, TheRecordsOfAResizedJobDoubleNothing) {
  start_job("1", "ada", {{"gpu"}});
  run_for(100);
  meet({job_claim("1", "ada", {0, 40}, 2 * kWhole, "n[1-2]"), job_claim("1", "ada", {40, 100})});
  EXPECT_EQ(allocated_by({Field::kNode}), (Allocated{{"n1", 100}, {"n2", 40}}));
}

TEST_P(Overlap, ARowForATaskOnAnotherNodeCountsInFull) {
  start_job("1", "ada", {{"gpu"}});
  run_for(100);
  meet({task({0, 100}, kWhole, "n1"), task({0, 100}, kWhole, "n2")});
  EXPECT_EQ(allocated_by({Field::kNode}), (Allocated{{"n1", 100}, {"n2", 100}}));
}

TEST_P(Overlap, AHoldingStandsForOneTaskAtATime) {
  start_job("1", "ada", {{"gpu"}});
  run_for(100);
  meet({task({0, 100}), task({0, 100}), task({0, 100})});
  EXPECT_EQ(total().allocated, held(300));
  import({task({20, 150})});
  EXPECT_EQ(total().allocated, held(430));
}

TEST_P(Overlap, TasksTakeTurnsAtAHolding) {
  start_job("1", "ada", {{"gpu"}});
  run_for(100);
  meet({task({0, 60}), task({40, 100}, kWhole / 2), task({50, 100}, kWhole / 2)});
  EXPECT_EQ(total().allocated, held(115));
}

TEST_P(Overlap, ATaskThatNamesTheNodeHasItsHoldingFirst) {
  start_job("1", "ada", {{"gpu"}});
  run_for(100);
  meet({task({-10, 100}), task({0, 100}, kWhole, "n1")});
  EXPECT_EQ(allocated_by({Field::kNode}), (Allocated{{"n1", 100}, {"", 110}}));
}

TEST_P(Overlap, TasksThatSpanNodesKeepTheirPartsOnTheOthers) {
  add_device("second");
  start_job("1", "ada", {{"gpu"}, {"second"}});
  run_for(100);
  meet({task({0, 100}, 2 * kWhole, "n[1-2]"), task({0, 100}, 2 * kWhole, "n[1-2]")});
  EXPECT_EQ(allocated_by({Field::kNode}), (Allocated{{"n1", 200}, {"n2", 200}}));
}

TEST_P(Overlap, ATaskThatEndsKeepsTheSumRightAtEveryStep) {
  start_job("1", "ada", {{"gpu"}});
  run_for(100);
  Claim running = task({0, 100});
  running.run.finished = false;
  meet({running, task({0, 100})});
  // The import is published, and cannot tidy up.
  add_trigger("BEFORE DELETE ON claims", "SELECT RAISE(ABORT, 'no')", "RAISE 'no'");
  import_into(ledger, {task({0, 130}), task({0, 100})},
              [&](std::size_t) { EXPECT_EQ(ledger::report_of(ledger, {}).total.amounts.allocated, held(200)); });
  EXPECT_EQ(rows_in("claims"), 3);
  EXPECT_EQ(ledger::report_of(ledger, {}).total.amounts.allocated, held(230));
}

TEST_P(Overlap, APodIsKnownByItsUid) {
  start_process("gpu", {.pid = 1}, {{.pod_uid = "p"}});
  run_for(100);
  meet({{.run = {.key = "csv/p", .owner = {.namespace_name = "vision", .pod_uid = "p"}},
         .held = {kStart - 10, kStart + 100},
         .devices = {{"", kWhole}}}});
  EXPECT_EQ(allocated_by({Field::kNamespace}), (Allocated{{"vision", 110}}));
}

TEST_P(Overlap, AnotherClustersJobWithTheSameIdIsItsOwn) {
  start_job("1", "ada", {{"gpu"}});
  run_for(100);
  Claim other = job_claim("1", "bob", {0, 100});
  other.run.owner.cluster = "other";
  meet({other});
  EXPECT_EQ(allocated_by({Field::kUser}), (Allocated{{"ada", 100}, {"bob", 100}}));
}

}  // namespace
}  // namespace gauger::test
