#include "settings/zone.h"

#include <gmock/gmock.h>

#include "support/errors.h"

namespace gauger::settings {
namespace {

using test::error_of;
using testing::HasSubstr;

TEST(Zone, ReadsEachWayToWriteATime) {
  const Zone oslo("Europe/Oslo");
  for (const char* text : {"2026-01-31", "2026/01/31", "2026-01-31T00:00", "2026-01-31 00:00:00",
                           "2026-01-30t23:00:00z", "2026-01-31T08:00:00.25+09:00", "1769814000"}) {
    EXPECT_EQ(oslo.parse(text), 1'769'814'000) << text;
  }
  EXPECT_EQ(oslo.format(1'769'814'000), "2026-01-31T00:00:00+01:00");
  EXPECT_EQ(Zone("-03:30").format(1'769'814'000), "2026-01-30T19:30:00-03:30");
}

TEST(Zone, RefusesWhatIsNotOneTime) {
  const Zone oslo("Europe/Oslo");
  EXPECT_THAT(error_of([&] { oslo.parse("2026-10-25T02:30"); }), HasSubstr("happened twice"));
  EXPECT_THAT(error_of([&] { oslo.parse("2026-03-29T02:30"); }), HasSubstr("never happened"));
  EXPECT_THAT(error_of([&] { oslo.parse("20260131"); }), HasSubstr("could be a date or epoch seconds"));
  EXPECT_THAT(error_of([&] { oslo.parse("2026-02-30"); }), HasSubstr("is not a time"));
  EXPECT_THAT(error_of([&] { oslo.parse("1769814000000"); }), HasSubstr("between the years"));
}

TEST(Zone, ANameIsNeverAPath) {
  for (const char* name : {"/usr/share/zoneinfo/UTC", "../zoneinfo/UTC", "file:UTC"}) {
    EXPECT_THROW(Zone{name}, UsageError) << name;
  }
}

}  // namespace
}  // namespace gauger::settings
