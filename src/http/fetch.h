#pragma once

#include <filesystem>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/time.h"
#include "http/message.h"

namespace gauger::http {

// Nobody listens at that address.
class Unreachable : public Error {
 public:
  using Error::Error;
};

struct Peer {
  // An Address, or an `http://` or `https://` URL.
  std::string address;
  // Sent as `Authorization: Bearer`, if there is one.
  std::string token;
  // In place of the system's authorities, if given.
  std::filesystem::path authority_file;
  Duration timeout{};
};

// GET. Any status is an answer; a failure to get one throws Unreachable or Error. It follows no redirection, and
// uses no proxy.
Response fetch(const Peer& peer, std::string_view path, const Pairs& parameters);

// POST of JSON, and otherwise the same.
Response post(const Peer& peer, std::string_view path, std::string_view json);

// As `fetch`, for an answer without an end, whose bytes go to `take` as they come if its status is 200. Returns when
// the answer ends or `stop` is asked for. `peer.timeout` is the longest silence. What `take` throws is passed on.
Response fetch_stream(const Peer& peer, std::string_view path, const Pairs& parameters,
                      const std::function<void(std::string_view)>& take, const std::stop_token& stop);

}  // namespace gauger::http
