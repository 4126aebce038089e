#pragma once

#include "compat/counters_fields.h"
#include "compat/exporter_devices.h"
#include "compat/exporter_history.h"

namespace gauger::compat {

struct LabelledValue {
  views::Labels labels;
  std::uint64_t value = 0;
};

// The value of a field that has one number, unless the entity lacks it or has stopped answering.
Figure figure_of(const CounterField& field, const Entity& entity);

// The series of a field that has labels of its own. Nothing if the board cannot tell.
std::optional<std::vector<LabelledValue>> labelled_values(const CounterField& field, const Snapshot& snapshot,
                                                          const Device& board, const History& history);

// Whether its series are a GPU's alone, even under MIG.
bool is_of_boards_only(const CounterField& field);

}  // namespace gauger::compat
