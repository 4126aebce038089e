#include "base/text.h"
#include "gang/read_parts.h"

namespace gauger::gang {
namespace {

using kube::items_at;
using kube::text_at;
using kube::value_at;
using wire::Json;

constexpr std::int64_t kPastTheMost = kMostOfAResource + 1;

void add_up(Resources& sum, const Resources& more) {
  for (const auto& [resource, amount] : more) sum[resource] = std::min(sum[resource] + amount, kPastTheMost);
}

void raise_to(Resources& most, const Resources& other) {
  for (const auto& [resource, amount] : other) most[resource] = std::max(most[resource], amount);
}

bool is_resize_infeasible(const Json& pod) {
  const auto says_so = [](const Json& condition) {
    return text_at(condition, "type") == "PodResizePending" && text_at(condition, "reason") == "Infeasible";
  };
  // Before 1.33 it was a field.
  return std::ranges::any_of(items_at(pod, "status.conditions"), says_so) ||
         text_at(pod, "status.resize") == "Infeasible";
}

Resources resources_at(const Json& json, std::string_view path) {
  Resources resources;
  for (const auto& asked : value_at(json, path).items()) {
    resources[asked.key()] = std::min(amount_of(asked.key(), asked.value()).value_or(kPastTheMost), kPastTheMost);
  }
  return resources;
}

// Of a container or of the pod itself, which may be in the middle of a resize.
Resources resized_requests(const Json& pod, const Json& spec, const Json& status) {
  const bool is_spec_void = value_at(status, "resources").is_object() && is_resize_infeasible(pod);
  Resources requests = is_spec_void ? Resources() : resources_at(spec, "resources.requests");
  raise_to(requests, resources_at(status, "resources.requests"));
  raise_to(requests, resources_at(status, "allocatedResources"));
  return requests;
}

Resources container_requests(const Json& pod, const Json& container, std::string_view statuses_path) {
  const auto statuses = items_at(pod, statuses_path);
  const auto status = std::ranges::find_if(
      statuses, [&](const Json& each) { return value_at(each, "name") == value_at(container, "name"); });
  return status == statuses.end() ? resources_at(container, "resources.requests")
                                  : resized_requests(pod, container, *status);
}

Resources requests_of_containers(const Json& pod) {
  Resources running;
  Resources starting;
  for (const Json& container : items_at(pod, "spec.initContainers")) {
    if (text_at(container, "restartPolicy") == "Always") {
      add_up(running, container_requests(pod, container, "status.initContainerStatuses"));
    } else {
      Resources with_sidecars = resources_at(container, "resources.requests");
      add_up(with_sidecars, running);
      raise_to(starting, with_sidecars);
    }
  }
  for (const Json& container : items_at(pod, "spec.containers")) {
    add_up(running, container_requests(pod, container, "status.containerStatuses"));
  }
  raise_to(running, starting);
  return running;
}

}  // namespace

void add_request_fields(kube::Fields& pod) {
  pod.add("spec.resources.requests").add("spec.overhead");
  pod.add("status.resize").add("status.resources.requests").add("status.allocatedResources");
  for (const std::string containers : {"spec.initContainers", "spec.containers"}) {
    pod.add(containers + ".name").add(containers + ".restartPolicy").add(containers + ".resources.requests");
  }
  for (const std::string_view statuses : {"status.initContainerStatuses", "status.containerStatuses"}) {
    pod.add(statuses, {"name", "allocatedResources", "resources.requests"});
  }
}

Resources effective_requests(const Json& pod, std::string& unsupported) {
  Resources requests = requests_of_containers(pod);
  if (value_at(pod, "spec.resources.requests").is_object()) {
    for (const auto& [resource, amount] : resized_requests(pod, value_at(pod, "spec"), value_at(pod, "status"))) {
      if (resource == "cpu" || resource == "memory" || resource.starts_with("hugepages-")) requests[resource] = amount;
    }
  }
  add_up(requests, resources_at(pod, "spec.overhead"));
  std::erase_if(requests, [](const auto& asked) { return asked.second == 0; });
  for (auto& [resource, amount] : requests) {
    if (amount <= kMostOfAResource) continue;
    amount = kMostOfAResource;
    unsupported = "resources.requests of " + quote(resource) + " cannot be read, or is past the limit of 2^60" +
                  (resource == "cpu" ? " thousandths" : "");
  }
  return requests;
}

}  // namespace gauger::gang
