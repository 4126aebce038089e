#pragma once

#include <atomic>
#include <thread>

#include "base/subprocess.h"
#include "sampler/forks.h"

namespace gauger::sampler {

// A program in a session of its own, which takes requests on its standard input and is to end when that does. A thread
// reads its lines and reaps it.
class Child {
 public:
  // Called from that thread.
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void on_output(std::string_view line) = 0;
    virtual void on_complaint(std::string_view line) = 0;
    // After each batch of lines, and at least once a second.
    virtual void on_look() {}
    // Last. `status` is as from waitpid, or nothing if the host program took it.
    virtual void on_end(std::optional<int> status, bool was_asked) = 0;
  };

  // The timeout is how long it has to end when it is asked to. Throws an Error if it cannot start.
  // `tells_reaped` is for a sampler with `--reaped`.
  Child(const Invocation& invocation, bool tells_reaped, Listener& listener);
  Child(const Child&) = delete;
  // Ends it, by force if need be.
  ~Child();

  // The count of requests sent so far, or nothing if this one could not be. For one thread at a time.
  std::optional<std::int64_t> request();

  // The PIDs of all that this process runs.
  static std::vector<int> running();

 private:
  std::optional<int> follow();
  bool send(std::string_view text) const;

  Listener& listener_;
  Duration patience_;
  bool tells_reaped_;
  UnforkedDescriptor input_;
  UnforkedDescriptor output_;
  UnforkedDescriptor errors_;
  int pid_ = 0;
  std::int64_t requests_ = 0;
  std::atomic<bool> is_asked_to_end_ = false;
  std::thread thread_;
};

}  // namespace gauger::sampler
