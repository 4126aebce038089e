#include <gmock/gmock.h>

#include "base/manual_clock.h"
#include "fake_slurm.h"

namespace gauger::owners {
namespace {

using namespace std::chrono_literals;
using State = CollectorStatus::State;
using testing::Contains;
using testing::HasSubstr;

struct SlurmNodeTest : testing::Test, FakeSlurm {
  // Polls `times`, 2 s apart. Returns the runs, as in `1 RUNNING 1000- A;`.
  std::string poll(int times = 1) {
    asked.clear();
    for (int i = 0; i < times; ++i) {
      clock.advance(2s);
      node.poll();
    }
    schedule = node.schedule(devices);
    std::ostringstream text;
    for (const Allocation& allocation : schedule.allocations) {
      text << allocation.run.owner.job << " " << allocation.run.state << (allocation.run.finished ? "! " : " ")
           << allocation.start << "-";
      if (allocation.end) text << *allocation.end;
      for (const Grant& grant : allocation.grants) text << " " << grant.device_uuid;
      text << ";";
    }
    return text.str();
  }

  void start_one() {
    start("1", {.gres = "gpu:1(IDX:0)"});
    ASSERT_EQ(poll(), "1 RUNNING 1000- A;");
  }

  ManualClock clock{to_instant(1000)};
  SlurmNode node{options(), installation(), clock};
  Schedule schedule;
};

TEST_F(SlurmNodeTest, NamesTheNodeAndItsRuns) {
  start("2", {});
  start("1", {.gres = "shard:1(IDX:1)"});
  EXPECT_EQ(poll(), "1 RUNNING 1000- B;2 RUNNING 1000-;");
  EXPECT_EQ(schedule.node + " " + schedule.cluster, "n1 rig");
  EXPECT_EQ(schedule.status, (CollectorStatus{"slurm", State::kWorking, "22.05.8"}));
  EXPECT_EQ(schedule.allocations[0].run.key, slurm_run_key("rig", "1", 900));
  EXPECT_EQ(schedule.allocations[0].run.owner,
            (Owner{.cluster = "rig", .user = "user1", .account = "vision", .job = "1"}));
  EXPECT_EQ(schedule.allocations[0].grants[0].share, kWhole / 4);
}

TEST_F(SlurmNodeTest, AsksAboutAllJobsOnlyAtTheStart) {
  start_one();
  poll(6);
  EXPECT_EQ(asked, " node node node node node node");

  start("2", {.gres = "gpu:1(IDX:1)"});
  node.look_at_cgroups();
  EXPECT_TRUE(node.has_news());
  EXPECT_EQ(poll(), "1 RUNNING 1000- A;2 RUNNING 1000- B;");
  EXPECT_EQ(asked, " node 1 2 details");
  EXPECT_FALSE(node.has_news());

  jobs["2"].state = "SUSPENDED";
  EXPECT_EQ(poll(), "1 RUNNING 1000- A;2 SUSPENDED 1000- B;");
  EXPECT_EQ(asked, " node 1 2");
}

TEST_F(SlurmNodeTest, FollowsAllocationsThatHaveNoCgroup) {
  start_one();
  jobs["2"] = {.gres = "gpu:1(IDX:1)", .start = 1003};
  EXPECT_EQ(poll(), "1 RUNNING 1000- A;2 RUNNING 1003- B;");

  // The node looks the same before and after.
  jobs["2"] = {.state = "COMPLETED", .start = 1003, .end = "1005"};
  jobs["3"] = {.gres = "gpu:1(IDX:1)", .start = 1005};
  EXPECT_EQ(poll(5), "1 RUNNING 1000- A;2 COMPLETED! 1003-1005 B;3 RUNNING 1005- B;");
}

TEST_F(SlurmNodeTest, KeepsAnEndedRunForAFewMinutes) {
  start_one();
  jobs["1"] = {.state = "COMPLETING", .end = "1003"};
  EXPECT_EQ(poll(), "1 COMPLETING 1000-1003 A;");
  jobs["1"].state = "CANCELLED";
  EXPECT_EQ(poll(), "1 CANCELLED! 1000-1003 A;");
  EXPECT_EQ(poll(), "1 CANCELLED! 1000-1003 A;");
  EXPECT_EQ(asked, " node");
  clock.advance(2h);
  EXPECT_EQ(poll(), "");
  EXPECT_EQ(asked, " node all");
}

TEST_F(SlurmNodeTest, EachAttemptOfARequeuedJobIsARun) {
  start_one();
  jobs["1"] = {.state = "COMPLETING", .start = 1004, .end = "87400", .restarts = 1};
  EXPECT_EQ(poll(), "1 REQUEUED! 1000-1004 A;");
  jobs["1"] = {.gres = "gpu:1(IDX:1)", .submit = 1005, .start = 1006, .restarts = 1};
  EXPECT_EQ(poll(), "1 RUNNING 1006- B;1 REQUEUED! 1000-1004 A;");
}

TEST_F(SlurmNodeTest, EndsARunWithoutARecordWhenItWasLastSeen) {
  start_one();
  start("2", {});
  poll(2);
  jobs = {{"2", {.state = "PENDING", .submit = 1007, .restarts = 1, .nodes = ""}}};
  remove_cgroup("1");
  remove_cgroup("2");
  EXPECT_EQ(poll(), "1  1000-1006 A;2 REQUEUED! 1000-1006;");
}

TEST_F(SlurmNodeTest, GoesByTheCgroupsWhileTheControllerIsAway) {
  start("2", {.gres = "gpu:1(IDX:1)"});
  start("1", {.gres = "gpu:1(IDX:0)"});
  poll();
  away = true;
  EXPECT_EQ(poll(2), "1 RUNNING 1000- A;2 RUNNING 1000- B;");
  EXPECT_EQ(schedule.status.state, State::kFailing);
  EXPECT_THAT(schedule.status.detail, HasSubstr("Unable to contact"));
  EXPECT_EQ(schedule.status.errors, 2U);

  remove_cgroup("1");
  remove_cgroup("2");
  clock.advance(1h);
  EXPECT_EQ(poll(), "1 RUNNING 1000-1006 A;2 RUNNING 1000-1006 B;");
  EXPECT_FALSE(node.has_news());

  // Only a step of the second had ended.
  away = false;
  jobs["1"] = {.state = "FAILED", .end = "1007"};
  EXPECT_EQ(poll(), "1 FAILED! 1000-1007 A;2 RUNNING 1000- B;");
  EXPECT_EQ(schedule.status.state, State::kWorking);
}

TEST_F(SlurmNodeTest, GrantsNothingUntilTheDevicesAreCertainAndThenForGood) {
  root.write("gres.conf", "Name=gpu File=/dev/nvidia[0-");
  start("1", {.gres = "gpu:1(IDX:0)"});
  EXPECT_EQ(poll(), "1 RUNNING 1000-;");
  EXPECT_EQ(schedule.status.state, State::kFailing);
  EXPECT_THAT(schedule.status.detail, HasSubstr("gres.conf:1"));

  root.write("gres.conf", "Name=gpu File=/dev/nvidia[0-1]");
  EXPECT_EQ(poll(), "1 RUNNING 1000- A;");
  EXPECT_EQ(asked, " node");
  devices.clear();
  EXPECT_EQ(poll(), "1 RUNNING 1000- A;");
  EXPECT_EQ(schedule.status.state, State::kWorking);
}

TEST_F(SlurmNodeTest, StopsAskingOnAMachineThatIsNoNode) {
  aliases = "login\n";
  poll(5);
  EXPECT_EQ(asked, " aliases node");
  EXPECT_EQ(schedule.status.state, State::kAbsent);

  aliases = "n1\n";
  start_one();
}

TEST_F(SlurmNodeTest, WantsANameWhereTheHostHasSeveralNodes) {
  aliases = "n1 n2\n";
  poll(5);
  EXPECT_EQ(asked, " aliases");
  EXPECT_THAT(schedule.status.detail, HasSubstr("--node-name"));
}

TEST_F(SlurmNodeTest, ClearsWhatWouldChangeTheOutput) {
  ::setenv("SQUEUE_USERS", "user2", 1);
  SlurmNode named(options("n1"), installation(), clock);
  ::unsetenv("SQUEUE_USERS");
  named.poll();
  EXPECT_THAT(last.environment, Contains("SQUEUE_USERS"));
  EXPECT_THAT(last.environment, Contains("SLURM_TIME_FORMAT=%s"));
}

TEST_F(SlurmNodeTest, ListsJobCgroupsOfEveryVersion) {
  for (const auto* folder :
       {"devices/slurm_n1/uid_7/job_1", "devices/slurm_n2/uid_7/job_2", "system.slice/slurmstepd.scope/job_3",
        "system.slice/slurmstepd.scope/system", "hpc.slice/n1_slurmstepd.scope/sEKNKTV3WPV500"}) {
    std::filesystem::create_directories(root.path() / "fs/cgroup" / folder);
  }
  JobCgroups cgroups(root.path(), root.path() / "proc");
  EXPECT_EQ(cgroups.list("n1"), (JobIds{"1", "3"}));

  root.write("proc/9/stat", "9 (slurmstepd) S 1 9 9 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 14");
  root.write("proc/9/status", "Name:\tslurmstepd\nUid:\t0\t0\t0\t0\n");
  root.write("proc/9/cgroup", "0::/hpc.slice/n1_slurmstepd.scope/sEKNKTV3WPV500/step_batch/slurm\n");
  root.write("proc/9/cmdline", "slurmstepd: [4.batch]");
  EXPECT_EQ(cgroups.list("n1"), (JobIds{"1", "3", "4"}));
}

}  // namespace
}  // namespace gauger::owners
