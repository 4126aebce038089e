#pragma once

#include <functional>
#include <mutex>

#include "gang/dispatcher.h"
#include "kube/watch.h"

namespace gauger::gang {

// Tells a dispatcher of a whole cluster's pods, nodes, PodGroups of every dialect, claims and volumes, from threads of
// its own, until it is destroyed. It holds `mutex` whenever it uses the dispatcher, and then calls `on_news`, which
// must be quick, still holding it.
// Its status has `listed` once every first list is complete. Do not ask for that while holding `mutex`.
std::unique_ptr<kube::Watch> mirror_cluster(std::shared_ptr<kube::Api> api, Dispatcher& dispatcher, std::mutex& mutex,
                                            std::function<void()> on_news);

// Tells it of the same once, and returns the status's `notice`. Throws as Api::call does.
std::string read_cluster(kube::Api& api, Dispatcher& dispatcher);

}  // namespace gauger::gang
