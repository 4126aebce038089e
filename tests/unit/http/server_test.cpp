#include "http/server.h"

#include <gmock/gmock.h>

#include "base/subprocess.h"
#include "support/errors.h"
#include "unit/http/rig.h"

namespace gauger::http {
namespace {

using test::error_of;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

TEST(Server, HandsTheServiceWhatTheClientSent) {
  Rig rig;
  const Pairs parameters = {{"where", "job=a&b c+d%\r\n#"}, {"where", "é"}};
  for (const auto& [address, reach] : {std::pair{rig.tcp, Reach::kLoopback}, {rig.socket, Reach::kUnixSocket}}) {
    const Response response = fetch({to_string(address), "secret"}, "/a b?/../c", parameters);
    EXPECT_EQ(response.status, 200);
    EXPECT_EQ(response.content_type, "text/plain");
    EXPECT_EQ(response.body, "/a b?/../c");
    EXPECT_EQ(rig.echo.last_request().parameters, parameters);
    EXPECT_EQ(rig.echo.last_request().authorization, "Bearer secret");
    EXPECT_EQ(rig.echo.last_request().reach, reach);
  }
}

TEST(Server, AnswersPipelinedRequestsInOrder) {
  Rig rig;
  const RawClient client(rig.tcp);
  client.send("GET /slow1 HTTP/1.1\r\n\r\nHEAD /2 HTTP/1.1\r\n\r\nGET /3 HTTP/1.1\r\nConnection: close\r\n\r\n");
  EXPECT_THAT(client.rest(), testing::MatchesRegex("[^/]*/1.1 200.*/slow1HTTP.*alive\r\n\r\nHTTP.*close\r\n\r\n/3"));
}

TEST(Server, AnExceptionIsStatus500) {
  const Rig rig;
  for (const char* path : {"/fail", "/slow/fail"}) {
    const Response response = get(rig.tcp, path);
    EXPECT_EQ(response.status, 500);
    EXPECT_EQ(response.body, "no luck\n");
  }
}

TEST(Server, ARefusalArrivesThoughTheClientSendsOn) {
  const Rig rig;
  const RawClient client(rig.tcp);
  client.send("GET /" + std::string(16 * kMaxHeaderBytes, 'a'));
  EXPECT_THAT(client.rest(), testing::AllOf(StartsWith("HTTP/1.1 431"), EndsWith("limit of 16384 bytes\n")));
}

TEST(Server, SlowRequestsHoldUpNoQuickOneAndAreNeverClosedAsIdle) {
  Rig rig;
  const std::vector<RawClient> slow(kSlowThreads + kMaxSlowWaiting);
  for (const RawClient& client : slow) {
    client.connect(rig.tcp);
    client.ask("/slow");
  }
  rig.echo.await_slow_requests(kSlowThreads);
  EXPECT_EQ(get(rig.tcp).status, 200);
  const Response busy = get(rig.tcp, "/slow");
  EXPECT_EQ(busy.status, 503);
  EXPECT_THAT(busy.headers, testing::Contains(testing::Pair("Retry-After", "1")));

  const std::vector<RawClient> idle(kMaxConnections);
  for (const RawClient& client : idle) client.connect(rig.tcp);
  EXPECT_EQ(get(rig.tcp).status, 200);
  rig.echo.release();
  for (const RawClient& client : slow) EXPECT_THAT(client.rest(), EndsWith("/slow"));
  EXPECT_EQ(get(rig.tcp, "/slow").status, 200);
}

TEST(Server, OneConnectionTooManyClosesTheIdlestAlone) {
  const Rig rig;
  const std::vector<RawClient> idle(kMaxConnections);
  for (const RawClient& client : idle) client.connect(rig.tcp);
  EXPECT_EQ(get(rig.tcp).status, 200);
  EXPECT_EQ(idle[0].rest(), "");
  idle[1].ask("/still");
  EXPECT_THAT(idle[1].rest(), EndsWith("/still"));
}

TEST(Server, ClosesConnectionsThatStall) {
  Rig rig({}, Duration{300});
  const RawClient deaf(rig.tcp);
  deaf.ask("/big");
  const RawClient waiting(rig.tcp);
  waiting.ask("/slow");
  rig.echo.await_slow_requests(1);
  const RawClient half(rig.tcp);
  half.send("GET / HT");
  EXPECT_EQ(half.rest(), "");
  EXPECT_EQ(RawClient(rig.tcp).rest(), "");
  EXPECT_LT(deaf.rest().size(), Echo::kBigBytes);
  rig.echo.release();
  EXPECT_THAT(waiting.rest(), EndsWith("/slow"));
}

TEST(Server, AClientThatLeavesHarmsNoOther) {
  Rig rig;
  RawClient(rig.tcp).ask("/big");
  RawClient(rig.tcp).ask("/slow");
  rig.echo.await_slow_requests(1);
  rig.echo.release();
  EXPECT_EQ(get(rig.tcp, "/big").body.size(), Echo::kBigBytes);
}

TEST(Server, ProgramsThatWeStartInheritNoSocket) {
  const auto descriptors = [] { return output_of({{"ls", "/proc/self/fd"}}, 1000); };
  const std::string before = descriptors();
  const Rig rig;
  const RawClient client(rig.tcp);
  get(rig.tcp);
  EXPECT_EQ(descriptors(), before);
}

TEST(Server, StopsListeningAtOnceAndFinishesItsAnswers) {
  Rig rig;
  const RawClient waiting(rig.tcp);
  waiting.ask("/slow");
  rig.echo.await_slow_requests(1);
  rig.server.stop_listening();
  EXPECT_FALSE(std::filesystem::exists(rig.socket.socket_path));
  EXPECT_THAT(error_of([&] { get(rig.tcp); }), EndsWith("Connection refused"));

  const Server next({rig.tcp, rig.socket}, {}, rig.echo);
  EXPECT_EQ(get(rig.tcp).status, 200);
  rig.echo.release();
  EXPECT_THAT(waiting.rest(), EndsWith("/slow"));
}

TEST(Fetch, NobodyThereIsUnreachable) {
  Rig rig;
  rig.server.stop_listening();
  EXPECT_THROW(get(rig.tcp), Unreachable);
  EXPECT_THROW(get(rig.socket), Unreachable);
  EXPECT_THROW(get({.socket_path = rig.scratch.path() / std::string(200, 'a')}), Unreachable);
  EXPECT_THAT(error_of([&] { get(rig.socket); }), EndsWith("/s: No such file or directory"));
}

TEST(Fetch, GivesUpInTime) {
  const Rig rig;
  const Peer peer{.address = to_string(rig.tcp), .timeout = Duration{50}};
  EXPECT_EQ(error_of([&] { fetch(peer, "/slow", {}); }), peer.address + " gave no answer in 50ms");
}

TEST(Fetch, KeepsTheFolderOfAUrlAndUsesNoProxy) {
  const Rig rig;
  Rig proxy;
  ::setenv("http_proxy", to_string(proxy.tcp).c_str(), 1);
  ::setenv("no_proxy", "none", 1);
  EXPECT_EQ(fetch({"http://" + to_string(rig.tcp) + "/under/"}, "/a", {}).body, "/under/a");
  EXPECT_EQ(proxy.echo.last_request().path, "");
  ::unsetenv("http_proxy");
}

TEST(Fetch, RefusesBadSecretsWithoutShowingThem) {
  const Rig rig;
  for (const Peer& peer : {Peer{to_string(rig.tcp), "secret\r\nA: b"}, Peer{"http://u:secret@" + to_string(rig.tcp)}}) {
    EXPECT_THROW(fetch(peer, "/", {}), UsageError);
    EXPECT_THAT(error_of([&] { fetch(peer, "/", {}); }), testing::Not(HasSubstr("secret")));
  }
}

}  // namespace
}  // namespace gauger::http
