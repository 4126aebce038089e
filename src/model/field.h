#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "model/run.h"

namespace gauger {

// What the books can be grouped and filtered by. The owner's fields come first, then the rest of a run's.
enum class Field {
  kCluster,
  kUser,
  kAccount,
  kNamespace,
  kJob,
  kGang,
  kPod,
  kPodUid,
  kContainer,
  kContainerId,
  kJobAlias,
  kJobName,
  kPartition,
  kQos,
  kState,
  kRun,
  kNode,
  kDevice,
  kModel,
  kDate,
  kWeek,
  kMonth,
};

inline constexpr std::array<std::string_view, 22> kFieldNames{
    "cluster",   "user",         "account",   "namespace", "job",       "gang", "pod",   "pod_uid",
    "container", "container_id", "job_alias", "job_name",  "partition", "qos",  "state", "run",
    "node",      "device",       "model",     "day",       "week",      "month"};

// The fields from the first up to `Last`.
template <Field Last>
inline constexpr auto kFieldsThrough = [] {
  std::array<Field, static_cast<std::size_t>(Last) + 1> fields{};
  for (std::size_t i = 0; i < fields.size(); ++i) fields[i] = static_cast<Field>(i);
  return fields;
}();
inline constexpr auto kOwnerFields = kFieldsThrough<Field::kContainerId>;
inline constexpr auto kRunFields = kFieldsThrough<Field::kRun>;

constexpr std::string_view to_string(Field field) { return kFieldNames.at(static_cast<std::size_t>(field)); }
std::optional<Field> field_named(std::string_view name);

// `field` is one of kOwnerFields.
std::string& value_of(Owner& owner, Field field);
const std::string& value_of(const Owner& owner, Field field);
// `field` is one of kRunFields.
std::string& value_of(Run& run, Field field);
const std::string& value_of(const Run& run, Field field);

}  // namespace gauger
