#include "http/exchange.h"

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <limits>

#include "base/error.h"
#include "base/text.h"
#include "http/gzip.h"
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

Exchange::Exchange(Gate gate) : parser_(std::make_unique<Parser>()), gate_(std::move(gate)) {
  parser_->header_limit(kMaxHeaderBytes);
  // The real limit is known only once the header has come.
  parser_->body_limit(std::numeric_limits<std::uint64_t>::max());
}

Exchange::~Exchange() = default;

Exchange::Outcome Exchange::read(std::string& input) try {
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
    if (error == beast::error::body_limit || (!in_header && seen > body_limit_)) {
      return past_limit(413, "body", body_limit_);
    }
    if (needs_more) return Incomplete{};
    if (error) return text_response(400, "the request is not valid HTTP: " + error.message());
    if (in_header && parser_->is_header_done()) {
      if (auto refusal = end_header()) return *std::move(refusal);
    }
  }
  return complete();
} catch (const UsageError& error) {
  return text_response(400, error.what());
}

std::optional<Response> Exchange::end_header() {
  const auto told = parser_->content_length();
  const auto length = told ? std::optional<std::size_t>(*told) : std::nullopt;
  if (gate_ && (parser_->chunked() || length > kMaxBodyBytes)) {
    Admission admission = gate_(head(), length);
    if (auto* refusal = std::get_if<Response>(&admission)) return std::move(*refusal);
    const std::size_t most = std::get<std::size_t>(admission);
    body_limit_ = std::min(most, length.value_or(most));
  }
  if (length > body_limit_) return past_limit(413, "body", body_limit_);
  parser_->body_limit(body_limit_);
  is_expecting_ = !parser_->is_done() && boost::beast::iequals(parser_->get()[beast::field::expect], "100-continue");
  return std::nullopt;
}

Request Exchange::head() const {
  const auto& message = parser_->get();
  Target target = parse_target(message.target());
  return {.method = message.method() == beast::verb::head ? "GET" : std::string(message.method_string()),
          .path = std::move(target.path),
          .parameters = std::move(target.parameters),
          .authorization = std::string(message[beast::field::authorization]),
          .last_event_id = std::string(message["Last-Event-ID"]),
          .host = std::string(message[beast::field::host]),
          .is_from_browser = message[beast::field::user_agent].starts_with("Mozilla/"),
          .accepts_gzip = accepts_gzip(message[beast::field::accept_encoding])};
}

Request Exchange::complete() {
  Request request = head();
  request.body = std::move(parser_->get().body());
  keeps_alive_ = parser_->get().keep_alive();
  return request;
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
