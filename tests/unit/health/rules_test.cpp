#include <gtest/gtest.h>

#include "health/counters.h"
#include "ward.h"

namespace gauger::health {
namespace {

using T = Telemetry;

struct Edge {
  Figure T::* figure;
  double well;
  double ill;
  std::string incident;
  std::string architecture;
};

TEST(Rules, ALevelOpensPastItsEdgeStaysWhileUnreadAndClearsAtTheEdge) {
  const std::vector<Edge> edges{
      {&T::ecc_double_volatile, 0, 1, "double_bit_ecc failure"},
      {&T::retirement_pending, 0, 1, "retirement_pending warning"},
      {&T::retired_pages_single, 46, 47, "retired_pages failure"},
      {&T::retired_pages_double_past_week, 1, 2, "retiring_fast failure"},
      {&T::remap_pending, 0, 1, "remap_pending warning"},
      {&T::remap_failed, 0, 1, "remap_failed failure"},
      {&T::remapped_rows_uncorrectable, 511, 512, "remapped_rows warning"},
      {&T::memory_unrepairable, 0, 1, "memory_unrepairable failure"},
      {&T::nvlinks_down, 0, 1, "nvlink_down failure"},
      {&T::nvlink_effective_bit_error_rate, 1e-12, 2e-12, "nvlink_bit_errors failure"},
      {&T::nvlink_symbol_bit_error_rate, 15e-255, 1e-253, "nvlink_bit_errors failure", "hopper"},
      {&T::nvlink_symbol_bit_error_rate, 15e-238, 1e-236, "nvlink_bit_errors failure", "blackwell"},
      {&T::nvlink_recoveries_done, 0, 1, "nvlink_recoveries warning"},
      {&T::nvlink_recoveries_failed, 0, 1, "nvlink_recoveries failure"},
      {&T::recovery_action, 0, 1, "recovery_action failure"},
      {&T::recovery_action, 0, 2, "recovery_action failure"},
      {&T::recovery_action, 0, 3, "recovery_action warning"},
      {&T::recovery_action, 0, 4, "recovery_action failure"},
      {&T::recovery_action, 0, 5, "recovery_action warning"},
      {&T::recovery_action, 0, 6, "recovery_action failure"},
      {&T::recovery_action, 0, 7, "recovery_action failure"},
      {&T::recovery_action, 0, 9, "recovery_action warning"},
  };
  for (const Edge& edge : edges) {
    SCOPED_TRACE(edge.incident);
    Ward ward;
    ward.gpu().facts.architecture = edge.architecture;
    for (const auto& figure : kTelemetryFigures) ward.figures().*figure.member = 0;
    ward.figures().retired_pages_double = 16;
    ward.figures().*edge.figure = edge.well;
    EXPECT_EQ(ward.tick(), Lines{});
    ward.figures().*edge.figure = edge.ill;
    ASSERT_EQ(ward.tick(), Lines{edge.incident});
    const Incident opened = ward.seen().incidents[0];
    EXPECT_EQ(ward.seen().readings.health, opened.severity);
    EXPECT_EQ(opened.since, ward.snapshot.time);
    EXPECT_FALSE(opened.evidence.empty() || opened.advice.empty() || opened.clears.empty());
    ward.figures().*edge.figure = std::nullopt;
    ASSERT_EQ(ward.run(1h, 1min), Lines{edge.incident});
    EXPECT_EQ(ward.seen().incidents[0].last_seen, opened.since);
    ward.figures().*edge.figure = edge.well;
    EXPECT_EQ(ward.tick(), Lines{});
    EXPECT_EQ(ward.seen().readings.health, Health::kHealthy);
  }
}

TEST(Rules, FifteenDoubleBitPagesAreNotYetTooMany) {
  Ward ward;
  ward.figures() = {.retired_pages_double = 15, .retired_pages_double_past_week = 15};
  EXPECT_EQ(ward.tick(), Lines{});
}

TEST(Rules, ARiseOpensAndAQuietMinuteClearsAtAnyInterval) {
  const std::vector<Edge> edges{
      {&T::nvlink_flit_crc_errors, 7, 8, "nvlink_crc warning"},
      {&T::nvlink_data_crc_errors, 7, 8, "nvlink_crc warning"},
      {&T::nvlink_replay_errors, 7, 8, "nvlink_errors failure"},
      {&T::nvlink_recovery_errors, 7, 8, "nvlink_errors failure"},
      {&T::nvlink5_errors, 7, 8, "nvlink5_errors failure"},
      {&T::thermal_violation_nanoseconds, 7, 8, "thermal_slowdown warning"},
      {&T::power_violation_nanoseconds, 7, 6e10, "power_cap warning"},
  };
  for (const Edge& edge : edges) {
    for (const Duration interval : {Duration{700ms}, Duration{30s}, Duration{5min}}) {
      SCOPED_TRACE(edge.incident + " every " + format_duration(interval));
      Ward ward;
      ward.figures().*edge.figure = edge.well;
      EXPECT_EQ(ward.run(2 * interval, interval), Lines{}) << "an old total is no rise";
      ward.figures().*edge.figure = edge.ill;
      EXPECT_EQ(ward.tick(interval), Lines{edge.incident});
      EXPECT_EQ(ward.run(59s, interval), Lines{edge.incident});
      EXPECT_EQ(ward.tick(), Lines{});
      ward.figures().*edge.figure = 3;
      EXPECT_EQ(ward.tick(interval), Lines{}) << "a fall is a restart";
    }
  }
}

TEST(Rules, ASlowdownIsNeverLongerThanTheTimeItWasSeenIn) {
  Ward ward;
  ward.figures().thermal_violation_nanoseconds = 0;
  ward.tick();
  ward.figures().thermal_violation_nanoseconds = 62e9;
  ASSERT_EQ(ward.tick(30s), Lines{"thermal_slowdown warning"});
  EXPECT_EQ(ward.seen().incidents[0].evidence, "the clocks were held down by heat for 1m of the last 1m, now at 30 C");
}

TEST(Rules, ARiseIsNotClearedByItsMissingCounterNorMadeByItsReturn) {
  Ward ward;
  ward.figures() = {.nvlink_flit_crc_errors = 5, .nvlink_data_crc_errors = 0};
  ward.tick();
  ward.figures().nvlink_flit_crc_errors = 6;
  ward.tick();
  ward.figures().nvlink_flit_crc_errors.reset();
  EXPECT_EQ(ward.run(5min), Lines{"nvlink_crc warning"});
  ward.figures().nvlink_flit_crc_errors = 6;
  EXPECT_EQ(ward.tick(), Lines{});
}

Lines after_replays(double generation, double lanes, double replays, Duration interval = 1s) {
  Ward ward;
  ward.figures() = {.pcie_generation = generation, .pcie_width = lanes, .pcie_replays = 100};
  ward.tick();
  *ward.figures().pcie_replays += replays;
  return ward.tick(interval);
}

TEST(Rules, TheLimitOfReplaysFollowsTheLinkAndIsForAMinute) {
  const Lines warning{"pcie_replays warning"};
  for (const auto& [generation, lanes, limit] : std::vector<std::array<double, 3>>{
           {1, 16, 3}, {2, 16, 5}, {3, 16, 8}, {4, 16, 16}, {5, 16, 31}, {6, 16, 62}, {7, 16, 62}, {4, 1, 1}}) {
    EXPECT_EQ(after_replays(generation, lanes, limit), Lines{}) << generation;
    EXPECT_EQ(after_replays(generation, lanes, limit + 1), warning) << generation;
  }
  EXPECT_EQ(after_replays(4, 16, 79, 5min), Lines{});
  EXPECT_EQ(after_replays(4, 16, 81, 5min), warning);
  EXPECT_EQ(after_replays(0, 16, 1000), Lines{});
}

TEST(Rules, ReplaysAddUpOverTheMinute) {
  Ward ward;
  ward.figures() = {.pcie_generation = 3, .pcie_width = 16, .pcie_replays = 0};
  for (int i = 0; i <= 8; ++i, ++*ward.figures().pcie_replays) EXPECT_EQ(ward.tick(5s), Lines{});
  ASSERT_EQ(ward.tick(5s), Lines{"pcie_replays warning"});
  EXPECT_EQ(ward.seen().incidents[0].evidence,
            "9 PCIe replays in the last 1m (9 in all); the limit for Gen3 x16 is 8 a minute");
}

TEST(Rules, AHundredCrcErrorsASecondFailAndThenEase) {
  Ward ward;
  ward.figures().nvlink_data_crc_errors = 0;
  ward.tick();
  ward.figures().nvlink_data_crc_errors = 5999;
  ward.tick();
  const Instant since = ward.snapshot.time;
  ward.figures().nvlink_data_crc_errors = 6000;
  EXPECT_EQ(ward.tick(10s), Lines{"nvlink_crc failure"});
  EXPECT_EQ(ward.tick(55s), Lines{"nvlink_crc warning"});
  EXPECT_EQ(ward.seen().incidents[0].since, since);
  ward.tick(5s);
  EXPECT_EQ(ward.news(), (Lines{"nvlink data_crc 5999", "opened nvlink_crc warning", "nvlink data_crc 6000",
                                "opened nvlink_crc failure", "cleared nvlink_crc"}));
}

TEST(Rules, OldLinkErrorsWarnBeforeBlackwellUntilAReset) {
  Ward ward;
  ward.gpu().facts.architecture = "ampere";
  ward.figures().nvlink_replay_errors = 2;
  EXPECT_EQ(ward.tick(), Lines{"nvlink_past_errors warning"});
  ward.figures().nvlink_replay_errors = 0;
  EXPECT_EQ(ward.tick(), Lines{});
  ward.figures().nvlink_replay_errors = 1;
  EXPECT_EQ(ward.tick(), Lines{"nvlink_errors failure"});
  EXPECT_EQ(ward.run(60s), Lines{"nvlink_past_errors warning"});
}

TEST(Rules, LinksMayBeDownUnderMig) {
  Ward ward;
  ward.figures().nvlinks_down = 12;
  ward.add_slice(1, kWhole / 2);
  EXPECT_EQ(ward.tick(), Lines{});
}

TEST(Rules, ASymptomStaysUntilTheDeviceAnswersWithoutIt) {
  using Fabric = Symptoms::Fabric;
  const std::vector<std::pair<Symptoms, Lines>> cases{
      {{.lost = true}, {"lost failure"}},
      {{.reset_required = true}, {"reset_required failure"}},
      {{.inforom_corrupt = true}, {"inforom warning"}},
      {{.power_unreadable = true}, {"power_unreadable warning"}},
      {{.fabric = Fabric::kReady}, {}},
      {{.fabric = Fabric::kStarting}, {"fabric_manager warning"}},
      {{.fabric = Fabric::kNotStarted}, {"fabric_manager failure"}},
      {{.fabric = Fabric::kFailed}, {"fabric_manager failure"}},
      {{.fabric = Fabric::kReady, .fabric_faults = {"a route is unhealthy"}}, {"fabric_health failure"}},
      {{.alarm_level = 1}, {"alarm warning"}},
      {{.alarm_level = 2}, {"alarm failure"}},
      {{.alarm_level = 3, .error_codes = {7, 0x80E01801}},
       {"alarm failure", "error_code 7 warning", "error_code 2162169857 warning"}},
  };
  for (const auto& [symptoms, incidents] : cases) {
    Ward ward;
    ward.gpu().symptoms = symptoms;
    EXPECT_EQ(ward.tick(), incidents);
    ward.gpu().symptoms = {};
    ward.gpu().readings = {};
    EXPECT_EQ(ward.run(1h, 1min), incidents);
    ward.bring_back();
    ward.gpu().symptoms = {.fabric = Fabric::kReady, .alarm_level = 0};
    EXPECT_EQ(ward.tick(), Lines{});
  }
}

TEST(Rules, AFabricThatIsNotReadKeepsItsFaults) {
  Ward ward;
  ward.gpu().symptoms = {.fabric = Symptoms::Fabric::kFailed, .fabric_faults = {"a route is unhealthy"}};
  ward.tick();
  ward.gpu().symptoms = {};
  EXPECT_EQ(ward.tick(), (Lines{"fabric_health failure", "fabric_manager failure"}));
}

TEST(Rules, EvidenceAndAdviceFitTheVendor) {
  const std::vector<std::array<std::string, 3>> cases{
      {"nvidia", "2 double-bit ECC errors", "nvidia-smi --gpu-reset -i 2"},
      {"ascend", "2 double-bit ECC errors", "npu-smi"},
      {"amd", "2 uncorrectable errors", "reboot"},
  };
  for (const auto& [vendor, evidence, advice] : cases) {
    Ward ward;
    ward.gpu().info.vendor = vendor;
    ward.figures() = {.ecc_double_volatile = 2, .retired_pages_single = 70};
    EXPECT_EQ(ward.tick().size(), vendor == "nvidia" ? 2 : 1) << "the limit of pages is NVIDIA's";
    const Incident& incident = ward.seen().incidents.at(0);
    EXPECT_TRUE(incident.evidence.starts_with(evidence)) << incident.evidence;
    EXPECT_NE(incident.advice.find(advice), std::string::npos) << incident.advice;
  }
}

TEST(Counter, KeepsAStepASecondHoweverOftenItIsRead) {
  Counter counter;
  for (int i = 0; i <= 30'000; ++i) counter.read(i, 10ms * i);
  EXPECT_LE(counter.steps_kept(), 61);
  EXPECT_NEAR(counter.rise()->in_window, 6000, 1);
}

}  // namespace
}  // namespace gauger::health
