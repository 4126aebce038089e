#include "kube/remote_api.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <sys/socket.h>

#include <mutex>
#include <thread>

#include "http/listener.h"
#include "kube/refusals.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace gauger::kube {
namespace {

using namespace std::chrono_literals;
using test::error_of;
using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;

std::string answer(int status, const std::string& body = "{}", const std::string& headers = "") {
  return "HTTP/1.1 " + std::to_string(status) + " X\r\n" + headers + "Content-Length: " + std::to_string(body.size()) +
         "\r\n\r\n" + body;
}

const std::string kStreamStart = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n";
const std::string kHangUp = "(hang up)";

// Sends these bytes, one string for each request, and is silent after the last.
class ScriptedServer {
 public:
  explicit ScriptedServer(std::vector<std::string> script) : script_(std::move(script)) {}

  Access access() const {
    return {.server = ServerUrl::parse("http://" + to_string(listener_.address())), .login = {.token = "top-secret"}};
  }
  std::vector<std::string> requests() {
    const std::scoped_lock lock(mutex_);
    return requests_;
  }
  int connections() const { return connections_; }

 private:
  static bool is_readable(int socket, const std::stop_token& stop) {
    pollfd entry{socket, POLLIN, 0};
    while (!stop.stop_requested()) {
      if (::poll(&entry, 1, 10) > 0) return true;
    }
    return false;
  }

  static std::string read_request(int socket, const std::stop_token& stop) {
    std::string text;
    std::size_t size = std::string::npos;
    for (char byte = 0; text.size() != size;) {
      if (!is_readable(socket, stop) || ::recv(socket, &byte, 1, 0) != 1) return {};
      text += byte;
      if (size != std::string::npos || !text.ends_with("\r\n\r\n")) continue;
      const std::size_t at = text.find("Content-Length:");
      size = text.size() + (at == std::string::npos ? 0 : std::stoul(text.substr(text.find(':', at) + 1)));
    }
    return text;
  }

  void converse(int socket, const std::stop_token& stop) {
    for (std::string request; !(request = read_request(socket, stop)).empty();) {
      const std::scoped_lock lock(mutex_);
      std::string_view bytes = requests_.size() < script_.size() ? script_[requests_.size()] : std::string_view();
      requests_.push_back(request);
      const bool hangs_up = bytes.ends_with(kHangUp);
      ::send(socket, bytes.data(), bytes.size() - (hangs_up ? kHangUp.size() : 0), MSG_NOSIGNAL);
      if (hangs_up) return;
    }
  }

  http::Listener listener_{{.host = "127.0.0.1"}};
  std::vector<std::string> script_;
  std::mutex mutex_;
  std::vector<std::string> requests_;
  std::atomic<int> connections_ = 0;
  std::jthread thread_{[this](const std::stop_token& stop) {
    while (is_readable(listener_.descriptor(), stop)) {
      const Descriptor socket(::accept(listener_.descriptor(), nullptr, nullptr));
      ++connections_;
      converse(socket.get(), stop);
    }
  }};
};

const Request kPods{.path = "/api/v1/pods"};

TEST(RemoteApi, SendsEachKindOfRequestOverOneConnection) {
  ScriptedServer server({answer(200), answer(200), answer(201), answer(200), answer(200, R"({"a": 1})")});
  Access access = server.access();
  access.server.prefix = "/k8s";
  access.impersonation = {"Impersonate-User: me"};
  const auto api = remote_api(access);
  using Method = Request::Method;
  api->call({.method = Method::kMergePatch, .path = "/api/v1/nodes/n", .body = "[1]"});
  api->call({.method = Method::kStrategicPatch, .path = "/api/v1/nodes/n/status", .body = "[2]"});
  api->call({.method = Method::kPost, .path = "/api/v1/namespaces/a/events", .body = "[3]"});
  api->call({.path = "/api/v1/namespaces/a%2Fb", .metadata_only = true});
  EXPECT_EQ(
      api->call({.path = "/api/v1/namespaces/a/pods", .parameters = {{"x", "a=b&c"}}, .metadata_only = true})["a"], 1);

  EXPECT_THAT(
      server.requests(),
      ElementsAre(AllOf(StartsWith("PATCH /k8s/api/v1/nodes/n "), HasSubstr("application/merge-patch+json"),
                        HasSubstr("Authorization: Bearer top-secret\r\n"), HasSubstr("Impersonate-User: me\r\n")),
                  AllOf(StartsWith("PATCH "), HasSubstr("application/strategic-merge-patch+json"), EndsWith("[2]")),
                  AllOf(StartsWith("POST "), HasSubstr("Content-Type: application/json"), EndsWith("[3]")),
                  AllOf(StartsWith("GET /k8s/api/v1/namespaces/a%2Fb "), HasSubstr("as=PartialObjectMetadata;")),
                  AllOf(HasSubstr("/pods?x=a%3Db%26c "), HasSubstr("as=PartialObjectMetadataList;"))));
  EXPECT_EQ(server.connections(), 1);
}

TEST(RemoteApi, TriesAgainWhereTheServerSaysWhenButNotForEver) {
  const std::string busy = answer(429, "Too many requests\n", "Retry-After: 0\r\n");
  ScriptedServer recovering({busy, answer(503, "", "Retry-After: 1\r\n"), answer(200, "7")});
  const auto start = std::chrono::steady_clock::now();
  EXPECT_EQ(remote_api(recovering.access())->call(kPods), 7);
  EXPECT_GE(std::chrono::steady_clock::now() - start, 1s);

  ScriptedServer swamped(std::vector(kMaxRetries + 2, busy));
  EXPECT_THAT(error_of([&] { remote_api(swamped.access())->call(kPods); }),
              HasSubstr("answered 429 to GET /api/v1/pods: Too many requests;"));
  EXPECT_THAT(swamped.requests(), SizeIs(kMaxRetries + 1));

  ScriptedServer closed({answer(429, "", "Retry-After: 300\r\n"), answer(500)});
  const auto api = remote_api(closed.access());
  EXPECT_THROW(api->call(kPods), Postponement);
  EXPECT_THAT(error_of([&] { api->call(kPods); }), HasSubstr("answered 500"));
}

TEST(RemoteApi, ReadsItsTokenAgainAfterA401) {
  const test::Scratch scratch;
  ScriptedServer server({answer(200), answer(401), answer(200), answer(401), answer(401, "no to Bearer new-secret")});
  Access access = server.access();
  access.token_file = scratch.write("token", "old-secret");
  const auto api = remote_api(access, {.token = 1h});
  api->call(kPods);
  scratch.write("token", "new-secret");
  api->call(kPods);
  EXPECT_THAT(server.requests(),
              ElementsAre(HasSubstr("old-secret"), HasSubstr("old-secret"), HasSubstr("new-secret")));
  EXPECT_THAT(error_of([&] { api->call(kPods); }), AllOf(HasSubstr("has expired"), Not(HasSubstr("secret"))));
}

TEST(RemoteApi, NamesTheRightThatIsLackingOnlyWhereRbacRefused) {
  const auto text = [](const std::string& reason) {
    return refusal_text("it", kPods, 403, wire::dump({{"message", reason}}));
  };
  EXPECT_THAT(text(R"(x is forbidden: User "u" cannot get resource "jobs/status" in API group "batch" in ...)"),
              EndsWith("; give gauger's RBAC role the verb 'get' on 'jobs/status' in the group 'batch'"));
  EXPECT_EQ(text("a policy\x1b denies it"), R"(it answered 403 to GET /api/v1/pods: a policy\x1b denies it)");
}

TEST(RemoteApi, AnAnswerThatIsCutShortOrNotJsonIsAnError) {
  ScriptedServer server({answer(200, "<html>"), kStreamStart.substr(0, kStreamStart.find("2\r")) + kHangUp});
  const auto api = remote_api(server.access());
  EXPECT_THAT(error_of([&] { api->call(kPods); }), HasSubstr("about /api/v1/pods: it is not JSON"));
  EXPECT_THAT(error_of([&] { api->call(kPods); }), StartsWith("lost the connection to the API server at 127.0.0.1:"));
}

TEST(RemoteApi, NoticesAServerThatHasFallenSilent) {
  ScriptedServer frozen({kStreamStart});
  std::string taken;
  const auto take = [&](std::string_view bytes) { taken += bytes; };
  remote_api(frozen.access(), {.silence = 100ms})->stream(kPods, take, {});
  const auto hasty = remote_api(frozen.access(), {.answer = 100ms});
  EXPECT_THAT(error_of([&] { hasty->stream(kPods, take, {}); }), HasSubstr("gave no answer in 100ms"));
  EXPECT_THAT(error_of([&] { hasty->call(kPods); }), HasSubstr("gave no answer in 100ms"));
}

TEST(RemoteApi, AStreamEndsAtItsEndOrItsStopAndThrowsIfItIsCut) {
  ScriptedServer server({kStreamStart + "0\r\n\r\n", kStreamStart + kHangUp, kStreamStart});
  const auto api = remote_api(server.access(), {.answer = 1h, .silence = 1h});
  std::string taken;
  const auto take = [&](std::string_view bytes) { taken += bytes.empty() ? "agreed " : bytes; };
  api->stream(kPods, take, {});
  EXPECT_EQ(taken, "agreed ab");
  EXPECT_THAT(error_of([&] { api->stream(kPods, take, {}); }), HasSubstr("lost the connection"));

  for (const std::size_t requests : {3, 4}) {
    const std::jthread watcher([&](const std::stop_token& stop) { api->stream(kPods, take, stop); });
    while (server.requests().size() < requests) std::this_thread::sleep_for(5ms);
  }
}

TEST(RemoteApi, GoesThroughTheKubeconfigsProxy) {
  ScriptedServer proxy({answer(200), answer(407)});
  const ScriptedServer server({});
  Access access = server.access();
  access.proxy = "http://me:hidden@" + proxy.access().server.place();
  remote_api(access)->call(kPods);
  access.server.is_tls = true;
  access.tls_name = "localhost";
  EXPECT_THAT(error_of([&] { remote_api(access)->call(kPods); }),
              AllOf(HasSubstr("through its proxy"), Not(HasSubstr("hidden"))));
  const std::string place = access.server.place();
  EXPECT_THAT(proxy.requests(), ElementsAre(StartsWith("GET http://" + place + "/api/v1/pods "),
                                            AllOf(StartsWith("CONNECT " + place), Not(HasSubstr("top-secret")))));
  EXPECT_EQ(server.connections(), 0);

  access.proxy = "http://me:hidden@127.0.0.1:port";
  EXPECT_THAT(error_of([&] { remote_api(access)->call(kPods); }), EndsWith("proxy-url is not valid"));
}

}  // namespace
}  // namespace gauger::kube
