#include "devices/worker.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "base/signals_blocked.h"

namespace gauger::devices {

struct Worker::Queue {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::function<void()>> jobs;
  bool closed = false;

  std::function<void()> next() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return closed || !jobs.empty(); });
    if (closed) return nullptr;
    auto job = std::move(jobs.front());
    jobs.pop_front();
    return job;
  }
};

Worker::Worker() : queue_(std::make_shared<Queue>()) {
  // A signal handed to a thread that is stuck in the kernel would never be seen.
  const SignalsBlocked blocked;
  std::thread([queue = queue_] {
    while (const auto job = queue->next()) job();
  }).detach();
}

Worker::~Worker() {
  const std::lock_guard lock(queue_->mutex);
  queue_->closed = true;
  queue_->changed.notify_one();
}

void Worker::post(std::function<void()> job) {
  {
    const std::lock_guard lock(queue_->mutex);
    queue_->jobs.push_back(std::move(job));
  }
  queue_->changed.notify_one();
}

}  // namespace gauger::devices
