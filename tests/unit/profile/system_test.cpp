#include <gmock/gmock.h>
#include <unistd.h>

#include "profile/kernel_table.h"
#include "profile/pace.h"
#include "profile/system_collectors.h"
#include "support/scratch.h"

namespace gauger::profile {
namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::ElementsAre;
using testing::IsNan;

class SystemCollectors : public testing::Test {
 protected:
  void open(std::unique_ptr<Collector> (*opener)(const Plan&, const Notify&), std::string_view name) {
    collector = paced(opener(plan, [&](const std::string& text) { notes.push_back(text); }), plan, name);
    collector->describe(description);
  }

  std::vector<double> read(const Tick& tick = {}) {
    std::vector values(description.columns.size(), kUnknown);
    collector->read(tick, values);
    return values;
  }

  test::Scratch root;
  Plan plan{.pid = 7, .levels = {Level::kSystem}, .proc_root = root.path() / "proc", .sys_root = root.path() / "sys"};
  std::vector<std::string> notes;
  Description description;
  std::unique_ptr<Collector> collector;
};

TEST_F(SystemCollectors, CpuTimeLeavesOutIdlingWaitingAndStealing) {
  ASSERT_EQ(::sysconf(_SC_CLK_TCK), 100);
  root.write("proc/stat", "cpu  9 0 0 0 50 0 0 0 0 0\ncpu0 5 0 0 0 0 0 0 0 0 0\ncpu2 4 0 0 0 0 0 0 0 0 0\nintr 1\n");
  open(open_system_cpu, "cpu");
  EXPECT_EQ(description.columns.back().name, "system.cpu2.cpu_seconds");
  EXPECT_THAT(read(), ElementsAre(0, 0, 0, 0));
  // I/O wait falls, CPU 0 goes offline, and CPU 1 comes online.
  root.write("proc/stat", "cpu  109 100 100 999 40 50 50 999 99 99\ncpu1 1 0 0 0 0 0 0\ncpu2 54 0 0 0 0 0 0\n");
  EXPECT_THAT(read(), ElementsAre(4, 0, IsNan(), 0.5));
}

TEST_F(SystemCollectors, BetweenItsTurnsAGaugeHoldsAndAMarkDoesNotShiftThem) {
  plan.collectors = {{"memory", 3s}};
  const auto set_available = [&](int kibibytes) {
    root.write("proc/meminfo",
               "MemTotal:  100 kB\nMemFree: 1 kB\nMemAvailable: " + std::to_string(kibibytes) + " kB\n");
  };
  set_available(99);
  open(open_system_memory, "memory");
  EXPECT_THAT(read({0}), ElementsAre(1024));
  set_available(98);
  EXPECT_THAT(read({1}), ElementsAre(1024));
  EXPECT_THAT(read({1.5, true}), ElementsAre(2048));
  set_available(97);
  EXPECT_THAT(read({2}), ElementsAre(2048));
  EXPECT_THAT(read({2.999}), ElementsAre(3072));
  describe_system(plan, description);
  EXPECT_EQ(description.levels.at(Level::kSystem).memory_bytes, 102'400);
}

std::string disks(const std::vector<std::string>& names, int count) {
  const std::string number = std::to_string(count);
  const std::string numbers = " " + number + " 9 " + number + "0 9 " + number + "00 9 " + number + "000 9 0 9 9\n";
  std::string text;
  for (const std::string& name : names) text.append("   8  0 ").append(name).append(numbers);
  return text;
}

TEST_F(SystemCollectors, OnlyTheDisksAtTheBottomCount) {
  const std::vector<std::string> names{"sda",   "nvme0n1",   "nvme0n10", "nvme1c0n1",   "cciss/c0d0",
                                       "sda1",  "nvme0n1p1", "loop0",    "dm-0",        "md127",
                                       "zram0", "nvme1n1",   "bcache0",  "cciss/c0d0p1"};
  root.write("sys/block/bcache0/slaves/sda1", "");
  root.write("proc/diskstats", disks(names, 1));
  open(open_disks, "io");
  EXPECT_THAT(read(), Each(0));
  root.write("proc/diskstats", disks(names, 2));
  EXPECT_THAT(read(), ElementsAre(5 * 10 * 512, 5 * 1000 * 512, 5, 5 * 100));
}

TEST_F(SystemCollectors, DisksComeAndGoAndBetweenTurnsCountersAreUnknown) {
  plan.collectors = {{"io", 2s}};
  root.write("proc/diskstats", disks({"sda", "sdb"}, 5));
  open(open_disks, "io");
  read({0});
  EXPECT_THAT(read({1}), Each(IsNan()));
  root.write("proc/diskstats", disks({"sdc"}, 70) + disks({"sdb"}, 6));
  EXPECT_EQ(read({2})[2], 1);
  root.write("proc/diskstats", disks({"sdc"}, 72) + disks({"sdb"}, 4));
  EXPECT_EQ(read({4})[2], 1 + 2 + 4);
}

TEST_F(SystemCollectors, TheNetworkLeavesOutLoopbackAndStackedInterfaces) {
  const auto write = [&](const std::string& numbers) {
    std::string text = "Inter-|   Receive  |  Transmit\n face |bytes    packets|bytes    packets\n";
    for (const char* name : {"    lo:", "  eth0:", " bond0:"}) text += name + numbers;
    root.write("proc/7/net/dev", text);
  };
  root.write("sys/class/net/bond0/lower_eth0", "");
  write("10000000 1 0 0 0 0 0 0 1 1 0 0 0 0 0 0\n");
  open(open_network, "network");
  read();
  write("10000500 6 9 9 9 9 9 9 301 4 9 9 9 9 9 9\n");
  EXPECT_THAT(read(), ElementsAre(500, 300, 5, 3));
}

TEST_F(SystemCollectors, AMissingFileIsANoteAndNoZero) {
  open(open_disks, "io");
  EXPECT_THAT(read(), Each(IsNan()));
  EXPECT_THAT(notes, ElementsAre(testing::HasSubstr("proc/diskstats: No such file")));
}

TEST(KernelTable, ReadsAFileThatTheKernelHandsOverPageByPage) {
  KernelTable table("/proc/self/smaps");
  const std::string_view text = table.read();
  EXPECT_GT(text.size(), 8192);
  EXPECT_THAT(std::string(text), testing::HasSubstr("[stack]"));
}

}  // namespace
}  // namespace gauger::profile
