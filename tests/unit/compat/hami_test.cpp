// HAMi's page, and dcgm-exporter's pod labels, on made-up snapshots.
#include <gmock/gmock.h>

#include "base/error.h"
#include "base/manual_clock.h"
#include "base/text.h"
#include "compat/exporter_kubelet.h"
#include "compat/hami_metrics.h"

namespace gauger::compat {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr std::uint64_t kHbm = std::uint64_t{64} << 30;

Device chip(int index, std::vector<Tenant> tenants = {}) {
  return {.info = {.uuid = "chip" + std::to_string(index), .index = index, .vendor = "ascend", .model = "Ascend 910B3"},
          .readings = {.memory_used_bytes = kHbm, .utilization_ratio = 0.58},
          .tenants = std::move(tenants)};
}

Device vnpu_of(const Device& parent, std::vector<Tenant> tenants) {
  Device slice{.info = parent.info, .readings = {.memory_used_bytes = 7}, .tenants = std::move(tenants)};
  slice.info.parent_uuid = std::exchange(slice.info.uuid, parent.info.uuid + "/100");
  slice.info.fraction = kWhole / 4;
  return slice;
}

Tenant pod(const std::string& name, std::vector<ContainerUse> containers, Seconds since = 1) {
  return {.run = {.owner = {.namespace_name = "ns", .pod = name, .pod_uid = name + std::to_string(since)}},
          .share = kWhole / 4,
          .since = since,
          .containers = std::move(containers)};
}

// The lines of the page that begin so, without that beginning.
std::vector<std::string> hami(std::vector<Device> devices, std::string_view start) {
  const std::string page = hami_metrics_page({.devices = std::move(devices)});
  std::vector<std::string> lines;
  for (const std::string_view line : split(page, '\n')) {
    if (line.starts_with(start)) lines.emplace_back(line.substr(start.size()));
  }
  return lines;
}

std::string of(const std::string& container, const std::string& pod_name, int chip_index, int position,
               const std::string& value) {
  return "{container=\"" + container + "\",device_uuid=\"chip" + std::to_string(chip_index) +
         R"(",namespace="ns",pod=")" + pod_name + "\",vdevice_index=\"" + std::to_string(position) + "\"} " + value;
}

constexpr std::string_view kUsed = "hami_vgpu_memory_used_bytes";
constexpr std::string_view kBusy = "hami_container_device_utilization_ratio";

TEST(HamiMetrics, AChipHasTheDriversFiguresWhateverItsContainersUse) {
  const Device board = chip(3, {pod("small", {{.name = "main", .memory_bytes = 1}})});
  const std::string labels = R"({device_index="3",device_type="Ascend-910B3",device_uuid="chip3"} )";
  EXPECT_THAT(hami({board, vnpu_of(board, {})}, "hami_host_gpu_"),
              ElementsAre("memory_used_bytes" + labels + "68719476736", "utilization_ratio" + labels + "58"));
}

TEST(HamiMetrics, AFailedReadingIsLeftOutAndCostsNoOtherChip) {
  Device lost = chip(0, {pod("a", {{.name = "main", .memory_limit_bytes = 9}})});
  lost.readings = {};
  EXPECT_THAT(hami({lost}, "hami_"), ElementsAre("vgpu_memory_limit_bytes" + of("main", "a", 0, 0, "9")));
  EXPECT_EQ(hami({lost, chip(1)}, "hami_host_").size(), 2U);
}

TEST(HamiMetrics, AnIdleHolderHasItsLimitAndNoMadeUpSeries) {
  const ContainerUse idle{.name = "main", .memory_limit_bytes = 9, .memory_bytes = 0, .utilization_ratio = 0};
  EXPECT_THAT(hami({chip(0, {pod("a", {idle})})}, "hami_vgpu_memory_"),
              ElementsAre("limit_bytes" + of("main", "a", 0, 0, "9"), "used_bytes" + of("main", "a", 0, 0, "0")));
}

TEST(HamiMetrics, EachContainerHasOneSeriesForEachOfItsOwnChips) {
  const Device first = chip(0, {pod("a", {{.name = "init", .memory_bytes = 1}, {.name = "tp", .memory_bytes = 2}})});
  const Device second = chip(1, {pod("a", {{.name = "tp", .position = 1, .memory_bytes = 3}})});
  EXPECT_THAT(hami({first, second}, kUsed),
              ElementsAre(of("init", "a", 0, 0, "1"), of("tp", "a", 0, 0, "2"), of("tp", "a", 1, 1, "3")));
}

TEST(HamiMetrics, TheContainersOfAChipAddUpToItsUtilisation) {
  const Device board = chip(0, {pod("a", {{.name = "main", .utilization_ratio = 0.29}}),
                                pod("b", {{.name = "main", .utilization_ratio = 0.09}})});
  const Device slice = vnpu_of(board, {pod("c", {{.name = "main", .utilization_ratio = 0.8}})});
  EXPECT_THAT(hami({board, slice}, kBusy),
              ElementsAre(of("main", "a", 0, 0, "29"), of("main", "b", 0, 0, "9"), of("main", "c", 0, 0, "20")));
}

TEST(HamiMetrics, OfTwoPodsWithOneNameTheLaterIsShown) {
  const Tenant old = pod("a", {{.name = "main", .memory_bytes = 5}}, 1);
  const Tenant fresh = pod("a", {{.name = "main", .memory_bytes = 2}}, 2);
  EXPECT_THAT(hami({chip(0, {old, fresh})}, kUsed), ElementsAre(of("main", "a", 0, 0, "2")));
  EXPECT_THAT(hami({chip(0, {fresh}), vnpu_of(chip(0), {old})}, kUsed), ElementsAre(of("main", "a", 0, 0, "2")));
}

TEST(HamiMetrics, OtherVendorsAndNamelessPodsAreLeftOut) {
  Device gpu = chip(0, {pod("a", {{.name = "main", .memory_bytes = 1}})});
  gpu.info.vendor = "nvidia";
  EXPECT_THAT(hami({gpu}, "hami_"), IsEmpty());
  EXPECT_THAT(hami({chip(0, {pod("", {{.name = "main", .memory_bytes = 1}})})}, kUsed), IsEmpty());
}

std::vector<std::string> labels_on_first(const Snapshot& snapshot, std::vector<PodOnDevice> pods) {
  const Device& board = snapshot.devices.front();
  std::vector<std::string> texts;
  for (const auto& labels : pods_on(snapshot, std::move(pods), {.names_all = true})({&board, &board})) {
    texts.push_back(labels.text());
  }
  return texts;
}

TEST(PodLabels, AChipNamesItsHoldersAndThoseOfItsVnpus) {
  Tenant intruder = pod("intruder", {});
  intruder.share = 0;
  const Device board = chip(0, {pod("two", {{.name = "init"}, {.name = "main"}}), intruder});
  const Snapshot snapshot{
      .devices = {board, vnpu_of(board, {pod("one", {{.name = "main"}}, 1), pod("one", {{.name = "main"}}, 2)})}};
  EXPECT_THAT(labels_on_first(snapshot, pods_that_hold(snapshot)),
              ElementsAre(R"(container="main",namespace="ns",pod="one")", R"(namespace="ns",pod="two")"));
}

TEST(PodLabels, APodsOwnAreBounded) {
  PodOnDevice many{.device_uuid = "chip0"};
  for (int number = 0; number < 500; ++number) many.labels["key" + std::to_string(number)] = "v";
  EXPECT_EQ(split(labels_on_first({.devices = {chip(0)}}, {many}).at(0), ',').size(), kMostPodLabels);
}

TEST(PodLabels, TheyOutlastAnAbsentKubeletByAMinute) {
  ManualClock clock{Instant{}};
  bool is_away = false;
  const auto ask = [&]() -> std::vector<kubelet::Assignment> {
    if (is_away) throw Error("it is away");
    return {{"ns", "a", "main", "nvidia.com/gpu", "chip0"}};
  };
  KubeletPods pods({}, ask, nullptr, clock);
  const Snapshot snapshot{.devices = {chip(0)}};
  pods.refresh();
  is_away = true;
  clock.advance(KubeletPods::kKeptFor);
  pods.refresh();
  EXPECT_EQ(pods.on(snapshot).size(), 1U);
  EXPECT_THAT(pods.troubles(), ElementsAre("kubelet: it is away"));
  clock.advance(Duration{1});
  EXPECT_THAT(pods.on(snapshot), IsEmpty());
}

}  // namespace
}  // namespace gauger::compat
