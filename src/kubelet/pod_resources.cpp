#include "kubelet/pod_resources.h"

#include <pod_resources.pb.h>

#include "base/error.h"
#include "base/text.h"
#include "kubelet/grpc.h"

namespace gauger::kubelet {
namespace {

void add_assignments(const listing::Pod& pod, const listing::Container& container, std::vector<Assignment>& all) {
  const Assignment holder{.namespace_name = pod.namespace_name(), .pod = pod.name(), .container = container.name()};
  for (const auto& devices : container.devices()) {
    for (const std::string& id : devices.ids()) {
      Assignment& added = all.emplace_back(holder);
      added.resource = devices.resource();
      added.id = id;
    }
  }
  for (const auto& claim : container.claims()) {
    for (const auto& device : claim.devices()) {
      // Before 1.31 the kubelet named only the CDI devices, which do not say whose they are.
      if (device.driver().empty()) continue;
      all.emplace_back(holder).claim = {claim.namespace_name(), claim.name(), device.driver(), device.pool(),
                                        device.device()};
    }
  }
}

}  // namespace

std::vector<Assignment> list_assignments(const std::filesystem::path& socket, Duration timeout) {
  listing::Pods answer;
  if (!answer.ParseFromString(grpc::call(socket, "/v1.PodResourcesLister/List", {}, timeout))) {
    throw Error("the answer of the kubelet at " + printable(socket.native()) + " is no list of pods' resources");
  }
  std::vector<Assignment> all;
  for (const auto& pod : answer.pods()) {
    for (const auto& container : pod.containers()) add_assignments(pod, container, all);
  }
  return all;
}

std::vector<std::string> list_offered_ids(const std::filesystem::path& socket, Duration timeout) {
  listing::Offered answer;
  if (!answer.ParseFromString(grpc::call(socket, "/v1.PodResourcesLister/GetAllocatableResources", {}, timeout))) {
    throw Error("the answer of the kubelet at " + printable(socket.native()) + " is no list of devices");
  }
  std::vector<std::string> ids;
  for (const auto& devices : answer.devices()) ids.insert(ids.end(), devices.ids().begin(), devices.ids().end());
  return ids;
}

}  // namespace gauger::kubelet
