#pragma once

#include <filesystem>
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

}  // namespace gauger::http
