#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <variant>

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

  Exchange();
  ~Exchange();

  // Takes this request's bytes from the front of `input`. Call it again, with more added, while it is Incomplete.
  Outcome read(std::string& input);

  // The status line, the header fields and, but for HEAD, the body.
  std::string write(Response response) const;

  bool wants_body() const;
  bool keeps_alive() const { return keeps_alive_; }

 private:
  Outcome complete();

  struct Parser;
  std::unique_ptr<Parser> parser_;
  std::size_t header_bytes_ = 0;
  std::size_t body_bytes_ = 0;
  bool keeps_alive_ = false;
};

}  // namespace gauger::http
