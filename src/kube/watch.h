#pragma once

#include <functional>
#include <memory>

#include "kube/api.h"
#include "kube/objects.h"

namespace gauger::kube {

// Called on the watch's own thread, one call at a time. They must be quick, as the server drops a watcher that lags.
template <class Object>
struct Observer {
  // All that there are: at first, and after each gap in the events. What is missing has been deleted.
  std::function<void(std::vector<Object>)> listed;
  std::function<void(Object)> changed;
  // With its last state.
  std::function<void(Object)> deleted;
};

struct WatchStatus {
  // The first list is complete.
  bool listed = false;
  // Why the observer may be behind the cluster, and the cure. Empty while it is not.
  std::string problem;
  std::uint64_t errors = 0;
  // What is left out because we may not read it, and the cure. The rest is current all the same.
  std::string notice;
};

// Lists and watches on a thread of its own, and tries again for ever. Its destructor ends that at once.
class Watch {
 public:
  virtual ~Watch() = default;
  virtual WatchStatus status() const = 0;
};

// Says which labels to keep, by key. An empty one keeps none.
using LabelFilter = std::function<bool(std::string_view)>;

std::unique_ptr<Watch> watch_pods(std::shared_ptr<Api> api, const std::string& node, LabelFilter labels,
                                  Observer<Pod> observer);
std::unique_ptr<Watch> watch_namespaces(std::shared_ptr<Api> api, LabelFilter labels, Observer<Namespace> observer);
// In the newest version that the server has. Where it has none, the list is empty.
std::unique_ptr<Watch> watch_resource_slices(std::shared_ptr<Api> api, const std::string& node,
                                             Observer<ResourceSlice> observer);

// Asks once, for the truth of this moment and never for a cached one. Throws as Api::call does.
std::vector<Pod> list_pods(Api& api, const std::string& node, const std::stop_token& stop = {});

}  // namespace gauger::kube
