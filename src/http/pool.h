#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace gauger::http {

// Runs tasks in order on a few threads. Its destruction waits for those under way and drops the rest.
class Pool {
 public:
  Pool(std::size_t threads, std::size_t max_waiting);
  ~Pool();

  // False if too many wait already. The task must not throw.
  bool try_run(std::function<void()> task);

 private:
  void work(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::deque<std::function<void()>> waiting_;
  std::size_t room_;
  std::vector<std::jthread> threads_;
};

}  // namespace gauger::http
