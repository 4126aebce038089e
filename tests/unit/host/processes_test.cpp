#include "host/processes.h"

#include <gmock/gmock.h>
#include <malloc.h>

#include "support/scratch.h"

namespace gauger::host {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr unsigned kNameless = 3'999'999'999;

struct Fake {
  std::string name = "python";
  unsigned uid = kNameless;
  std::string cgroup = "/";
  int parent = 1;
  int start_ticks = 500;
  int stack = 1;
  char state = 'S';
  int threads = 1;
  int flags = 0;
  std::string title;
};

std::string job_cgroup(int job) { return "/slurm/uid_5/job_" + std::to_string(job) + "/step_0"; }

struct ProcessesTest : testing::Test {
  ProcessesTest() {
    put(1, {.name = "systemd", .uid = 0});
    put(2, {.name = "kthreadd", .uid = 0, .flags = 0x200040});
    reopen();
  }

  void reopen() { table = open_processes(proc.path()); }

  void put(int pid, const Fake& fake) const {
    using std::to_string;
    const fs::path folder = to_string(pid);
    proc.write(folder / "stat", to_string(pid) + " (" + fake.name + ") " + fake.state + " " + to_string(fake.parent) +
                                    " 1 1 0 -1 " + to_string(fake.flags) + " 0 0 0 0 0 0 0 0 20 0 " +
                                    to_string(fake.threads) + " 0 " + to_string(fake.start_ticks) + " 0 0 0 1 1 " +
                                    to_string(fake.stack) + " 0\n");
    proc.write(folder / "status", "Name:\tx\nUid:\t" + to_string(fake.uid) + "\t0\t0\t0\n");
    proc.write(folder / "cgroup", "0::" + fake.cgroup + "\n");
    proc.write(folder / "cmdline", fake.title);
    proc.write(folder / "environ", "SLURM_JOB_ID=99");
  }

  // As the next tick sees it.
  ProcessIdentity look(int pid) const {
    const auto identity = table->identify(pid);
    table->end_tick();
    return identity.value();
  }

  void grow_old(int pid) const {
    for (int tick = 0; tick < 100; ++tick) look(pid);
  }

  test::Scratch proc;
  std::unique_ptr<ProcessTable> table;
};

TEST_F(ProcessesTest, NamesTheUserAndIgnoresTheEnvironment) {
  put(10, {});
  const ProcessIdentity process = look(10);
  EXPECT_EQ(process.name, "python");
  EXPECT_EQ(process.user, "3999999999");
  EXPECT_EQ(process.slurm_job, "");
  EXPECT_EQ(look(10), process);
  while (look(1).user == "0") {
  }
  EXPECT_EQ(look(1).user, "root");
  EXPECT_EQ(table->blindness(), "");
}

TEST_F(ProcessesTest, GivesARootlessContainerToItsUser) {
  put(10, {.uid = 100'999, .cgroup = "/user.slice/user-1234.slice/user@1234.service/libpod-" + std::string(64, 'c')});
  EXPECT_EQ(look(10).uid, 1234U);
}

TEST_F(ProcessesTest, NoticesAReusedPidAndAnExecAtOnce) {
  put(10, {.cgroup = job_cgroup(1)});
  grow_old(10);
  put(10, {.cgroup = job_cgroup(2), .start_ticks = 900});
  EXPECT_EQ(look(10).slurm_job, "2");
  grow_old(10);
  put(10, {.cgroup = job_cgroup(3), .start_ticks = 900, .stack = 2});
  EXPECT_EQ(look(10).slurm_job, "3");
}

TEST_F(ProcessesTest, FollowsAMoveAtOnceWhenYoungAndInTimeWhenOld) {
  put(10, {});
  look(10);
  put(10, {.cgroup = job_cgroup(1)});
  EXPECT_EQ(look(10).slurm_job, "1");
  grow_old(10);
  put(10, {.cgroup = job_cgroup(2)});
  EXPECT_EQ(look(10).slurm_job, "1") << "an old process costs one read";
  for (int tick = 0; tick < 31; ++tick) look(10);
  EXPECT_EQ(look(10).slurm_job, "2");
}

TEST_F(ProcessesTest, AZombieHasEndedUnlessAThreadLivesOn) {
  put(10, {});
  look(10);
  put(10, {.state = 'Z'});
  EXPECT_FALSE(table->identify(10));
  EXPECT_FALSE(table->identify(11));
  put(10, {.state = 'Z', .threads = 2});
  proc.write("10/task/10/cgroup", "6:freezer:/\n");
  proc.write("10/task/12/cgroup", "6:freezer:" + job_cgroup(4));
  EXPECT_EQ(look(10).slurm_job, "4");
}

TEST_F(ProcessesTest, ResolvesASluidThroughRootsStepDaemonAlone) {
  const std::string step = "/system.slice/slurmstepd.scope/sEKNKTV3WPV500/step_0";
  put(10, {.cgroup = step + "/user/task_0"});
  put(11, {.name = "slurmstepd", .cgroup = step + "/slurm", .title = "slurmstepd: [66.0]"});
  put(12, {.name = "slurmstepd", .uid = 0, .cgroup = step + "/user/task_0", .title = "slurmstepd: [77.0]"});
  EXPECT_EQ(look(10).slurm_job, "");
  put(13, {.name = "slurmstepd", .uid = 0, .cgroup = step + "/slurm", .title = "slurmstepd: [42.0]"});
  EXPECT_EQ(look(10).slurm_job, "42");
}

TEST_F(ProcessesTest, WithoutJobCgroupsGoesByDescentFromRootsStepDaemon) {
  const auto job_under = [&](const Fake& ancestor, const char* program) {
    put(10, ancestor);
    fs::remove(proc.path() / "10/exe");
    fs::create_symlink(program, proc.path() / "10/exe");
    put(11, {.parent = 10});
    put(12, {.parent = 11});
    reopen();
    return look(12).slurm_job;
  };
  const std::string title = "slurmstepd: [42.batch]";
  EXPECT_EQ(job_under({.name = "slurmstepd", .title = title}, "/home/user1/slurmstepd"), "");
  EXPECT_EQ(job_under({.name = "slurmstepd", .uid = 0, .title = title}, "/usr/bin/sudo"), "");
  EXPECT_EQ(job_under({.name = "slurmstepd", .uid = 0, .start_ticks = 900, .title = title}, "/sbin/slurmstepd"), "");
  EXPECT_EQ(job_under({.name = "slurmstepd", .uid = 0, .title = title}, "/sbin/slurmstepd-wlm"), "42");
  put(12, {});
  grow_old(12);
  EXPECT_EQ(look(12).slurm_job, "42");
}

TEST_F(ProcessesTest, ANameAloneMakesNoHelper) {
  put(10, {.name = "Xorg", .uid = 120});
  put(11, {.name = "Xorg"});
  put(12, {.name = "Xorg", .uid = 0, .cgroup = "/docker/" + std::string(64, 'c')});
  put(13, {.name = "Xorg", .uid = 0, .cgroup = job_cgroup(1)});
  put(14, {.uid = 0});
  put(15, {.name = "Xorg"});
  fs::create_symlink(proc.write("usr/bin/Xorg", ""), proc.path() / "11/exe");
  fs::create_symlink("/usr/bin/env", proc.path() / "15/exe");
  EXPECT_TRUE(look(10).helper);
  for (int pid = 11; pid <= 15; ++pid) EXPECT_FALSE(look(pid).helper) << pid;
}

TEST_F(ProcessesTest, JoinsNothingInAForeignPidNamespace) {
  put(2, {.name = "kthreadd"});
  put(10, {});
  reopen();
  EXPECT_FALSE(table->identify(10));
  EXPECT_THAT(table->blindness(), HasSubstr("hostPID"));
  EXPECT_THAT(open_processes(proc.path() / "absent")->blindness(), HasSubstr("mount the host's /proc"));
}

TEST_F(ProcessesTest, SeesWhatHidepidLeaves) {
  put(10, {});
  fs::remove_all(proc.path() / "1");
  fs::remove_all(proc.path() / "2");
  fs::create_directories(proc.path() / "self/ns");
  fs::create_symlink("pid:[4026531836]", proc.path() / "self/ns/pid");
  reopen();
  EXPECT_TRUE(table->identify(10));
  EXPECT_THAT(table->blindness(), HasSubstr("hidepid"));
}

TEST_F(ProcessesTest, ForgetsWhatWasNotAskedFor) {
  put(10, {});
  const auto be_born = [&](int first, int count) {
    for (int pid = first; pid < first + count; ++pid) {
      fs::rename(proc.path() / std::to_string(pid - 1), proc.path() / std::to_string(pid));
      look(pid);
    }
    return ::mallinfo2().uordblks;
  };
  const std::size_t before = be_born(11, 100);
  EXPECT_LT(be_born(111, 5000), before + 100'000);
}

}  // namespace
}  // namespace gauger::host
