#pragma once

#include <functional>

#include "capi/python/calls.h"
#include "profile/json_writer.h"
#include "profile/settings.h"

// How arguments come from Python, as trees, and how results go back, as JSON.
namespace gauger::capi {

profile::Node tree_from(const gauger_internal_node* nodes);
// Of kNothing if the map lacks it.
const profile::Node& member(const profile::Node& map, std::string_view key);
std::vector<std::string> texts_of(const profile::Node& list);
// Nothing for kNothing. Throws UsageError for what is not a number.
std::optional<double> number_of(const profile::Node& node);

void write_texts(profile::JsonWriter& json, std::string_view key, const std::vector<std::string>& texts);

// `write` gives the members of an object, and may give cells. Returns as a call of gauger.h does.
int answer_with(gauger_internal_answer** answer,
                const std::function<void(profile::JsonWriter& json, std::vector<double>& cells)>& write) noexcept;

}  // namespace gauger::capi
