#pragma once

#include "model/cluster.h"

// The views of a whole cluster, and the digests that they are made from.
namespace gauger::wire {

// As it is stored, which is without the node's presence. The second throws an Error if the text is not that.
std::string digest_json(const NodeDigest& node);
NodeDigest digest_from_json(std::string_view text);

// What the page needs to know of whoever answers it.
struct Speaker {
  bool is_hub = false;
  std::string timezone;
  std::string currency;
};

// The answers at /api/v1/fleet and /api/v1/health.
std::string fleet_json(const ClusterDigest& cluster, const Speaker& speaker);
std::string troubles_json(const ClusterDigest& cluster, const std::vector<NodeEvent>& events);

}  // namespace gauger::wire
