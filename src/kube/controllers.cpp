#include "kube/controllers.h"

#include <array>

#include "base/text.h"
#include "kube/limits.h"
#include "kube/reading.h"

namespace gauger::kube {
namespace {

struct Resource {
  std::string plural;
  bool is_namespaced = true;
};

// Empty if a tenant has written something that is no version.
std::string path_of_version(const std::string& api_version) {
  const auto parts = split(api_version, '/');
  if (parts.size() > 2 || !std::ranges::all_of(parts, is_name)) return {};
  return parts.size() == 1 ? "/api/" + escaped(parts[0]) : "/apis/" + escaped(parts[0]) + "/" + escaped(parts[1]);
}

std::optional<Resource> resource_of(Api& api, const Controller& controller, const std::string& version_path,
                                    const std::stop_token& stop) {
  constexpr std::array<std::string_view, 7> kBuiltIn{
      "apps/v1 ReplicaSet", "apps/v1 Deployment", "apps/v1 StatefulSet",     "apps/v1 DaemonSet",
      "batch/v1 Job",       "batch/v1 CronJob",   "v1 ReplicationController"};
  if (std::ranges::count(kBuiltIn, controller.api_version + " " + controller.kind) > 0) {
    return Resource{to_lower(controller.kind) + "s"};
  }
  // That of a static pod.
  if (controller.api_version == "v1" && controller.kind == "Node") return std::nullopt;

  const Fields fields{"resources.name", "resources.kind", "resources.namespaced"};
  const wire::Json discovery = api.call({.path = version_path, .fields = &fields}, stop);
  for (const wire::Json& resource : items_at(discovery, "resources")) {
    const std::string name = text_at(resource, "name");
    if (text_at(resource, "kind") == controller.kind && name.find('/') == std::string::npos) {
      return Resource{name, value_at(resource, "namespaced") == true};
    }
  }
  return std::nullopt;
}

std::optional<Controller> controller_above(Api& api, const std::string& namespace_name, const Controller& controller,
                                           const std::stop_token& stop) {
  std::string path = path_of_version(controller.api_version);
  if (path.empty() || !is_name(controller.name)) return std::nullopt;
  try {
    const auto resource = resource_of(api, controller, path, stop);
    if (!resource) return std::nullopt;
    if (resource->is_namespaced) path += "/namespaces/" + escaped(namespace_name);
    path += "/" + escaped(resource->plural) + "/" + escaped(controller.name);
    const Fields fields{"metadata.uid", "metadata.ownerReferences"};
    const wire::Json object = api.call({.path = path, .metadata_only = true, .fields = &fields}, stop);
    // Another of the same name is not the one that made the pod.
    return text_at(object, "metadata.uid") == controller.uid ? controller_of(object) : std::nullopt;
  } catch (const Refusal& refusal) {
    const int status = refusal.status();
    if (status == 401 || status == 408 || status == 429 || status >= 500) throw;
    return std::nullopt;
  }
}

}  // namespace

Controller top_controller(Api& api, const std::string& namespace_name, Controller controller,
                          const std::stop_token& stop) {
  std::vector<std::string> seen;
  for (int step = 0; step < kMaxControllerSteps; ++step) {
    seen.push_back(controller.uid);
    auto above = controller_above(api, namespace_name, controller, stop);
    if (!above || std::ranges::count(seen, above->uid) > 0) break;
    controller = *std::move(above);
  }
  return controller;
}

}  // namespace gauger::kube
