#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace gauger {

// A failure to tell the user about, in one line that names the cause and, where there is one, the cure.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The request itself is wrong: exit status 2, or HTTP 400.
class UsageError : public Error {
 public:
  using Error::Error;
};

// What was asked for does not exist: exit status 1, or HTTP 404.
class NotFound : public Error {
 public:
  using Error::Error;
};

// "what: the system's reason".
inline Error system_failure(const std::string& what, int code = errno) {
  return Error{what + ": " + std::generic_category().message(code)};
}

}  // namespace gauger
