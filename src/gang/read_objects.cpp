#include "base/text.h"
#include "gang/read_parts.h"
#include "kube/quantity.h"
#include "kube/reading.h"

namespace gauger::gang {
namespace {

using kube::items_at;
using kube::text_at;
using kube::value_at;
using wire::Json;

constexpr std::string_view kBindCompleted = "pv.kubernetes.io/bind-completed";

Pod::Phase phase_named(std::string_view name) {
  using enum Pod::Phase;
  return name == "Running" ? kRunning : name == "Succeeded" ? kSucceeded : name == "Failed" ? kFailed : kPending;
}

void read_scheduling(const Json& json, const Labels& annotations, Pod& pod) {
  pod.scheduler_name = text_at(json, "spec.schedulerName");
  pod.node = text_at(json, "spec.nodeName");
  pod.nominated_node = text_at(json, "status.nominatedNodeName");
  for (const Json& gate : items_at(json, "spec.schedulingGates")) pod.gates.push_back(text_at(gate, "name"));
  if (std::ranges::count(pod.gates, kGate) == 0) pod.pinned_node = value_in(annotations, kPinnedTo);
  if (const std::string_view uids = value_in(annotations, kReleasedWith); !uids.empty()) {
    for (const std::string_view uid : split(uids, ',')) pod.released_with.emplace_back(uid);
  }
  for (const Json& condition : items_at(json, "status.conditions")) {
    if (text_at(condition, "type") != "PodScheduled" || text_at(condition, "status") != "False") continue;
    pod.unscheduled_reason = text_at(condition, "reason");
    pod.unscheduled_message = text_at(condition, "message");
  }
}

bool tells_of_failed_device(const Json& condition) {
  const std::string type = text_at(condition, "type");
  return (type == "GaugerDeviceFailure" || type == "GaugerSimulatedDeviceFailure") &&
         text_at(condition, "status") == "True";
}

}  // namespace

Labels labels_at(const Json& json, std::string_view path) {
  Labels labels;
  const Json& map = value_at(json, path);
  if (!map.is_object()) return labels;
  for (const auto& [key, value] : map.get_ref<const Json::object_t&>()) {
    if (value.is_string()) labels.emplace(key, value.get_ref<const std::string&>());
  }
  return labels;
}

std::string_view value_in(const Labels& labels, std::string_view key) {
  const auto found = labels.find(key);
  return found == labels.end() ? std::string_view() : found->second;
}

std::vector<std::string> texts_at(const Json& json, std::string_view path) {
  std::vector<std::string> texts;
  for (const Json& item : items_at(json, path)) {
    if (item.is_string()) texts.push_back(item.get<std::string>());
  }
  return texts;
}

std::optional<std::int64_t> integer_at(const Json& json, std::string_view path) {
  const Json& value = value_at(json, path);
  if (!value.is_number_integer()) return std::nullopt;
  const auto number = value.get<std::int64_t>();
  return value.is_number_unsigned() && number < 0 ? std::nullopt : std::optional(number);
}

std::optional<std::int64_t> amount_of(std::string_view resource, const Json& quantity) {
  const std::string text = quantity.is_string() ? quantity.get<std::string>() : wire::dump(quantity);
  return resource == "cpu" ? kube::thousandths_quantity(text) : kube::whole_quantity(text);
}

kube::Fields pod_fields() {
  kube::Fields fields;
  fields.add("metadata", {"uid", "namespace", "name", "resourceVersion", "creationTimestamp", "deletionTimestamp",
                          "labels", "ownerReferences.kind", "ownerReferences.name", "ownerReferences.controller"});
  fields.add_keys("metadata.annotations", is_gang_annotation);
  fields.add("spec", {"priority", "activeDeadlineSeconds", "schedulerName", "schedulingGates", "nodeName",
                      "schedulingGroup", "workloadRef"});
  fields.add("status", {"phase", "startTime", "nominatedNodeName"});
  fields.add("status.conditions", {"type", "status", "reason", "message"});
  add_request_fields(fields);
  add_needs_fields(fields);
  return fields;
}

std::optional<Pod> pod_of(const Json& json) {
  const Json& metadata = value_at(json, "metadata");
  Pod pod{.uid = text_at(metadata, "uid"),
          .namespace_name = text_at(metadata, "namespace"),
          .name = text_at(metadata, "name"),
          .created = kube::time_at(metadata, "creationTimestamp").value_or(0),
          .priority = static_cast<std::int32_t>(integer_at(json, "spec.priority").value_or(0)),
          .labels = labels_at(metadata, "labels"),
          .lifetime = integer_at(json, "spec.activeDeadlineSeconds"),
          .phase = phase_named(text_at(json, "status.phase")),
          .started = kube::time_at(json, "status.startTime"),
          .is_being_deleted = !text_at(metadata, "deletionTimestamp").empty()};
  if (pod.uid.empty()) return std::nullopt;
  const Labels annotations = labels_at(metadata, "annotations");
  pod.membership = membership_of(json, pod.labels, annotations);
  if (const auto controller = kube::controller_of(json)) pod.controller = controller->kind + "/" + controller->name;
  read_scheduling(json, annotations, pod);
  read_needs(json, pod);
  return pod;
}

kube::Fields node_fields() {
  return kube::Fields{"metadata.name", "metadata.resourceVersion", "metadata.labels", "spec.unschedulable",
                      "status.allocatable"}
      .add("spec.taints", {"key", "value", "effect"})
      .add("status.conditions", {"type", "status"});
}

std::optional<Node> node_of(const Json& json) {
  Node node{.name = text_at(json, "metadata.name"),
            .labels = labels_at(json, "metadata.labels"),
            .is_cordoned = value_at(json, "spec.unschedulable") == true,
            .has_failed_device = std::ranges::any_of(items_at(json, "status.conditions"), tells_of_failed_device)};
  if (node.name.empty()) return std::nullopt;
  for (const auto& offer : value_at(json, "status.allocatable").items()) {
    if (const auto amount = amount_of(offer.key(), offer.value())) {
      node.allocatable.emplace(offer.key(), std::min(*amount, kMostOfAResource));
    }
  }
  for (const Json& taint : items_at(json, "spec.taints")) {
    node.taints.push_back({text_at(taint, "key"), text_at(taint, "value"), text_at(taint, "effect")});
  }
  return node;
}

kube::Fields claim_fields() {
  return kube::Fields{"spec.volumeName", "spec.accessModes", "status.phase"}
      .add("metadata", {"namespace", "name", "resourceVersion", "deletionTimestamp"})
      .add_keys("metadata.annotations", [](std::string_view key) { return key == kBindCompleted; });
}

std::optional<VolumeClaim> claim_of(const Json& json) {
  // A claim may name a volume that it will never get.
  const bool is_bound =
      text_at(json, "status.phase") == "Bound" || labels_at(json, "metadata.annotations").contains(kBindCompleted);
  VolumeClaim claim{.namespace_name = text_at(json, "metadata.namespace"),
                    .name = text_at(json, "metadata.name"),
                    .volume = is_bound ? text_at(json, "spec.volumeName") : "",
                    .is_exclusive = std::ranges::count(texts_at(json, "spec.accessModes"), "ReadWriteOncePod") > 0,
                    .is_being_deleted = !text_at(json, "metadata.deletionTimestamp").empty()};
  if (claim.name.empty()) return std::nullopt;
  return claim;
}

kube::Fields volume_fields() { return {"metadata.name", "metadata.resourceVersion", "spec.nodeAffinity.required"}; }

std::optional<Volume> volume_of(const Json& json) {
  Volume volume{.name = text_at(json, "metadata.name")};
  if (volume.name.empty()) return std::nullopt;
  if (const Json& required = value_at(json, "spec.nodeAffinity.required"); !required.is_null()) {
    volume.nodes = node_terms_of(required);
  }
  return volume;
}

}  // namespace gauger::gang
