#include "http/listener.h"

#include <gmock/gmock.h>

#include "support/errors.h"
#include "unit/http/rig.h"

namespace gauger::http {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::string fault_of(const Address& address) {
  return test::error_of([&] { const Listener listener(address); });
}

TEST(Listener, OnlyALoopbackAddressIsLoopback) {
  EXPECT_EQ(Listener({"localhost"}).reach(), Reach::kLoopback);
  EXPECT_EQ(Listener({"127.1.2.3"}).reach(), Reach::kLoopback);
  for (const char* host : {"0.0.0.0", ""}) {
    Echo echo;
    const Server server({{host}}, {}, echo);
    EXPECT_EQ(get({"127.0.0.1", server.addresses().front().port}).status, 200);
    EXPECT_EQ(echo.last_request().reach, Reach::kNetwork);
  }
}

TEST(Listener, AnAddressInUseIsAnErrorAndGoesOnServing) {
  const Rig rig;
  for (const Address& address : {rig.tcp, rig.socket}) {
    EXPECT_EQ(fault_of(address), "cannot listen on " + to_string(address) +
                                     ": another program listens there; stop it or choose another address");
    EXPECT_EQ(get(address).status, 200);
  }
}

TEST(Listener, MakesTheFolderAndOpensTheSocketToEveryUser) {
  const test::Scratch scratch;
  const Listener listener({.socket_path = scratch.path() / "a/b/s"});
  EXPECT_EQ(fs::status(scratch.path() / "a/b/s").permissions(), static_cast<fs::perms>(0666));
}

TEST(Listener, ReplacesTheSocketOfAKilledProgram) {
  const test::Scratch scratch;
  const Address left{.socket_path = scratch.path() / "left"};
  {
    const Listener killed({.socket_path = scratch.path() / "s"});
    fs::rename(scratch.path() / "s", left.socket_path);
  }
  ASSERT_TRUE(fs::is_socket(left.socket_path));
  Echo echo;
  const Server server({left}, {}, echo);
  EXPECT_EQ(get(left).status, 200);
}

TEST(Listener, RemovesNoFileButItsOwn) {
  const test::Scratch scratch;
  const Address address{.socket_path = scratch.path() / "s"};
  {
    const Listener listener(address);
    fs::rename(scratch.write("other", "precious"), address.socket_path);
  }
  EXPECT_THAT(fault_of(address), HasSubstr("is no socket"));
  EXPECT_THAT(fault_of({.socket_path = address.socket_path + "/s"}), HasSubstr("cannot make its folder"));
  EXPECT_EQ(read_file(address.socket_path, 100), "precious");
}

TEST(Listener, ThePathMayBeAsLongAsTheKernelAllows) {
  const test::Scratch scratch;
  std::string path = scratch.path() / "s";
  path.resize(107, 's');
  Echo echo;
  const Server server({{.socket_path = path}}, {}, echo);
  EXPECT_EQ(get({.socket_path = path}).status, 200);
  EXPECT_THAT(fault_of({.socket_path = path + "s"}), HasSubstr("has 108 bytes, and a socket's may have 107"));
}

TEST(Listener, AServerThatCannotStartLeavesNoSocket) {
  Rig rig;
  const Address socket{.socket_path = rig.scratch.path() / "second"};
  EXPECT_THROW(Server({socket, rig.tcp}, {}, rig.echo), Error);
  EXPECT_FALSE(fs::exists(socket.socket_path));
}

}  // namespace
}  // namespace gauger::http
