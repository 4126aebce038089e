#include "profile/pace.h"

namespace gauger::profile {
namespace {

constexpr double kLongestLead = 0.1;

class Paced final : public Collector {
 public:
  Paced(std::unique_ptr<Collector> collector, const Pace& pace) : collector_(std::move(collector)), pace_(pace) {}

  void describe(Description& description) override {
    const auto before = std::ssize(description.columns);
    collector_->describe(description);
    columns_.assign(description.columns.begin() + before, description.columns.end());
    held_.assign(columns_.size(), kUnknown);
  }

  void read(const Tick& tick, std::span<double> values) override {
    if (!pace_.take_turn(tick.monotonic) && !tick.is_mark) {
      std::ranges::copy(held_, values.begin());
      return;
    }
    collector_->read(tick, values);
    for (std::size_t i = 0; i < held_.size(); ++i) {
      if (columns_[i].kind == Column::Kind::kGauge) held_[i] = values[i];
    }
  }

 private:
  std::unique_ptr<Collector> collector_;
  Pace pace_;
  std::vector<Column> columns_;
  std::vector<double> held_;
};

}  // namespace

std::int64_t Deadlines::pass(double now) {
  if (now < next()) return 0;
  const auto count = 1 + static_cast<std::int64_t>((now - next()) / interval_);
  passed_ += count;
  return count;
}

Pace::Pace(const Plan& plan, std::string_view name, Duration usual)
    : is_on_(plan.collector(name) != nullptr),
      interval_(is_on_ ? plan.collector(name)->interval.value_or(usual) : usual),
      tick_(plan.interval) {}

bool Pace::take_turn(double now) {
  if (!is_on_ || !is_slower_than_ticks()) return is_on_;
  // A deadline falls to the tick that is nearest to it.
  if (!deadlines_) deadlines_.emplace(now - in_seconds(tick_) / 2, interval_);
  return deadlines_->pass(now) > 0;
}

Deadlines ahead_of_ticks(double origin, Duration interval) {
  const double length = in_seconds(interval);
  return {origin + length - std::min(length / 2, kLongestLead), interval};
}

std::chrono::steady_clock::time_point steady_time(double monotonic) {
  using Steady = std::chrono::steady_clock;
  return Steady::time_point(std::chrono::ceil<Steady::duration>(std::chrono::duration<double>(monotonic)));
}

std::unique_ptr<Collector> paced(std::unique_ptr<Collector> collector, const Plan& plan, std::string_view name) {
  const Pace pace(plan, name);
  if (!pace.is_slower_than_ticks()) return collector;
  return std::make_unique<Paced>(std::move(collector), pace);
}

}  // namespace gauger::profile
