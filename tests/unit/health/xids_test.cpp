#include "health/xids.h"

#include <gtest/gtest.h>

#include <utility>

#include "ward.h"

namespace gauger::health {
namespace {

TEST(Xids, EachCodeHasItsClass) {
  const std::map<XidClass, std::vector<int>> classes{
      {XidClass::kApplication, {11, 13, 25, 31, 32, 43, 45, 69, 80}},
      {XidClass::kIgnored, {37, 38, 44, 63, 66, 67, 92, 93, 106, 107, 121, 137, 141, 152, 153, 154, 157, 160, 161}},
      {XidClass::kFailure,
       {46, 48, 54, 62, 64, 74, 79, 95, 109, 110, 119, 120, 136, 140, 143, 155, 156, 158, 171, 172}}};
  for (int code = -1; code <= 1000; ++code) {
    XidClass expected = XidClass::kWarning;
    for (const auto& [named, codes] : classes) expected = std::ranges::count(codes, code) > 0 ? named : expected;
    EXPECT_EQ(xid_class(code, "", {}), expected) << code;
  }
  EXPECT_EQ(xid_meaning(79), "fallen off the bus");
  EXPECT_EQ(xid_meaning(130), "copy engine error");
  EXPECT_EQ(xid_meaning(81), "unknown error");
}

TEST(Xids, AnApplicationsXidIsAViolationAndNoIncident) {
  Ward ward;
  EXPECT_EQ(ward.tick(), Lines{});
  EXPECT_FALSE(ward.seen().xid_tallies) << "unknown is not none";
  ward.gpu().facts.reports_xids = true;
  ward.tick();
  EXPECT_EQ(ward.seen().xid_tallies->size(), 0);
  for (const int code : {31, 63, 31}) ward.xid(code);
  EXPECT_EQ(ward.tick(), Lines{});
  EXPECT_EQ(ward.seen().readings.health, Health::kHealthy);
  EXPECT_EQ(ward.news(), (Lines{"xid 31", "xid 63", "xid 31"}));
  ASSERT_EQ(ward.seen().xid_tallies->size(), 2);
  EXPECT_EQ(ward.seen().xid_tallies->back().code, 31);
  EXPECT_EQ(ward.seen().xid_tallies->back().count, 2);
}

TEST(Xids, ABurstLosesNoneAndALater45MasksNothing) {
  Ward ward;
  for (int i = 0; i < 5000; ++i) ward.xid(48);
  ward.xid(45);
  ASSERT_EQ(ward.tick(), Lines{"xid 48 failure"});
  EXPECT_EQ(ward.seen().incidents[0].evidence, "XID 48 (double-bit ECC error), 5,000 times");
  EXPECT_EQ(ward.events.size(), 5002);
  EXPECT_EQ(ward.events.front().holders, ward.events.back().holders);
}

TEST(Xids, OneOfADeviceThatIsNotListedStillFires) {
  Ward ward;
  ward.xid(79).device_uuid = "GPU-b";
  EXPECT_EQ(ward.tick(), Lines{});
  EXPECT_EQ(ward.news(), Lines{"xid 79"});
}

TEST(Xids, TheLogSaysWhetherAnNvlink5ErrorIsFatal) {
  Ward ward({.xid_failure_quiet = 1h});
  ward.xid(145, "name=a Fatal b, RLW_REMAP Nonfatal XC0 i0 Link 00");
  EXPECT_EQ(ward.tick(), Lines{"xid 145 warning"});
  ward.xid(145, "RLW_REMAP Fatal XC0 i0 Link 00");
  EXPECT_EQ(ward.tick(), Lines{"xid 145 failure"});
  ward.xid(145, "RLW_REMAP Nonfatal XC0 i0 Link 00");
  EXPECT_EQ(ward.tick(59min), Lines{"xid 145 failure"});
  ward.tick(1min);
  EXPECT_EQ(ward.news(), (Lines{"xid 145", "opened xid 145 warning", "xid 145", "opened xid 145 failure", "xid 145",
                                "cleared xid 145"}));
}

TEST(Xids, AChosenClassWins) {
  Ward ward({.xid_classes = {{109, XidClass::kApplication}, {13, XidClass::kFailure}, {149, XidClass::kIgnored}}});
  for (const int code : {109, 13, 149}) ward.xid(code, "X Fatal");
  EXPECT_EQ(ward.tick(), Lines{"xid 13 failure"});
}

TEST(Xids, AnIncidentClearsWhenItsXidHasBeenQuietWhateverTheWallClockDoes) {
  for (const auto& [code, quiet] : {std::pair<int, Duration>{94, 10min}, {95, 24h}}) {
    Ward ward;
    ward.xid(code);
    ward.tick();
    ward.xid(code);
    ward.tick(5min);
    ward.snapshot.time += 100h;
    EXPECT_EQ(ward.tick(quiet - 1s).size(), 1);
    EXPECT_EQ(ward.tick(), Lines{});
  }
}

TEST(Xids, EachSignOfAResetClears) {
  using Change = void (*)(Ward&);
  const std::vector<std::pair<Change, Change>> resets{
      {[](Ward& ward) { ward.lose(); }, [](Ward& ward) { ward.bring_back(); }},
      {[](Ward& ward) { ward.gpu().symptoms.reset_required = true; }, [](Ward& ward) { ward.bring_back(); }},
      {[](Ward& ward) { ward.gpu().readings.energy_millijoules = 9; },
       [](Ward& ward) { ward.gpu().readings.energy_millijoules = 8; }},
      {[](Ward& ward) { ward.figures().ecc_double_volatile = 1; },
       [](Ward& ward) { ward.figures().ecc_double_volatile = 0; }},
      {[](Ward& ward) { ward.figures().recovery_action = 1; }, [](Ward& ward) { ward.figures().recovery_action = 0; }},
      {[](Ward& ward) { ward.xid(154, "GPU recovery action changed from 0x0 (None) to 0x1 (GPU Reset Required)"); },
       [](Ward& ward) { ward.xid(154, "GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None)"); }},
  };
  for (const auto& [before, after] : resets) {
    Ward ward;
    ward.xid(119);
    before(ward);
    ward.tick();
    const Device ill = std::exchange(ward.gpu(), {.info = ward.gpu().info});
    EXPECT_EQ(ward.tick().at(0), "xid 119 failure") << "no readings are no reset";
    ward.gpu() = ill;
    after(ward);
    EXPECT_EQ(ward.tick(), Lines{});
  }
}

TEST(Xids, OneThatComesWithAResetStays) {
  Ward ward;
  ward.lose();
  ward.tick();
  ward.bring_back();
  ward.xid(143);
  EXPECT_EQ(ward.tick(), Lines{"xid 143 failure"});
}

TEST(Xids, AnEarlierOneBearsOnHealthForTheRestOfItsTimeAndIsNoViolation) {
  Ward ward;
  ward.gpu().tenants = {job("alice", "1")};
  ward.xid(62, "", 25h);
  ward.xid(48, "", 23h);
  ward.xid(94, "", 11min);
  EXPECT_EQ(ward.tick(), Lines{"xid 48 failure"});
  ASSERT_EQ(ward.news(), Lines{"opened xid 48 failure"});
  EXPECT_FALSE(ward.events[0].holders) << "nobody knows who held it then";
  EXPECT_FALSE(ward.seen().xid_tallies);
  EXPECT_EQ(ward.tick(1h), Lines{});
}

TEST(Xids, ARestartNeitherForgetsNorDoublesNorRevives) {
  Ward ward;
  ward.xid(79);
  ward.lose();
  ward.tick();
  ward.bring_back();
  ward.tick();
  const Instant since = ward.xid(48).time;
  ward.tick();
  ward.tick(1h);
  ward.xid(48);
  ward.tick();

  for (const bool has_log : {false, true}) {
    ward.restart();
    if (has_log) {
      ward.xid(79, "", 1h + 5s);
      ward.xid(154, "changed from 0x1 (GPU Reset Required) to 0x0 (None)", 1h + 4s);
      ward.xid(48, "", 1h + 2s);
    }
    ASSERT_EQ(ward.tick(), Lines{"xid 48 failure"});
    EXPECT_EQ(ward.seen().incidents[0].since, since);
    EXPECT_EQ(ward.news(), Lines{});
  }
  EXPECT_EQ(ward.tick(23h + 30min), Lines{"xid 48 failure"}) << "the quiet counts from the second";
  EXPECT_EQ(ward.tick(30min), Lines{});
}

TEST(Xids, ALogWhoseClockHasGainedRevivesNothingButALaterXidOpensAgain) {
  Ward ward;
  ward.xid(79);
  ward.lose();
  ward.tick();
  ward.bring_back();
  ward.tick();
  ward.tick(1h);
  ward.restart();
  ward.xid(79, "", 1h - 10s);
  EXPECT_EQ(ward.tick(), Lines{});
  ward.restart();
  ward.xid(79, "", 59min);
  EXPECT_EQ(ward.tick(), Lines{"xid 79 failure"});
}

TEST(Xids, ARecalledOneWaitsForItsDevice) {
  Ward ward;
  ward.xid(48);
  ward.tick();
  ward.restart();
  const auto devices = std::exchange(ward.devices, {});
  ward.tick();
  ward.devices = devices;
  EXPECT_EQ(ward.tick(), Lines{"xid 48 failure"});
}

TEST(Xids, ADeviceThatCameBackWhileNoEngineRanWasReset) {
  Ward ward;
  ward.xid(79);
  ward.lose();
  ward.tick();
  ward.restart();
  ward.bring_back();
  ward.xid(79, "", 1s);
  EXPECT_EQ(ward.tick(), Lines{});
  EXPECT_EQ(ward.news(), (Lines{"cleared xid 79", "cleared lost"}));
}

TEST(Xids, ARecalledOneFollowsItsNewClass) {
  Ward ward;
  ward.xid(109);
  ward.xid(94);
  ward.tick();
  ward.restart({.xid_classes = {{109, XidClass::kApplication}, {94, XidClass::kFailure}}});
  EXPECT_EQ(ward.tick(), Lines{"xid 94 failure"});
  EXPECT_EQ(ward.news(), (Lines{"opened xid 94 failure", "cleared xid 109"}));
}

}  // namespace
}  // namespace gauger::health
