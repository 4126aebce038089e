#include "host/user_names.h"

#include <gtest/gtest.h>

#include <thread>

#include "base/manual_clock.h"

namespace gauger::host {
namespace {

using namespace std::chrono_literals;

struct UserNamesTest : testing::Test {
  ManualClock clock{Instant{}};
  std::optional<std::string> answer;
  int lookups = 0;
  UserNames names{[this](unsigned) { return ++lookups, answer; }, clock, 1min};
};

TEST_F(UserNamesTest, RetriesAFailureSoonAndKeepsANameThroughOne) {
  EXPECT_EQ(names.name_of(7), "7");
  answer = "vision";
  EXPECT_EQ(names.name_of(7), "7");
  clock.advance(2min);
  EXPECT_EQ(names.name_of(7), "vision");
  clock.advance(2min);
  EXPECT_EQ(names.name_of(7), "vision");
  EXPECT_EQ(lookups, 2);

  answer.reset();
  clock.advance(2h);
  EXPECT_EQ(names.name_of(7), "vision");
  EXPECT_EQ(lookups, 3);
}

TEST_F(UserNamesTest, ForgetsTheOldestPastItsLimit) {
  for (unsigned uid = 0; uid <= UserNames::kMostUsers; ++uid) {
    names.name_of(uid);
    clock.advance(1ms);
  }
  lookups = 0;
  names.name_of(1);
  EXPECT_EQ(lookups, 0);
  names.name_of(0);
  EXPECT_EQ(lookups, 1);
}

TEST_F(UserNamesTest, GoesOnWhileTheDirectoryHangs) {
  std::promise<void> release;
  const auto hang = [released = release.get_future().share()](unsigned) { return released.wait(), "speech"; };
  UserNames slow(hang, clock, 1ms);
  EXPECT_EQ(slow.name_of(7), "7");
  EXPECT_EQ(slow.name_of(8), "8");
  release.set_value();
  while (slow.name_of(7) == "7") std::this_thread::yield();
  EXPECT_EQ(slow.name_of(7), "speech");
}

}  // namespace
}  // namespace gauger::host
