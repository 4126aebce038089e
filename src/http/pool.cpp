#include "http/pool.h"

namespace gauger::http {

Pool::Pool(std::size_t threads, std::size_t max_waiting) : room_(threads + max_waiting) {
  while (threads_.size() < threads) threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
}

// All are told before any is joined, or the others would go on taking tasks meanwhile.
Pool::~Pool() {
  for (std::jthread& thread : threads_) thread.request_stop();
}

bool Pool::try_run(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  if (room_ == 0) return false;
  --room_;
  waiting_.push_back(std::move(task));
  wake_.notify_one();
  return true;
}

void Pool::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (wake_.wait(lock, stop, [this] { return !waiting_.empty(); }) && !stop.stop_requested()) {
    const std::function<void()> task = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    task();
    lock.lock();
    ++room_;
  }
}

}  // namespace gauger::http
