#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/folder.h"
#include "census_rig.h"
#include "support/errors.h"

namespace gauger::profile::rig {
namespace {

// For the file system's own blocks.
constexpr double kSomeBlocks = 256 << 10;

void make_calls(int count) {
  const Descriptor sink(::open("/dev/null", O_WRONLY));
  while (count > 0) count -= static_cast<int>(::write(sink.get(), "x", 1));
}

void write_and_call(double mebibytes) {
  write_to_disk(mebibytes * kMebibyte);
  make_calls(static_cast<int>(mebibytes * 1000));
}

void expect_io(const Watch& watch, double mebibytes) {
  EXPECT_NEAR(watch["process.write_calls"], mebibytes * 1000, 10);
  if (counts_written_bytes()) {
    EXPECT_NEAR(watch["process.written_bytes"], mebibytes * kMebibyte, kSomeBlocks);
  }
}

TEST(CensusIo, CountsEachByteOnceThroughTheGenerations) {
  without_root([] {
    Puppet puppet([] {
      await(start([] {
        await(start([] {
          write_and_call(4);
          hold();
          write_and_call(2);
        }));
        hold();
      }));
      write_and_call(1);
      await(start([] { write_and_call(1); }));
      hold();
      write_and_call(2);
    });
    Watch watch(puppet);
    for (const double mebibytes : {4, 6, 8}) {
      puppet.go();
      expect_io(watch.tick(), mebibytes);
    }
    puppet.finish();
    expect_io(watch.mark(), 10);
    EXPECT_EQ(watch.notes(), "");
  });
}

TEST(CensusIo, IsNotTakenOffAParentThatNeverGotIt) {
  without_root([] {
    Puppet puppet([] {
      std::signal(SIGCHLD, SIG_IGN);
      await(start([] {
        write_and_call(4);
        hold();
      }));
      write_and_call(2);
      hold();
    });
    Watch watch(puppet);
    puppet.go();
    watch.tick();
    puppet.go();
    expect_io(watch.tick(), 6);
  });
}

TEST(CensusIo, TellsAParentsOwnFromItsChildrens) {
  without_root([] {
    Puppet puppet([] {
      write_and_call(4);
      await(start([] {
        write_and_call(1);
        hold(::getpid());
        write_and_call(2);
      }));
      write_and_call(4);
      hold();
    });
    Watch below({.pid = puppet.pid(), .descendants_only = true});
    Watch child({.pid = static_cast<int>(puppet.go())});
    expect_io(below.tick(), 1);
    puppet.go();
    expect_io(below.tick(), 3);
    expect_io(child.mark(), 2);
  });
}

TEST(CensusIo, IsUnknownForAProcessThatIsNotDumpableWhoseNameIsEscaped) {
  without_root([] {
    Puppet puppet([] { write_and_call(1); },
                  [] {
                    ::prctl(PR_SET_NAME, ") Z 1 (\n\x1b");
                    ::prctl(PR_SET_DUMPABLE, 0);
                  });
    Watch watch(puppet);
    EXPECT_FALSE(is_known(watch["process.written_bytes"]));
    EXPECT_EQ(watch["process.count"], 1);
    EXPECT_GT(watch["process.rss_bytes"], 0);
    EXPECT_EQ(watch.notes(), "Some I/O at the process level is unavailable: that of ') Z 1 (\\x0a\\x1b' (" +
                                 std::to_string(puppet.pid()) + ") cannot be read\n");
  });
}

TEST(CensusMemory, FollowsAnExec) {
  without_root([] {
    Puppet puppet([] { run_program_with({"RANK=3"}); }, [] { touch_memory(64 * kMebibyte); });
    Watch watch({.pid = puppet.pid(), .collectors = {{"cpu"}, {"memory"}, {"pss", Duration{10}}}});
    wait_until([&] { return watch.tick()["process.pss_bytes"] > 64 * kMebibyte; });
    puppet.cue();
    await_program(puppet.pid());
    EXPECT_LT(watch.tick()["process.rss_bytes"], 16 * kMebibyte);
    EXPECT_EQ(watch["process.rank_count"], 1);
    wait_until([&] { return watch.tick()["process.pss_bytes"] < 16 * kMebibyte; });
    EXPECT_GT(watch["process.pss_bytes"], 0);
  });
}

TEST(CensusMemory, OfASleeperIsRefreshedInRotationAndAtAMark) {
  constexpr off_t kSize = 64 << 20;
  const Descriptor file(::memfd_create("mapped", 0));
  ASSERT_EQ(::ftruncate(file.get(), kSize), 0);
  Puppet puppet(linger, [&] {
    ASSERT_NE(::mmap(nullptr, kSize, PROT_READ, MAP_SHARED | MAP_POPULATE, file.get(), 0), MAP_FAILED);
  });
  Watch watch(puppet);
  const double before = watch["process.rss_bytes"];
  ASSERT_EQ(::ftruncate(file.get(), kSize / 2), 0);
  EXPECT_NEAR(before - watch.mark()["process.rss_bytes"], 32 * kMebibyte, kMebibyte);
  ASSERT_EQ(::ftruncate(file.get(), 0), 0);
  for (int tick = 0; tick < 60; ++tick) watch.tick();
  EXPECT_NEAR(before - watch["process.rss_bytes"], 64 * kMebibyte, kMebibyte);
  EXPECT_EQ(watch.cpu(), 0);
}

TEST(Census, ReadsTheFilesSoonAfterTheLeastWork) {
  Puppet puppet([] {
    await(start([] {
      while (true) {
        hold();
        touch_memory(4096);
      }
    }));
  });
  puppet.go();
  Watch watch(puppet);
  puppet.go();
  const double soon = watch.tick(0.1).tick(0.5)["process.rss_bytes"];
  EXPECT_EQ(watch["process.write_calls"], 1);
  EXPECT_EQ(soon, watch.mark()["process.rss_bytes"]);
}

TEST(CensusMemory, OfForksIsInRssManyTimesAndInPssOnce) {
  without_root([] {
    Puppet puppet([] {
      touch_memory(64 * kMebibyte);
      for (int fork = 0; fork < 4; ++fork) start(linger);
      hold();
    });
    puppet.go();
    Watch watch({.pid = puppet.pid(), .collectors = {{"memory"}, {"pss"}}});
    wait_until([&] { return is_known(watch.tick()["process.pss_bytes"]); });
    EXPECT_GT(watch["process.rss_bytes"], 5 * 64 * kMebibyte);
    EXPECT_GT(watch["process.pss_bytes"], 64 * kMebibyte);
    EXPECT_LT(watch["process.pss_bytes"], watch["process.rss_bytes"] / 4);
  });
}

TEST(CensusMemory, APssThatNoLongerHoldsIsUnknownAndIsReadBeforeItsTurn) {
  without_root([] {
    Puppet puppet([] {
      hold();
      touch_memory(64 * kMebibyte);
      hold();
    });
    puppet.go();
    Watch watch({.pid = puppet.pid(), .collectors = {{"memory"}, {"pss", std::chrono::hours{1}}}});
    wait_until([&] { return is_known(watch.tick()["process.pss_bytes"]); });
    const double held = watch["process.pss_bytes"];
    EXPECT_EQ(watch.tick(60)["process.pss_bytes"], held);
    puppet.go();
    EXPECT_FALSE(is_known(watch.tick()["process.pss_bytes"]));
    wait_until([&] { return is_known(watch.tick(0.01)["process.pss_bytes"]); });
    EXPECT_GT(watch["process.pss_bytes"], 64 * kMebibyte);
  });
}

TEST(CensusMemory, OutlivesTheFirstThread) {
  Puppet puppet([] {
    std::thread([] {
      touch_memory(32 * kMebibyte);
      hold();
    }).detach();
    ::syscall(SYS_exit, 0);
  });
  Watch watch(puppet);
  puppet.go();
  EXPECT_GT(watch.tick()["process.rss_bytes"], 32 * kMebibyte);
  EXPECT_EQ(watch["process.count"], 1);
}

TEST(Census, HasOnlyTheChosenColumnsEachAtItsRate) {
  Puppet puppet([] {
    write_and_call(1);
    hold();
  });
  Watch watch({.pid = puppet.pid(), .interval = Duration{100}, .collectors = {{"cpu"}, {"io", Duration{500}}}});
  EXPECT_FALSE(watch.has("process.rss_bytes") || watch.has("process.pss_bytes") || watch.has("user.count"));
  puppet.go();
  std::string known;
  for (int tick = 0; tick < 10; ++tick) known += is_known(watch.tick()["process.write_calls"]) ? 'x' : '-';
  EXPECT_EQ(known, "----x----x");
  expect_io(watch, 1);
  expect_io(watch.mark(), 1);
}

TEST(Census, NoticesOneOfManySleepersAtTheNextTickOrWithinATenthOfASecond) {
  Puppet puppet([] {
    for (int child = 0; child < 300; ++child) await_sleep(start(linger));
    start([] {
      while (true) hold(::getpid());
    });
    linger();
  });
  const auto sleeper = static_cast<int>(puppet.go());
  await_sleep(sleeper);
  for (const int ticks : {1, 10}) {
    Watch watch({.pid = puppet.pid(), .interval = Duration{100 / ticks}});
    const double before = cpu_of(sleeper);
    puppet.go();
    await_sleep(sleeper);
    // No time passes, so the rotation stands still.
    for (int tick = 0; tick < ticks; ++tick) watch.tick(0);
    EXPECT_NEAR(watch.cpu(), cpu_of(sleeper) - before, 1e-6);
  }
}

TEST(Census, CountsMoreProcessesThanItMayKeepDescriptorsFor) {
  without_root([] {
    Puppet puppet([] {
      for (int child = 0; child < 150; ++child) start(linger);
      await(start([] {
        write_and_call(1);
        hold();
        write_and_call(1);
        hold();
      }));
    });
    const rlimit limit{140, 140};
    ::setrlimit(RLIMIT_NOFILE, &limit);
    Watch watch(puppet);
    puppet.go();
    EXPECT_EQ(watch.tick()["process.count"], 152);
    puppet.go();
    expect_io(watch.tick(), 2);
    EXPECT_LT(names_in("/proc/self/fd").size(), 40U);
  });
}

TEST(Census, KeepsFewDescriptorsInTheWatchedProcess) {
  apart([] {
    Puppet puppet([] {
      for (int child = 0; child < 100; ++child) start(linger);
      hold();
    });
    puppet.go();
    const std::size_t before = names_in("/proc/self/fd").size();
    EXPECT_EQ(Watch({.pid = ::getpid()}).tick()["process.count"], 102);
    const Watch watch({.pid = ::getpid()});
    EXPECT_LT(names_in("/proc/self/fd").size(), before + 56);
  });
}

TEST(Census, DescribesTheProcessAndChangesNothingOfIt) {
  const int cpu = ::sched_getcpu();
  Puppet puppet([] { hold(); },
                [&] {
                  cpu_set_t one{};
                  CPU_SET(cpu, &one);
                  ::sched_setaffinity(0, sizeof one, &one);
                  ::setpriority(PRIO_PROCESS, 0, 19);
                });
  const auto state = [&] {
    const std::string folder = "/proc/" + std::to_string(puppet.pid());
    return read_file(folder + "/stat", 4096) + read_file(folder + "/limits", 4096) +
           read_file(folder + "/cgroup", 4096);
  };
  const rlimit limit{100 << 20, RLIM_INFINITY};
  ASSERT_EQ(::prlimit(puppet.pid(), RLIMIT_AS, &limit, nullptr), 0);
  const std::string before = state();
  Watch watch(puppet);
  watch.tick(60).mark();
  EXPECT_EQ(state(), before);
  const Description& description = watch.description();
  EXPECT_EQ(description.pid, puppet.pid());
  EXPECT_EQ(description.uid, ::getuid());
  EXPECT_EQ(description.affinity, std::vector{cpu});
  const Capacity& capacity = description.levels.at(Level::kProcess);
  EXPECT_EQ(capacity.cpus, 1);
  EXPECT_EQ(capacity.address_space_bytes, 100 << 20);
  EXPECT_GT(capacity.memory_bytes, 100 << 20);
}

TEST(Census, RefusesWhatIsNoProcess) {
  const auto error_for = [](int pid) { return test::error_of([&] { open_census({.pid = pid}, {}); }); };
  EXPECT_EQ(error_for(0), "there is no process 0 that this user can see");
  EXPECT_EQ(error_for(5'000'000), "there is no process 5000000 that this user can see");
  std::thread([&] { EXPECT_NE(error_for(::gettid()).find("is a thread"), std::string::npos); }).join();
}

}  // namespace
}  // namespace gauger::profile::rig
