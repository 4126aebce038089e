#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "census_rig.h"
#include "host/mounts.h"

namespace gauger::profile::rig {
namespace {

namespace fs = std::filesystem;

// Below the one that we are in. An empty `controller` is cgroup v2.
class Cgroup {
 public:
  explicit Cgroup(std::string_view controller) {
    const auto mounts = host::parse_mounts(read_file("/proc/self/mountinfo", 1 << 24));
    const auto folders = host::cgroup_folders(mounts, read_file("/proc/self/cgroup", 1 << 16), controller);
    if (folders.empty()) return;
    folder_ = folders.front() / ("gauger-test-" + std::to_string(::getpid()));
    if (::mkdir(folder_.c_str(), 0755) != 0) folder_.clear();
  }
  ~Cgroup() {
    // Its processes end with their puppet.
    if (!exists()) return;
    EXPECT_NO_THROW(wait_until([&] { return ::rmdir(folder_.c_str()) == 0; }));
  }

  bool exists() const { return !folder_.empty(); }
  void set(const std::string& file, std::int64_t value) const { std::ofstream(folder_ / file) << value; }
  void join() const { set("cgroup.procs", ::getpid()); }

  void release(int pid) const { set("../cgroup.procs", pid); }

 private:
  fs::path folder_;
};

class CensusCgroup : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    if (!cgroup.exists()) GTEST_SKIP() << "needs the right to make a cgroup of this version";
  }

  Cgroup cgroup{GetParam()};
  Action join = [this] { cgroup.join(); };
};

INSTANTIATE_TEST_SUITE_P(, CensusCgroup, ::testing::Values("cpuacct", ""),
                         [](const auto& each) { return *each.param != '\0' ? "V1" : "V2"; });

TEST_P(CensusCgroup, NoticesASleepersBriefestWakeUpAtTheNextTick) {
  Puppet puppet(
      [] {
        for (int child = 0; child < 100; ++child) await_sleep(start(linger));
        start([] {
          while (true) hold(::getpid());
        });
        linger();
      },
      join);
  const auto sleeper = static_cast<int>(puppet.go());
  await_sleep(sleeper);
  // With the sampler outside the cgroup, and in it.
  for (const Action& place : {Action([] {}), join}) {
    apart([&] {
      place();
      Watch watch(puppet);
      const double start = cpu_of(sleeper);
      for (int round = 0; round < 6; ++round) {
        watch.tick(4).tick();
        puppet.go();
        await_sleep(sleeper);
        // No time passes, so the rotation stands still.
        EXPECT_NEAR(watch.tick(0).cpu(), cpu_of(sleeper) - start, 1e-6);
      }
    });
  }
}

TEST_P(CensusCgroup, LeavesTheSleepersClocksAlone) {
  Puppet puppet(
      [] {
        start([] {
          hold(::getpid());
          hold();
        });
        linger();
      },
      join);
  const auto sleeper = static_cast<int>(puppet.go());
  await_sleep(sleeper);
  Watch watch(puppet);
  watch.tick(4).tick();
  // Once it has left, the cgroup no longer tells of it. So it is not looked at until the cgroup is listed again.
  cgroup.release(sleeper);
  puppet.go();
  await_sleep(sleeper);
  EXPECT_EQ(watch.tick(0).cpu(), 0);
  EXPECT_GT(watch.tick(10).cpu(), 0);
}

TEST_P(CensusCgroup, CountsTheChildrenOfAParentThatIgnoresSigchld) {
  Puppet puppet(
      [] {
        std::signal(SIGCHLD, SIG_IGN);
        await(start([] {
          burn(0.05);
          hold();
          burn(0.05);
        }));
        await(start([] { burn(0.1); }));
        hold();
      },
      join);
  without_root([&] {
    Watch watch({.pid = puppet.pid(), .collectors = {{"cpu"}}});
    puppet.go();
    watch.tick();
    puppet.go();
    EXPECT_TRUE(is_about(watch.tick().cpu(), 0.2));
    EXPECT_EQ(watch.notes(), "");
  });
}

TEST_P(CensusCgroup, LosesNothingToRoundingInTheLastRow) {
  Puppet puppet([] { await(start([] { burn(0.057); })); }, join);
  Watch watch(puppet);
  puppet.finish();
  const double truth = puppet.reap();
  EXPECT_NEAR(watch.mark().cpu(), truth, kRounding);
  EXPECT_GE(watch.cpu(), truth - 0.001);
}

TEST_P(CensusCgroup, DoesNotGiveTheTreeANeighboursTime) {
  const Puppet puppet(linger, join);
  Puppet neighbour([&] {
    cgroup.join();
    burn(0.05);
    hold();
    std::signal(SIGCHLD, SIG_IGN);
    await(start([] { burn(0.05); }));
    hold();
  });
  apart([&] {
    Watch watch(puppet);
    for (int step = 0; step < 2; ++step) {
      neighbour.go();
      EXPECT_EQ(watch.mark().cpu(), 0);
    }
  });
}

TEST(CensusLimits, AreTheCgroups) {
  const Cgroup cpu("cpu");
  const Cgroup memory("memory");
  if (!cpu.exists() || !memory.exists()) GTEST_SKIP() << "needs the right to make cgroups of v1";
  cpu.set("cpu.cfs_period_us", 20'000);
  cpu.set("cpu.cfs_quota_us", 2'000);
  memory.set("memory.limit_in_bytes", 200 << 20);
  Puppet puppet(
      [] {
        burn(0.03);
        hold();
      },
      [&] {
        cpu.join();
        memory.join();
      });
  Watch watch(puppet);
  EXPECT_EQ(watch.description().levels.at(Level::kProcess), (Capacity{0.1, 200 << 20}));
  EXPECT_EQ(watch["process.throttled_seconds"], 0);
  puppet.go();
  EXPECT_GT(watch.tick()["process.throttled_seconds"], 0.01);
}

}  // namespace
}  // namespace gauger::profile::rig
