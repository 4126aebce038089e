#include "top/fetcher.h"

#include <condition_variable>
#include <mutex>
#include <utility>

namespace gauger::top {
namespace {

Fetcher::Answer ask(engine::Source& source) {
  try {
    return {.snapshot = source.snapshot()};
  } catch (const std::exception& error) {
    return {.failure = error.what()};
  }
}

}  // namespace

struct Fetcher::Shared {
  std::mutex mutex;
  std::condition_variable ending;
  bool has_ended = false;
  bool is_asking = false;
  Answer answer;

  void keep_asking(engine::Source& source, Duration interval, const std::function<void()>& on_answer) {
    auto due = std::chrono::steady_clock::now() + interval;
    std::unique_lock lock(mutex);
    while (!ending.wait_until(lock, due, [&] { return has_ended; })) {
      is_asking = true;
      lock.unlock();
      Answer fresh = ask(source);
      lock.lock();
      is_asking = false;
      answer = std::move(fresh);
      if (!has_ended) on_answer();
      due = std::max(due + interval, std::chrono::steady_clock::now());
    }
  }
};

Fetcher::Fetcher(std::shared_ptr<engine::Source> source, Duration interval, std::function<void()> on_answer)
    : shared_(std::make_shared<Shared>()),
      thread_([shared = shared_, source = std::move(source), interval, on_answer = std::move(on_answer)] {
        shared->keep_asking(*source, interval, on_answer);
      }) {}

Fetcher::~Fetcher() {
  std::unique_lock lock(shared_->mutex);
  shared_->has_ended = true;
  const bool is_asking = shared_->is_asking;
  lock.unlock();
  shared_->ending.notify_one();
  if (is_asking) {
    thread_.detach();
  } else {
    thread_.join();
  }
}

Fetcher::Answer Fetcher::take() {
  const std::lock_guard lock(shared_->mutex);
  return std::exchange(shared_->answer, {});
}

}  // namespace gauger::top
