#include "http/exchange.h"

#include <gmock/gmock.h>

#include <random>

#include "http/limits.h"
#include "http/target.h"

namespace gauger::http {
namespace {

using testing::HasSubstr;

// Feeds `bytes` in pieces until there is an outcome.
Exchange::Outcome feed(Exchange& exchange, const std::string& bytes, std::size_t piece = 4096) {
  std::string input;
  for (std::size_t at = 0; at < bytes.size(); at += piece) {
    input += bytes.substr(at, piece);
    Exchange::Outcome outcome = exchange.read(input);
    if (!std::holds_alternative<Exchange::Incomplete>(outcome)) return outcome;
  }
  return Exchange::Incomplete{};
}

// 200 for a request that is taken, and 0 for one that is not whole.
int status_of(const std::string& bytes, std::size_t piece = 4096) {
  Exchange exchange;
  const Exchange::Outcome outcome = feed(exchange, bytes, piece);
  if (const auto* refusal = std::get_if<Response>(&outcome)) return exchange.keeps_alive() ? -1 : refusal->status;
  return std::holds_alternative<Request>(outcome) ? 200 : 0;
}

std::string padded(const std::string& before, const std::string& after, std::size_t size) {
  return before + std::string(size - before.size() - after.size(), 'a') + after;
}

TEST(Target, DecodesThePathAndEachParameter) {
  EXPECT_EQ(parse_target("/a+b%2fc?by=user&&where=job%3Da+b%26c&by=x=y&bare"),
            (Target{"/a+b/c", {{"by", "user"}, {"where", "job=a b&c"}, {"by", "x=y"}, {"bare", ""}}}));
  EXPECT_EQ(parse_target("http://node:1/metrics?a=/"), (Target{"/metrics", {{"a", "/"}}}));
  EXPECT_EQ(parse_target("http://node:1"), Target{"/"});
}

TEST(Target, AnyBytesButNulSurviveTheRoundTrip) {
  std::mt19937 random(1);
  const auto text = [&] {
    std::string bytes(random() % 12, '\0');
    for (char& byte : bytes) byte = static_cast<char>(1 + random() % 255);
    return bytes;
  };
  for (int round = 0; round < 500; ++round) {
    const Target target{"/" + text(), {{text(), text()}, {text(), text()}}};
    ASSERT_EQ(parse_target(to_string(target)), target);
  }
}

TEST(Exchange, ReadsARequestInPiecesOfAnySize) {
  const std::string bytes = "POST /a?b=c HTTP/1.1\r\nhost: h\r\nAUTHORIZATION: Bearer t\r\nContent-Length: 2\r\n\r\nxy";
  for (std::size_t piece = 1; piece <= bytes.size(); ++piece) {
    Exchange exchange;
    const auto request = std::get<Request>(feed(exchange, bytes, piece));
    EXPECT_EQ(request.method + " " + request.path + " " + request.authorization, "POST /a Bearer t");
    EXPECT_EQ(request.parameters, (Pairs{{"b", "c"}}));
  }
}

TEST(Exchange, TheHeaderLimitIsExactHoweverItIsSpentOrSent) {
  std::string fields = "GET / HTTP/1.1\r\n";
  while (fields.size() < kMaxHeaderBytes - 100) fields += "a: b\r\n";
  const Pairs shapes = {
      {"GET /", " HTTP/1.1\r\n\r\n"}, {"GET / HTTP/1.1\r\na: ", "\r\n\r\n"}, {fields + "c: ", "\r\n\r\n"}};
  for (const auto& [before, after] : shapes) {
    for (const std::size_t piece : {6, 4096, 1 << 20}) {
      EXPECT_EQ(status_of(padded(before, after, kMaxHeaderBytes), piece), 200) << piece;
      EXPECT_EQ(status_of(padded(before, after, kMaxHeaderBytes + 1), piece), 431) << piece;
      EXPECT_EQ(status_of(padded(before, "", kMaxHeaderBytes + 1), piece), 431) << piece;
    }
  }
}

TEST(Exchange, ALongBodyIsRefusedWithoutWaitingForIt) {
  const auto declared = [](std::size_t size) {
    return "POST / HTTP/1.1\r\nContent-Length: " + std::to_string(size) + "\r\n\r\n";
  };
  EXPECT_EQ(status_of(declared(kMaxBodyBytes) + std::string(kMaxBodyBytes, 'a')), 200);
  EXPECT_EQ(status_of(declared(kMaxBodyBytes + 1)), 413);

  const std::string chunked = "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n";
  EXPECT_EQ(status_of(chunked + "2\r\nab\r\n0\r\n\r\n"), 200);
  EXPECT_EQ(status_of(chunked + "100000\r\n"), 413);
  EXPECT_EQ(status_of(chunked + "1;" + std::string(kMaxBodyBytes, 'a')), 413);
  EXPECT_EQ(status_of(chunked + "0\r\ntrailer: " + std::string(kMaxBodyBytes, 'a')), 413);
}

TEST(Exchange, RefusesWhatIsNotHttp) {
  for (const char* bytes :
       {"hello\r\n\r\n", "\x16\x03\x01\x02", "GET / HTTP/3.0\r\n\r\n", "GET metrics HTTP/1.1\r\n\r\n",
        "GET /%zz HTTP/1.1\r\n\r\n", "GET /?a=%00 HTTP/1.1\r\n\r\n", "GET /?a=%4 HTTP/1.1\r\n\r\n",
        "GET /?a=% HTTP/1.1\r\n\r\n", "GET / HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n"}) {
    EXPECT_EQ(status_of(bytes), 400) << bytes;
  }
}

TEST(Exchange, HeadGetsTheFieldsOfGetAndNoBody) {
  Exchange get;
  Exchange head;
  feed(get, "GET / HTTP/1.1\r\n\r\n");
  EXPECT_EQ(std::get<Request>(feed(head, "HEAD / HTTP/1.1\r\n\r\n")).method, "GET");
  const Response response{404, "text/plain", "no", {{"A", "b"}}};
  EXPECT_EQ(head.write(response),
            "HTTP/1.1 404 Not Found\r\nContent-Type: text/plain\r\nContent-Length: 2\r\n"
            "Connection: keep-alive\r\nA: b\r\n\r\n");
  EXPECT_EQ(get.write(response), head.write(response) + "no");
}

TEST(Exchange, AValueCannotAddAField) {
  EXPECT_THAT(Exchange().write({.headers = {{"A", "b\r\nC: d"}}}), testing::Not(HasSubstr("\nC: d")));
}

}  // namespace
}  // namespace gauger::http
