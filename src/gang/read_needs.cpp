#include <array>

#include "gang/read_parts.h"

namespace gauger::gang {
namespace {

using kube::items_at;
using kube::text_at;
using kube::value_at;
using wire::Json;

constexpr std::string_view kNodeAffinity = "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view kPodAffinity = "spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view kAntiAffinity =
    "spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution";
// A node can have only so many of these attached, and some cannot be shared.
constexpr auto kInlineDisks =
    std::to_array<std::string_view>({"awsElasticBlockStore", "azureDisk", "cinder", "gcePersistentDisk", "iscsi",
                                     "portworxVolume", "rbd", "vsphereVolume"});

std::vector<Requirement> requirements_at(const Json& json, std::string_view path) {
  // In the order of Requirement::Test.
  constexpr auto kTests = std::to_array<std::string_view>({"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"});
  std::vector<Requirement> requirements;
  for (const Json& given : items_at(json, path)) {
    // With a test that we do not know, it matches nothing.
    Requirement& requirement = requirements.emplace_back(Requirement{.key = text_at(given, "key")});
    const auto* const test = std::ranges::find(kTests, text_at(given, "operator"));
    if (test == kTests.end()) continue;
    requirement.test = static_cast<Requirement::Test>(test - kTests.begin());
    requirement.values = texts_at(given, "values");
  }
  return requirements;
}

std::vector<Requirement> equalities_at(const Json& json, std::string_view path) {
  std::vector<Requirement> requirements;
  for (const auto& [key, value] : labels_at(json, path)) requirements.push_back({key, Requirement::Test::kIn, {value}});
  return requirements;
}

std::vector<Aversion> aversions_of(const Json& json, const std::string& own_namespace) {
  std::vector<Aversion> aversions;
  for (const Json& term : items_at(json, kAntiAffinity)) {
    const Json& selector = value_at(term, "labelSelector");
    if (selector.is_null()) continue;
    Aversion aversion{.selector = equalities_at(selector, "matchLabels"), .topology_key = text_at(term, "topologyKey")};
    std::ranges::move(requirements_at(selector, "matchExpressions"), std::back_inserter(aversion.selector));
    // We do not know the namespaces' labels, so a selector of them is taken for all.
    if (value_at(term, "namespaceSelector").is_null()) {
      aversion.namespaces = texts_at(term, "namespaces");
      if (aversion.namespaces.empty()) aversion.namespaces = {own_namespace};
    }
    aversions.push_back(std::move(aversion));
  }
  return aversions;
}

std::vector<HostPort> host_ports_of(const Json& json) {
  std::vector<HostPort> ports;
  const auto add_those_of = [&](const Json& container) {
    // With `hostNetwork`, the server has made each `containerPort` a `hostPort`.
    for (const Json& given : items_at(container, "ports")) {
      HostPort port{.port = static_cast<int>(integer_at(given, "hostPort").value_or(0)),
                    .address = text_at(given, "hostIP")};
      if (std::string protocol = text_at(given, "protocol"); !protocol.empty()) port.protocol = std::move(protocol);
      if (port.port > 0) ports.push_back(std::move(port));
    }
  };
  for (const Json& container : items_at(json, "spec.initContainers")) {
    if (text_at(container, "restartPolicy") == "Always") add_those_of(container);
  }
  std::ranges::for_each(items_at(json, "spec.containers"), add_those_of);
  return ports;
}

std::vector<std::string> claim_names_of(const Json& json, const std::string& pod_name) {
  std::vector<std::string> claims;
  for (const Json& volume : items_at(json, "spec.volumes")) {
    if (volume.contains("persistentVolumeClaim")) claims.push_back(text_at(volume, "persistentVolumeClaim.claimName"));
    if (volume.contains("ephemeral")) claims.push_back(pod_name + "-" + text_at(volume, "name"));
  }
  return claims;
}

// Empty if it has none.
std::string unimplemented_field_of(const Json& json) {
  if (!items_at(json, kPodAffinity).empty()) return std::string(kPodAffinity);
  if (!items_at(json, "spec.resourceClaims").empty()) return "spec.resourceClaims";
  for (const Json& constraint : items_at(json, "spec.topologySpreadConstraints")) {
    if (text_at(constraint, "whenUnsatisfiable") != "ScheduleAnyway") {
      return "spec.topologySpreadConstraints with DoNotSchedule";
    }
  }
  for (const Json& volume : items_at(json, "spec.volumes")) {
    for (const std::string_view disk : kInlineDisks) {
      if (volume.contains(disk)) return "spec.volumes with " + std::string(disk);
    }
  }
  return "";
}

}  // namespace

NodeTerms node_terms_of(const Json& selector) {
  NodeTerms terms;
  for (const Json& term : items_at(selector, "nodeSelectorTerms")) {
    terms.push_back({requirements_at(term, "matchExpressions"), requirements_at(term, "matchFields")});
  }
  return terms;
}

void add_needs_fields(kube::Fields& pod) {
  pod.add("spec.nodeSelector").add(kNodeAffinity).add(kPodAffinity, {"topologyKey"}).add(kAntiAffinity);
  pod.add("spec.tolerations", {"key", "operator", "value", "effect"});
  pod.add("spec.resourceClaims.name").add("spec.topologySpreadConstraints.whenUnsatisfiable");
  for (const std::string_view ports : {"spec.initContainers.ports", "spec.containers.ports"}) {
    pod.add(ports, {"hostPort", "hostIP", "protocol"});
  }
  kube::Fields volume{"name", "persistentVolumeClaim.claimName"};
  volume.add_keys("ephemeral", {});
  for (const std::string_view disk : kInlineDisks) volume.add_keys(disk, {});
  pod.add("spec.volumes", std::move(volume));
}

void read_needs(const Json& json, Pod& pod) {
  Needs& needs = pod.needs;
  if (const std::string field = unimplemented_field_of(json); !field.empty()) {
    pod.unsupported = field + " is not implemented";
  }
  needs.requests = effective_requests(json, pod.unsupported);
  if (auto selector = equalities_at(json, "spec.nodeSelector"); !selector.empty()) {
    needs.affinities.push_back({{.labels = std::move(selector)}});
  }
  if (const Json& required = value_at(json, kNodeAffinity); !required.is_null()) {
    needs.affinities.push_back(node_terms_of(required));
  }
  for (const Json& given : items_at(json, "spec.tolerations")) {
    needs.tolerations.push_back(
        {text_at(given, "key"), text_at(given, "operator"), text_at(given, "value"), text_at(given, "effect")});
  }
  needs.ports = host_ports_of(json);
  needs.aversions = aversions_of(json, pod.namespace_name);
  pod.claims = claim_names_of(json, pod.name);
}

}  // namespace gauger::gang
