#include <unistd.h>

#include <thread>

#include "profile/sampler.h"
#include "sampler/feed.h"
#include "sampler/requests.h"

namespace gauger::sampler {
namespace {

class ThreadFeed final : public Feed {
 public:
  ThreadFeed(const profile::Plan& plan, LiveProfile& profile)
      : is_inside_(plan.pid == ::getpid()), sampler_(plan, profile.sink(0)), thread_([this, &profile] {
          try {
            tell_reaped();
            sampler_.run();
            profile.end(0);
          } catch (const std::exception& error) {
            profile.end(0, std::string("the sampler failed: ") + error.what());
          }
        }) {}

  ~ThreadFeed() override {
    tell_reaped();
    sampler_.stop();
    thread_.join();
  }

  std::optional<std::int64_t> request() override {
    tell_reaped();
    sampler_.mark();
    return ++requests_;
  }

 private:
  void tell_reaped() {
    if (is_inside_) sampler_.tell_reaped(reaped_cpu());
  }

  bool is_inside_;
  profile::Sampler sampler_;
  std::int64_t requests_ = 0;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<Feed> open_thread_feed(const profile::Plan& plan, LiveProfile& profile) {
  return std::make_unique<ThreadFeed>(plan, profile);
}

}  // namespace gauger::sampler
