#include "compat/agent_series.h"

#include "compat/exporter_series.h"

namespace gauger::compat {

struct AgentSeries::State : Series {
  using Series::Series;
};

AgentSeries::AgentSeries(const settings::Settings& settings)
    : state_(std::make_unique<State>(
          SeriesOptions{.counters_file = settings.dcgm_counters == "default" ? "" : settings.dcgm_counters,
                        .page = {.host_label = settings.dcgm_host_label, .host_name = host_name_of(settings)},
                        .pods = settings.kubernetes ? &pods_that_hold : nullptr,
                        .names_all_pods = true})) {}

AgentSeries::~AgentSeries() = default;

void AgentSeries::observe(const Snapshot& snapshot) {
  state_->reload();
  state_->observe(snapshot);
}

std::string AgentSeries::page(const Snapshot& snapshot) { return state_->page(snapshot); }

}  // namespace gauger::compat
