#pragma once

#include "devices/nvml_context.h"
#include "devices/worker.h"

namespace gauger::devices::nvml {

// Calls that are made now and then on another thread, one run at a time, for a tick that never waits for them.
template <class Result>
class Errand {
 public:
  // It is handed the result of the run before, to bring up to date.
  using Work = std::function<void(Visit&, Device, Result&)>;

  // A run in which a call failed is followed by another after `retry`.
  Errand(std::shared_ptr<Context> context, Device gpu, Duration period, Duration retry, Work work)
      : period_(period), retry_(retry), run_(std::make_shared<Run>(std::move(context), gpu, std::move(work))) {}

  // Takes in the result of a run that has ended, and starts another on `worker` if one is due.
  void tend(Worker& worker, const Moment& now) {
    collect(now.uptime);
    if (running_ || now.uptime < due_) return;
    const auto real_now = std::chrono::steady_clock::now();
    if (real_now < rested_at_) return;
    rested_at_ = real_now + kShortestRest;
    asked_at_ = now.uptime;
    due_ = asked_at_ + period_;
    running_ = true;
    outdated_ = false;
    run_->ended = false;
    worker.post([run = run_, now] { (*run)(now); });
  }

  // The GPU has changed, so what was read before is no longer fresh.
  void outdate() {
    fresh_ = false;
    outdated_ = true;
    due_ = Duration::min();
  }

  const Result& last() const { return last_; }
  // Null before the first result, and from when a run hangs until another has ended in time.
  const Result* fresh() const { return fresh_ ? &last_ : nullptr; }
  // It has had a result, or is no longer worth waiting for.
  bool settled() const { return settled_; }

 private:
  // Real time. A simulated clock can make a run due at every one of thousands of ticks a second.
  static constexpr Duration kShortestRest{100};

  // The worker's until `ended` is set, and then the tick's.
  struct Run {
    Run(std::shared_ptr<Context> shared, Device gpu, Work task)
        : context(std::move(shared)), work(std::move(task)), refusals(gpu) {}

    void operator()(const Moment& now) {
      Visit visit(context->api, context->errors, refusals, now, Visit::Kind::kErrand);
      work(visit, refusals.gpu(), result);
      troubled = visit.troubled();
      ended = true;
    }

    std::shared_ptr<Context> context;
    Work work;
    Refusals refusals;
    Result result{};
    bool troubled = false;
    std::atomic<bool> ended{false};
  };

  void collect(Duration now) {
    if (!running_) return;
    if (run_->ended) {
      running_ = false;
      settled_ = true;
      fresh_ = !outdated_;
      last_ = run_->result;
      if (run_->troubled || outdated_) due_ = std::min(due_, asked_at_ + retry_);
    } else if (now - asked_at_ >= kOverdue) {
      settled_ = outdated_ = true;
      fresh_ = false;
    }
  }

  Duration period_, retry_;
  std::shared_ptr<Run> run_;
  Result last_{};
  Duration asked_at_{};
  Duration due_ = Duration::min();
  std::chrono::steady_clock::time_point rested_at_;
  bool running_ = false;
  bool outdated_ = false;
  bool fresh_ = false;
  bool settled_ = false;
};

}  // namespace gauger::devices::nvml
