#include "compat/agent_series.h"

namespace gauger::compat {

struct AgentSeries::State {};

AgentSeries::AgentSeries(const settings::Settings& /*settings*/) {}
AgentSeries::~AgentSeries() = default;
void AgentSeries::observe(const Snapshot& /*snapshot*/) {}
std::string AgentSeries::page(const Snapshot& /*snapshot*/) { return ""; }

}  // namespace gauger::compat
