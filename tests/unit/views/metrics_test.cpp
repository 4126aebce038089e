#include "views/metrics.h"

#include <gmock/gmock.h>

namespace gauger::views {
namespace {

using testing::HasSubstr;

TEST(Metrics, AnUnknownValueHasNoSeries) {
  const Snapshot snapshot{.devices = {{.info = {.uuid = "a"}, .readings = {.utilization_ratio = 0}}}};
  const std::string page = metrics_page(snapshot, {{{.user = "u1"}, {.allocated = 3 * kWhole}}});
  EXPECT_THAT(page, HasSubstr("gauger_device_utilization_ratio{uuid=\"a\",index=\"0\"} 0\n"));
  EXPECT_THAT(page, HasSubstr("gauger_owner_allocated_seconds_total{user=\"u1\"} 3\n"));
  for (const char* name : {"power_watts", "device_failed", "sample_age", "used_seconds", "energy_joules"}) {
    EXPECT_THAT(page, Not(HasSubstr(name)));
  }
}

TEST(Metrics, TwoRunsOfOneOwnerMakeOneSeries) {
  const Owner owner{.user = "a\"b\\c\n\xff", .job = "7"};
  const Snapshot snapshot{.devices = {{.tenants = {{.run = {"first", owner}, .memory_bytes = 1},
                                                   {.run = {"second", owner}, .memory_bytes = 2}}}}};
  EXPECT_THAT(
      metrics_page(snapshot, {}),
      HasSubstr("gauge\ngauger_owner_memory_bytes{index=\"0\",user=\"a\\\"b\\\\c\\n\uFFFD\",job_id=\"7\"} 3\n#"));
}

}  // namespace
}  // namespace gauger::views
