#include "profile/plugin_collector.h"

#include <condition_variable>
#include <mutex>
#include <utility>

#include "base/text.h"
#include "host/procfs.h"
#include "profile/pace.h"
#include "profile/plugin.h"

namespace gauger::profile {
namespace {

// A shorter wait is no news on a busy node.
constexpr double kStallWorthANote = 1;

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
  std::optional<Deadlines> deadlines;
  bool is_asked = false;
  bool is_stopped = false;

  std::optional<std::vector<Column>> columns;
  std::string failure;
  std::vector<double> values;
  // No row has had `values` yet.
  bool is_new = false;
  double read_at = kUnknown;
  // Of the reading that is under way.
  double begun_at = kUnknown;
  double last_length = 0;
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
      update([&] { columns = std::move(given); });
    });
    if (!refusal.empty()) update([&] { failure = refusal; });
    while (refusal.empty() && begin_reading()) take_reading(*plugin, plan);
    // No figure depends on it.
    if (plugin) failure_of([&] { plugin->close(); });
    update([&] { has_ended = true; });
  }

  bool begin_reading() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return is_stopped || is_asked || deadlines; });
    if (deadlines) changed.wait_until(lock, steady_time(deadlines->next()), [&] { return is_stopped || is_asked; });
    if (is_stopped) return false;
    begun_at = monotonic_now();
    if (deadlines) deadlines->pass(begun_at);
    is_asked = false;
    return true;
  }

  void take_reading(Plugin& plugin, const Plan& plan) {
    std::vector<double> read;
    const std::string error = failure_of([&] { read = plugin.read(); });
    // One that reads the watched process must fail when that has ended, which is no news if it has worked until then.
    const auto watched = error.empty() ? std::nullopt : host::read_stat(plan.proc_root, plan.pid);
    update([&] {
      if (failure.empty() && (values.empty() || (watched && !watched->ended()))) failure = error;
      values = std::move(read);
      is_new = true;
      read_at = monotonic_now();
      last_length = read_at - std::exchange(begun_at, kUnknown);
    });
  }
};

PluginCollector::PluginCollector(const Plan& plan, const CollectorChoice& choice, const gauger_plugin* code,
                                 Notify notify)
    : name_(choice.name),
      interval_(choice.interval.value_or(plan.interval)),
      notify_(std::move(notify)),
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

void PluginCollector::ask(double patience) {
  if (columns_.empty()) return;
  shared_->update([&] {
    // A reading that has just begun is as good as a new one.
    is_awaited_ = shared_->last_length <= patience && !shared_->is_busy_for(patience);
    if (is_awaited_ && !is_known(shared_->begun_at)) shared_->is_asked = true;
  });
}

void PluginCollector::await_answer(double deadline) {
  if (!std::exchange(is_awaited_, false)) return;
  shared_->await(deadline, [&] { return !shared_->is_asked && !is_known(shared_->begun_at); });
}

void PluginCollector::read(const Tick& tick, std::span<double> values) {
  if (columns_.empty()) return;
  const double lifetime = lifetime_of_reading(interval_);
  std::unique_lock lock(shared_->mutex);
  if (!shared_->deadlines) {
    shared_->deadlines = ahead_of_ticks(tick.monotonic, interval_);
    shared_->changed.notify_all();
  }
  const bool is_new = std::exchange(shared_->is_new, false);
  const bool is_fresh = tick.monotonic - shared_->read_at <= lifetime;
  for (std::size_t i = 0; i < shared_->values.size(); ++i) {
    if (columns_[i].kind == Column::Kind::kCounter ? is_new : is_fresh) values[i] = shared_->values[i];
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
