// The stand-ins are as strict as the vendors' libraries, so that a client's mistakes show.
#include "sim/dcmi/api.h"
#include "stand_ins.h"

namespace gauger::sim {
namespace {

using namespace std::chrono_literals;

constexpr auto kScenario = R"(
drivers: {process_layout: r535, missing_symbols: [nvmlInitWithFlags]}
devices:
  - {}
  - {slices: [{profile: 3g.40gb, until: 1s}, {profile: 1g.10gb}]}
  - {vendor: ascend, model: 910B4, card: 40}
processes: [{device: 0, pid: 11}, {device: 0, pid: 22}]
faults:
  - {kind: xid, code: 13, device: 0}
  - {kind: xid, code: 31, device: 0, from: 5s, period: 10s}
  - {kind: xid, code: 45, device: 0, from: 5s}
  - {kind: xid, code: 79, device: 1, from: 6s})";

struct StandIn : Playing {
  StandIn() : Playing(kScenario) {}
};

TEST_F(StandIn, NvmlCountsItsStarts) {
  unsigned count = 0;
  EXPECT_EQ(NVML(nvmlDeviceGetCount_v2)(&count), 1);
  NVML(nvmlInit_v2)();
  NVML(nvmlInit_v2)();
  NVML(nvmlShutdown)();
  EXPECT_EQ(NVML(nvmlDeviceGetCount_v2)(&count), 0);
  NVML(nvmlShutdown)();
  EXPECT_EQ(NVML(nvmlDeviceGetCount_v2)(&count), 1);
}

TEST_F(StandIn, NvmlWantsTheSizeInAVersion) {
  nvml::MemoryV2 memory{.version = 2};
  EXPECT_EQ(NVML(nvmlDeviceGetMemoryInfo_v2)(gpu(0), &memory), 25);
}

TEST_F(StandIn, EarlyR535LacksASymbolAndWritesLongEntries) {
  EXPECT_EQ(NVML(nvmlInitWithFlags), nullptr);
  EXPECT_EQ(NVML(nvmlDeviceGetRunningProcessDetailList), nullptr);
  EXPECT_NE(NVML(nvmlDeviceGetConfComputeMemSizeInfo), nullptr);
  unsigned count = 0;
  EXPECT_EQ(NVML(nvmlDeviceGetComputeRunningProcesses_v3)(gpu(0), &count, nullptr), 7);
  ASSERT_EQ(count, 2);
  alignas(8) unsigned words[16]{};
  NVML(nvmlDeviceGetComputeRunningProcesses_v3)(gpu(0), &count, reinterpret_cast<nvml::ProcessInfoV2*>(words));
  EXPECT_EQ(words[0], 11);
  EXPECT_EQ(words[32 / sizeof(unsigned)], 22);
}

TEST_F(StandIn, AMigHandleDiesWithItsInstance) {
  const nvml::Handle* slice = nullptr;
  EXPECT_EQ(NVML(nvmlDeviceGetMigDeviceHandleByIndex)(gpu(1), 1, &slice), 6);
  ASSERT_EQ(NVML(nvmlDeviceGetMigDeviceHandleByIndex)(gpu(1), 0, &slice), 0);
  nvml::Memory memory{};
  EXPECT_EQ(NVML(nvmlDeviceGetMemoryInfo)(slice, &memory), 0);
  clock.advance(1s);
  EXPECT_EQ(NVML(nvmlDeviceGetMemoryInfo)(slice, &memory), 2);
}

TEST_F(StandIn, XidsComeOnceInOrderAndOnlyAfterRegistering) {
  const nvml::Handle* watched = gpu(0);
  nvml::EventSet* set = nullptr;
  ASSERT_EQ(NVML(nvmlEventSetCreate)(&set), 0);
  clock.advance(1s);
  EXPECT_EQ(NVML(nvmlDeviceRegisterEvents)(watched, 0x8, set), 0);
  EXPECT_EQ(NVML(nvmlDeviceRegisterEvents)(gpu(1), 0x8 | 0x2, set), 3);
  clock.advance(20s);
  std::vector<unsigned long long> xids;
  nvml::EventData event{};
  while (NVML(nvmlEventSetWait_v2)(set, &event, 0) == 0 && xids.size() < 10) xids.push_back(event.eventData);
  EXPECT_EQ(xids, (std::vector<unsigned long long>{31, 45, 31}));
  EXPECT_EQ(event.device, watched);
  EXPECT_EQ(NVML(nvmlEventSetWait_v2)(set, &event, 1), 10);
  NVML(nvmlEventSetFree)(set);
}

TEST_F(StandIn, DcmiWantsItsOwnFamilyTheCardsIdAndExactSizes) {
  EXPECT_EQ(DCMI(dcmiv2_init)(), -8255);
  ASSERT_EQ(DCMI(dcmi_init)(), 0);
  int celsius = 0;
  EXPECT_EQ(DCMI(dcmi_get_device_temperature)(0, 0, &celsius), -8007);
  EXPECT_NE(celsius, 0) << "a failed call spoils its output";
  EXPECT_EQ(DCMI(dcmi_get_device_temperature)(40, 0, &celsius), 0);
  dcmi::MemoryInfo ddr{};
  EXPECT_EQ(DCMI(dcmi_get_device_memory_info_v3)(40, 0, &ddr), -8255);
  char buffer[512];
  unsigned size = sizeof buffer;
  EXPECT_EQ(DCMI(dcmi_get_device_info)(40, 0, 52, 1, buffer, &size), -8001);
}

}  // namespace
}  // namespace gauger::sim
