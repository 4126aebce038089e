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

TEST(Metrics, PodsOfOneNameAndTheirContainersAreToldApart) {
  const auto pod = [](const char* uid, std::vector<ContainerUse> containers) {
    return Tenant{
        .run = {.owner = {.pod = "p", .pod_uid = uid}}, .share = kWhole / 2, .containers = std::move(containers)};
  };
  const Device device{
      .tenants = {pod("1", {{"a", 0, 8, 3}, {.name = "b", .utilization_ratio = 0.5}}), pod("2", {{"a", 0, 4}})}};
  const std::string page = metrics_page({.devices = {device}}, {});
  for (const char* line : {R"(owner_share_ratio{index="0",pod="p",pod_uid="1"} 0.5)",
                           R"(owner_share_ratio{index="0",pod="p",pod_uid="2"} 0.5)",
                           R"(memory_bytes{index="0",pod="p",pod_uid="1",container="a"} 3)",
                           R"(memory_limit_bytes{index="0",pod="p",pod_uid="1",container="a"} 8)",
                           R"(memory_limit_bytes{index="0",pod="p",pod_uid="2",container="a"} 4)",
                           R"(utilization_ratio{index="0",pod="p",pod_uid="1",container="b"} 0.5)"}) {
    EXPECT_THAT(page, HasSubstr(line + std::string("\n")));
  }
  EXPECT_THAT(page, Not(HasSubstr(R"(memory_bytes{index="0",pod="p",pod_uid="2")")));
}

}  // namespace
}  // namespace gauger::views
