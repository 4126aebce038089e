#pragma once

#include <string_view>

#include "base/file.h"

namespace gauger::sampler {

// Takes standard input and output for the sampler alone. To a user's collector the first is then empty and the second
// is standard error, so one that prints or starts a program cannot spoil a line or take a request.
class Streams {
 public:
  // Thrown by `write`.
  struct ReaderGone {};

  Streams();

  int input() const { return input_.get(); }
  int output() const { return output_.get(); }
  // All of it, or throws an Error.
  void write(std::string_view text) const;

 private:
  Descriptor input_;
  Descriptor output_;
};

}  // namespace gauger::sampler
