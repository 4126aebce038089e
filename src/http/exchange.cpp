#include "http/exchange.h"

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "base/error.h"
#include "base/text.h"
#include "http/limits.h"
#include "http/target.h"

namespace gauger::http {
namespace {

namespace beast = boost::beast::http;

Response past_limit(int status, const std::string& part, std::size_t limit) {
  return text_response(status,
                       "the request's " + part + " is longer than the limit of " + std::to_string(limit) + " bytes");
}

// A line break in a value would let its writer add fields of their own.
void add_field(std::string& head, std::string_view name, std::string_view value) {
  head.append(name).append(": ").append(printable(value)).append("\r\n");
}

}  // namespace

Response text_response(int status, std::string_view line) {
  return {.status = status, .content_type = "text/plain; charset=utf-8", .body = printable(line) + "\n"};
}

struct Exchange::Parser : beast::request_parser<beast::string_body> {};

Exchange::Exchange() : parser_(std::make_unique<Parser>()) {
  parser_->header_limit(kMaxHeaderBytes);
  parser_->body_limit(kMaxBodyBytes);
}

Exchange::~Exchange() = default;

Exchange::Outcome Exchange::read(std::string& input) {
  while (!parser_->is_done()) {
    if (input.empty()) return Incomplete{};
    const bool in_header = !parser_->is_header_done();
    boost::system::error_code error;
    const std::size_t taken = parser_->put(boost::asio::buffer(input), error);
    input.erase(0, taken);
    const bool needs_more = error == beast::error::need_more;

    // Beast's own limits leave out the request line, and the framing and trailers of chunks.
    std::size_t& count = in_header ? header_bytes_ : body_bytes_;
    count += taken;
    const std::size_t seen = count + (needs_more ? input.size() : 0);
    if (error == beast::error::header_limit || (in_header && seen > kMaxHeaderBytes)) {
      return past_limit(431, "header", kMaxHeaderBytes);
    }
    if (error == beast::error::body_limit || (!in_header && seen > kMaxBodyBytes)) {
      return past_limit(413, "body", kMaxBodyBytes);
    }
    if (needs_more) return Incomplete{};
    if (error) return text_response(400, "the request is not valid HTTP: " + error.message());
  }
  return complete();
}

Exchange::Outcome Exchange::complete() {
  const auto& message = parser_->get();
  try {
    Target target = parse_target(message.target());
    keeps_alive_ = message.keep_alive();
    return Request{.method = message.method() == beast::verb::head ? "GET" : std::string(message.method_string()),
                   .path = std::move(target.path),
                   .parameters = std::move(target.parameters),
                   .authorization = std::string(message[beast::field::authorization]),
                   .last_event_id = std::string(message["Last-Event-ID"])};
  } catch (const UsageError& error) {
    return text_response(400, error.what());
  }
}

std::string Exchange::write(Response response) const {
  std::string head = "HTTP/1.1 " + std::to_string(response.status) + " ";
  head.append(beast::obsolete_reason(beast::int_to_status(response.status))).append("\r\n");
  if (!response.content_type.empty()) add_field(head, "Content-Type", response.content_type);
  if (!response.stream) add_field(head, "Content-Length", std::to_string(response.body.size()));
  add_field(head, "Connection", keeps_alive_ && !response.stream ? "keep-alive" : "close");
  for (const auto& [name, value] : response.headers) add_field(head, name, value);
  head += "\r\n";
  return wants_body() ? head + std::move(response.body) : head;
}

bool Exchange::wants_body() const { return parser_->get().method() != beast::verb::head; }

}  // namespace gauger::http
