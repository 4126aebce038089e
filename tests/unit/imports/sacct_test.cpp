#include "imported.h"

namespace gauger::imports {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Sacct, MakesAClaimOfAJobAndNoneOfItsSteps) {
  const auto imported = from_sacct(
      "JobID|JobIDRaw|Cluster|User|Account|Partition|QOS|State|Submit|Start|End|NodeList|AllocTRES|JobName\n"
      "7_0|8|hill|user1|vision|gpu|high|CANCELLED by 0|1769817600|1769817660|1769821260|n[1-2]|gres/gpu=4|train\n"
      "7_0.0|8.0|hill||vision|||CANCELLED|1769817660|1769817660|1769821261|n[1-2]|gres/gpu=4|python\n"
      "9|9|hill|user1|vision|gpu|high|COMPLETED|1769817600|1769817660|1769821260|n1|cpu=1|sort\n"
      "7_[1-3]|7|hill|user1|vision|gpu|high|PENDING|1769817600|Unknown|Unknown|None assigned||train\n"
      "10|10|hill|user1|vision|gpu|high|CANCELLED|1769817600|None|1769817700|None assigned||train\n"
      "11|11|hill|user1|vision|gpu|high|CANCELLED|1769817600|1769817700|1769817700|None assigned||train\n");
  const Claim expected{.run = {.key = "slurm/hill/8/1769817600",
                               .owner = {.cluster = "hill", .user = "user1", .account = "vision", .job = "8"},
                               .job_alias = "7_0",
                               .job_name = "train",
                               .partition = "gpu",
                               .qos = "high",
                               .state = "CANCELLED",
                               .submitted = kMidnight,
                               .finished = true},
                       .whole_job = true,
                       .held = {kMidnight + 60, kMidnight + 3660},
                       .devices = {{"", 4 * kWhole}},
                       .nodes = "n[1-2]"};
  EXPECT_EQ(imported.claim(), expected);
  EXPECT_EQ(imported.summary.rows, 6);
  EXPECT_THAT(imported.summary.passed_over, ElementsAre("1 step", "3 jobs that never started", "1 job with no GPUs"));
  EXPECT_THAT(imported.summary.warnings, IsEmpty());
}

TEST(Sacct, StartsTheSecondRecordOfAResizedJobAtTheResize) {
  const auto imported = from_sacct(
      "JobID|State|Submit|Start|End|Elapsed|AllocTRES\n"
      "20|COMPLETED|1769819400|1769817600|1769821200|01:00:00|gres/gpu=1\n");
  EXPECT_EQ(imported.claim().held, (Interval{kMidnight + 1800, kMidnight + 3600}));
  EXPECT_THAT(imported.summary.warnings, IsEmpty());
}

TEST(Sacct, ReadsDumpsHoweverTheyWereMade) {
  const Claim expected =
      from_sacct("JobID|User|State|Start|End|AllocTRES\n7|user1|FAILED|1769817600|1769821200|cpu=1,gres/gpu=2\n")
          .claim();
  for (const char* dump : {
           "JobID|User|State|Start|End|AllocTRES|\n7|user1|FAILED|1769817600|1769821200|cpu=1,gres/gpu=2|\n",
           "alloctres|ELAPSED|start|state|user|jobidraw\ngres/gpu=2|01:00:00|2026-01-31T00:00:00|failed|user1|7\n",
           "JobID|User|State|Start|ElapsedRaw|Suspended|AllocGRES\n7|user1|FAILED|1769817600|3000|10:00|gpu:2\n",
           "JobID^|^User^|^State^|^Start^|^End^|^AllocTRES\n7^|^user1^|^FAILED^|^1769817600^|^1769821200^|^gres/"
           "gpu=2\n",
           "JobID,AllocTRES,User,State,Start,End\n7,cpu=1,gres/gpu=2,node=1,user1,FAILED,1769817600,1769821200\n",
           "JobID,User,State,Start,End,AllocTRES\r\n7,user1,FAILED,1/31/2026 0:00,1/31/2026 "
           "1:00,\"cpu=1,gres/gpu=2\"\r\n"
           "7,,FAILED,1/31/2026 0:01,1/31/2026 1:00,\"cpu=1,gres/gpu=2\"\r\n",
           "JobID|Start|End|AllocTRES\nState|User|JobID|Start|End|AllocTRES|\n"
           "FAILED|user1|7|1769817600|1769821200|gres/gpu=2|\n",
       }) {
    EXPECT_EQ(from_sacct(dump).claim(), expected) << dump;
  }
}

TEST(Sacct, TakesColumnsAsTheyWereGivenToFormat) {
  Options options = in_zone("UTC");
  options.columns = {"jobid%20", "UID", "Start", "End", "AllocTRES%-80", "JobName"};
  options.cluster = "hill";
  for (const char* dump :
       {"5+1|1000|1769817600|1769821200|gres/gpu=1|a|b\n", "5+1|1000|1769817600|1769821200|gres/gpu=1|a|b|\n"}) {
    const auto run = from_sacct(dump, options).claim().run;
    EXPECT_EQ(run.key, "slurm/hill/5+1/1769817600");
    EXPECT_EQ(run.job_alias, "5+1");
    EXPECT_EQ(run.owner.user, "1000");
    EXPECT_EQ(run.job_name, "a|b");
  }
}

TEST(Sacct, KeepsAHostileNameWhereverItsColumnStands) {
  for (const std::string name : {"a|b||c", "\"open", "\"shut\"", "JobID|Start|End|AllocTRES|User|State", "a\rb"}) {
    const auto imported =
        from_sacct("JobID|JobName|User|Start|End|AllocTRES\n7|" + name + "|user1|1769817600|1769821200|gres/gpu=1\n");
    EXPECT_EQ(imported.claim().run.job_name, name);
    EXPECT_EQ(imported.claim().run.owner.user, "user1");
  }
  const auto in_doubt = from_sacct("JobID|JobName|User|Comment|Start|End|AllocTRES\n7|a|user2|user1||1|2|gres/gpu=1\n");
  EXPECT_THAT(in_doubt.error,
              HasSubstr("the row has 8 cells and the header names 7; make the dump with sacct -P and JobName last"));
}

TEST(Sacct, GivesEachAttemptOfARequeuedJobItsOwnKey) {
  const auto imported = from_sacct(
      "JobIDRaw|State|Submit|Start|End|Elapsed|AllocTRES\n"
      "2|REQUEUED|1769817600|1769817610|1769817620|00:00:10|gres/gpu=1\n"
      "2|RUNNING|1769817620|1769817630|Unknown|1-00:00:16|gres/gpu=1\n");
  ASSERT_THAT(imported.keys(), ElementsAre("slurm/2/1769817600", "slurm/2/1769817620"));
  EXPECT_TRUE(imported.claims[0].run.finished);
  EXPECT_FALSE(imported.claims[1].run.finished);
  EXPECT_EQ(imported.claims[1].held.length(), kDay + 16);
}

TEST(Sacct, BillsARunningJobNoFurtherThanItsOwnDumpShows) {
  const auto imported = from_sacct(
      "JobID|Start|End|AllocTRES\n7|1769817600|Unknown|gres/gpu=1\n8|1769817600|1769824800|cpu=1\n"
      "JobID|Start|End|AllocTRES\n9|1769917600|1769924800|cpu=1\n");
  EXPECT_EQ(imported.hours(), 2);
  EXPECT_FALSE(imported.claim().run.finished);
  EXPECT_THAT(imported.summary.warnings,
              ElementsAre(HasSubstr("1 job still running: billed up to 2026-01-31T02:00:00Z")));
}

TEST(Sacct, SettlesTheRepeatedHourOnlyWhereTheRowDoes) {
  const auto in_oslo = [](const std::string& times) {
    return from_sacct("JobID|AllocTRES|Submit|Start|End|Elapsed\n7|gres/gpu=1|" + times + "\n", in_zone("Europe/Oslo"));
  };
  constexpr Seconds kChange = 1'761'440'400;
  EXPECT_EQ(in_oslo("|2025-10-26T01:30:00|2025-10-26T02:30:00|01:00:00").claim().held.to, kChange - 1800);
  EXPECT_EQ(in_oslo("|2025-10-26T01:30:00|2025-10-26T02:30:00|02:00:00").claim().held.to, kChange + 1800);
  EXPECT_EQ(in_oslo("|2025-10-26T02:50:00|2025-10-26T02:10:00|").claim().held,
            (Interval{kChange - 600, kChange + 600}));
  EXPECT_EQ(in_oslo("2025-10-26T02:40:00|2025-10-26T02:10:00|2025-10-26T04:00:00|").claim().held.from, kChange + 600);
  EXPECT_EQ(
      in_oslo("|2025-10-26T02:10:00|2025-10-26T02:20:00|00:10:00").error,
      "in:2: column Start: '2025-10-26T02:10:00' happened twice in Europe/Oslo, as the clocks went back; make the "
      "dump with SLURM_TIME_FORMAT=%s, or let gauger run sacct itself");
  const Claim waited = in_oslo("2025-10-26T02:30:00|2025-10-26T04:00:00|2025-10-26T05:00:00|01:00:00").claim();
  EXPECT_EQ(waited.held, (Interval{kChange + 2 * kHour, kChange + 3 * kHour}));
  EXPECT_EQ(waited.run.submitted, std::nullopt);
  EXPECT_THAT(in_oslo("|2026-03-29T02:30:00|Unknown|00:10:00").error, HasSubstr("never happened in Europe/Oslo"));
}

TEST(Sacct, WarnsOfWhatItCannotBillOrDoubts) {
  const auto warnings = [](const std::string& row) {
    return from_sacct("JobID|State|Start|End|ElapsedRaw|AllocTRES\n" + row + "\n").summary.warnings;
  };
  EXPECT_THAT(warnings("7|FAILED|1769817600|1769817660|60|cpu=1"), ElementsAre(HasSubstr("AccountingStorageTRES")));
  EXPECT_THAT(warnings("7|FAILED|1769817600|1769817660|60|gres/shard=1"), ElementsAre(HasSubstr("--shards-per-gpu")));
  EXPECT_THAT(warnings("7|FAILED|1769817600|1769817660|60|gres/mps=50"), ElementsAre(HasSubstr("gres/mps")));
  EXPECT_THAT(warnings("7|RUNNING|1769817600|1769817660|60|gres/gpu=1"), ElementsAre(HasSubstr("without -T")));
  EXPECT_THAT(warnings("7|FAILED|1769817600|1769817660|3660|gres/gpu=1"), ElementsAre(HasSubstr("--timezone")));
  EXPECT_THAT(warnings("7|COMPLETED|Unknown|1769817660|60|gres/gpu=1"), ElementsAre(HasSubstr("had no Start")));
  EXPECT_THAT(warnings("7.0|FAILED|1769817600|1769817660|60|gres/gpu=1"), ElementsAre(HasSubstr("sacct -X")));
  EXPECT_THAT(from_sacct("JobID|Start|End|AllocTRES\n7|1|2|gres/shard=1\n").claim().devices, IsEmpty());
}

TEST(Sacct, SaysHowToMakeADumpThatWillDo) {
  EXPECT_THAT(from_sacct("JobID           Start      End  AllocTRES\n------------ -------- -------- ----------\n"
                         "7            20:00:00 21:00:00 cpu=1,gre+\n")
                  .error,
              HasSubstr("in has columns of fixed width; make the dump with sacct -P"));
  EXPECT_THAT(from_sacct("7|1769817600|1769821200|gres/gpu=1\n").error, HasSubstr("--columns"));
  EXPECT_THAT(from_sacct("JobID|Start|End|ReqTRES\n").error, HasSubstr("what a job asked for is not what it held"));
  EXPECT_THAT(from_sacct("JobID|User|End\n").error, HasSubstr("add Start,AllocTRES to sacct's --format"));
  EXPECT_EQ(from_sacct("JobID|Start|End|AllocTRES\nx|1|2|gres/gpu=1\n").error,
            "in:2: column JobID: 'x' is not a job id");
}

}  // namespace
}  // namespace gauger::imports
