#include "rig.h"

namespace gauger::devices {
namespace {

TEST(NvmlTopology, EveryPairHasItsPathAndItsDirectLinks) {
  Rig rig(R"(
devices:
  - {uuid: z, board: k80, upstream: [h0, s0], nvlinks: {y: 4, u: 2}}
  - {uuid: y, board: k80, upstream: [h0, s0]}
  - {uuid: x, upstream: [h0, s0]}
  - {uuid: w, upstream: [h0, s0, s1]}
  - {uuid: v, upstream: [h0]}
  - {uuid: u, upstream: [h1]}
  - {uuid: t, numa: 1})");
  rig.warm_up();
  EXPECT_EQ(rig[0].facts.links, (std::vector<Link>{{"y", Path::kBoard, 4},
                                                   {"x", Path::kSwitch},
                                                   {"w", Path::kSwitches},
                                                   {"v", Path::kHostBridge},
                                                   {"u", Path::kNumaNode, 2},
                                                   {"t", Path::kSystem}}));
  for (std::size_t peer = 1; peer < rig.size(); ++peer) {
    Link mirrored = rig[0].facts.links.at(peer - 1);
    mirrored.peer_uuid = "z";
    EXPECT_EQ(rig[peer].facts.links.at(0), mirrored);
  }
  EXPECT_EQ(rig[0].telemetry.nvlinks_down, 0);
  EXPECT_FALSE(rig[2].telemetry.nvlinks_down);
  EXPECT_EQ(rig.nvml().errors, 0);
}

TEST(NvmlTopology, GpusOnASwitchReachEachOtherByTheFewerActiveLinks) {
  Rig rig(R"(
devices: [{nvswitch_links: 12}, {nvswitch_links: 12}, {}]
faults: [{kind: nvlink_down, device: 1, count: 3, from: 10s}])");
  rig.warm_up();
  EXPECT_EQ(rig[0].facts.links.at(0).direct_links, 12);
  EXPECT_EQ(rig[0].facts.links.at(1).direct_links, 0);
  rig.await(10s, [&] { return rig[1].telemetry.nvlinks_down == 3 && rig[0].facts.links.at(0).direct_links == 9; });
  EXPECT_EQ(rig[0].telemetry.nvlinks_down, 0);
}

TEST(NvmlTopology, LinksAreDownOnlyIfTheyShouldBeUp) {
  Rig rig(R"(
devices:
  - {name: unbridged, nvswitch_links: 4, counters: {nvlinks_down: 4}}
  - {name: on_fabric, architecture: hopper, nvswitch_links: 4, counters: {nvlinks_down: 4}}
  - {name: once_up, nvswitch_links: 4, counters: {nvlinks_down: {0s: 0, 10s: 4}}}
  - {name: beside_mig, nvlinks: {mig: 4}, counters: {nvlinks_down: {0s: 0, 10s: 4}, memory_unrepairable: {0s: 0, 10s: 1}}}
  - {name: mig, slices: [{profile: 3g.40gb}]})");
  rig.warm_up();
  rig.await(10s, [&] { return rig[2].telemetry.nvlinks_down == 4 && rig[3].telemetry.memory_unrepairable == 1; });
  EXPECT_EQ(rig[0].telemetry.nvlinks_down, 0);
  EXPECT_EQ(rig[1].telemetry.nvlinks_down, 4);
  EXPECT_EQ(rig[3].telemetry.nvlinks_down, 0);
  EXPECT_FALSE(rig[4].telemetry.nvlinks_down);
}

TEST(NvmlTopology, FollowsGpusThatComeAndGo) {
  Rig rig("devices: [{uuid: a}, {uuid: b, until: 10s}, {uuid: c, numa: 1, from: 10s}]");
  rig.warm_up();
  EXPECT_EQ(rig[0].facts.links, (std::vector<Link>{{"b", Path::kNumaNode}}));
  rig.await(10s, [&] { return rig[0].facts.links == std::vector<Link>{{"c", Path::kSystem}}; });
}

TEST(NvmlTopology, AGpuThatHangsLeavesTheOthersTheirFacts) {
  Rig rig(
      "{devices: [{}, {uuid: b}, {uuid: c}], faults: [{kind: hang, device: 0, call: nvmlDeviceGetPowerUsage, until: "
      "1m}]}");
  rig.tick_until(0s, [&] { return rig.size() == 3 && rig[1].read_at && rig[2].read_at; });
  rig.tick_until(150ms, [&] { return !rig[1].warming_up && !rig[2].warming_up; });
  EXPECT_EQ(rig[1].facts.links, (std::vector<Link>{{"c", Path::kNumaNode}}));
  EXPECT_TRUE(rig[1].facts.reports_xids);
  rig.tick_until(1min, [&] { return rig[1].facts.links.size() == 2; });
}

}  // namespace
}  // namespace gauger::devices
