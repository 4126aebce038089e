#include <array>

#include "base/text.h"
#include "gang/read_parts.h"

namespace gauger::gang {
namespace {

using kube::items_at;
using kube::text_at;
using kube::value_at;
using wire::Json;

struct GangKey {
  Dialect dialect;
  bool is_label;
  std::string_view name;
};

// In the order of Dialect.
constexpr auto kGangKeys = std::to_array<GangKey>({
    {Dialect::kOldSig, true, "pod-group.scheduling.sigs.k8s.io"},
    {Dialect::kSig, true, "scheduling.x-k8s.io/pod-group"},
    {Dialect::kLightweight, true, "pod-group.scheduling.sigs.k8s.io/name"},
    {Dialect::kKoordinator, false, "gang.scheduling.koordinator.sh/name"},
    {Dialect::kVolcano, false, "scheduling.k8s.io/group-name"},
    {Dialect::kVolcano, false, "scheduling.volcano.sh/group-name"},
    {Dialect::kKai, false, "pod-group-name"},
});

std::optional<Membership> named_gang_of(const Json& pod, const Labels& labels, const Labels& annotations) {
  if (std::string name = text_at(pod, "spec.schedulingGroup.podGroupName"); !name.empty()) {
    return Membership{.dialect = Dialect::kNative, .gang = std::move(name)};
  }
  if (const Json& workload = value_at(pod, "spec.workloadRef"); !text_at(workload, "name").empty()) {
    const std::string group = text_at(workload, "name") + "." + text_at(workload, "podGroup");
    const std::string replica = text_at(workload, "podGroupReplicaKey");
    if (replica.empty()) return Membership{.dialect = Dialect::kWorkload, .gang = group};
    return Membership{.dialect = Dialect::kWorkload, .gang = group + "." + replica, .definition = group};
  }
  for (const GangKey& key : kGangKeys) {
    const std::string_view name = value_in(key.is_label ? labels : annotations, key.name);
    if (name.empty()) continue;
    // `Job/train` would pass for that controller's pods.
    const bool is_like_a_kind = name.front() >= 'A' && name.front() <= 'Z';
    return Membership{.dialect = key.dialect, .gang = join(split(name, '/'), is_like_a_kind ? "%2F" : "/")};
  }
  return std::nullopt;
}

// Reads the fields of one PodGroup, or of one group of a Workload, which are at `prefix` for a message.
class SpecReader {
 public:
  SpecReader(const Json& spec, std::string prefix, PodGroup& group)
      : spec_(spec), prefix_(std::move(prefix)), group_(group) {}

  std::optional<Rules> read(const Labels& annotations) {
    const auto min = minimum();
    if (!min) return std::nullopt;
    rules_ = rules_with(*min, annotations, group_.problem);
    if (group_.dialect == Dialect::kOldSig || group_.dialect == Dialect::kSig) read_timeout();
    if (group_.dialect == Dialect::kVolcano) read_volcano();
    if (group_.dialect == Dialect::kKai) read_kai();
    if (group_.dialect == Dialect::kNative) read_native();
    return rules_;
  }

 private:
  std::optional<std::int64_t> count_in(const Json& value, const std::string& field) {
    if (const auto count = parse_number<std::int32_t>(wire::dump(value))) return *count;
    const std::string why = value.is_null() ? "missing" : quote(wire::dump(value)) + ", not a whole number of 32 bits";
    add_problem(group_.problem, prefix_ + field + " is " + why);
    return std::nullopt;
  }

  std::optional<std::int64_t> minimum() {
    if (group_.dialect == Dialect::kNative || group_.dialect == Dialect::kWorkload) {
      const std::string policy = group_.dialect == Dialect::kNative ? "schedulingPolicy" : "policy";
      if (value_at(spec_, policy + ".basic").is_object()) return 1;
      return count_in(value_at(spec_, policy + ".gang.minCount"), policy + ".gang.minCount");
    }
    // Go leaves out a zero, where that is allowed.
    if (!spec_.contains("minMember")) return group_.dialect == Dialect::kSig || group_.dialect == Dialect::kKai ? 1 : 0;
    return count_in(value_at(spec_, "minMember"), "minMember");
  }

  void read_timeout() {
    if (group_.dialect == Dialect::kSig) rules_.wait = std::chrono::minutes{1};
    const Json& given = value_at(spec_, "scheduleTimeoutSeconds");
    if (given.is_null()) return;
    if (const auto seconds = parse_number<std::int32_t>(wire::dump(given)); seconds && *seconds > 0) {
      rules_.wait = std::chrono::seconds{*seconds};
    } else {
      add_problem(group_.problem, prefix_ + "scheduleTimeoutSeconds is " + quote(wire::dump(given)) +
                                      ", not a number above zero, so " + format_duration(rules_.wait) + " is used");
    }
  }

  void read_volcano() {
    std::int64_t of_all_tasks = 0;
    for (const auto& task : value_at(spec_, "minTaskMember").items()) {
      of_all_tasks += set_role(task.key(), task.value(), "minTaskMember of ");
    }
    // Volcano gives every task a minimum, and heeds none where the job's own is lower than their sum.
    if (rules_.min < of_all_tasks) rules_.min_by_role.clear();
    if (spec_.contains("networkTopology") && text_at(spec_, "networkTopology.mode") != "soft") {
      lack("networkTopology in hard mode");
    }
    if (!items_at(spec_, "subGroupPolicy").empty()) lack("subGroupPolicy");
  }

  void read_kai() {
    for (const Json& subgroup : items_at(spec_, "subGroups")) {
      if (subgroup.contains("minMember")) set_role(text_at(subgroup, "name"), subgroup["minMember"], "subGroups' ");
      if (subgroup.contains("minSubGroup")) lack("subGroups.minSubGroup");
      if (!text_at(subgroup, "topologyConstraint.requiredTopologyLevel").empty()) lack("subGroups.topologyConstraint");
    }
    // Only the leaves have pods.
    for (const Json& subgroup : items_at(spec_, "subGroups")) rules_.min_by_role.erase(text_at(subgroup, "parent"));
    if (spec_.contains("minSubGroup")) lack("minSubGroup");
    keep_within(text_at(spec_, "topologyConstraint.requiredTopologyLevel"), "topologyConstraint");
  }

  void read_native() {
    for (const Json& level : items_at(spec_, "schedulingConstraints.topology")) {
      keep_within(text_at(level, "key"), "schedulingConstraints.topology");
    }
    if (!items_at(spec_, "resourceClaims").empty()) lack("resourceClaims");
  }

  std::int64_t set_role(const std::string& role, const Json& min, const std::string& field) {
    const std::int64_t count = count_in(min, field + quote(role)).value_or(0);
    if (count > 0) rules_.min_by_role[role] = count;
    return count;
  }

  void keep_within(const std::string& key, const std::string& field) {
    if (key.empty()) return;
    if (!rules_.topology_key.empty() && rules_.topology_key != key) lack(field + " as a second topology key");
    rules_.topology_key = key;
  }

  void lack(const std::string& field) {
    rules_.unsupported = "its PodGroup's " + prefix_ + field + " is not implemented";
  }

  const Json& spec_;
  const std::string prefix_;
  PodGroup& group_;
  Rules rules_;
};

}  // namespace

std::optional<Membership> membership_of(const Json& pod, const Labels& labels, const Labels& annotations) {
  auto member = named_gang_of(pod, labels, annotations);
  if (!member) return member;
  member->topology_key = value_in(annotations, kTopologyKey);
  if (is_declared_on_pods(member->dialect)) member->rules = rules_on_pod(labels, annotations, member->problem);
  if (member->dialect == Dialect::kKai) member->role = value_in(labels, "kai.scheduler/subgroup-name");
  if (member->dialect == Dialect::kVolcano) {
    member->role =
        value_in(annotations.contains("volcano.sh/task-spec") ? annotations : labels, "volcano.sh/task-spec");
  }
  return member;
}

kube::Fields pod_group_fields() {
  return kube::Fields{"spec"}
      .add("metadata", {"namespace", "name", "uid", "resourceVersion", "creationTimestamp"})
      .add_keys("metadata.annotations", is_gang_annotation);
}

std::optional<std::vector<PodGroup>> pod_groups_of(const Json& json, Dialect dialect) {
  const PodGroup object{.dialect = dialect,
                        .namespace_name = text_at(json, "metadata.namespace"),
                        .name = text_at(json, "metadata.name"),
                        .uid = text_at(json, "metadata.uid"),
                        .created = kube::time_at(json, "metadata.creationTimestamp").value_or(0)};
  if (object.name.empty()) return std::nullopt;
  const Labels annotations = labels_at(json, "metadata.annotations");
  std::vector<PodGroup> groups;
  if (dialect != Dialect::kWorkload) {
    PodGroup& group = groups.emplace_back(object);
    group.rules = SpecReader(value_at(json, "spec"), "spec.", group).read(annotations);
    return groups;
  }
  for (const Json& spec : items_at(json, "spec.podGroups")) {
    PodGroup& group = groups.emplace_back(object);
    group.name += "." + text_at(spec, "name");
    group.rules = SpecReader(spec, "spec.podGroups.", group).read(annotations);
  }
  return groups;
}

}  // namespace gauger::gang
