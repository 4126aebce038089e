#include "base/time.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace gauger {
namespace {

using namespace std::chrono_literals;

TEST(Duration, IsReadInEveryUnit) {
  EXPECT_EQ(parse_duration("500ms"), 500ms);
  EXPECT_EQ(parse_duration("0.25"), 250ms);
  EXPECT_EQ(parse_duration("1h30m"), 90min);
  EXPECT_EQ(parse_duration("1.5 h"), 90min);
  EXPECT_EQ(parse_duration("7d"), parse_duration("1w"));
}

TEST(Duration, NonsenseIsRefused) {
  for (const auto* bad : {"", "d", "-1", "-1s", "1y", "1M", "1h30", "1e30"})
    EXPECT_THROW(parse_duration(bad), UsageError) << bad;
}

TEST(Duration, IsShownInItsTwoLargestUnits) {
  EXPECT_EQ(format_duration(0ms), "0s");
  EXPECT_EQ(format_duration(500ms), "500ms");
  EXPECT_EQ(format_duration(45200ms), "45s");
  EXPECT_EQ(format_duration(200min + 5s), "3h 20m");
  EXPECT_EQ(format_duration(240h), "10d");
}

}  // namespace
}  // namespace gauger
