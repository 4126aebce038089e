// Making, steering and freeing a profile.
#include <unistd.h>

#include "base/environment.h"
#include "capi/boundary.h"
#include "capi/python/exchange.h"
#include "capi/python/handle.h"
#include "profile/rates.h"
#include "sampler/stored.h"

namespace gauger::capi {
namespace {

using profile::Level;
using profile::Node;

int make(const gauger_internal_settings* settings, gauger_internal_profile** handle,
         const std::function<void(gauger_internal_profile&)>& fill) {
  return guarded([&] {
    auto made = std::make_unique<gauger_internal_profile>();
    made->settings = profile::read_settings(tree_from(settings->section), settings->file);
    fill(*made);
    *handle = made.release();
  });
}

Duration duration_of(double seconds) { return Duration{std::llround(seconds * 1000)}; }

std::vector<Level> levels_from(const Node& names, const profile::Settings& settings) {
  if (names.kind == Node::Kind::kNothing && !settings.levels.empty()) return settings.levels;
  std::vector<Level> levels(profile::kLevels.begin(), profile::kLevels.end());
  if (names.kind == Node::Kind::kNothing) {
    if (environment_variable("SLURM_JOB_ID").empty()) std::erase(levels, Level::kSlurm);
    return levels;
  }
  std::vector<Level> named;
  named.reserve(names.children.size());
  for (const Node& name : names.children) named.push_back(profile::level_named(name.text));
  if (named.empty()) throw UsageError("levels is empty; name one, such as process");
  std::erase_if(levels, [&](Level level) { return std::ranges::count(named, level) == 0; });
  return levels;
}

profile::Plan plan_from(const Node& options, const profile::Settings& settings) {
  profile::Plan plan{.pid = ::getpid(), .levels = levels_from(member(options, "levels"), settings)};
  plan.collectors = settings.collectors;
  plan.interval = settings.interval.value_or(plan.interval);
  if (const Node& interval = member(options, "interval"); const auto seconds = number_of(interval)) {
    if (*seconds < in_seconds(profile::kShortestInterval) || *seconds > in_seconds(profile::kLongestInterval)) {
      throw UsageError("the interval is " + interval.text + " seconds; give one from " +
                       format_duration(profile::kShortestInterval) + " to " +
                       format_duration(profile::kLongestInterval));
    }
    plan.interval = duration_of(*seconds);
  }
  return plan;
}

// Files that others wrote give these, so they may be anything.
template <class Whole>
std::optional<Whole> whole_of(const Node& node) {
  const auto number = number_of(node);
  if (!number) return std::nullopt;
  if (*number < 0 || *number >= static_cast<double>(std::numeric_limits<Whole>::max()) + 1)
    throw UsageError(node.key + " is " + node.text + ", which is out of range");
  return static_cast<Whole>(*number);
}

profile::Description description_from(const Node& node) {
  const auto whole = [](const Node& map, std::string_view key) { return whole_of<int>(member(map, key)).value_or(0); };
  profile::Description description{.node = member(node, "node").text,
                                   .pid = whole(node, "pid"),
                                   .uid = whole_of<unsigned>(member(node, "uid")).value_or(0),
                                   .slurm_job = member(node, "slurm_job").text,
                                   .sampler_pid = whole(node, "sampler_pid"),
                                   .interval = duration_of(number_of(member(node, "interval_seconds")).value_or(0)),
                                   .system_cpus = whole(node, "system_cpus"),
                                   .simulated = member(node, "simulated").text == "True",
                                   .own_collectors = texts_of(member(node, "own_collectors"))};
  for (const Node& cpu : member(node, "affinity").children)
    description.affinity.push_back(whole_of<int>(cpu).value_or(0));
  for (const Node& level : member(node, "levels").children) {
    description.levels[profile::level_named(level.key)] = {number_of(member(level, "cpus")).value_or(0),
                                                           whole_of<std::uint64_t>(member(level, "memory_bytes"))};
  }
  for (const Node& device : member(node, "devices").children) {
    description.devices.push_back({member(device, "uuid").text, whole(device, "index"), member(device, "vendor").text,
                                   member(device, "model").text,
                                   whole_of<std::uint64_t>(member(device, "memory_total_bytes"))});
  }
  return description;
}

}  // namespace
}  // namespace gauger::capi

using namespace gauger;
using namespace gauger::capi;

int gauger_internal_start(const gauger_internal_settings* settings, const gauger_internal_node* options,
                          gauger_internal_profile** profile) {
  return make(settings, profile, [&](gauger_internal_profile& made) {
    const Node given = tree_from(options);
    made.monitor = std::make_unique<sampler::Monitor>(
        sampler::MonitorOptions{.kind = sampler::monitor_named(member(given, "monitor").text),
                                .plan = plan_from(given, made.settings),
                                .sampler = member(given, "sampler").text,
                                .python = member(given, "python").text,
                                .environment = texts_of(member(given, "environment"))});
  });
}

int gauger_internal_load(const gauger_internal_settings* settings, const char* file,
                         gauger_internal_profile** profile) {
  return make(settings, profile, [&](gauger_internal_profile& made) { made.stored = sampler::load_profile(file); });
}

int gauger_internal_from_rates(const gauger_internal_settings* settings, const gauger_internal_node* description,
                               const gauger_internal_node* tables, const double* const* cells,
                               gauger_internal_profile** profile) {
  return make(settings, profile, [&](gauger_internal_profile& made) {
    std::map<Level, profile::Table> rates;
    const Node given = tree_from(tables);
    for (const Node& level : given.children) {
      profile::Table& table = rates[profile::level_named(level.key)];
      table.columns = texts_of(member(level, "columns"));
      const double* first = *cells++;
      table.cells.assign(first,
                         first + table.columns.size() * whole_of<std::size_t>(member(level, "rows")).value_or(0));
    }
    made.stored.push_back(profile::recording_of(description_from(tree_from(description)), rates));
  });
}

void gauger_internal_profile_free(gauger_internal_profile* profile) { delete profile; }

int gauger_internal_mark(gauger_internal_profile* profile, double* time) {
  return guarded([&] { *time = profile->monitor->mark(); });
}

int gauger_internal_stop(gauger_internal_profile* profile) {
  return guarded([&] { profile->monitor->stop(); });
}

int gauger_internal_state(gauger_internal_profile* profile, gauger_internal_answer** answer) {
  return answer_with(answer, [&](profile::JsonWriter& json, auto& /*cells*/) {
    json.key("monitor").text(to_string(profile->monitor->kind())).key("running").flag(profile->monitor->is_running());
  });
}

int gauger_internal_save(gauger_internal_profile* profile, const char* file) {
  return guarded([&] {
    // A copy, so that a slow disk holds up no sampler.
    profile::Profile nodes;
    profile->read([&](const profile::Profile& now) { nodes = now; });
    sampler::save_profile(nodes, file);
  });
}
