#include "health/examiner.h"

namespace gauger::health {

struct Examiner::State {
  HealthRules rules;
  PolicyLimits limits;
};

Examiner::Examiner(HealthRules rules, PolicyLimits limits) : state_(new State{std::move(rules), limits}) {}
Examiner::~Examiner() = default;
void Examiner::examine(Snapshot& /*snapshot*/) {}
void Examiner::recall(std::span<const Event> /*events*/) {}

}  // namespace gauger::health
