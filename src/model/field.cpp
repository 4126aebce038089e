#include "model/field.h"

#include <algorithm>

namespace gauger {
namespace {

constexpr std::array kOwnerMembers{&Owner::cluster,   &Owner::user,        &Owner::account, &Owner::namespace_name,
                                   &Owner::job,       &Owner::gang,        &Owner::pod,     &Owner::pod_uid,
                                   &Owner::container, &Owner::container_id};
constexpr std::array kRunMembers{&Run::job_alias, &Run::job_name, &Run::partition, &Run::qos, &Run::state, &Run::key};
static_assert(kOwnerMembers.size() == kOwnerFields.size());
static_assert(kOwnerMembers.size() + kRunMembers.size() == kRunFields.size());

template <class AnyRun>
auto& run_member(AnyRun& run, Field field) {
  const auto place = static_cast<std::size_t>(field);
  return place < kOwnerMembers.size() ? run.owner.*kOwnerMembers[place]
                                      : run.*kRunMembers.at(place - kOwnerMembers.size());
}

}  // namespace

std::optional<Field> field_named(std::string_view name) {
  const auto* found = std::ranges::find(kFieldNames, name);
  if (found == kFieldNames.end()) return std::nullopt;
  return static_cast<Field>(found - kFieldNames.begin());
}

std::string& value_of(Owner& owner, Field field) { return owner.*kOwnerMembers.at(static_cast<std::size_t>(field)); }

const std::string& value_of(const Owner& owner, Field field) {
  return owner.*kOwnerMembers.at(static_cast<std::size_t>(field));
}

std::string& value_of(Run& run, Field field) { return run_member(run, field); }
const std::string& value_of(const Run& run, Field field) { return run_member(run, field); }

}  // namespace gauger
