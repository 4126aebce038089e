#include "http/address.h"

#include <gmock/gmock.h>

#include "http/message.h"
#include "support/errors.h"

namespace gauger::http {
namespace {

TEST(Address, ReadsAndWritesEveryForm) {
  const std::vector<std::pair<std::string, Address>> cases = {{"127.0.0.1:9455", {"127.0.0.1", 9455}},
                                                              {"node-1.example:0", {"node-1.example", 0}},
                                                              {":65535", {"", 65535}},
                                                              {"[::1]:80", {"::1", 80}},
                                                              {"[fe80::1%eth0]:80", {"fe80::1%eth0", 80}},
                                                              {"unix:/run/a b:1", {"", 0, "/run/a b:1"}}};
  for (const auto& [text, address] : cases) {
    EXPECT_EQ(parse_address(text), address);
    EXPECT_EQ(to_string(address), text);
  }
}

TEST(Address, ABadOneNamesItsFault) {
  const Pairs cases = {{"", "write HOST:PORT"},      {"9455", "write HOST:PORT"},       {"[::1]", "write HOST:PORT"},
                       {"/run/a.sock", "unix:PATH"}, {"http://a:1", "write HOST:PORT"}, {"unix:", "path is missing"},
                       {"a:", "0 to 65535"},         {"a:65536", "0 to 65535"},         {"a:-1", "0 to 65535"},
                       {"::1:80", "in brackets"},    {"a@b:80", "no host name"},        {"[]:80", "no host name"}};
  for (const auto& bad : cases) {
    EXPECT_THAT(test::error_of([&] { parse_address(bad.first); }), testing::HasSubstr(bad.second)) << bad.first;
  }
}

}  // namespace
}  // namespace gauger::http
