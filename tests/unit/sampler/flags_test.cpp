#include "sampler/flags.h"

#include <gmock/gmock.h>

#include "sampler/requests.h"
#include "support/errors.h"

namespace gauger::sampler {
namespace {

using namespace std::chrono_literals;
using profile::Level;
using testing::HasSubstr;

TEST(Flags, TheirWordsReadBackAsThemselves) {
  Flags flags{.plan = {.pid = 7}};
  EXPECT_EQ(parse_flags(words_of(flags)), flags);
  flags.plan.collectors.clear();
  EXPECT_EQ(parse_flags(words_of(flags)), flags);

  flags = {.plan = {.pid = 7,
                    .descendants_only = true,
                    .ignored = {8, 9},
                    .interval = 10ms,
                    .levels = {Level::kSystem, Level::kUser},
                    .collectors = {{.name = "queue",
                                    .python = "/a b/x=y.py:Queue",
                                    .options = {{"a.b", "--help=,\n"}, {"c", ""}}},
                                   {.name = "pss", .interval = 10s},
                                   {.name = "fans", .library = "/lib/fans,1.so"}},
                    .proc_root = "/host/proc",
                    .sys_root = "/host/sys"},
           .as_table = true,
           .takes_requests = true,
           .reaped = 1234567us,
           .home = "n1"};
  EXPECT_EQ(parse_flags(words_of(flags)), flags);
}

TEST(Flags, NamingACollectorTurnsItOnInAnyOrder) {
  const auto plan = parse_flags({"--every=pss=5", "--collectors", "cpu", "--pid=3", "--interval", "0.01"}).plan;
  EXPECT_EQ(plan.collectors, (std::vector<profile::CollectorChoice>{{"cpu"}, {"pss", 5s}}));
  EXPECT_EQ(plan.interval, 10ms);
}

TEST(Requests, ALineAsksForARowAndOnlyAWholeNumberIsTaken) {
  RequestReader requests;
  EXPECT_EQ(requests.read(" 12\n\n 34"), 2);
  EXPECT_EQ(requests.reaped(), 12us);
  EXPECT_EQ(requests.read("56 "), 0);
  EXPECT_EQ(requests.reaped(), 3456us);
  EXPECT_EQ(requests.read(std::string(5000, '9') + "\nwords\n"), 2);
  EXPECT_EQ(requests.reaped(), 3456us);
}

TEST(Flags, AMistakeIsNamed) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"--pid"}, "--pid needs a value"},
      {{"--pid", "-1"}, "--pid: '-1' is not a PID"},
      {{"--pid", "99999999999"}, "is not a PID"},
      {{"--interval", "61s"}, "is not between 10ms and 1m"},
      {{"--reaped=-1"}, "is not a count of microseconds"},
      {{"--requests=yes"}, "takes no value"},
      {{"--library", "fans.so"}, "NAME=FILE"},
      {{"--option", "fans.chip"}, "KEY=VALUE"},
      {{"--format", "xml"}, "neither json nor table"},
      {{"42"}, "'42' is not a flag"}};
  for (const auto& each : cases) EXPECT_THAT(test::error_of([&] { parse_flags(each.first); }), HasSubstr(each.second));
}

}  // namespace
}  // namespace gauger::sampler
