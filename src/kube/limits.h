#pragma once

#include <cstddef>

#include "base/error.h"
#include "base/time.h"

namespace gauger::kube {

inline constexpr std::size_t kMaxKubeconfigBytes = std::size_t{4} << 20;
// A token, a certificate, a key, or what an `exec` command prints.
inline constexpr std::size_t kMaxCredentialBytes = std::size_t{1} << 20;
// An answer is parsed as it comes, and is never held whole.
inline constexpr std::size_t kMaxAnswerBytes = std::size_t{256} << 20;
// An object has 1.5 MiB at most in etcd, and JSON may spell a byte in six.
inline constexpr std::size_t kMaxEventBytes = std::size_t{16} << 20;
// Of the parts that we keep.
inline constexpr std::size_t kMaxNesting = 64;
inline constexpr int kMaxControllerSteps = 8;
inline constexpr int kMaxRetries = 10;

// An answer is past kMaxAnswerBytes.
class TooLong : public Error {
 public:
  using Error::Error;
};

struct Patience {
  Duration connection = std::chrono::seconds{10};
  // For the whole of an answer, or for the start of a watch.
  Duration answer = std::chrono::seconds{60};
  // A watch that is silent for longer is started anew, which shows whether the server is still there.
  Duration silence = std::chrono::minutes{2};
  // All the pauses of one call together.
  Duration retries = std::chrono::seconds{30};
  Duration exec = std::chrono::seconds{60};
  // How old a token from a file may be.
  Duration token = std::chrono::minutes{1};
};

}  // namespace gauger::kube
