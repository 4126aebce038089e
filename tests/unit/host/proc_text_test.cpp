#include "host/proc_text.h"

#include <gtest/gtest.h>

#include "host/helpers.h"

namespace gauger::host {
namespace {

constexpr std::string_view kAfterName =
    ") R 6880 6887 6880 0 -1 4194304 82 0 0 0 0 0 0 0 20 0 3 0 812345 2703360 287 18446744073709551615 "
    "94111 94222 140737 0 0 0 0 0 0 0 0 0 17 1 0 0 0 0 0 94333 94444 94555 140801 140802 140803 140804 0\n";

TEST(Stat, SurvivesAnyName) {
  for (const std::string name : {"python", "", "a b", ") Z 1 2 3 (", "((", "x\n) S 0\n", "\xff\x1b"}) {
    const Stat expected{.name = name, .parent = 6880, .threads = 3, .start_ticks = 812345, .stack_address = 140737};
    EXPECT_EQ(parse_stat(("6887 (" + name).append(kAfterName)), expected) << name;
  }
}

TEST(Stat, KnowsKernelThreadsAndTheDead) {
  EXPECT_TRUE(parse_stat("2 (kthreadd) S 0 0 0 0 -1 2129984 0 0 0 0 0 0 0 0 20 0 1 0 14 0 0")->kernel_thread);
  EXPECT_TRUE(parse_stat("9 (a) Z 1 9 9 0 -1 4227084 0 0 0 0 0 0 0 0 20 0 1 0 14 0 0")->ended());
  EXPECT_FALSE(parse_stat("9 (a) Z 1 9 9 0 -1 4227084 0 0 0 0 0 0 0 0 20 0 2 0 14 0 0")->ended());
}

TEST(Stat, RefusesWhatIsCutShort) {
  for (const auto* text : {"", "1", "1 (a", "1 )a( S", "1 a) S", "1 (a)", "1 (a) S 0 0 0 0 -1 0 0 0"}) {
    EXPECT_FALSE(parse_stat(text)) << text;
  }
}

TEST(Status, GivesTheRealUser) {
  EXPECT_EQ(parse_real_uid("Name:\tx\\nUid:\t0\t0\nState:\tR\nUid:\t1000\t0\t0\t0\nGid:\t5\t5\t5\t5\n"), 1000U);
  EXPECT_EQ(parse_real_uid("Name:\tUid:\t0\t\n"), std::nullopt);
}

TEST(StepDaemonTitle, GivesTheJob) {
  EXPECT_EQ(parse_step_daemon_title("slurmstepd: [2.batch]"), "2");
  EXPECT_EQ(parse_step_daemon_title("slurmstepd: [67108864.0 stepmgr]"), "67108864");
  EXPECT_EQ(parse_step_daemon_title("slurmstepd: [sEKNKTV3WPV500.0]"), "");
  EXPECT_EQ(parse_step_daemon_title("/usr/sbin/slurmstepd infinity"), "");
}

TEST(Helpers, AreKnownByNameAndByPath) {
  for (const auto* name : {"Xorg", "gnome-shell", "nvidia-cuda-mps", "nvidia-persiste"}) {
    EXPECT_TRUE(is_helper_name(name)) << name;
  }
  for (const auto* name : {"", "python", "Xorg2", "nvidia"}) EXPECT_FALSE(is_helper_name(name)) << name;
  for (const auto* path : {"/usr/lib/xorg/Xorg", "/usr/bin/gnome-shell"}) {
    EXPECT_TRUE(is_helper_path(path)) << path;
  }
  for (const auto* path : {"", "/home/user1/usr/Xorg", "/usr/bin/python3"}) EXPECT_FALSE(is_helper_path(path)) << path;
}

}  // namespace
}  // namespace gauger::host
