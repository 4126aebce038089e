#include "base/subprocess.h"

#include <gtest/gtest.h>

#include <csignal>

#include "support/errors.h"

namespace gauger {
namespace {

using test::error_of;

TEST(Subprocess, PassesArgumentsAndEnvironmentAsTheyAre) {
  const Invocation call{{"sh", "-c", R"(echo "$0 $ADDED ${HOME-gone}")", "$(x); y"}, {"ADDED=1", "HOME"}};
  EXPECT_EQ(output_of(call, 100), "$(x); y 1 gone\n");
}

TEST(Subprocess, AFailureNamesItsCause) {
  EXPECT_EQ(error_of([] { output_of({{"sh", "-c", "echo no luck >&2; exit 3"}}, 100); }), "sh failed: no luck");
  EXPECT_EQ(error_of([] { output_of({{"no-such-program"}}, 100); }),
            "cannot run no-such-program: No such file or directory");
  EXPECT_EQ(error_of([] { output_of({{"yes"}}, 100); }), "yes printed more than 100 bytes");
  EXPECT_EQ(error_of([] { output_of({{"sleep", "600"}, {}, Duration{20}}, 100); }), "sleep gave no answer in 20ms");
}

TEST(Subprocess, AnUnknownEndIsNoSuccess) {
  const sighandler_t before = std::signal(SIGCHLD, SIG_IGN);
  EXPECT_EQ(error_of([] { output_of({{"false"}}, 100); }),
            "cannot learn how false ended: this program ignores SIGCHLD, or reaps all children");
  std::signal(SIGCHLD, before);
}

TEST(Subprocess, TheTimeoutHoldsAfterTheProgramHasClosedItsStreams) {
  EXPECT_EQ(error_of([] { output_of({{"sh", "-c", "exec sleep 600 >&- 2>&-"}, {}, Duration{200}}, 100); }),
            "sh gave no answer in 200ms");
  EXPECT_EQ(error_of([] { output_of({{"sh", "-c", "exec >&- 2>&-; sleep 0.05; exit 3"}, {}, Duration{60'000}}, 100); }),
            "sh failed: exit status 3");
}

}  // namespace
}  // namespace gauger
