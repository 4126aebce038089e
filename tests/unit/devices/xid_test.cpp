// XIDs from the driver's events and from the kernel's log.
#include <fstream>
#include <thread>

#include "devices/kernel_log_record.h"
#include "devices/pci_address.h"
#include "devices/xid_merger.h"
#include "rig.h"

namespace gauger::devices {
namespace {

using Steady = std::chrono::steady_clock;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

const std::string kTwoGpus = "devices: [{uuid: GPU-a, bus: 59}, {uuid: GPU-b, bus: 202}]\n";

std::string record(const std::string& message, Steady::time_point time = Steady::now()) {
  const auto stamp = std::chrono::floor<std::chrono::microseconds>(time.time_since_epoch());
  return "4,100," + std::to_string(stamp.count()) + ",-;NVRM: " + message + "\n";
}

std::string summary_of(const XidReport& xid) {
  std::string text = xid.device_uuid + " " + std::to_string(xid.code);
  if (xid.instance) text += " GI" + std::to_string(*xid.instance);
  if (xid.pid) text += " pid" + std::to_string(*xid.pid);
  if (xid.earlier) text += " earlier";
  return xid.text.empty() ? text : text + ": " + xid.text;
}

std::vector<std::string> summaries_of(const std::vector<XidReport>& xids) {
  std::vector<std::string> all(xids.size());
  std::ranges::transform(xids, all.begin(), summary_of);
  return all;
}

struct Log {
  test::Scratch scratch;
  std::filesystem::path path = scratch.write("kmsg", "");

  void append(const std::string& text) const { std::ofstream(path, std::ios::app) << text; }
};

TEST(KernelRecord, ReadsEveryForm) {
  const std::map<std::string, std::string> forms{
      {"Xid (PCI:0000:3b:00): 31, pid=42, name=python3, Ch 08, intr 0", " 31 pid42: Ch 08, intr 0"},
      {"Xid (PCI:0000:3b:00): 119, pid='<unknown>', name=<unknown>, Timeout", " 119: Timeout"},
      {"Xid (PCI:0000:3b:00): 79, pid=0, GPU has fallen off the bus.", " 79: GPU has fallen off the bus."},
      {"Xid (0000:3b:00): 14, Channel 00000001", " 14: Channel 00000001"},
      {"Xid (PCI:0000:3b:00.0): 64", " 64"},
      {"Xid (PCI:0000:3b:00 GPU-I:05 GPU-CI:00): 94, pid=7, Contained: CE", " 94 GI5 pid7: Contained: CE"},
      {"Xid (PCI:0000:3b:00): 149, NETIR Fatal XC0 (0x1; 0x2)", " 149: NETIR Fatal XC0 (0x1; 0x2)"},
      {"GPU 0000:3b:00.0: GPU has fallen off the bus.", " 79: GPU has fallen off the bus."},
      {"GPU at 0000:3b:00.0 has fallen off the bus.", " 79: GPU has fallen off the bus."},
      {R"(The NVIDIA GPU 0000:3b:00.0\x0aNVRM: (PCI ID: 10de:26b5) installed in this system has\x0aNVRM: fallen off the bus)",
       " 79: GPU has fallen off the bus."}};
  for (const auto& [message, summary] : forms) {
    const auto xid = xid_in_record("3,17,2500000,-,caller=T1;NVRM: " + message);
    ASSERT_TRUE(xid) << message;
    EXPECT_EQ(summary_of(xid->report), summary);
    EXPECT_EQ(xid->pci_address, pci_address_in("00000000:3B:00.0"));
    EXPECT_EQ(xid->at.time_since_epoch(), 2500ms);
  }
  EXPECT_NE(pci_address_in("0001:3b:00"), pci_address_in("0000:3b:00"));
}

TEST(KernelRecord, TrustsOnlyWhatTheDriverWrote) {
  for (const char* line : {
           "12,1,5,-;NVRM: Xid (PCI:0000:3b:00): 79, written to /dev/kmsg by a program",
           "3,1,5,-;Out of memory: Killed process 7 (NVRM: Xid (PCI:0000:3b:00): 79, x)",
           "6,1,5,-;NVRM: GPU 0:0:0[7]: segfault at 0 in 0000:3b:00.0 fallen off the bus[400000+1000]",
           "4,1,5,-;NVRM: GPU at PCI:0000:3b:00: GPU-b850f46d",
           "4,1,5,-;nvidia-nvswitch3: SXid (PCI:0000:3b:00.0): 12028, Non-fatal",
           " DEVICE=+pci:0000:3b:00.0;NVRM: Xid (PCI:0000:3b:00): 79, x",
           "4,1,99999999999999999,-;NVRM: Xid (PCI:0000:3b:00): 79, x",
           "4,1,5,-;NVRM: Xid (PCI:0000:3b:00): 99999999999, x",
           "4,1,5,-;NVRM: Xid (PCI:0000:3g:00): 79, x",
           "4,1,5,-;NVRM: Xid (PCI:0000:3b",
           "NVRM: Xid (PCI:0000:3b:00): 79, x",
           "",
       }) {
    EXPECT_FALSE(xid_in_record(line)) << line;
  }
}

TEST(XidMerger, AnEchoIsDroppedAndARepeatIsNot) {
  XidMerger merger;
  const auto count = [&](Duration time, const std::vector<HeardXid::Source>& sources, int code = 31) {
    std::vector<HeardXid> heard;
    heard.reserve(sources.size());
    for (const auto source : sources) heard.push_back({.source = source, .report = {.code = code}});
    return merger.merge(heard, {Instant{time}, time}).size();
  };
  using enum HeardXid::Source;
  EXPECT_EQ(count(0s, {kEvent, kEvent, kXidLine}), 2);
  EXPECT_EQ(count(1s, {kXidLine}), 0);
  EXPECT_EQ(count(2s, {kXidLine}), 1);
  EXPECT_EQ(count(2s, {kEvent}, 43), 1);
  EXPECT_EQ(count(20s, {kEvent}), 1) << "too late to be the echo of the line at 2 s";
  EXPECT_EQ(count(40s, {kFallenLine, kEvent, kXidLine}, 79), 1);
  EXPECT_EQ(count(41s, {kFallenLine}, 79), 1);
}

TEST(Xids, EventsNameTheirGpuAndABurstLosesNone) {
  Rig rig(kTwoGpus + R"(
faults:
  - {kind: xid, device: 0, code: 94, instance: 3, from: 2s}
  - {kind: xid, device: 1, code: 13, count: 5000, from: 3s})");
  rig.warm_up();
  EXPECT_EQ(rig.collectors().size(), 2);
  rig.await(2s, [&] { return !rig.xids().empty(); });
  EXPECT_THAT(summaries_of(rig.xids()), ElementsAre("GPU-a 94 GI3"));
  rig.await(3s, [&] { return rig.xids().size() >= 5001; });
  EXPECT_EQ(std::ranges::count(summaries_of(rig.xids()), "GPU-b 13"), 5000);
  EXPECT_EQ(rig.nvml().errors, 0);
}

TEST(Xids, AGpuThatComesBackIsHeardAgain) {
  Rig rig(kTwoGpus + R"(
faults:
  - {kind: lost, device: 0, until: 2s}
  - {kind: error, code: 15, call: nvmlEventSetWait, from: 4s, until: 5s}
  - {kind: lost, device: 0, from: 4s, until: 5s}
  - {kind: xid, device: 0, code: 31, from: 3s}
  - {kind: xid, device: 0, code: 48, from: 6s})");
  rig.warm_up();
  rig.await(2s, [&] { return rig[0].facts.reports_xids; });
  rig.await(3s, [&] { return !rig.xids().empty(); });
  rig.await(4s, [&] { return rig[0].symptoms.lost && !rig[0].facts.reports_xids && !rig[1].facts.reports_xids; });
  rig.await(5s, [&] { return rig[0].facts.reports_xids; });
  rig.await(6s, [&] { return rig.xids().size() == 2; });
  EXPECT_THAT(summaries_of(rig.xids()), ElementsAre("GPU-a 31", "GPU-a 48"));
  rig.await(15s, [&] { return rig[1].facts.reports_xids; });
}

TEST(Xids, TheLogGivesEarlierOnesTheirTimesAndWaitsForWholeLines) {
  const Log log;
  const auto logged_at = Steady::now() - 3s;
  log.append(record("Xid (PCI:0000:ca:00): 48, DBE", logged_at) + " SUBSYSTEM=pci\n" +
             record("Xid (PCI:0000:77:00): 48, of a GPU that is not ours"));
  Rig rig(kTwoGpus + "drivers: {missing_symbols: [nvmlEventSetCreate]}", log.path);
  rig.tick(0s);
  ASSERT_THAT(summaries_of(rig.xids()), ElementsAre("GPU-b 48 earlier: DBE"));
  const auto age = to_instant(1'767'225'600) - rig.xids()[0].time;
  EXPECT_TRUE(age >= 3s && age <= Steady::now() - logged_at) << age.count();
  EXPECT_TRUE(rig[0].facts.reports_xids);

  const std::string line = record("Xid (PCI:0000:3b:00): 31, pid=9, name=a, MMU Fault", logged_at);
  log.append(line.substr(0, line.size() - 5));
  EXPECT_THAT(rig.tick(1s).xids, IsEmpty());
  log.append(line.substr(line.size() - 5) + record("Xid (PCI:0000:3b:00): 13, " + std::string(20'000, 'x')));
  EXPECT_THAT(summaries_of(rig.tick(2s).xids), ElementsAre("GPU-a 31 pid9: MMU Fault"));
  EXPECT_EQ(rig.collectors().back(), (CollectorStatus{"kernel_log", State::kWorking, log.path, 1}));
}

TEST(Xids, OneThatIsHeardBothWaysIsReportedOnce) {
  const Log log;
  Rig rig(kTwoGpus + R"(
faults:
  - {kind: xid, device: 0, code: 79, from: 2s}
  - {kind: xid, device: 0, code: 31, count: 3, from: 2s}
  - {kind: xid, device: 0, code: 45, from: 2500ms})",
          log.path);
  rig.warm_up();
  log.append(record("Xid (PCI:0000:3b:00): 79, pid=5, off") + record("GPU 0000:3b:00.0: GPU has fallen off the bus.") +
             record("Xid (PCI:0000:3b:00): 31, one") + record("Xid (PCI:0000:3b:00): 31, two"));
  rig.tick(2s);
  rig.await(2500ms, [&] { return std::ranges::count(rig.xids(), 45, &XidReport::code) > 0; });
  EXPECT_THAT(summaries_of(rig.xids()),
              UnorderedElementsAre("GPU-a 79 pid5: off", "GPU-a 31: one", "GPU-a 31: two", "GPU-a 31", "GPU-a 45"));
}

TEST(Xids, ALineWaitsForItsGpuToAnswer) {
  const Log log;
  log.append(record("Xid (PCI:0000:3b:00): 119, GSP"));
  Rig rig(kTwoGpus + "faults: [{kind: error, code: 999, device: 0, until: 1s}]", log.path);
  EXPECT_THAT(rig.tick(0s).xids, IsEmpty());
  EXPECT_THAT(summaries_of(rig.tick(1s).xids), ElementsAre("GPU-a 119 earlier: GSP"));
}

TEST(Xids, WhatIsPastTheQueuesLimitIsCounted) {
  const Log log;
  Rig rig(kTwoGpus, log.path);
  rig.tick(0s);
  std::string burst;
  for (std::size_t i = 0; i < XidQueue::kLimit + 7; ++i) burst += record("Xid (PCI:0000:3b:00): 13, x");
  log.append(burst);
  EXPECT_EQ(rig.tick(1s).xids.size(), XidQueue::kLimit);
  EXPECT_EQ(rig.collectors().back().errors, 7);
}

TEST(Xids, ALogThatCannotBeReadIsAbsentAndTriedAgain) {
  const test::Scratch scratch;
  const std::string no_events = kTwoGpus + "faults: [{kind: unsupported, call: nvmlDeviceRegisterEvents}]";
  for (const auto& [path, reason] : std::map<std::filesystem::path, std::string>{
           {"/dev/zero", "neither"}, {scratch.path(), "neither"}, {scratch.path() / "kmsg", "No such file"}}) {
    Rig rig(no_events, path);
    rig.warm_up();
    EXPECT_EQ(rig.collectors().back().state, State::kAbsent);
    EXPECT_THAT(rig.collectors().back().detail, HasSubstr(reason));
    EXPECT_FALSE(rig[0].facts.reports_xids);
  }
  Rig rig(no_events, scratch.path() / "kmsg");
  rig.tick(0s);
  scratch.write("kmsg",
                record("Xid (PCI:0000:3b:00): 13, old", Steady::now() - 1s) + record("Xid (PCI:0000:3b:00): 31, new"));
  EXPECT_THAT(summaries_of(rig.tick(10s).xids), ElementsAre("GPU-a 13 earlier: old", "GPU-a 31: new"));
}

TEST(Xids, AMonitorThatClosesLeavesNoThreadAndNoDescriptor) {
  const auto held = [] {
    const auto count = [](const char* folder) {
      return std::distance(std::filesystem::directory_iterator(folder), {});
    };
    return std::pair{count("/proc/self/task"), count("/proc/self/fd")};
  };
  const auto [threads, descriptors] = held();
  // Only the real log has a thread to follow it. Where we may not read it, it is absent.
  for (int round = 0; round < 10; ++round) {
    Rig rig(kTwoGpus, "/dev/kmsg");
    rig.tick(0s);
    if (round % 4 == 0) rig.warm_up();
    EXPECT_EQ(rig.collectors().back().errors, 0);
  }
  const auto deadline = Steady::now() + 60s;
  while (held().first > threads || held().second > descriptors) {
    ASSERT_LT(Steady::now(), deadline);
    std::this_thread::sleep_for(10ms);
  }
}

}  // namespace
}  // namespace gauger::devices
