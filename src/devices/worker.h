#pragma once

#include <functional>
#include <memory>

namespace gauger::devices {

// A thread that does jobs in order and takes no signals. Nobody ever waits for it to end.
class Worker {
 public:
  Worker();
  // Jobs that have not begun are dropped.
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  void post(std::function<void()> job);

 private:
  struct Queue;
  std::shared_ptr<Queue> queue_;
};

}  // namespace gauger::devices
