#pragma once

#include "model/cluster.h"

namespace gauger::api {

NodeDigest digest_of(const Snapshot& snapshot);

// What may still be said of a node at `now`: of a silent one, only which devices it had.
NodeDigest as_heard(NodeDigest digest, const Presence& presence);
NodeSnapshot as_heard(Snapshot snapshot, const Presence& presence, Instant now);

}  // namespace gauger::api
