#include "wire/snapshot_json.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "support/errors.h"

namespace gauger::wire {
namespace {

using testing::HasSubstr;

Snapshot shared_device() {
  const Run job{
      .key = "slurm/c/7/1", .owner = {.cluster = "c", .user = "u1", .job = "7"}, .job_name = "a\"\x1b\xc2\x9b"};
  Device device{.info = {.uuid = "GPU-1", .index = 3, .vendor = "nvidia", .minor = 0}, .sample_age = Duration{1500}};
  device.readings = {.health = Health::kWarning, .memory_used_bytes = 1ULL << 40, .utilization_ratio = 0.25};
  device.tenants = {{.run = job, .share = 333'334, .granted = 500'000, .source = "slurm", .since = 100},
                    {.run = {.key = "user/n/u2", .owner = {.user = "u2"}}, .source = "process"}};
  device.processes = {{.pid = 42, .role = Process::Role::kUnattributed, .memory_bytes = 7}};
  return {.time = Instant{Duration{1'700'000'000'123}},
          .node = "n",
          .simulated = true,
          .devices = {device},
          .collectors = {{"nvml", CollectorStatus::State::kFailing, "hung", 2}}};
}

TEST(SnapshotJson, ComesBackAsItWent) {
  const Snapshot sent = shared_device();
  const Snapshot back = snapshot_from_json(snapshot_json(sent));
  EXPECT_EQ(snapshot_json(back), snapshot_json(sent));
  EXPECT_EQ(back.time, sent.time);
  EXPECT_EQ(back.collectors, sent.collectors);
  const Device& device = back.devices.at(0);
  EXPECT_EQ(device.info, sent.devices[0].info);
  EXPECT_EQ(device.readings, sent.devices[0].readings);
  ASSERT_EQ(device.tenants.size(), 2);
  EXPECT_EQ(device.tenants[0].run, sent.devices[0].tenants[0].run);
  EXPECT_EQ(device.tenants[0].share, 333'334);
  EXPECT_EQ(device.processes.at(0).role, Process::Role::kUnattributed);
}

TEST(SnapshotJson, UnknownIsNullAndNamesAreAscii) {
  const std::string text = snapshot_json(shared_device());
  EXPECT_THAT(text, HasSubstr(R"("power_watts": null)"));
  EXPECT_THAT(text, HasSubstr(R"("account": null)"));
  EXPECT_THAT(text, HasSubstr(R"("job_name": "a\"\u001b\u009b")"));
}

TEST(SnapshotJson, PassesOverWhatANewerAgentAdds) {
  const auto snapshot = snapshot_from_json(R"({"devices": [{"uuid": "a", "later": [1]}], "more": {}})");
  EXPECT_EQ(snapshot.devices.at(0).info.uuid, "a");
}

TEST(SnapshotJson, RefusesAnotherServersAnswer) {
  for (const char* text : {"<html>", "{}", "[1]", R"({"devices": [{"index": "x"}]})"}) {
    EXPECT_THROW(snapshot_from_json(text), Error) << text;
  }
}

std::string refusal_of_device(const std::string& member) {
  return test::error_of([&] { snapshot_from_json(R"({"devices": [{)" + member + "}]}"); });
}

TEST(SnapshotJson, RefusesANumberOutsideItsType) {
  for (const char* member : {R"("index": 1e308)", R"("index": 2147483648)", R"("memory_used_bytes": -1)",
                             R"("fraction": 1e19)", R"("sample_age_seconds": -1e308)"}) {
    EXPECT_THAT(refusal_of_device(member), HasSubstr("out of its range")) << member;
  }
  const auto edges = snapshot_from_json(R"({"devices": [{"index": -2.0, "memory_used_bytes": 18446744073709551615}]})");
  EXPECT_EQ(edges.devices.at(0).info.index, -2);
  EXPECT_EQ(edges.devices.at(0).readings.memory_used_bytes, UINT64_MAX);
}

TEST(SnapshotJson, RefusesATimeThatWouldWrapRound) {
  // In nanoseconds, the first comes out as a day of 2026.
  for (const std::string year : {"2611", "7258118400", "-2147483648"}) {
    EXPECT_THAT(test::error_of([&] { event_from_json(R"({"kind": "a", "time": ")" + year + R"(-01-01T00:00:00Z"})"); }),
                HasSubstr("not between 1970 and 2200"));
  }
}

TEST(SnapshotJson, QuotesLittleOfWhatIsNoJsonAndOnlyAsText) {
  EXPECT_THAT(refusal_of_device("\"\xc2\x9b\xff"), HasSubstr("\\x9b\xEF\xBF\xBD"));
  EXPECT_LT(refusal_of_device('"' + std::string(10'000, 'a')).size(), 300);
}

}  // namespace
}  // namespace gauger::wire
