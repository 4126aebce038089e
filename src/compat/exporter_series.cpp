#include "compat/exporter_series.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/host_name.h"
#include "base/log.h"
#include "compat/exporter_values.h"

namespace gauger::compat {
namespace {

// More than DCGM has fields. Warnings past it are dropped, so that a changing file cannot fill the memory or the log.
constexpr std::size_t kMostWarnings = 4096;

bool lacks(const Entity& entity, const CounterField& field, const Snapshot& snapshot, const History& history) {
  if (field.text != nullptr) return field.text(*entity.board).empty();
  if (field.read != nullptr) return !figure_of(field, entity);
  return !labelled_values(field, snapshot, *entity.board, history);
}

bool has_told_all(const Device& device) {
  return device.sample_age && !device.silent && !device.warming_up && !device.symptoms.lost;
}

}  // namespace

std::string host_name_of(const settings::Settings& settings) {
  return settings.node_name.empty() ? full_host_name() : settings.node_name;
}

Series::Series(SeriesOptions options)
    : options_(std::move(options)),
      file_(options_.counters_file),
      history_(options_.windows),
      workloads_(options_.job_folder.empty()
                     ? Workloads{}
                     : jobs_in(options_.job_folder, [this](const std::string& message) { warn_once(message); })) {
  adopt(file_.read_if_changed());
}

void Series::reload() {
  if (options_.counters_file.empty()) return;
  try {
    if (auto counters = file_.read_if_changed()) {
      adopt(std::move(counters));
      log_line("read the counters again from " + options_.counters_file.string());
    }
  } catch (const Error& error) {
    log_line(std::string("warning: the old counters stay: ") + error.what());
  }
}

void Series::observe(const Snapshot& snapshot) {
  {
    const std::scoped_lock lock(mutex_);
    history_.observe(snapshot);
  }
  warn_of_missing_fields(snapshot);
}

std::string Series::page(const Snapshot& snapshot, std::optional<Duration> age) {
  std::unique_lock lock(mutex_);
  const auto counters = counters_;
  // The job files may be slow to read.
  lock.unlock();
  const PodLabelling labelling{.old_names = options_.page.old_namespace, .names_all = options_.names_all_pods};
  Workloads pods = options_.pods ? pods_on(snapshot, options_.pods(snapshot), labelling) : Workloads{};
  const Page page(snapshot, *counters, options_.page, combined(std::move(pods), workloads_));
  lock.lock();
  std::string text = page.series(history_);
  if (age) text += page.liveness(*age);
  return text;
}

void Series::adopt(std::shared_ptr<const Counters> counters) {
  for (const std::string& warning : counters->warnings) warn_once(warning);
  const std::scoped_lock lock(mutex_);
  counters_ = std::move(counters);
}

// It needs no lock, as only this thread writes what it reads.
void Series::warn_of_missing_fields(const Snapshot& snapshot) {
  auto entities = options_.page.devices.choose(snapshot);
  if (entities.empty() && !snapshot.devices.empty()) warn_once("--devices matches none of this node's devices");
  std::erase_if(entities, [](const Entity& entity) { return !has_told_all(*entity.board) || entity.own->warming_up; });
  for (const auto* list : {&counters_->series, &counters_->labels}) {
    for (const Counter& counter : *list) {
      if (lacking_.contains(counter.name)) continue;
      const auto without = std::ranges::find_if(
          entities, [&](const Entity& entity) { return lacks(entity, *counter.field, snapshot, history_); });
      if (without == entities.end()) continue;
      lacking_.insert(counter.name);
      warn_once(fmt::format("{} is left out where it has no value, as on {}gpu {} ({})", counter.name,
                            without->is_slice() ? "an instance of " : "", without->id, without->board->info.model));
    }
  }
}

void Series::warn_once(const std::string& message) {
  {
    const std::scoped_lock lock(mutex_);
    if (warnings_.size() == kMostWarnings || !warnings_.insert(message).second) return;
  }
  log_line("warning: " + message);
}

}  // namespace gauger::compat
