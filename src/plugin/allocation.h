#pragma once

#include "plugin/folders.h"
#include "plugin/offer.h"

namespace gauger::plugin {

// The answer to one Allocate, and what must be done before it is given.
struct Allocation {
  std::vector<kubelet::Grant> grants;
  // For the log, one for each grant.
  std::vector<std::string> containers;
  std::vector<std::filesystem::path> new_folders;
  // The pod's `-devices-to-allocate` from now on.
  std::string left;
  bool is_last = false;
};

// Serves the pod's next containers, which the kubelet has given `counts` slots. It touches nothing.
// Throws an Error if the pod's annotations, which its owner can write, differ from its limits or from the offer.
Allocation allocate(const kube::Pod& pod, const std::vector<std::size_t>& counts, const Offer& offer,
                    const Layout& layout);

}  // namespace gauger::plugin
