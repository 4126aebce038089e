// Both ends are ours here. tests/system has each against the real gRPC library.
#include <gmock/gmock.h>

#include <future>

#include "kubelet/grpc_server.h"
#include "kubelet/pod_resources.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace gauger::kubelet {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using test::error_of;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr Duration kPatience = 2min;

// A short field of protobuf's kind for text and messages.
std::string field(int number, const std::string& bytes) {
  return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(bytes.size())} + bytes;
}

class Kubelet : public testing::Test {
 protected:
  void answer_with(const std::string& message, const grpc::Reply::End& end = {}) {
    server.emplace(socket, [=](std::string_view, std::string_view, const std::weak_ptr<grpc::Reply>& caller) {
      if (end.status == grpc::Status::kOk) caller.lock()->send(message);
      caller.lock()->finish(end);
    });
  }
  std::string failure(Duration timeout = kPatience) const {
    return error_of([&] { list_assignments(socket, timeout); });
  }

  test::Scratch scratch;
  std::filesystem::path socket = pod_resources_socket(scratch.path());
  std::optional<grpc::Server> server;
};

TEST_F(Kubelet, ListsPluginsDevicesAndClaimsInOrder) {
  const std::string devices = field(2, field(1, "x/gpu") + field(2, "b") + field(2, "a"));
  const std::string claimed = field(4, field(2, "driver") + field(3, "pool") + field(4, "gpu-0"));
  const std::string only_cdi = field(4, field(1, field(1, "cdi")));
  const std::string claim = field(5, field(2, "claim") + field(3, "ns") + claimed + only_cdi);
  const std::string container = field(3, field(1, "main") + devices + field(15, "newer") + claim);
  answer_with(field(1, field(1, "idle") + field(2, "ns")) + field(1, field(1, "pod") + field(2, "ns") + container));
  EXPECT_THAT(list_assignments(socket, kPatience),
              ElementsAre(Assignment{"ns", "pod", "main", "x/gpu", "b"}, Assignment{"ns", "pod", "main", "x/gpu", "a"},
                          Assignment{"ns", "pod", "main", "", "", {"ns", "claim", "driver", "pool", "gpu-0"}}));
}

TEST_F(Kubelet, AFailureIsNeverAnEmptyList) {
  EXPECT_THAT(failure(), AllOf(HasSubstr(socket.native()), HasSubstr("is the kubelet running")));
  answer_with("\x0a\x7f");
  EXPECT_THAT(failure(), HasSubstr("is no list of pods' resources"));
  answer_with("", {grpc::Status::kResourceExhausted, "100% \x1b[0m"});
  EXPECT_THAT(failure(), HasSubstr("gRPC status 8: 100% \\x1b[0m"));
  answer_with(std::string(grpc::kMostAnswerBytes + 1, 'x'));
  EXPECT_THAT(failure(), HasSubstr("longer than 16 MiB"));
  server.emplace(socket, [](auto&&...) {});
  EXPECT_THAT(failure(50ms), HasSubstr("no answer in 50ms"));
  socket /= std::string(200, 'x');
  EXPECT_THAT(failure(), HasSubstr("choose a shorter one"));
}

TEST_F(Kubelet, AReplyMayOutliveItsServer) {
  std::promise<std::shared_ptr<grpc::Reply>> asked;
  server.emplace(socket, [&](auto, auto, const auto& caller) { asked.set_value(caller.lock()); });
  auto outcome = std::async(std::launch::async, [&] { return failure(); });
  const auto reply = asked.get_future().get();
  server.reset();
  reply->send("");
  reply->finish({});
  EXPECT_THAT(outcome.get(), HasSubstr("cannot ask the kubelet"));
}

TEST(Reply, ASlowReaderGetsTheMessageThatHasBegunAndThenTheNewest) {
  grpc::Reply reply([] {});
  std::string heard;
  std::optional<grpc::Reply::End> end;
  const auto read = [&] {
    std::array<std::uint8_t, 4> room{};
    heard.append(room.begin(), room.begin() + reply.take(room, end));
  };
  reply.send("first");
  read();
  reply.send("second");
  reply.send("third");
  reply.finish({});
  while (!end) read();
  EXPECT_EQ(heard, "\0\0\0\0\5first\0\0\0\0\5third"s);
}

TEST(Framing, RefusesAllButOneWholeMessage) {
  EXPECT_EQ(grpc::framed(std::string(0x10280, 'x')).substr(0, 5), "\0\0\1\2\x80"s);
  EXPECT_EQ(grpc::unframed("\0\0\0\0\2ab"s), "ab");
  for (const std::string& body : {""s, "\0\0\0\0\3ab"s, "\0\0\0\0\1ab"s, "\1\0\0\0\2ab"s, "\0\xff\xff\xff\xff"s}) {
    EXPECT_THROW(grpc::unframed(body), Error);
  }
}

}  // namespace
}  // namespace gauger::kubelet
