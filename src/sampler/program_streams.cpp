#include "sampler/program_streams.h"

#include <poll.h>
#include <unistd.h>

#include "base/error.h"

namespace gauger::sampler {
namespace {

Descriptor copy_of(int stream) {
  Descriptor copy(::fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  if (!copy) throw system_failure("cannot open a descriptor for the sampler");
  return copy;
}

}  // namespace

Streams::Streams() {
  // A stream that is closed must not lend its number to another file. Writing to its stand-in fails, as it would have.
  int empty = -1;
  do {
    empty = ::open("/dev/null", O_RDONLY);
    if (empty < 0) throw system_failure("cannot open /dev/null");
  } while (empty <= STDERR_FILENO);
  const Descriptor owned(empty);
  input_ = copy_of(STDIN_FILENO);
  output_ = copy_of(STDOUT_FILENO);
  ::dup2(empty, STDIN_FILENO);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
}

void Streams::write(std::string_view text) const {
  while (!text.empty()) {
    const ssize_t count = ::write(output(), text.data(), text.size());
    if (count >= 0) {
      text.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno == EPIPE || errno == ECONNRESET) {
      throw ReaderGone{};
    } else if (errno == EAGAIN) {
      pollfd room{output(), POLLOUT};
      ::poll(&room, 1, -1);
    } else if (errno != EINTR) {
      throw system_failure("cannot write to standard output");
    }
  }
}

}  // namespace gauger::sampler
