#include <thread>

#include "profile/sampler.h"
#include "sampler/feed.h"

namespace gauger::sampler {
namespace {

class ThreadFeed final : public Feed {
 public:
  ThreadFeed(const profile::Plan& plan, LiveProfile& profile)
      : sampler_(plan, profile.sink(0)), thread_([this, &profile] {
          try {
            sampler_.run();
            profile.end(0);
          } catch (const std::exception& error) {
            profile.end(0, std::string("the sampler failed: ") + error.what());
          }
        }) {}

  ~ThreadFeed() override {
    sampler_.stop();
    thread_.join();
  }

  std::optional<std::int64_t> request() override {
    sampler_.mark();
    return ++requests_;
  }

 private:
  profile::Sampler sampler_;
  std::int64_t requests_ = 0;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<Feed> open_thread_feed(const profile::Plan& plan, LiveProfile& profile) {
  return std::make_unique<ThreadFeed>(plan, profile);
}

}  // namespace gauger::sampler
