#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "census_rig.h"
#include "profile/census_membership.h"
#include "support/errors.h"

namespace gauger::profile::rig {
namespace {

bool can_make_namespaces() {
  const int pid = start([] { ::_exit(::unshare(CLONE_NEWPID | CLONE_NEWNS) == 0 ? 0 : 1); });
  int status = 0;
  ::waitpid(pid, &status, 0);
  return status == 0;
}

// As the first process of a PID namespace, with a /proc of its own.
void in_namespace(const char* proc_options, const Action& body) {
  apart([&] {
    ASSERT_EQ(::unshare(CLONE_NEWPID | CLONE_NEWNS), 0);
    ASSERT_EQ(::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), 0);
    apart([&] {
      ASSERT_EQ(::mount("proc", "/proc", "proc", 0, proc_options), 0);
      body();
    });
  });
}

// Of our own namespace.
void set_next_pid(int pid) { std::ofstream("/proc/sys/kernel/ns_last_pid") << pid - 1; }

TEST(CensusNumbers, AreNotTrustedWhenUsedAgain) {
  if (!can_make_namespaces()) GTEST_SKIP() << "needs the right to make namespaces";
  for (const rlim_t descriptors : {100, 1000}) {
    in_namespace("", [&] {
      const rlimit limit{descriptors, descriptors};
      ::setrlimit(RLIMIT_NOFILE, &limit);
      Puppet puppet([] {
        await(start([] { hold(::getpid()); }));
        hold();
      });
      Watch watch(puppet);
      const auto pid = static_cast<int>(puppet.go());
      EXPECT_EQ(watch.tick()["process.count"], 2);
      // A start is known only to the clock tick.
      burn(0.02);
      puppet.go();
      set_next_pid(pid);
      const Puppet stranger(linger, [] { burn(0.1); });
      ASSERT_EQ(stranger.pid(), pid);
      EXPECT_LT(watch.tick().cpu(), 0.05);
      EXPECT_EQ(watch["process.count"], 1);
      EXPECT_FALSE(watch.census().is_member(pid, Level::kProcess));
    });
  }
}

TEST(CensusNumbers, MayWrapAroundJumpOrComeFullCircle) {
  if (!can_make_namespaces()) GTEST_SKIP() << "needs the right to make namespaces";
  in_namespace("", [] {
    Puppet puppet([] {
      set_next_pid(20'000);
      start([] {
        hold();
        set_next_pid(500);
        start([] {
          set_next_pid(400);
          start(linger);
          hold();
          set_next_pid(300);
          start(linger);
          set_next_pid(401);
          hold();
        });
        linger();
      });
      linger();
    });
    Watch watch(puppet);
    for (const int count : {2, 4}) {
      puppet.go();
      EXPECT_EQ(watch.tick()["process.count"], count);
    }
    puppet.go();
    EXPECT_EQ(watch.tick(11)["process.count"], 5);
  });
}

TEST(CensusView, IsSaidToBePartialUnderHidepid) {
  if (!can_make_namespaces()) GTEST_SKIP() << "needs the right to make namespaces";
  in_namespace("hidepid=2", [] {
    without_root([] {
      Puppet puppet([] {
        await(start([] {
          burn(0.1);
          hold();
          ::prctl(PR_SET_DUMPABLE, 0);
          hold();
        }));
        hold();
      });
      Watch watch(puppet);
      EXPECT_NE(watch.notes().find("The view is partial"), std::string::npos);
      for (const int count : {2, 2, 1}) {
        puppet.go();
        EXPECT_EQ(watch.mark()["process.count"], count);
      }
      EXPECT_TRUE(is_about(watch.cpu(), 0.1));
    });
  });
}

TEST(CensusUser, HasTheProcessesOfTheRealUidEvenIfBornRoots) {
  if (::geteuid() != 0) GTEST_SKIP() << "needs root, to be another user";
  const unsigned uid = unused_uid();
  Puppet watched(linger, [&] { become(uid); });
  // It is hidden behind files that are root's.
  const Puppet secretive(linger, [&] {
    become(uid);
    ::prctl(PR_SET_DUMPABLE, 0);
  });
  const Puppet other(linger, [&] { become(uid + 5'000'000); });
  Puppet login([&] {
    await(start([&] {
      hold();
      become(uid);
      burn(0.05);
      hold();
      burn(0.05);
    }));
    hold();
  });
  apart([&] {
    become(uid);
    Watch watch({.pid = watched.pid(), .levels = {Level::kProcess, Level::kUser}});
    EXPECT_EQ(watch["user.count"], 2);
    EXPECT_TRUE(watch.census().is_member(secretive.pid(), Level::kUser));
    EXPECT_FALSE(watch.census().is_member(::getpid(), Level::kUser));
    EXPECT_TRUE(watch.census().is_member(other.pid(), Level::kSystem));
    for (const int count : {2, 3, 2}) {
      login.go();
      EXPECT_EQ(watch.tick()["user.count"], count);
    }
    EXPECT_TRUE(is_about(watch["user.cpu_seconds"], 0.1));
    EXPECT_EQ(watch.cpu(), 0);
    EXPECT_TRUE(watch.notes().starts_with("Some I/O at the user level is unavailable")) << watch.notes();
  });
}

TEST(CensusUser, DoesNotTakeTheTicksThreadForAProcess) {
  if (::geteuid() != 0) GTEST_SKIP() << "needs root, to be another user";
  without_root([] {
    Watch watch({.pid = ::getpid(), .levels = {Level::kUser}});
    std::thread([&] { EXPECT_EQ(watch.tick()["user.count"], 1); }).join();
  });
}

TEST(CensusJob, HasTheProcessesWithItsIdOnItsNode) {
  const std::string job = "SLURM_JOB_ID=" + std::to_string(unused_uid());
  std::vector<std::unique_ptr<Puppet>> puppets;
  const auto run = [&](const std::vector<std::string>& environment) {
    Puppet& puppet = *puppets.emplace_back(std::make_unique<Puppet>([&] { run_program_with(environment); }));
    puppet.cue();
    await_program(puppet.pid());
    return puppet.pid();
  };
  const int watched = run({job, "SLURMD_NODENAME=a", "SLURM_MEM_PER_NODE=100"});
  const std::map<int, bool> belongs{{run({job, "SLURMD_NODENAME=a"}), true},
                                    {run({job}), true},
                                    {run({job, "SLURMD_NODENAME=b"}), false},
                                    {run({job + "0"}), false},
                                    {run({"MY_" + job}), false}};
  const int outside = run({});
  apart([&] {
    Watch watch({.pid = watched, .levels = {Level::kSlurm}});
    EXPECT_EQ("SLURM_JOB_ID=" + watch.description().slurm_job, job);
    EXPECT_EQ(watch.description().levels.at(Level::kSlurm).memory_bytes, 100 << 20);
    EXPECT_EQ(watch["slurm.count"], 3);
    for (const auto& [pid, is_in] : belongs) EXPECT_EQ(watch.census().is_member(pid, Level::kSlurm), is_in);
    EXPECT_EQ(test::error_of([&] { open_census({.pid = outside, .levels = {Level::kSlurm}}, {}); }),
              "process " + std::to_string(outside) + " is in no Slurm job; leave out the level slurm");
  });
}

TEST(CensusJob, BelievesTheCgroupBeforeTheEnvironment) {
  using namespace std::string_view_literals;
  const auto signs = [](const std::string& below, std::string_view environment) {
    return census::job_signs("0::/system.slice/slurmstepd.scope/" + below + "\n", environment);
  };
  const auto watched = signs("job_7/step_0/user/task_0", "SLURM_JOB_ID=7\0SLURMD_NODENAME=a\0"sv);
  EXPECT_TRUE(census::is_in_job(watched, signs("job_7/step_1/user/task_0", ""), false));
  EXPECT_FALSE(census::is_in_job(watched, signs("job_8/step_0/user/task_0", "SLURM_JOB_ID=7"), true));
  EXPECT_FALSE(census::is_in_job(watched, signs("job_7/step_0/user/task_1", "SLURMD_NODENAME=b"), true));
  EXPECT_FALSE(census::is_in_job(watched, signs("job_7/step_0/slurm", ""), false));
  EXPECT_TRUE(census::is_in_job(watched, {}, true));
  EXPECT_FALSE(census::is_in_job(watched, {}, false));
}

}  // namespace
}  // namespace gauger::profile::rig
