#include <gtest/gtest.h>
#include <unistd.h>

#include <deque>

#include "profile/census_demand.h"
#include "profile/census_totals.h"
#include "support/scratch.h"

namespace gauger::profile::census {
namespace {

class CensusRanks : public testing::Test {
 protected:
  Process& launch(int rank, Process* parent = nullptr) {
    Process& process = processes_.emplace_back(proc_, static_cast<int>(processes_.size()) + 1, Family{}, Counters{});
    process.standing = {.own = set_of(Level::kProcess), .rank = rank};
    process.parent = parent;
    totals_.enter(process);
    return process;
  }
  std::size_t ranks_after_tick() {
    totals_.end_tick();
    return totals_.of(set_of(Level::kProcess)).ranks.size();
  }

  Proc proc_{"/proc", 0};
  std::deque<Process> processes_;
  Totals totals_;
};

TEST_F(CensusRanks, OneThatHasEndedIsIdleWhileItsPeersWork) {
  const Process& slow = launch(0);
  const Process& quick = launch(1);
  EXPECT_EQ(ranks_after_tick(), 2);
  totals_.leave(quick);
  EXPECT_EQ(ranks_after_tick(), 2);
  totals_.leave(slow);
  totals_.enter(slow);
  totals_.add_cpu(slow.standing.own, CpuTime{5}, 0, true);
  EXPECT_EQ(ranks_after_tick(), 2);
  EXPECT_EQ(totals_.of(slow.standing.own).busiest_rank, CpuTime{5});
  EXPECT_EQ(totals_.of(slow.standing.own).idlest_rank, CpuTime{0});
  totals_.leave(slow);
  EXPECT_EQ(ranks_after_tick(), 0);
}

TEST_F(CensusRanks, ALaterLaunchStartsAnew) {
  const Process& first = launch(0);
  const Process& second = launch(1);
  EXPECT_EQ(ranks_after_tick(), 2);
  launch(0);
  totals_.leave(first);
  totals_.leave(second);
  EXPECT_EQ(ranks_after_tick(), 1);
}

TEST_F(CensusRanks, TheScriptThatStartedThemIsNoPeer) {
  const Process& worker = launch(1, &launch(0));
  EXPECT_EQ(ranks_after_tick(), 2);
  totals_.leave(worker);
  EXPECT_EQ(ranks_after_tick(), 1);
}

TEST(CensusDemand, ComesFromTheWaitsOfALoopAndNotFromThoseOfWakingUp) {
  const auto after_turns = [](int turns) {
    const test::Scratch scratch;
    const std::string file = std::to_string(::getpid()) + "/schedstat";
    const Proc proc(scratch.path(), 0);
    Demand demand;
    scratch.write(file, "0 0 0\n");
    demand.follow(proc, ::getpid(), 0);
    scratch.write(file, "40000000 900000000 " + std::to_string(turns) + "\n");
    demand.follow(proc, ::getpid(), 1);
    return demand.cpus();
  };
  EXPECT_GT(after_turns(10), 0);
  EXPECT_FALSE(is_known(after_turns(1000)));
}

}  // namespace
}  // namespace gauger::profile::census
