#include "capi/session.h"

#include <future>
#include <utility>

#include "capi/boundary.h"
#include "capi/rows.h"
#include "devices/worker.h"

namespace gauger::capi {
namespace {

thread_local bool in_callback = false;

}  // namespace

struct Session::Follower {
  std::int64_t id = 0;
  health::Subscription wish;
  gauger_callback callback = nullptr;
  void* context = nullptr;
  std::stop_source stop;
  std::promise<void> ready;

  void tell(int kind, const Event& event) const {
    if (stop.stop_requested()) return;
    Owners owners;
    std::deque<gauger_holder> holders;
    std::vector<const gauger_holder*> list;
    if (event.holders) {
      for (const Holder& holder : *event.holders)
        list.push_back(&holders.emplace_back(holder_row(event, holder, owners)));
    }
    gauger_notice notice = notice_row(kind, id, event);
    notice.holders = list.data();
    notice.holder_count = std::ssize(list);
    // The thread is the library's, and does nothing else that asks.
    in_callback = true;
    callback(&notice, context);
  }
};

Session* Session::open(std::unique_ptr<engine::Feed> feed) {
  const auto session = std::make_shared<Session>();
  session->feed_ = std::move(feed);
  session->self_ = session;
  return session.get();
}

Session& Session::behind(gauger_session* handle) { return needed(reinterpret_cast<Session*>(handle), "session"); }

void Session::close() {
  const auto alive = shared_from_this();
  std::unique_lock lock(mutex_);
  self_.reset();
  const auto last_use = std::move(feed_);
  auto running = running_;
  lock.unlock();
  for (auto& [id, stop] : running) stop.request_stop();
  wait_until([&] { return running_.empty(); });
}

std::shared_ptr<engine::Feed> Session::feed() {
  const std::lock_guard lock(mutex_);
  if (!feed_) throw UsageError("the session is closed");
  return feed_;
}

void Session::subscribe(const health::Subscription& wish, gauger_callback callback, void* context, std::int64_t* id) {
  const auto alive = shared_from_this();
  const auto follower = std::make_shared<Follower>(Follower{.wish = wish, .callback = callback, .context = context});
  auto ready = follower->ready.get_future();
  // Its thread blocks signals, and goes on with a job that it has begun.
  devices::Worker worker;
  {
    const std::lock_guard lock(mutex_);
    if (!feed_) throw UsageError("the session is closed");
    follower->id = ++last_id_;
    if (id != nullptr) *id = follower->id;
    running_.emplace(follower->id, follower->stop);
    try {
      worker.post([alive, follower, feed = feed_]() mutable { alive->follow(*follower, std::move(feed)); });
    } catch (...) {
      running_.erase(follower->id);
      throw;
    }
  }
  ready.get();
}

void Session::follow(Follower& follower, std::shared_ptr<engine::Feed> feed) noexcept {
  bool begun = false;
  try {
    const auto hear = [&](const Event& event) {
      follower.tell(event.violation ? GAUGER_NOTICE_VIOLATION : GAUGER_NOTICE_MISSED, event);
    };
    health::follow_policy(*feed, follower.wish, hear, follower.stop.get_token(), [&] {
      begun = true;
      follower.ready.set_value();
    });
    // Nobody hears this if the end was asked for.
    throw Error("the engine has ended its events");
  } catch (...) {
    if (begun) {
      report_failure();
      guarded(
          [&] { follower.tell(GAUGER_NOTICE_ERROR, {.time = system_clock().now(), .message = gauger_last_error()}); });
    } else {
      follower.ready.set_exception(std::current_exception());
    }
  }
  // Before anybody is told, so that the engine or the child has ended when `close` returns.
  feed.reset();
  const std::lock_guard lock(mutex_);
  running_.erase(follower.id);
  ended_.notify_all();
}

void Session::unsubscribe(std::int64_t id) {
  const auto alive = shared_from_this();
  std::unique_lock lock(mutex_);
  if (id < 1 || id > last_id_) throw NotFound("this session has no subscription " + std::to_string(id));
  const auto found = running_.find(id);
  if (found == running_.end()) return;
  std::stop_source stop = found->second;
  lock.unlock();
  stop.request_stop();
  wait_until([&] { return !running_.contains(id); });
}

void Session::wait_until(const std::function<bool()>& done) {
  std::unique_lock lock(mutex_);
  if (!in_callback) ended_.wait(lock, done);
}

}  // namespace gauger::capi
