#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "gauger/gauger.h"
#include "health/follow.h"

namespace gauger::capi {

// A feed and its subscriptions. Each has a thread that keeps the session alive, so a callback may close it.
class Session : public std::enable_shared_from_this<Session> {
 public:
  // It owns itself until it is closed.
  static Session* open(std::unique_ptr<engine::Feed> feed);
  static Session& behind(gauger_session* handle);
  void close();

  // Throws once the session is closed.
  std::shared_ptr<engine::Feed> feed();

  void subscribe(const health::Subscription& wish, gauger_callback callback, void* context, std::int64_t* id);
  void unsubscribe(std::int64_t id);

 private:
  struct Follower;

  void follow(Follower& follower, std::shared_ptr<engine::Feed> feed) noexcept;
  // Unless it is called from a callback, which may be the one that the wait is for, or be waited for by it.
  void wait_until(const std::function<bool()>& done);

  std::mutex mutex_;
  std::condition_variable ended_;
  std::shared_ptr<Session> self_;
  std::shared_ptr<engine::Feed> feed_;
  std::int64_t last_id_ = 0;
  // Those whose threads have not finished.
  std::map<std::int64_t, std::stop_source> running_;
};

}  // namespace gauger::capi
