#pragma once

#include <mutex>
#include <utility>

#include "base/file.h"

// What keeps a monitor safe in a program that forks.
namespace gauger::sampler {

// No fork happens while it is held, so a copy of this process finds what it guards whole. Hold it only for a moment.
std::mutex& fork_lock();

// A descriptor that is closed in each fork of this process, so that its other end sees our end.
class UnforkedDescriptor {
 public:
  // Two connected sockets, neither under the number of a standard stream. Throws an Error.
  static std::pair<UnforkedDescriptor, UnforkedDescriptor> socket_pair();

  UnforkedDescriptor() = default;
  UnforkedDescriptor(UnforkedDescriptor&&) = default;
  UnforkedDescriptor& operator=(UnforkedDescriptor&&) = default;
  ~UnforkedDescriptor();

  int get() const { return descriptor_.get(); }

 private:
  Descriptor descriptor_;
};

}  // namespace gauger::sampler
