#include "sampler/forks.h"

#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <vector>

#include "base/error.h"

namespace gauger::sampler {
namespace {

struct Shared {
  std::mutex lock;
  std::vector<int> unforked;
};

void before_fork();
void in_parent();
void in_child();

// Never destroyed, as a monitor's threads may still run while the program exits.
Shared& shared() {
  static Shared* const kShared = [] {
    auto* const made = new Shared;
    ::pthread_atfork(before_fork, in_parent, in_child);
    return made;
  }();
  return *kShared;
}

void before_fork() { shared().lock.lock(); }
void in_parent() { shared().lock.unlock(); }

void in_child() {
  for (const int number : shared().unforked) ::close(number);
  shared().unforked.clear();
  shared().lock.unlock();
}

}  // namespace

std::mutex& fork_lock() { return shared().lock; }

std::pair<UnforkedDescriptor, UnforkedDescriptor> UnforkedDescriptor::socket_pair() {
  std::pair<UnforkedDescriptor, UnforkedDescriptor> pair;
  const std::lock_guard lock(fork_lock());
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw system_failure("cannot make a pair of sockets");
  }
  const std::array made{Descriptor{ends[0]}, Descriptor{ends[1]}};
  const auto keep = [](const Descriptor& end, UnforkedDescriptor& kept) {
    kept.descriptor_ = Descriptor{::fcntl(end.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1)};
    if (!kept.descriptor_) throw system_failure("cannot make a pair of sockets");
    shared().unforked.push_back(kept.get());
  };
  keep(made[0], pair.first);
  keep(made[1], pair.second);
  return pair;
}

UnforkedDescriptor::~UnforkedDescriptor() {
  if (!descriptor_) return;
  const std::lock_guard lock(fork_lock());
  std::erase(shared().unforked, get());
  descriptor_ = Descriptor{};
}

}  // namespace gauger::sampler
