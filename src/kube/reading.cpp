#include "kube/reading.h"

#include <array>

#include "kube/quantity.h"

namespace gauger::kube {
namespace {

using wire::Json;

struct ContainerGroup {
  std::string_view specs;
  std::string_view statuses;
  Container::Kind kind;
};

constexpr std::array<ContainerGroup, 3> kContainerGroups{{
    {"spec.initContainers", "status.initContainerStatuses", Container::Kind::kInit},
    {"spec.containers", "status.containerStatuses", Container::Kind::kRegular},
    {"spec.ephemeralContainers", "status.ephemeralContainerStatuses", Container::Kind::kEphemeral},
}};

bool is_kept_annotation(std::string_view key) {
  return key.starts_with("hami.io/") || key.starts_with("huawei.com/") ||
         key == "scheduling.koordinator.sh/device-allocated" || key == "kubernetes.io/config.hash";
}

bool is_extended_resource(std::string_view name) { return name.find('/') != std::string_view::npos; }

// A driver may leave its own name off an attribute, or not.
bool is_uuid_attribute(std::string_view name) { return name == "uuid" || name.ends_with("/uuid"); }

Names names_at(const Json& json, std::string_view path, const LabelFilter& keeps) {
  Names names;
  const Json& map = value_at(json, path);
  if (!keeps || !map.is_object()) return names;
  for (const auto& [key, value] : map.get_ref<const Json::object_t&>()) {
    if (value.is_string() && keeps(key)) names.emplace(key, value.get<std::string>());
  }
  return names;
}

Container container_of(const Json& spec, std::span<const Json> statuses, Container::Kind kind) {
  Container container{.name = text_at(spec, "name"), .kind = kind};
  if (kind == Container::Kind::kInit && text_at(spec, "restartPolicy") == "Always") {
    container.kind = Container::Kind::kSidecar;
  }
  for (const auto& [resource, amount] : names_at(spec, "resources.limits", is_extended_resource)) {
    // The API server checks the form, so one that cannot be read is too large, and must not pass for none.
    container.limits.emplace(resource, whole_quantity(amount).value_or(INT64_MAX));
  }
  const auto status =
      std::ranges::find(statuses, container.name, [](const Json& each) { return text_at(each, "name"); });
  if (status == statuses.end()) return container;
  for (const std::string_view path : {"containerID", "lastState.terminated.containerID"}) {
    std::string id = text_at(*status, path);
    if (const std::size_t at = id.find("://"); at != std::string::npos) id.erase(0, at + 3);
    if (!id.empty() && std::ranges::count(container.ids, id) == 0) container.ids.push_back(std::move(id));
  }
  return container;
}

// The end of an init container says nothing of a pod that went on to wait, or whose later end is not known.
std::optional<Seconds> finish_of(const Json& pod) {
  std::optional<Seconds> last;
  for (const ContainerGroup& group : kContainerGroups) {
    for (const Json& status : items_at(pod, group.statuses)) {
      const auto end = time_at(status, "state.terminated.finishedAt");
      if (!end) return std::nullopt;
      last = std::max(last.value_or(0), *end);
    }
  }
  return last;
}

std::optional<Seconds> binding_of(const Json& pod) {
  for (const Json& condition : items_at(pod, "status.conditions")) {
    if (text_at(condition, "type") == "PodScheduled" && text_at(condition, "status") == "True") {
      return time_at(condition, "lastTransitionTime");
    }
  }
  return std::nullopt;
}

}  // namespace

Fields pod_fields(const LabelFilter& labels) {
  Fields fields{"metadata.uid",
                "metadata.namespace",
                "metadata.name",
                "metadata.resourceVersion",
                "metadata.creationTimestamp",
                "metadata.deletionTimestamp",
                "metadata.ownerReferences",
                "spec.resourceClaims.name",
                "status.extendedResourceClaimStatus.resourceClaimName",
                "status.phase",
                "status.startTime"};
  fields.add_keys("metadata.labels", labels).add_keys("metadata.annotations", is_kept_annotation);
  fields.add("status.conditions", {"type", "status", "lastTransitionTime"});
  for (const ContainerGroup& group : kContainerGroups) {
    fields.add(group.specs, Fields{"name", "restartPolicy"}.add_keys("resources.limits", is_extended_resource));
    fields.add(group.statuses,
               {"name", "containerID", "state.terminated.finishedAt", "lastState.terminated.containerID"});
  }
  return fields;
}

std::optional<Pod> pod_of(const Json& json, const LabelFilter& labels) {
  Pod pod{.uid = text_at(json, "metadata.uid"),
          .namespace_name = text_at(json, "metadata.namespace"),
          .name = text_at(json, "metadata.name"),
          .version = text_at(json, "metadata.resourceVersion"),
          .labels = names_at(json, "metadata.labels", labels),
          .annotations = names_at(json, "metadata.annotations", is_kept_annotation),
          .controller = controller_of(json),
          // The scheduler makes a claim for an extended resource that a DRA driver serves.
          .has_resource_claims = !items_at(json, "spec.resourceClaims").empty() ||
                                 !text_at(json, "status.extendedResourceClaimStatus.resourceClaimName").empty(),
          .phase = text_at(json, "status.phase"),
          .created = time_at(json, "metadata.creationTimestamp").value_or(0),
          .bound = binding_of(json),
          .is_admitted = !text_at(json, "status.startTime").empty(),
          .finished = finish_of(json),
          .is_being_deleted = !text_at(json, "metadata.deletionTimestamp").empty()};
  if (pod.uid.empty()) return std::nullopt;
  for (const ContainerGroup& group : kContainerGroups) {
    for (const Json& spec : items_at(json, group.specs)) {
      pod.containers.push_back(container_of(spec, items_at(json, group.statuses), group.kind));
    }
  }
  return pod;
}

Fields namespace_fields(const LabelFilter& labels) {
  return Fields{"metadata.name", "metadata.resourceVersion"}.add_keys("metadata.labels", labels);
}

std::optional<Namespace> namespace_of(const Json& json, const LabelFilter& labels) {
  Namespace space{.name = text_at(json, "metadata.name"), .labels = names_at(json, "metadata.labels", labels)};
  if (space.name.empty()) return std::nullopt;
  return space;
}

Fields resource_slice_fields() {
  return Fields{"metadata.name", "metadata.resourceVersion", "spec.driver", "spec.pool.name", "spec.devices.name"}
      .add_keys("spec.devices.attributes", is_uuid_attribute)
      .add_keys("spec.devices.basic.attributes", is_uuid_attribute);
}

std::optional<ResourceSlice> resource_slice_of(const Json& json) {
  ResourceSlice slice{.name = text_at(json, "metadata.name"),
                      .driver = text_at(json, "spec.driver"),
                      .pool = text_at(json, "spec.pool.name")};
  if (slice.name.empty()) return std::nullopt;
  for (const Json& device : items_at(json, "spec.devices")) {
    // v1beta1 has them one level down.
    const Json& attributes = value_at(device, device.contains("basic") ? "basic.attributes" : "attributes");
    for (const std::string& key : {std::string("uuid"), slice.driver + "/uuid"}) {
      const std::string uuid = attributes.contains(key) ? text_at(attributes.at(key), "string") : "";
      if (!uuid.empty()) slice.uuids.emplace(text_at(device, "name"), uuid);
    }
  }
  return slice;
}

std::optional<Controller> controller_of(const Json& json) {
  for (const Json& owner : items_at(json, "metadata.ownerReferences")) {
    if (value_at(owner, "controller") != true) continue;
    return Controller{.api_version = text_at(owner, "apiVersion"),
                      .kind = text_at(owner, "kind"),
                      .name = text_at(owner, "name"),
                      .uid = text_at(owner, "uid")};
  }
  return std::nullopt;
}

}  // namespace gauger::kube
