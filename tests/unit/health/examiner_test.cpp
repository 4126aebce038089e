#include <gtest/gtest.h>

#include "ward.h"

namespace gauger::health {
namespace {

TEST(Examiner, ASilentDeviceHasFailedButItsHealthIsUnknown) {
  Ward ward;
  ward.xid(94);
  ward.gpu().readings = {};
  ward.gpu().silent = true;
  ward.gpu().sample_age = 4s;
  EXPECT_EQ(ward.tick(), (Lines{"silent failure", "xid 94 warning"}));
  EXPECT_EQ(ward.seen().readings.health, Health::kUnknown);
  EXPECT_EQ(verdict_of(ward.seen()), Health::kFailure);
  ward.gpu().silent = false;
  ward.bring_back();
  EXPECT_EQ(ward.tick(), Lines{"xid 94 warning"}) << "an answer is no reset";
}

TEST(Examiner, TheDriversOwnVerdictNeverGoesWithoutAnIncident) {
  Ward ward;
  ward.gpu().readings.health = Health::kWarning;
  EXPECT_EQ(ward.tick(), Lines{"driver warning"});
  ward.gpu().symptoms.inforom_corrupt = true;
  EXPECT_EQ(ward.tick(), Lines{"inforom warning"});
  ward.gpu().readings.health = Health::kFailure;
  EXPECT_EQ(ward.tick(), (Lines{"driver failure", "inforom warning"}));
  EXPECT_EQ(ward.tick(), (Lines{"driver failure", "inforom warning"}));
  ward.bring_back();
  EXPECT_EQ(ward.tick(), Lines{});
}

TEST(Examiner, SlicesHaveTheHealthOfTheirDevice) {
  Ward ward;
  ward.add_slice(1, kWhole / 2);
  ward.figures().remap_failed = 1;
  ward.tick();
  EXPECT_EQ(ward.snapshot.devices[1].readings.health, Health::kFailure);
  EXPECT_TRUE(ward.snapshot.devices[1].incidents.empty());
}

TEST(Examiner, AFlappingConditionIsHeldOpenUntilItHasBeenAwayForAMinute) {
  Ward ward;
  for (int i = 0; i < 1000; ++i) {
    ward.figures().nvlinks_down = i % 2;
    ward.tick();
  }
  const std::string opened = "opened nvlink_down failure";
  EXPECT_EQ(ward.news(), (Lines{opened, "cleared nvlink_down", opened, "cleared nvlink_down", opened}));
  ward.figures().nvlinks_down = 0;
  EXPECT_EQ(ward.run(60s), Lines{"nvlink_down failure"});
  EXPECT_EQ(ward.tick(), Lines{});

  ward.run(10min, 10s);
  ward.figures().nvlinks_down = 1;
  ward.tick();
  ward.figures().nvlinks_down = 0;
  EXPECT_EQ(ward.tick(), Lines{}) << "the flapping is forgotten";
}

TEST(Examiner, AFlappingSeverityIsHeldAtItsWorst) {
  Ward ward;
  for (int i = 0; i <= 1000; ++i) {
    ward.gpu().symptoms.alarm_level = 2 - i % 2;
    ward.tick();
  }
  EXPECT_EQ(ward.news(), Lines(3, "opened alarm failure"));
}

TEST(Examiner, AnIncidentWhoseReadingAResetTookAwayClearsInTheEnd) {
  Ward ward;
  ward.figures() = {.ecc_single_volatile = 5, .remap_pending = 1};
  ward.tick();
  ward.figures() = {.ecc_single_volatile = 0};
  EXPECT_EQ(ward.run(10min), Lines{"remap_pending warning"});
  EXPECT_EQ(ward.tick(), Lines{});
}

TEST(Examiner, ADeviceThatGoesIsForgotten) {
  Ward ward;
  ward.figures() = {.remap_failed = 1, .pcie_replays = 0};
  ward.xid(48);
  ward.tick();
  ward.news();
  const Device gone = ward.gpu();
  ward.devices.clear();
  ward.xid(31);
  ward.tick();
  EXPECT_EQ(ward.news(), (Lines{"xid 31", "cleared xid 48", "cleared remap_failed"}));
  ward.devices.push_back(gone);
  ward.figures() = {.pcie_replays = 9};
  EXPECT_EQ(ward.tick(), Lines{});
  EXPECT_EQ(ward.news(), Lines{});
}

TEST(Examiner, ARestartNeitherAnnouncesAnIncidentAgainNorLeavesOneOpen) {
  Ward ward;
  ward.figures() = {.remap_failed = 1, .nvlinks_down = 1};
  ward.tick();
  const Instant since = ward.snapshot.time;
  ward.restart();
  ward.figures().nvlinks_down = 0;
  ASSERT_EQ(ward.tick(), Lines{"remap_failed failure"});
  EXPECT_EQ(ward.seen().incidents[0].since, since);
  EXPECT_EQ(ward.news(), Lines{"cleared nvlink_down"});
}

TEST(Policies, ACounterFiresOnEachRiseAndNeverOnAFall) {
  const std::vector<std::pair<Figure Telemetry::*, std::string>> counters{
      {&Telemetry::ecc_double_volatile, "double_bit_ecc"},     {&Telemetry::pcie_replays, "pcie"},
      {&Telemetry::nvlink_flit_crc_errors, "nvlink flit_crc"}, {&Telemetry::nvlink_data_crc_errors, "nvlink data_crc"},
      {&Telemetry::nvlink_replay_errors, "nvlink replay"},     {&Telemetry::nvlink_recovery_errors, "nvlink recovery"}};
  for (const auto& [figure, name] : counters) {
    Ward ward;
    for (const Figure reading : std::vector<Figure>{5, 5, 6, 7, {}, 7, {}, 9, 2, 3}) {
      ward.figures().*figure = reading;
      ward.tick();
    }
    Lines news = ward.news();
    std::erase_if(news,
                  [](const std::string& line) { return line.starts_with("opened") || line.starts_with("cleared"); });
    EXPECT_EQ(news, (Lines{name + " 6", name + " 7", name + " 9", name + " 3"}));
  }
}

TEST(Policies, TheDefaultLimitsAreGoDcgms) {
  Ward ward;
  ward.gpu().readings.power_watts = 250.9;
  ward.gpu().readings.temperature_celsius = 100;
  ward.figures() = {.retired_pages_single = 6, .retired_pages_double = 4};
  ward.tick();
  EXPECT_EQ(ward.news(), Lines{});
  ward.gpu().readings.power_watts = 251;
  ward.gpu().readings.temperature_celsius = 101;
  ward.figures().retired_pages_single = 7;
  EXPECT_EQ(ward.tick(), Lines{}) << "a violation is no incident";
  ASSERT_EQ(ward.news(), (Lines{"retired_pages 11", "thermal 101", "power 251"}));
  EXPECT_EQ(ward.events[0].violation->limit, 10);
  EXPECT_EQ(ward.events[0].violation->double_bit_pages, 4);
  EXPECT_EQ(ward.seen().breaches.size(), 3);
}

TEST(Policies, ALimitFiresAgainOnlyAfterTenSecondsWithinIt) {
  Ward ward({}, {.power_watts = 100});
  const auto draw = [&](Figure watts, Duration length) {
    ward.gpu().readings.power_watts = watts;
    ward.run(length);
    return ward.news();
  };
  EXPECT_EQ(draw(101, 1min), Lines{"power 101"});
  draw(100, 10s);
  EXPECT_EQ(draw(102, 1s), Lines{});
  draw({}, 1min);
  EXPECT_EQ(draw(103, 1s), Lines{});
  EXPECT_EQ(line_of(ward.seen().breaches.at(0)), "power 101");
  draw(100, 11s);
  EXPECT_TRUE(ward.seen().breaches.empty());
  EXPECT_EQ(draw(104, 1s), Lines{"power 104"});
}

TEST(Policies, TheDefaultLimitOfPowerFiresAtMostOnceAnHour) {
  Ward ward;
  const auto work_and_rest = [&](int minutes) {
    for (int minute = 0; minute < minutes; ++minute) {
      ward.gpu().readings.power_watts = 700;
      ward.run(30s);
      EXPECT_EQ(ward.seen().breaches.size(), 1);
      ward.gpu().readings.power_watts = 70;
      ward.run(30s);
      EXPECT_EQ(ward.seen().breaches.size(), 0);
    }
    return ward.news();
  };
  EXPECT_EQ(work_and_rest(60), Lines{"power 700"});
  EXPECT_EQ(work_and_rest(30), Lines{"power 700"});
}

TEST(Holders, AnEventNamesTheDeviceAndItsHoldersOnOneLine) {
  Ward ward;
  ward.gpu().readings.power_watts = 300;
  ward.gpu().tenants = {
      job("a\nb", "1"), {.run = {"t", {.namespace_name = "ml", .pod = "p"}}}, {.run = {"u"}}, {.run = {"v"}}};
  ward.tick();
  const Event& event = ward.events.at(0);
  EXPECT_EQ(
      event.message,
      "nvidia device 2: 300 W, above the limit of 250; held by a\\x0ab (job 1), pod ml/p, an unknown owner and 1 more");
  EXPECT_EQ(event.device_uuid, "GPU-a");
  EXPECT_EQ(event.device_index, 2);
  EXPECT_EQ(event.holders->size(), 4);
}

TEST(Holders, AnXidOfAMigInstanceNamesItsHoldersAlone) {
  Ward ward;
  ward.add_slice(1, kWhole / 4).tenants = {job("alice", "1")};
  ward.add_slice(1, kWhole / 4).tenants = {job("alice", "1")};
  ward.add_slice(2, kWhole / 4).tenants = {job("bob", "2")};
  ward.add_slice(3, kWhole / 4);
  for (const int instance : {1, 3, 9}) ward.xid(31).instance = instance;
  ward.xid(31);
  ward.tick();
  EXPECT_EQ(users_of(ward.events.at(0)), Lines{"alice"});
  EXPECT_EQ(ward.events[0].holders->at(0).share, kWhole / 2);
  EXPECT_EQ(users_of(ward.events.at(1)), Lines{});
  EXPECT_EQ(users_of(ward.events.at(2)), (Lines{"alice", "bob"})) << "an instance that is not known";
  EXPECT_EQ(users_of(ward.events.at(3)), (Lines{"alice", "bob"}));
}

TEST(Holders, AJobWithTheWholeDeviceHoldsEachInstance) {
  Ward ward;
  ward.gpu().tenants = {job("alice", "1")};
  ward.add_slice(1, kWhole / 2);
  ward.xid(31).instance = 1;
  ward.tick();
  EXPECT_EQ(users_of(ward.events.at(0)), Lines{"alice"});
}

TEST(Holders, AJobThatDiedOfAnXidIsNamedThoughTheNewsIsLate) {
  Ward ward;
  ward.gpu().tenants = {job("alice", "1")};
  ward.tick();
  const Instant death = ward.snapshot.time + 1ms;
  ward.gpu().tenants.clear();
  ward.xid(31);
  ward.gpu().readings.power_watts = 300;
  ward.tick(5min);
  EXPECT_EQ(users_of(ward.events.at(0)), Lines{"alice"});
  EXPECT_EQ(users_of(ward.events.at(1)), Lines{}) << "a limit is crossed by those who are there";
  ward.run(500ms, 10ms);
  ward.xid(43).time = death;
  ward.tick(10ms);
  EXPECT_EQ(users_of(ward.events.at(2)), Lines{"alice"});
  ward.xid(13);
  ward.tick(10ms);
  EXPECT_EQ(users_of(ward.events.at(3)), Lines{});
}

}  // namespace
}  // namespace gauger::health
