#include "agent/health_relay.h"

namespace gauger::agent {
namespace {

constexpr Duration kFirstRetryPause = std::chrono::seconds{1};
constexpr Duration kLongestRetryPause = std::chrono::seconds{15};
// Others may undo what we did.
constexpr Duration kLookWhileFailed = std::chrono::seconds{10};
constexpr Duration kLookOtherwise = std::chrono::minutes{5};

}  // namespace

HealthRelay::HealthRelay(std::string name, std::unique_ptr<HealthOutlet> outlet)
    : outlet_(std::move(outlet)),
      status_{.name = std::move(name), .detail = "the cluster has not answered yet"},
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void HealthRelay::observe(std::shared_ptr<const Snapshot> snapshot) {
  const std::scoped_lock lock(mutex_);
  unseen_ = std::move(snapshot);
  news_.notify_one();
}

CollectorStatus HealthRelay::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

std::optional<Diagnosis> HealthRelay::next_diagnosis(std::chrono::steady_clock::time_point deadline,
                                                     const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (!news_.wait_until(lock, stop, deadline, [&] { return unseen_ != nullptr; })) return std::nullopt;
  const auto snapshot = std::exchange(unseen_, nullptr);
  lock.unlock();
  return diagnose(*snapshot);
}

void HealthRelay::run(const std::stop_token& stop) {
  using std::chrono::steady_clock;
  std::optional<Diagnosis> newest;
  auto due = steady_clock::now() + kLookOtherwise;
  // 0 unless the last try failed.
  Duration retry_pause{};
  while (!stop.stop_requested()) {
    if (auto next = next_diagnosis(due, stop); next && next != newest) {
      newest = std::move(next);
      outlet_->note(*newest);
      if (retry_pause == Duration{}) due = steady_clock::now();
    }
    if (steady_clock::now() < due || stop.stop_requested()) continue;
    Duration pause = newest && newest->verdict == Diagnosis::Verdict::kFailed ? kLookWhileFailed : kLookOtherwise;
    if (!newest || try_to_tell(*newest, stop)) {
      retry_pause = {};
    } else {
      pause = retry_pause = std::clamp(2 * retry_pause, kFirstRetryPause, kLongestRetryPause);
    }
    due = steady_clock::now() + pause;
  }
}

bool HealthRelay::try_to_tell(const Diagnosis& diagnosis, const std::stop_token& stop) {
  std::string detail;
  bool has_failed = false;
  try {
    detail = outlet_->tell(diagnosis, stop);
  } catch (const std::exception& error) {
    detail = error.what();
    has_failed = true;
  }
  const std::scoped_lock lock(mutex_);
  status_.state = has_failed ? CollectorStatus::State::kFailing : CollectorStatus::State::kWorking;
  status_.detail = std::move(detail);
  status_.errors += has_failed ? 1 : 0;
  return !has_failed;
}

}  // namespace gauger::agent
