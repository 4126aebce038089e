#include <gtest/gtest.h>

#include <random>

#include "unit/engine/node.h"

namespace gauger::test {
namespace {

class Stays : public testing::Test, public Node {
 protected:
  Stays() { add_device("gpu").readings.power_watts = 100; }

  Telemetry& telemetry() { return device("gpu").telemetry; }
  ProcessFigures figures(int pid) { return present(pid).at(0).figures; }
  void start(int pid, const std::string& user, double load) {
    start_process("gpu", {.pid = pid, .utilization_ratio = load}, {{.user = user}});
  }
};

TEST_F(Stays, OwnersPayByShareAndTheirProcessesByUse) {
  set_utilization("gpu", 0.8);
  start(1, "vision", 0.3);
  start(2, "vision", 0.1);
  start(3, "speech", 0.4);
  run_for(100);
  EXPECT_DOUBLE_EQ(*figures(1).energy_joules, 3750);
  EXPECT_DOUBLE_EQ(*figures(2).energy_joules, 1250);
  EXPECT_DOUBLE_EQ(*figures(3).energy_joules, 5000);
  EXPECT_DOUBLE_EQ(*figures(1).utilization_ratio, 0.3);
  EXPECT_DOUBLE_EQ(*figures(1).device_utilization_ratio, 0.8);
}

TEST_F(Stays, TheEnergyOfAllProcessesIsThatOfTheBooks) {
  std::mt19937 random(3);  // NOLINT(cert-msc32-c,cert-msc51-cpp): it is to repeat.
  for (int pid = 1; pid <= 200; ++pid) {
    start(pid, "u" + std::to_string(random() % 3), static_cast<double>(random() % 3) / 10);
    if (pid > 5) end_process(pid - 1 - static_cast<int>(random() % 5));
    set_utilization("gpu", static_cast<double>(random() % 10) / 10);
    run_for(10);
  }
  for (int pid = 1; pid <= 200; ++pid) end_process(pid);
  run_for(10);
  double joules = 0;
  for (const ProcessSummary& stay : take().processes) joules += stay.figures.energy_joules.value_or(0);
  EXPECT_GT(joules, 199'000);
  EXPECT_NEAR(joules, static_cast<double>(booked.energy_millijoules) / 1000, 1e-3);
}

TEST_F(Stays, OneWithoutAShareIsChargedNothingKnown) {
  start_job("1", "vision", {{"gpu"}});
  start(1, "speech", 0.5);
  run_for(20);
  EXPECT_EQ(figures(1).energy_joules, std::nullopt);
}

TEST_F(Stays, ErrorsAreWhatTheCountersRoseByAndSlowdownsAPartOfTheTime) {
  telemetry() = {.sm_clock_mhz = 1000, .ecc_single_volatile = 40, .power_violation_nanoseconds = 7e9};
  start(1, "vision", 0.5);
  run_for(10);
  telemetry() = {.sm_clock_mhz = 2000, .ecc_single_volatile = 43, .power_violation_nanoseconds = 12e9};
  run_for(10);
  EXPECT_EQ(figures(1).sm_clock_mhz, 1500);
  EXPECT_EQ(figures(1).power_slowdown_ratio, 0.25);

  telemetry() = {.ecc_single_volatile = 0};
  run_for(10);
  EXPECT_EQ(figures(1).sm_clock_mhz, 1500);
  EXPECT_EQ(figures(1).ecc_single_errors, 3);
  EXPECT_EQ(figures(1).ecc_double_errors, std::nullopt);
  EXPECT_EQ(figures(1).xid_errors, std::nullopt);
}

TEST_F(Stays, TimeWithoutReadingsIsNotMeasured) {
  start(1, "vision", 0.5);
  run_for(20);
  device("gpu").readings = {.health = Health::kFailure};
  run_for(30);
  EXPECT_EQ(present(1).at(0).seen.length(), 50);
  EXPECT_EQ(figures(1).measured_seconds, 20);
  EXPECT_EQ(figures(1).energy_joules, 2000);
}

TEST_F(Stays, TheXidThatEndsAProcessIsItsOwn) {
  device("gpu").facts.reports_xids = true;
  add_device("other");
  start(1, "vision", 0.5);
  run_for(10);
  EXPECT_EQ(figures(1).xid_errors, 0);

  end_process(1);
  seen.sample.xids.assign(12, {seen.time, "gpu", 31});
  seen.sample.xids.push_back({seen.time, "other", 31});
  seen.sample.xids.push_back({.device_uuid = "gpu", .code = 48, .earlier = true});
  run_for(10);
  const ProcessSummary ended = take().processes.at(0);
  EXPECT_FALSE(ended.running);
  EXPECT_EQ(ended.figures.xid_errors, 12);
  EXPECT_EQ(ended.xid_times, std::vector<Seconds>(kMostXidTimes, kStart + 10));
}

TEST_F(Stays, AProcessIsKnownFromItsFirstSnapshot) {
  set_utilization("gpu", 0.5);
  start(1, "vision", 0.5);
  tick();
  EXPECT_TRUE(present(1).at(0).running);
  EXPECT_EQ(figures(1).utilization_ratio, 0.5);
  EXPECT_EQ(figures(1).energy_joules, std::nullopt);
  EXPECT_TRUE(present(2).empty());
}

TEST(LastProcess, IsTheOneThatHadThePidLast) {
  const auto stay = [](const char* device, Interval seen, Seconds born) {
    return ProcessSummary{.pid = 9, .device_uuid = device, .seen = seen, .born = born};
  };
  const auto last = engine::of_last_process(
      {stay("b", {510, 600}, 500), stay("a", {100, 200}, 90), stay("a", {500, 550}, 501), stay("b", {510, 600}, 500)});
  ASSERT_EQ(last.size(), 2U);
  EXPECT_EQ(last[0].seen, (Interval{500, 550}));
  EXPECT_EQ(last[1].device_uuid, "b");
}

}  // namespace
}  // namespace gauger::test
