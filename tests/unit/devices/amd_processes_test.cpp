#include "amd_tree.h"
#include "devices/amd_usage.h"
#include "rig.h"

namespace gauger::devices {
namespace {

using Memory = ByPid<std::uint64_t>;
using Use = ByPid<double>;

const std::string kOneMiB = "drm-memory-vram:\t1024 KiB\n";

std::string busy(const std::string& engine, int milliseconds) {
  return "drm-engine-" + engine + ":\t" + std::to_string(milliseconds) + "000000 ns\n";
}

struct AmdProcesses : testing::Test, AmdTree {
  AmdProcesses() {
    add_card(0);
    add_card(1);
  }

  Memory memory_at(Duration time, int card = 0) { return memory_by_pid(tick(time).devices.at(card)); }
  Use use_at(Duration time) { return utilization_by_pid(tick(time).devices.at(0)); }
};

TEST(AmdFdinfo, ReadsMemoryInEachUnitAndUnderEitherName) {
  const std::map<std::string, std::optional<std::uint64_t>> cases{
      {"drm-memory-vram: 5", 5},
      {"drm-memory-vram:\t5 KiB", 5 * 1024},
      {"drm-memory-vram:5 MiB", 5 * kMiB},
      {"drm-total-vram:\t9 MiB\ndrm-resident-vram:\t2 MiB", 2 * kMiB},
      {"drm-memory-vram: 5 GB", {}},
      {"drm-memory-vram: -5 KiB", {}},
      {"drm-memory-vram: 18446744073709551615 MiB", {}},
      {"drm-memory-vram:", {}},
      {"amd-memory-visible-vram: 5", {}}};
  for (const auto& [text, bytes] : cases) EXPECT_EQ(amd::parse_fdinfo(text).vram_bytes, bytes) << text;
}

TEST_F(AmdProcesses, UseIsTheRiseOverTheTimeAndTheCapacity) {
  const auto play = [&](int gfx, int compute, int video) {
    open(10, 3, 0, 1, kOneMiB + busy("gfx", gfx));
    open(11, 3, 0, 2, kOneMiB + busy("compute", compute) + "drm-engine-capacity-compute:\t4");
    open(12, 3, 0, 3, kOneMiB + busy("enc", video) + busy("dec", 2 * video));
    open(13, 3, 0, 4, kOneMiB);
  };
  play(9000, 9000, 1000);
  EXPECT_EQ(use_at(0s), (Use{{10, {}}, {11, {}}, {12, {}}, {13, {}}}));
  EXPECT_TRUE((*this)[0].warming_up);
  play(10'000, 11'000, 1500);
  EXPECT_EQ(use_at(2s), (Use{{10, 0.5}, {11, 0.25}, {12, 0}, {13, {}}}));
  EXPECT_EQ((*this)[0].telemetry.encoder_ratio, 0.25);
  EXPECT_EQ((*this)[0].telemetry.decoder_ratio, 0.5);
  EXPECT_FALSE((*this)[0].warming_up);
  play(20'000, 11'000, 1500);
  EXPECT_EQ(use_at(3s), (Use{{10, 1}, {11, 0}, {12, 0}, {13, {}}}));
}

TEST_F(AmdProcesses, ACountThatStepsBackKeepsTheLarger) {
  open(10, 3, 0, 1, kOneMiB + busy("gfx", 5000));
  tick(0s);
  open(10, 3, 0, 1, kOneMiB + busy("gfx", 4000));
  EXPECT_EQ(use_at(1s), (Use{{10, 0}}));
  open(10, 3, 0, 1, kOneMiB + busy("gfx", 5250));
  EXPECT_EQ(use_at(2s), (Use{{10, 0.25}}));
}

TEST_F(AmdProcesses, EachClientOfEachCardCountsOnce) {
  open(10, 3, 0, 7, kOneMiB);
  open(10, 4, 0, 7, kOneMiB);
  open(10, 5, 0, 8, kOneMiB);
  open(11, 3, 0, 7, kOneMiB);
  open(11, 4, 1, 7, kOneMiB);
  // The login manager keeps the compositor's.
  open(1, 40, 0, 9, kOneMiB, true);
  open(20, 9, 0, 9, kOneMiB, true);
  EXPECT_EQ(memory_at(0s), (Memory{{10, 2 * kMiB}, {20, kMiB}}));
  EXPECT_EQ(memory_by_pid((*this)[1]), (Memory{{11, kMiB}}));
}

TEST_F(AmdProcesses, RocmsMemoryComesFromKfdAndHoldsOnlyTheCardsThatItIsOn) {
  add_kfd_node(1, 0, 500);
  add_kfd_node(2, 0, 501, 1);
  add_kfd_node(3, 1, 600);
  const std::string kfd = "sys/class/kfd/kfd/proc/";
  write({{kfd + "10/vram_500", "2097152"},
         {kfd + "10/vram_501", "1048576"},
         {kfd + "10/vram_600", "0"},
         {kfd + "30/vram_500", "18446744073709547520"},
         {kfd + "30/vram_600", "4096"}});
  open(10, 5, 0, 1, kOneMiB);
  open(10, 6, 1, 2, "drm-memory-vram:\t12 KiB");
  // A child that has inherited it, with a PID that has wrapped.
  open(9, 5, 0, 1, kOneMiB);
  open(20, 3, 0, 3, kOneMiB + busy("gfx", 1000));
  open(21, 3, 0, 4, "drm-memory-vram:\t0 KiB");
  EXPECT_EQ(memory_at(0s), (Memory{{10, 3 * kMiB}, {20, kMiB}}));
  EXPECT_EQ(memory_by_pid((*this)[1]), (Memory{{30, 4096}}));
  EXPECT_EQ(use_at(1s), (Use{{10, {}}, {20, {}}}));
}

TEST_F(AmdProcesses, AClosedOrReusedDescriptorCountsForNothing) {
  for (const int pid : {10, 11, 12}) open(pid, 3, 0, pid, kOneMiB);
  tick(0s);
  EXPECT_EQ(memory_at(100s).size(), 3);
  std::filesystem::remove_all(proc() / "10");
  write({{"proc/11/fdinfo/3", "pos:\t0"}});
  open(12, 3, 1, 99, kOneMiB);
  EXPECT_EQ(memory_at(101s), Memory{});
}

TEST_F(AmdProcesses, AnOldProcessIsLookedIntoSeldomAndANewOneAtOnce) {
  write({{"proc/10/fd/0", ""}});
  tick(0s);
  tick(100s);
  open(10, 3, 0, 1, kOneMiB);
  open(11, 3, 0, 2, kOneMiB);
  EXPECT_EQ(memory_at(101s), (Memory{{11, kMiB}}));
  EXPECT_EQ(memory_at(110s), (Memory{{10, kMiB}, {11, kMiB}}));
}

TEST_F(AmdProcesses, OneWalkServesEveryCard) {
  amd::Census census(sys(), proc());
  const auto first = census.roll_after(nullptr, 0s);
  EXPECT_EQ(census.roll_after(nullptr, 0s), first);
  const auto second = census.roll_after(first, 1s);
  EXPECT_NE(second, first);
  EXPECT_EQ(census.roll_after(first, 1s), second);
}

}  // namespace
}  // namespace gauger::devices
