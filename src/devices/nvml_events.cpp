#include "devices/nvml_events.h"

#include <climits>
#include <thread>

namespace gauger::devices::nvml {
namespace {

// Nothing can interrupt a wait, so this is how long the thread may outlive its listener.
constexpr Duration kWait{250};

}  // namespace

struct XidListener::Post {
  enum class State { kIdle, kUnsupported, kRegistering, kListening };

  std::shared_ptr<Context> context;
  Device gpu;
  std::string uuid;
  std::atomic<State> state{State::kIdle};
  std::atomic<bool> stale{false};
  std::atomic<bool> closed{false};

  void pass_on(const EventData& event) const {
    if (event.event_type != kEventTypeXidCriticalError) return;
    XidReport report{.device_uuid = uuid, .code = static_cast<int>(std::min<std::uint64_t>(event.event_data, INT_MAX))};
    if (is_known(event.gpu_instance_id)) report.instance = event.gpu_instance_id;
    context->xids.push({.report = std::move(report)});
  }

  // A stale set is kept until it is empty.
  int listen(EventSet set) {
    state = State::kListening;
    while (!closed) {
      const auto began = std::chrono::steady_clock::now();
      EventData event{};
      const int code = context->api.event_set_wait(set, &event, kWait.count());
      if (code == kSuccess) {
        pass_on(event);
      } else if (code != kTimeout) {
        return code;
      } else if (stale) {
        break;
      } else {
        // A wait may end early, and one that always did would have us spin.
        std::this_thread::sleep_until(began + kWait / 10);
      }
    }
    return kSuccess;
  }

  int register_and_listen() {
    const Api& api = context->api;
    unsigned long long types = 0;
    if (!api.event_set_wait) return kFunctionNotFound;
    if (api.event_types(gpu, &types) == kSuccess && (types & kEventTypeXidCriticalError) == 0) return kNotSupported;
    EventSet set = nullptr;
    int code = api.event_set_create(&set);
    if (code != kSuccess) return code;
    code = api.register_events(gpu, kEventTypeXidCriticalError, set);
    if (code == kSuccess) code = listen(set);
    api.event_set_free(set);
    return code;
  }

  void run(const Moment& now) {
    int code = kSuccess;
    while (code == kSuccess && !closed) {
      stale = false;
      code = register_and_listen();
    }
    Refusals none;
    Visit(context->api, context->errors, none, now, Visit::Kind::kErrand).ok(code);
    state = is_unavailable(code) ? State::kUnsupported : State::kIdle;
  }
};

XidListener::XidListener(std::shared_ptr<Context> context, Device gpu, std::string uuid)
    : post_(new Post{std::move(context), gpu, std::move(uuid)}) {}

XidListener::~XidListener() { post_->closed = true; }

void XidListener::tend(const Moment& now) {
  const Post::State state = post_->state;
  if (state == Post::State::kRegistering || state == Post::State::kListening) return;
  const Duration pause = state == Post::State::kUnsupported ? kLongestPause : kRetryPause;
  if (started_at_ && now.uptime - *started_at_ < pause && !post_->stale) return;
  started_at_ = now.uptime;
  post_->state = Post::State::kRegistering;
  worker_.post([post = post_, now] { post->run(now); });
}

void XidListener::renew() { post_->stale = true; }

bool XidListener::listening() const { return post_->state == Post::State::kListening; }

bool XidListener::settled(Duration now) const {
  return started_at_ && (post_->state != Post::State::kRegistering || now - *started_at_ >= kOverdue);
}

}  // namespace gauger::devices::nvml
