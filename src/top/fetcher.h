#pragma once

#include <functional>
#include <thread>

#include "engine/source.h"

namespace gauger::top {

// Asks for a snapshot every interval, on a thread of its own, so that a source that hangs holds up nobody.
class Fetcher {
 public:
  // The newest answer: a snapshot, or why there is none. It has neither if nothing has come since the last.
  struct Answer {
    std::shared_ptr<const Snapshot> snapshot;
    std::string failure;
  };

  // `on_answer` is called on that thread, and never once this has ended.
  Fetcher(std::shared_ptr<engine::Source> source, Duration interval, std::function<void()> on_answer);
  // Does not wait for a request that is under way.
  ~Fetcher();
  Fetcher(const Fetcher&) = delete;
  Fetcher& operator=(const Fetcher&) = delete;

  Answer take();

 private:
  struct Shared;

  std::shared_ptr<Shared> shared_;
  std::thread thread_;
};

}  // namespace gauger::top
