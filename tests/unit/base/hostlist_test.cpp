#include "base/hostlist.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "base/text.h"

namespace gauger {
namespace {

std::string expanded(std::string_view list) { return join(expand_hostlist(list), " "); }

TEST(Hostlist, ExpandsAsSlurmDoes) {
  EXPECT_EQ(expanded(""), "");
  EXPECT_EQ(expanded("gpu[08-10,7], login"), "gpu08 gpu09 gpu10 gpu7 login");
  EXPECT_EQ(expanded("r[1-2]n[1-2]x"), "r1n1x r1n2x r2n1x r2n2x");
  EXPECT_EQ(count_hosts("r[1-20]n[1-30],a"), 601U);
}

TEST(Hostlist, RefusesWhatIsMalformedOrHuge) {
  for (const auto* bad : {"n[1-", "n]", "n[]", "n[3-1]", "n[a]", "n[0-4294967295]", "a[1-300]b[1-300]"}) {
    EXPECT_THROW(count_hosts(bad), Error) << bad;
  }
}

}  // namespace
}  // namespace gauger
