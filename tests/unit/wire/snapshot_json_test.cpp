#include "wire/snapshot_json.h"

#include <gmock/gmock.h>

#include "base/error.h"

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

}  // namespace
}  // namespace gauger::wire
