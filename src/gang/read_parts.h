#pragma once

#include "gang/reading.h"

// What the readers of reading.h share.
namespace gauger::gang {

// The members of an object that are text.
Labels labels_at(const wire::Json& json, std::string_view path);
// Empty if there is none.
std::string_view value_in(const Labels& labels, std::string_view key);
std::vector<std::string> texts_at(const wire::Json& json, std::string_view path);
std::optional<std::int64_t> integer_at(const wire::Json& json, std::string_view path);
// In the unit that Resources has, but not yet held to their limit.
std::optional<std::int64_t> amount_of(std::string_view resource, const wire::Json& quantity);
// Those of a NodeSelector.
NodeTerms node_terms_of(const wire::Json& selector);

void add_needs_fields(kube::Fields& pod);
// Fills in `needs`, `claims` and `unsupported` of a pod that has its names.
void read_needs(const wire::Json& json, Pod& pod);

void add_request_fields(kube::Fields& pod);
// One that cannot be read counts as the most that there can be, and is named in `unsupported`.
Resources effective_requests(const wire::Json& pod, std::string& unsupported);

bool is_gang_annotation(std::string_view key);
std::optional<Membership> membership_of(const wire::Json& pod, const Labels& labels, const Labels& annotations);

// These read Koordinator's annotations, and add what is malformed in them to `problem`.
std::optional<Rules> rules_on_pod(const Labels& labels, const Labels& annotations, std::string& problem);
// All but the minimum and the waiting time, which a PodGroup has fields for.
Rules rules_with(std::int64_t min, const Labels& annotations, std::string& problem);
void add_problem(std::string& problem, const std::string& more);

}  // namespace gauger::gang
