#include "host/usage_text.h"

#include <gtest/gtest.h>

#include "host/cgroup_files.h"
#include "support/scratch.h"

namespace gauger::host {
namespace {

namespace fs = std::filesystem;
using namespace std::literals;

TEST(Family, HasTheKinAndTheReapedChildren) {
  const auto family = parse_family(
      "7 (a) X 1 (b) S 5 6 4 0 -1 4194304 82 30 0 2 1 1 150 25 20 0 1 0 812345 2703360 287 18446744073709551615 "
      "94111 94222 140737 0 0 0 0 65540 0 0 0 0 17 1 0 0 0 0 0\n");
  EXPECT_EQ(family->parent, 5);
  EXPECT_EQ(family->process_group, 6);
  EXPECT_EQ(family->session, 4);
  EXPECT_EQ(family->reaped_faults, 32U);
  EXPECT_EQ(family->reaped_cpu, 1750ms);
  EXPECT_TRUE(family->ignores_children);
  EXPECT_FALSE(family->being_reaped);
  EXPECT_FALSE(parse_family("7 (a) S 5"));
}

TEST(Family, HoldsFiguresAtTheEdgeOfTheirTypes) {
  const std::string most = " 9223372036854775807";
  const auto family =
      parse_family("7 (a) S 7258118400 6 4 0 -1 0 0" + most + " 0" + most + " 1 1" + most + most + " 20 0 1 0 9");
  EXPECT_EQ(family->parent, 0);
  EXPECT_EQ(family->reaped_faults, UINT64_MAX - 1);
  EXPECT_GT(family->reaped_cpu, CpuTime::max() - 1s);
  EXPECT_EQ(parse_family("7 (a) S 5 6 4 0 -1 0 0 0 0 0 1 1 -150 25 20 0 1 0 9")->reaped_cpu, 250ms);
}

TEST(UsageText, HasNoNegativeCounts) {
  EXPECT_FALSE(parse_io("syscr: 3\nsyscw: -4\nread_bytes: 1\nwrite_bytes: 2\n"));
  EXPECT_FALSE(parse_resident_pages("660 -1 261\n"));
  EXPECT_FALSE(parse_labelled("Pss: -5 kB\n", "Pss:"));
}

TEST(Io, IsOfStorageAndNotOfWhatWasCancelled) {
  const auto text = "rchar: 9\nwchar: 8\nsyscr: 3\nsyscw: 4\nread_bytes: 1\ncancelled_write_bytes: 7\nwrite_bytes: 2\n";
  EXPECT_EQ(parse_io(text), (Io{{1, 2, 3, 4}}));
  EXPECT_FALSE(parse_io(""));
  EXPECT_FALSE(parse_io("syscr: 3\nsyscw: 4\nread_bytes: 1\nwrite_bytes:"));
}

TEST(UsageText, GivesSingleFigures) {
  EXPECT_EQ(parse_resident_pages("660 287 261 5 0 89 0\n"), 287);
  EXPECT_FALSE(parse_resident_pages(""));
  EXPECT_EQ(parse_last_pid("0.09 0.43 1.09 1/145 29030\n"), 29030);
  EXPECT_FALSE(parse_last_pid("0.00 0.00 0.00 0/0 0\n"));
  EXPECT_EQ(parse_labelled("Rss: 9 kB\nSwapPss: 1 kB\nPss:     5 kB\n", "Pss:"), 5);
  EXPECT_FALSE(parse_labelled("Max address space   unlimited   unlimited   bytes\n", "Max address space"));
}

TEST(Rank, IsTheInnermostLaunchers) {
  EXPECT_EQ(parse_rank("SLURM_PROCID=1\0LOCAL_RANK=2\0RANK=6\0"sv), 6);
  EXPECT_EQ(parse_rank("RANK=high\0PMIX_RANK=0\0"sv), 0);
  EXPECT_FALSE(parse_rank("LOCAL_RANK=2\0NOTE=RANK=1\0RANK=-1\0"sv));
}

TEST(Mounts, LeadToACgroupsFolders) {
  const auto mounts = parse_mounts(
      "22 1 0:5 / /proc rw shared:3 - proc proc rw,hidepid=invisible\n"
      "37 36 0:33 /docker/a /sys/fs/cgroup/cpu,cpuacct ro master:1 - cgroup cgroup rw,cpu,cpuacct\n"
      "46 36 0:42 / /my\\040groups rw - cgroup2 cgroup2 rw\n");
  const auto cgroups = "3:cpuset:/\n2:cpu,cpuacct:/docker/a\n0::/x:y/z\n";
  EXPECT_EQ(cgroup_folders(mounts, cgroups, "cpuacct"), std::vector<fs::path>{"/sys/fs/cgroup/cpu,cpuacct"});
  EXPECT_EQ(cgroup_folders(mounts, cgroups, ""),
            (std::vector<fs::path>{"/my groups/x:y/z", "/my groups/x:y", "/my groups"}));
  EXPECT_TRUE(cgroup_folders(mounts, cgroups, "cpuset").empty());
  EXPECT_TRUE(cgroup_folders(mounts, "2:cpu:/docker/b\n", "cpu").empty());
  EXPECT_TRUE(cgroup_folders(mounts, "0::/../other\n", "").empty());
  EXPECT_TRUE(hides_processes(mounts, "/proc"));
  EXPECT_FALSE(hides_processes(parse_mounts("22 1 0:5 / /proc rw - proc proc rw\n"), "/proc"));
}

TEST(CgroupLimits, AreTheTightestOnTheWayUpOrFromTheJobUp) {
  const test::Scratch root;
  root.write("cpu.max", "max 100000\n");
  root.write("job_7/cpu.max", "250000 100000\n");
  root.write("job_7/cpu.stat", "usage_usec 9\nnr_throttled 2\nthrottled_usec 1500\n");
  root.write("job_7/cpuset.cpus.effective", "0-3,8\n");
  root.write("job_7/memory.max", "8000\n");
  root.write("job_7/step_0/cpu.max", "400000 100000\n");
  root.write("job_7/step_0/memory.max", "2000\n");
  root.write("job_7/step_0/task_0/memory.max", "max\n");
  const std::vector<Mount> mounts{{"/", root.path(), "cgroup2"}};
  const auto own = read_cgroup_limits(mounts, "0::/job_7/step_0/task_0\n", LimitsOf::kProcess);
  EXPECT_EQ(own.quota_cpus, 2.5);
  EXPECT_EQ(own.throttling->read(), 1500us);
  EXPECT_EQ(own.memory_bytes, 2000U);
  const auto job = read_cgroup_limits(mounts, "0::/job_7/step_0/task_0\n", LimitsOf::kItsJob);
  EXPECT_EQ(job.memory_bytes, 8000U);
  EXPECT_EQ(job.cpuset_cpus, 5);
  EXPECT_FALSE(read_cgroup_limits(mounts, "0::/\n", LimitsOf::kProcess).throttling);
}

TEST(CgroupLimits, AreUnknownWhereAFileMakesNoSense) {
  const test::Scratch root;
  const auto limits = [&] { return read_cgroup_limits({{"/", root.path(), "cgroup2"}}, "0::/", LimitsOf::kProcess); };
  for (const auto* list : {"0-3,8,10-0", "0-2147483647", "0-3,0-3"}) {
    root.write("cpuset.cpus.effective", list);
    EXPECT_FALSE(limits().cpuset_cpus) << list;
  }
  root.write("cpu.max", "1e308 1e-308");
  EXPECT_FALSE(limits().quota_cpus);
  root.write("cpu.stat", "usage_usec 9223372036854775807\n");
  EXPECT_FALSE(CgroupClock::usage(root.path(), true).read());
}

}  // namespace
}  // namespace gauger::host
