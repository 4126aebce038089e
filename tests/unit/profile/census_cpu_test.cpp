#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <random>
#include <thread>

#include "census_rig.h"

namespace gauger::profile::rig {
namespace {

// For a process's own time, which no rounding touches. Its very last moments come after wait4 has looked.
constexpr double kExact = 0.005;

void burn_and_hold(double before, double after) {
  burn(before);
  hold();
  burn(after);
}

void await_gone(int pid) {
  wait_until([&] { return ::kill(pid, 0) != 0; });
}

// Ticks as fast as it can while the puppet runs to its end.
void tick_through(Puppet& puppet, Watch& watch) {
  std::atomic<bool> is_over = false;
  std::jthread director([&] {
    puppet.finish();
    is_over = true;
  });
  while (!is_over) {
    watch.tick(0.01);
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
  watch.mark();
}

TEST(CensusCpu, IsFinerThanAClockTickAndStartsAtZero) {
  without_root([] {
    Puppet puppet([] { burn_and_hold(0.003, 0); }, [] { burn(0.05); });
    Watch watch(puppet);
    EXPECT_EQ(watch.cpu(), 0);
    const double before = cpu_of(puppet.pid());
    puppet.go();
    EXPECT_NEAR(watch.tick().cpu(), cpu_of(puppet.pid()) - before, 1e-4);
    EXPECT_GE(watch.cpu(), 0.003);
  });
}

TEST(CensusCpu, SeesAWorkerThreadAndItsChildButCountsNoThreads) {
  without_root([] {
    Puppet puppet([] {
      std::thread([] {
        burn_and_hold(0.03, 0);
        await(start([] { burn_and_hold(0.05, 0); }));
      }).join();
    });
    Watch watch(puppet);
    puppet.go();
    EXPECT_GE(watch.tick().cpu(), 0.025);
    EXPECT_EQ(watch["process.count"], 1);
    puppet.go();
    EXPECT_GE(watch.tick().cpu(), 0.07);
    EXPECT_EQ(watch["process.count"], 2);
  });
}

TEST(CensusCpu, TakesWhatTheWatchedProcessSaysOfItsChildrenOnceHoweverLate) {
  without_root([] {
    Puppet puppet([] {
      while (true) {
        await(start([] { burn(0.004); }));
        rusage usage{};
        ::getrusage(RUSAGE_CHILDREN, &usage);
        hold(static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
             static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6);
      }
    });
    await_sleep(puppet.pid());
    Watch watch(puppet);
    const double before = cpu_of(puppet.pid());
    const auto step = [&] {
      const double reaped = puppet.go();
      await_sleep(puppet.pid());
      return reaped;
    };
    const auto of_children = [&] { return watch.mark().cpu() - (cpu_of(puppet.pid()) - before); };
    for (int round = 0; round < 5; ++round) {
      // Another child ends between its word and the census's look.
      watch.tell_reaped(step());
      const double reaped = step();
      EXPECT_LE(of_children(), reaped + 1e-4);
      watch.tell_reaped(3600);
      EXPECT_LE(of_children(), reaped + 1e-4);
      watch.tell_reaped(reaped);
      EXPECT_NEAR(of_children(), reaped, 1e-4);
    }
  });
}

TEST(CensusCpu, TakesTheLastRowFromAZombie) {
  without_root([] {
    Puppet puppet([] { burn_and_hold(0.03, 0.05); });
    Watch watch(puppet);
    puppet.go();
    watch.tick();
    puppet.finish();
    watch.mark();
    EXPECT_EQ(watch["process.count"], 0);
    EXPECT_EQ(watch["process.rss_bytes"], 0);
    const double truth = puppet.reap();
    EXPECT_NEAR(watch.cpu(), truth, kExact);
    EXPECT_NEAR(watch.mark().cpu(), truth, kExact);
    EXPECT_EQ(watch.notes(), "");
  });
}

TEST(CensusCpu, TakesTheLastRowFromTheParentOfOneThatIsGone) {
  without_root([] {
    Puppet puppet([] { burn_and_hold(0.05, 0.1); });
    Watch watch(puppet);
    puppet.go();
    watch.tick();
    puppet.finish();
    const double truth = puppet.reap();
    EXPECT_NEAR(watch.mark().cpu(), truth, kRounding);
    EXPECT_EQ(watch["process.busiest_cpu_seconds"], watch.cpu());
    EXPECT_EQ(watch["process.count"], 0);
    EXPECT_EQ(watch.notes(), "");
  });
}

TEST(CensusCpu, DoesNotTakeASiblingsTimeForThatOfOneThatIsGone) {
  without_root([] {
    Puppet shell([] {
      const int sibling = start(linger);
      const int watched = start([] {
        hold(::getpid());
        burn(0.01);
      });
      await(watched);
      ::kill(sibling, SIGKILL);
      await(sibling);
      await(start([] { burn(0.1); }));
      hold();
    });
    Watch watch({.pid = static_cast<int>(shell.go())});
    shell.go();
    EXPECT_LT(watch.mark().cpu(), 0.045);
    EXPECT_NE(watch.notes().find("lower bound"), std::string::npos);
  });
}

TEST(CensusCpu, CountsAShellsHundredsOfShortChildren) {
  without_root([] {
    Puppet puppet([] {
      const char* script = "for n in $(seq 400); do sh -c 'i=0; while [ $i -lt 1500 ]; do i=$((i+1)); done'; done";
      ::execl("/bin/sh", "sh", "-c", script, nullptr);
    });
    Watch watch(puppet);
    tick_through(puppet, watch);
    const double truth = puppet.reap();
    EXPECT_NEAR(watch.cpu(), truth, std::max(kRounding, 0.02 * truth));
    EXPECT_EQ(watch.notes(), "");
  });
}

TEST(CensusCpu, CountsAChildFromItsBirthAndOnce) {
  without_root([] {
    Puppet puppet([] {
      await(start([] { await(start([] { burn_and_hold(0.1, 0.05); })); }));
      hold();
    });
    Watch watch(puppet);
    puppet.go();
    EXPECT_TRUE(is_about(watch.tick().cpu(), 0.1));
    EXPECT_EQ(watch["process.count"], 3);
    puppet.go();
    EXPECT_EQ(watch.tick()["process.count"], 1);
    puppet.finish();
    watch.mark();
    EXPECT_NEAR(watch.cpu(), puppet.reap(), kRounding);
  });
}

TEST(CensusCpu, LeavesOutWhatAnOlderChildUsedBeforeTheStart) {
  without_root([] {
    Puppet puppet([] {
      await(start([] { burn_and_hold(0.15, 0.05); }));
      hold();
    });
    puppet.go();
    Watch watch(puppet);
    puppet.go();
    EXPECT_TRUE(is_about(watch.tick().cpu(), 0.05));
  });
}

TEST(CensusCpu, KeepsAnOrphanAndItsTime) {
  without_root([] {
    // We stand for init.
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    Puppet puppet([] {
      await(start([] {
        const int parent = ::getpid();
        start([&] {
          burn(0.03);
          hold();
          ::kill(parent, SIGKILL);
          await_gone(parent);
          burn(0.03);
          hold(::getpid());
          burn(0.1);
        });
        linger();
      }));
      linger();
    });
    Watch watch(puppet);
    puppet.go();
    watch.tick();
    const auto orphan = static_cast<int>(puppet.go());
    EXPECT_EQ(watch.tick()["process.count"], 2);
    EXPECT_TRUE(watch.census().is_member(orphan, Level::kProcess));
    puppet.cue();
    await(orphan);
    EXPECT_TRUE(is_about(watch.tick().cpu(), 0.16));
    EXPECT_EQ(watch.notes(), "");
  });
}

void expect_only_our_orphan(const std::vector<Level>& levels) {
  without_root([&] {
    const auto leave_orphan = [] {
      await(start([] {
        start([parent = ::getpid()] {
          await_gone(parent);
          burn(0.05);
          hold(::getpid());
        });
      }));
      linger();
    };
    Puppet shell([&] {
      ::prctl(PR_SET_CHILD_SUBREAPER, 1);
      start([&] {
        ::setsid();
        hold(::getpid());
        leave_orphan();
      });
      linger();
    });
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    Puppet other(leave_orphan, ::setsid);
    Watch watch({.pid = static_cast<int>(shell.go()), .levels = levels});
    const auto ours = static_cast<int>(shell.go());
    const auto theirs = static_cast<int>(other.go());
    EXPECT_TRUE(is_about(watch.tick().cpu(), 0.05));
    EXPECT_TRUE(watch.census().is_member(ours, Level::kProcess));
    EXPECT_FALSE(watch.census().is_member(theirs, Level::kProcess));
  });
}

TEST(CensusCpu, FindsAnOrphanWhoseParentWasNeverSeenButNoOthers) {
  expect_only_our_orphan({Level::kProcess});
  expect_only_our_orphan({Level::kProcess, Level::kUser});
}

TEST(CensusCpu, FindsAnOrphanInTheSessionOfAMemberThatIsGone) {
  without_root([] {
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    Puppet puppet([] {
      await(start([] {
        ::setsid();
        hold();
        start([parent = ::getpid()] {
          await_gone(parent);
          hold(::getpid());
        });
      }));
      linger();
    });
    Watch watch(puppet);
    puppet.go();
    watch.tick();
    const auto orphan = static_cast<int>(puppet.go());
    EXPECT_TRUE(watch.tick().census().is_member(orphan, Level::kProcess));
  });
}

TEST(CensusCpu, CountsOnceAParentAndChildThatEndTogetherUnderASubreaper) {
  without_root([] {
    Puppet puppet([] {
      ::prctl(PR_SET_CHILD_SUBREAPER, 1);
      start([] {
        await(start([] {
          start([parent = ::getpid()] {
            burn_and_hold(0.15, 0);
            ::kill(parent, SIGKILL);
          });
          linger();
        }));
        linger();
      });
      await(-1);
      hold();
    });
    Watch watch(puppet);
    puppet.go();
    watch.tick();
    puppet.go();
    EXPECT_TRUE(is_about(watch.mark().cpu(), 0.15));
    EXPECT_EQ(watch.notes(), "");
  });
}

TEST(CensusCpu, IsALowerBoundWhereAParentIgnoresSigchld) {
  without_root([] {
    Puppet puppet([] {
      std::signal(SIGCHLD, SIG_IGN);
      await(start([] { burn(0.05); }));
      hold();
    });
    Watch watch(puppet);
    puppet.go();
    EXPECT_LT(watch.tick().cpu(), 0.045);
    EXPECT_NE(watch.notes().find("lower bound"), std::string::npos);
    EXPECT_NE(watch.notes().find("ignores SIGCHLD"), std::string::npos);
  });
}

// Each waits for some of its children and leaves the rest to the subreaper.
void random_family(unsigned seed, int depth) {
  std::mt19937 random(seed);
  const auto children = depth == 0 ? 0 : 2 + random() % 3;
  for (std::size_t each = 0; each < children; ++each) {
    const int child = start([seed = static_cast<unsigned>(random()), depth] { random_family(seed, depth - 1); });
    burn(static_cast<double>(random() % 8) / 1000);
    if (random() % 2 == 0) await(child);
  }
  burn(static_cast<double>(random() % 12) / 1000);
}

TEST(CensusCpu, AgreesWithTheKernelOnRandomFamilies) {
  without_root([] {
    Puppet puppet([] {
      ::prctl(PR_SET_CHILD_SUBREAPER, 1);
      random_family(1, 4);
      while (::wait(nullptr) > 0) {
      }
    });
    Watch watch(puppet);
    tick_through(puppet, watch);
    const double truth = puppet.reap();
    EXPECT_NEAR(watch.cpu(), truth, std::max(kRounding, 0.02 * truth));
  });
}

TEST(CensusCpu, LeavesOutTheWatchedProcessOrTheHelpersIfAsked) {
  without_root([] {
    Puppet puppet([] {
      await(start([] {
        hold(::getpid());
        await(start([] { burn_and_hold(0.1, 0); }));
      }));
      burn(0.1);
      await(start([] { burn(0.05); }));
      hold();
    });
    const auto helper = static_cast<int>(puppet.go());
    Watch watch({.pid = puppet.pid(), .descendants_only = true, .ignored = {helper}});
    puppet.go();
    EXPECT_EQ(watch.tick()["process.count"], 0);
    EXPECT_EQ(watch["process.rss_bytes"], 0);
    EXPECT_EQ(watch.cpu(), 0);
    puppet.go();
    EXPECT_TRUE(is_about(watch.tick().cpu(), 0.05));
    EXPECT_FALSE(watch.census().is_member(puppet.pid(), Level::kProcess));
  });
}

TEST(CensusCpu, TellsTheBusiestProcessAndRank) {
  without_root([] {
    Puppet puppet([] {
      for (const auto* rank : {"RANK=0", "PMI_RANK=0", "OMPI_COMM_WORLD_RANK=1", "OTHER_RANK=2"}) {
        await_program(start([&] {
          burn(rank[0] == 'R' || rank[0] == 'P' ? 0.08 : 0.03);
          run_program_with({rank});
        }));
      }
      hold();
    });
    Watch watch(puppet);
    puppet.go();
    EXPECT_EQ(watch.tick()["process.rank_count"], 2);
    EXPECT_TRUE(is_about(watch["process.busiest_cpu_seconds"], 0.08));
    EXPECT_TRUE(is_about(watch["process.busiest_rank_cpu_seconds"], 0.16));
    EXPECT_TRUE(is_about(watch["process.idlest_rank_cpu_seconds"], 0.03));
  });
}

}  // namespace
}  // namespace gauger::profile::rig
