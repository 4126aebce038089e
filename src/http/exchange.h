#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "http/limits.h"
#include "http/message.h"

namespace gauger::http {

// One line of plain text.
Response text_response(int status, std::string_view line);

// One request and its answer in HTTP/1.1, as bytes in and bytes out. It knows nothing of sockets.
class Exchange {
 public:
  struct Incomplete {};
  // A Response is a refusal, after which the connection has to close.
  using Outcome = std::variant<Incomplete, Request, Response>;
  // As Service::admit.
  using Gate = std::function<Admission(Request head, std::optional<std::size_t> length)>;

  explicit Exchange(Gate gate = nullptr);
  ~Exchange();

  // Takes this request's bytes from the front of `input`. Call it again, with more added, while it is Incomplete.
  Outcome read(std::string& input);

  // True once, if the client waits for kContinue before it sends the body.
  bool take_expectation() { return std::exchange(is_expecting_, false); }
  static constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";

  // What the gate has admitted, if that is more than any request may send.
  std::size_t admitted_bytes() const { return body_limit_ > kMaxBodyBytes ? body_limit_ : 0; }

  // The status line, the header fields and, but for HEAD, the body.
  std::string write(Response response) const;

  bool wants_body() const;
  bool keeps_alive() const { return keeps_alive_; }

 private:
  std::optional<Response> end_header();
  Request head() const;
  Request complete();

  struct Parser;
  std::unique_ptr<Parser> parser_;
  Gate gate_;
  std::size_t body_limit_ = kMaxBodyBytes;
  bool is_expecting_ = false;
  std::size_t header_bytes_ = 0;
  std::size_t body_bytes_ = 0;
  bool keeps_alive_ = false;
};

}  // namespace gauger::http
