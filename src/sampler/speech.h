#pragma once

#include "sampler/lines.h"

namespace gauger::sampler {

// What a running sampler writes, among what an interpreter, a job's prolog or a user's collector may print.
class Speech {
 public:
  explicit Speech(profile::Sink& sink) : sink_(sink), reader_(sink) {}

  // A line of its standard output, or a piece from `folded`. What cannot be read is passed over, with one note.
  void hear(std::string_view line);
  // A line of its standard error.
  void hear_complaint(std::string_view line);

  bool is_ready() const { return reader_.is_ready(); }
  // Its last words, fit for a message. Empty if it has not complained.
  const std::string& complaint() const { return complaint_; }

 private:
  profile::Sink& sink_;
  LineReader reader_;
  bool has_begun_ = false;
  bool has_noted_ = false;
  std::string pieces_;
  std::string complaint_;
};

}  // namespace gauger::sampler
