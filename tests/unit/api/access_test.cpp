#include "api/access.h"

#include <gmock/gmock.h>

namespace gauger::api {
namespace {

using enum http::Reach;

bool is_open(http::Reach reach, std::string_view token, const std::string& authorization = "",
             const std::string& path = "/api/v1/ps") {
  return !refusal_of({.path = path, .authorization = authorization, .reach = reach}, token);
}

TEST(Access, WithoutATokenOnlyThisMachineIsServed) {
  EXPECT_TRUE(is_open(kUnixSocket, ""));
  EXPECT_TRUE(is_open(kLoopback, ""));
  EXPECT_FALSE(is_open(kNetwork, ""));
  EXPECT_FALSE(is_open(kNetwork, "", "Bearer "));
}

TEST(Access, ATokenIsRequiredOnEveryTcpAddress) {
  EXPECT_TRUE(is_open(kUnixSocket, "word"));
  for (const auto reach : {kLoopback, kNetwork}) {
    EXPECT_TRUE(is_open(reach, "word", "Bearer word"));
    EXPECT_TRUE(is_open(reach, "word", "bearer  word"));
    for (const char* wrong : {"", "word", "Bearer wor", "Bearer words", "Bearer WORD", "Basic word"}) {
      EXPECT_FALSE(is_open(reach, "word", wrong)) << wrong;
    }
  }
}

TEST(Access, OnlyMetricsAndHealthAreAlwaysOpen) {
  EXPECT_TRUE(is_open(kNetwork, "word", "", "/metrics"));
  EXPECT_TRUE(is_open(kNetwork, "word", "", "/healthz"));
  EXPECT_FALSE(is_open(kNetwork, "word", "", "/metrics/../api/v1/ps"));
}

}  // namespace
}  // namespace gauger::api
