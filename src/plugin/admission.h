#pragma once

#include "plugin/allocation.h"
#include "plugin/cluster.h"

namespace gauger::plugin {

// Answers one Allocate: finds the pod, makes its folders, tells the scheduler how it went, and releases the node's lock
// after the pod's last container or its first failure. Called from one thread at a time. Throws Error.
std::vector<kubelet::Grant> admit(const std::vector<std::size_t>& counts, const Cluster& cluster, const Offer& offer,
                                  const Layout& layout);

}  // namespace gauger::plugin
