#pragma once

#include <functional>
#include <memory>

#include "profile/recording.h"

// The table format, in which a sampler speaks to a monitor and a profile is stored. docs/sampler.md specifies it.
namespace gauger::sampler {

// Each call of `write` has whole lines.
std::unique_ptr<profile::Sink> table_writer(std::function<void(std::string_view)> write);

// Reads one sampler's lines back.
class LineReader {
 public:
  explicit LineReader(profile::Sink& sink);
  ~LineReader();

  // Without its end. Throws an Error if it is malformed.
  void read(std::string_view line);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gauger::sampler
