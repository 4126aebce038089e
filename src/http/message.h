#pragma once

#include <functional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace gauger::http {

// Names and values, decoded and in order. A name may be repeated.
using Pairs = std::vector<std::pair<std::string, std::string>>;

// The kind of listener that a request came in by.
enum class Reach { kUnixSocket, kLoopback, kNetwork };

struct Request {
  // HEAD comes as GET: the server leaves the body out.
  std::string method;
  // Decoded, and without the query.
  std::string path;
  Pairs parameters;
  // The value of that header.
  std::string authorization;
  Reach reach = Reach::kNetwork;
  // The value of that header.
  std::string last_event_id;
  // The value of that header.
  std::string host;
  // By its User-Agent.
  bool is_from_browser = false;
  bool accepts_gzip = false;
  // It came by a Unix socket, from root or from the user that we run as.
  bool is_from_owner = false;
  std::string body;
};

struct Response {
  int status = 200;
  std::string content_type;
  std::string body;
  Pairs headers;
  // Makes it an answer without an end: after `body` comes whatever this returns. It is asked when all before has been
  // sent and when the server is woken, on the I/O thread, and may have nothing. `is_quiet` asks for a sign of life.
  std::function<std::string(bool is_quiet)> stream;
};

// The most bytes that a request's body may have, or the refusal to read it.
using Admission = std::variant<std::size_t, Response>;

}  // namespace gauger::http
