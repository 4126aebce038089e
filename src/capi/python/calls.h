#pragma once

#include <cstddef>
#include <cstdint>

#include "gauger/collector.h"

// What the Python package calls besides gauger.h. The two ship together, so none of this is stable, and the system's
// libgauger does not have it. Failures are reported as in gauger.h. python/gauger/_native.py declares it again.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

struct gauger_internal_profile;

// A profile::Node. A tree is an array in which each node is followed by its children, and they by theirs.
struct gauger_internal_node {
  std::int32_t kind;
  std::int32_t line;
  std::size_t child_count;
  const char* key;
  const char* text;
};

// The `profile` section of a settings file.
struct gauger_internal_settings {
  const gauger_internal_node* section;
  const char* file;
};

// A JSON object, and the cells of a table if it has `columns`.
struct gauger_internal_answer {
  const char* json;
  const double* cells;
  std::size_t cell_count;
};
void gauger_internal_answer_free(gauger_internal_answer* answer);

// `options` has `monitor`, `sampler`, `python` and `environment`, and may have `interval` and `levels`.
int gauger_internal_start(const gauger_internal_settings* settings, const gauger_internal_node* options,
                          gauger_internal_profile** profile);
int gauger_internal_load(const gauger_internal_settings* settings, const char* file, gauger_internal_profile** profile);
// `tables` maps each level to its `columns` and its count of `rows`, and `cells` has an array for each, in that order.
int gauger_internal_from_rates(const gauger_internal_settings* settings, const gauger_internal_node* description,
                               const gauger_internal_node* tables, const double* const* cells,
                               gauger_internal_profile** profile);
void gauger_internal_profile_free(gauger_internal_profile* profile);

// Of one that was started.
int gauger_internal_mark(gauger_internal_profile* profile, double* time);
int gauger_internal_stop(gauger_internal_profile* profile);
// `monitor` and `running`.
int gauger_internal_state(gauger_internal_profile* profile, gauger_internal_answer** answer);

// `nodes`, and the times of the `first` and the `last` row.
int gauger_internal_outline(gauger_internal_profile* profile, gauger_internal_answer** answer);
int gauger_internal_thresholds(gauger_internal_profile* profile, gauger_internal_answer** answer);
// `bounds` has a start and an end for each window.
int gauger_internal_summary(gauger_internal_profile* profile, const char* level, const double* bounds,
                            std::size_t window_count, gauger_internal_answer** answer);
// A null `node` merges them all.
int gauger_internal_rates(gauger_internal_profile* profile, const char* level, double from, double to, const char* node,
                          gauger_internal_answer** answer);
// A null `node` is the first.
int gauger_internal_counters(gauger_internal_profile* profile, double from, double to, const char* node,
                             gauger_internal_answer** answer);
// `columns` is a list, or nothing for those of the level's rates.
int gauger_internal_plots(gauger_internal_profile* profile, const char* level, const gauger_internal_node* columns,
                          gauger_internal_answer** answer);
int gauger_internal_save(gauger_internal_profile* profile, const char* file);

// For `python -m gauger.sampler`. `words` is a list of gauger-sampler's. In the answer, `collectors` maps the name
// of each that is Python's to its class.
int gauger_internal_python_collectors(const gauger_internal_node* words, gauger_internal_answer** answer);
// `plugins` has one for each of `names`. Returns the exit status.
int gauger_internal_run_sampler(const gauger_internal_node* words, const gauger_internal_node* names,
                                const gauger_plugin* const* plugins);
}
// NOLINTEND(readability-identifier-naming)
