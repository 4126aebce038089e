#include <gmock/gmock.h>

#include "views/metrics.h"

namespace gauger::views {
namespace {

using testing::HasSubstr;

TEST(MetricsCondition, TelemetryIsInBaseUnits) {
  const Telemetry telemetry{.sm_clock_mhz = 1410, .tensor_active_ratio = 0.25, .power_violation_nanoseconds = 1.5e9};
  const std::string page = metrics_page({.devices = {{.telemetry = telemetry}}}, {});
  EXPECT_THAT(page, HasSubstr("gauger_device_clock_hertz{index=\"0\",clock=\"sm\"} 1410000000\n"));
  EXPECT_THAT(page, HasSubstr("gauger_device_activity_ratio{index=\"0\",part=\"tensor\"} 0.25\n"));
  EXPECT_THAT(page, HasSubstr(" counter\ngauger_device_throttled_seconds_total{index=\"0\",cause=\"power\"} 1.5\n"));
  for (const char* unknown : {"clock=\"memory\"", "ecc_errors", "device_health", "xids_total"}) {
    EXPECT_THAT(page, Not(HasSubstr(unknown)));
  }
}

TEST(MetricsCondition, HealthIsAPhysicalDevicesAlone) {
  Device board{.info = {.uuid = "a"}, .readings = {.health = Health::kFailure}};
  board.incidents = {{.rule = "xid", .code = 48, .system = System::kMemory, .severity = Health::kFailure}};
  board.xid_tallies = {{.code = 48, .count = 2, .last = to_instant(70)}, {.code = 13, .count = 1}};
  const Device slice{.info = {.uuid = "b", .parent_uuid = "a"}, .readings = board.readings};
  const std::string page = metrics_page({.devices = {board, slice}}, {});
  const std::string of = "{uuid=\"a\",index=\"0\",";
  for (const std::string& line : {
           "health" + of + "state=\"warning\"} 0\n",
           "health" + of + "state=\"failure\"} 1\n#",
           "incident" + of + "rule=\"xid\",code=\"48\",system=\"memory\",severity=\"failure\"} 1\n",
           "xids_total" + of + "xid=\"48\"} 2\n",
           "xids_total" + of + "xid=\"13\"} 1\n",
           "xids_total" + of + "xid=\"79\"} 0\n",
           "xid_last_timestamp_seconds" + of + "xid=\"48\"} 70\n",
       }) {
    EXPECT_THAT(page, HasSubstr("gauger_device_" + line));
  }
}

}  // namespace
}  // namespace gauger::views
