#include "profile/plugin_collector.h"

#include <condition_variable>
#include <mutex>
#include <utility>

#include "base/text.h"
#include "host/procfs.h"
#include "profile/plugin.h"
#include "profile/plugin_counter.h"

namespace gauger::profile {
namespace {

// A shorter wait is no news on a busy node.
constexpr double kStallWorthANote = 1;
// A counter's reading that has ended so lately can do without a rate.
constexpr double kAsGoodAsNew = 0.01;

// Why `action` failed; empty if it did not.
template <class Action>
std::string failure_of(Action action) {
  try {
    action();
    return {};
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace

// The thread keeps it for as long as it is stuck. The user's code is never called under `mutex`.
struct PluginCollector::Shared {
  std::mutex mutex;
  std::condition_variable changed;

  // The ticks' thread sets these.
  bool is_asked = false;
  bool is_stopped = false;

  std::optional<std::vector<Column>> columns;
  std::string failure;
  std::vector<double> values;
  // One for each column, though only the counters' are used.
  std::vector<TimedCounter> counters;
  // No row has had `values` yet.
  bool is_new = false;
  double read_at = kUnknown;
  // The time that its counters stand for: a quick reading's start, which is its row's time, and a slow one's end.
  double counted_at = kUnknown;
  // Of the reading that is under way.
  double begun_at = kUnknown;
  double last_length = 0;
  // The shorter of the last two, as one slow reading may be a busy node's fault, or an import's.
  double usual_length = 0;
  bool has_ended = false;

  bool is_busy_for(double seconds) const { return monotonic_now() - begun_at > seconds; }

  template <class Change>
  void update(Change change) {
    {
      const std::lock_guard lock(mutex);
      change();
    }
    changed.notify_all();
  }

  template <class Condition>
  std::unique_lock<std::mutex> await(double deadline, Condition condition) {
    std::unique_lock lock(mutex);
    changed.wait_until(lock, steady_time(deadline), condition);
    return lock;
  }

  void serve(const CollectorChoice& choice, const gauger_plugin* code, const Plan& plan, Duration interval) {
    std::optional<Plugin> plugin;
    const std::string refusal = failure_of([&] {
      check_collector_name(choice.name);
      auto given = plugin.emplace(choice, code, plan.pid, interval).columns();
      update([&] {
        counters.resize(given.size());
        columns = std::move(given);
      });
    });
    if (!refusal.empty()) update([&] { failure = refusal; });
    while (refusal.empty() && begin_reading()) take_reading(*plugin, plan);
    // No figure depends on it.
    if (plugin) failure_of([&] { plugin->close(); });
    update([&] { has_ended = true; });
  }

  bool begin_reading() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return is_stopped || is_asked; });
    if (is_stopped) return false;
    begun_at = monotonic_now();
    is_asked = false;
    return true;
  }

  void take_reading(Plugin& plugin, const Plan& plan) {
    std::vector<double> read;
    const std::string error = failure_of([&] { read = plugin.read(); });
    // One that reads the watched process must fail when that has ended, which is no news if it has worked until then.
    const auto watched = error.empty() ? std::nullopt : host::read_stat(plan.proc_root, plan.pid);
    update([&] {
      if (failure.empty() && (!is_known(read_at) || (watched && !watched->ended()))) failure = error;
      values = std::move(read);
      is_new = true;
      read_at = monotonic_now();
      const double length = read_at - std::exchange(begun_at, kUnknown);
      usual_length = std::min(length, std::exchange(last_length, length));
      values.resize(counters.size(), kUnknown);
      counted_at = length <= kPatienceAtARow ? read_at - length : read_at;
      for (std::size_t i = 0; i < values.size(); ++i) counters[i].add(counted_at, values[i]);
    });
  }
};

PluginCollector::PluginCollector(const Plan& plan, const CollectorChoice& choice, const gauger_plugin* code,
                                 Notify notify)
    : name_(choice.name),
      interval_(std::max(choice.interval.value_or(plan.interval), plan.interval)),
      notify_(std::move(notify)),
      pace_(plan, choice.name),
      shared_(std::make_shared<Shared>()) {
  worker_.post(
      [shared = shared_, choice, code, plan, interval = interval_] { shared->serve(choice, code, plan, interval); });
}

PluginCollector::~PluginCollector() { close(); }

void PluginCollector::note(const std::string& text) {
  if (!std::exchange(is_noted_, true)) notify_("the collector " + quote(name_) + " " + text);
}

void PluginCollector::await_opening(double deadline) {
  auto lock = shared_->await(deadline, [&] { return shared_->columns || !shared_->failure.empty(); });
  columns_ = shared_->columns.value_or(columns_);
  const std::string failure = shared_->failure;
  lock.unlock();
  if (!columns_.empty()) return;
  note("is left out: " + (failure.empty() ? "it took too long to open; do slow work in its first reading" : failure));
  close();
}

void PluginCollector::describe(Description& description) {
  if (columns_.empty()) return;
  description.own_collectors.push_back(name_);
  description.columns.insert(description.columns.end(), columns_.begin(), columns_.end());
}

bool PluginCollector::has_counters() const {
  return std::ranges::count(columns_, Column::Kind::kCounter, &Column::kind) > 0;
}

void PluginCollector::ask(const Tick& tick, double patience) {
  if (columns_.empty()) return;
  // One that is due at every tick has no turn at a mark.
  const bool may_be_due = pace_.is_slower_than_ticks() ? is_known(tick.monotonic) : !tick.is_mark;
  const bool is_due = may_be_due && pace_.take_turn(tick.monotonic);
  if (!is_due && !tick.is_mark) return;
  shared_->update([&] {
    const bool is_quick = shared_->usual_length <= patience && !shared_->is_busy_for(patience);
    if (is_quick) awaited_until_ = monotonic_now() + patience;
    if (is_quick || is_due) shared_->is_asked = true;
  });
}

void PluginCollector::await_answer() {
  const auto deadline = std::exchange(awaited_until_, std::nullopt);
  if (deadline) shared_->await(*deadline, [&] { return !shared_->is_asked && !is_known(shared_->begun_at); });
}

void PluginCollector::read(const Tick& tick, std::span<double> values) {
  if (columns_.empty()) return;
  const double lifetime = lifetime_of_reading(interval_);
  std::unique_lock lock(shared_->mutex);
  const bool is_new = std::exchange(shared_->is_new, false);
  const bool is_fresh = tick.monotonic - shared_->read_at <= lifetime;
  // A span needs a value at each end, but none is made up for a collector that may never answer again.
  const bool is_carried = tick.is_mark && is_fresh && !shared_->is_busy_for(shared_->last_length + kStallWorthANote);
  // A quick reading that was made for this row goes into it as it is, so that a burst stays whole.
  const bool is_quick = shared_->last_length <= kPatienceAtARow;
  const double time = is_quick ? std::max(tick.monotonic, shared_->counted_at) : tick.monotonic;
  for (std::size_t i = 0; i < shared_->values.size(); ++i) {
    if (columns_[i].kind == Column::Kind::kGauge) {
      if (is_fresh) values[i] = shared_->values[i];
    } else if (is_new || is_carried) {
      values[i] = shared_->counters[i].at(time, (is_quick ? shared_->last_length : 0) + kAsGoodAsNew);
    }
  }
  if (is_noted_) return;
  const std::string failure = shared_->failure;
  const bool is_stalled = shared_->is_busy_for(std::max(lifetime, kStallWorthANote));
  lock.unlock();
  if (!failure.empty()) note("has failed, and its columns are unknown until it works again: " + failure);
  if (is_stalled) note("has stalled, and its columns are unknown until it answers again");
}

void PluginCollector::note_if_unheard() {
  std::unique_lock lock(shared_->mutex);
  const bool is_unheard = !is_known(shared_->read_at);
  lock.unlock();
  if (is_unheard) note("gave no reading in time, so its columns are unknown");
}

void PluginCollector::close() {
  shared_->update([&] { shared_->is_stopped = true; });
}

void PluginCollector::await_closing(double deadline) {
  if (columns_.empty()) return;
  const double patience = deadline - monotonic_now();
  shared_->await(deadline, [&] { return shared_->has_ended || shared_->is_busy_for(patience); });
}

}  // namespace gauger::profile
