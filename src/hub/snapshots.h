#pragma once

#include "ledger/ledger.h"
#include "model/cluster.h"

// Each node's latest snapshot, in the ledger's store.
namespace gauger::hub {

// A node that has sent nothing for this long is taken to be retired.
inline constexpr Duration kRetiredAfter = std::chrono::days{30};

// A snapshot that has been read and checked, in the form that is stored.
struct Arrival {
  std::string node;
  // The UUID of its first physical device; empty if it has none.
  std::string machine;
  Instant taken;
  bool simulated = false;
  // How long it stands for the present.
  Duration lifetime{};
  bool is_troubled = false;
  std::string digest;
  // Compressed.
  std::string whole;
};

// Throws UsageError.
Arrival arrival_of(std::string_view shipped_json);
// Keeps it unless a newer one stands. Throws UsageError if it is simulated and the ledger is real, or the reverse, or
// if another machine is being heard under its name.
void save_snapshot(ledger::Ledger& books, const Arrival& arrival, Instant now);

// Each is in the order of the nodes' names. An empty `node` means all; one that is not known throws NotFound.
std::vector<Presence> presences(ledger::Ledger& books, Instant now);
ClusterDigest stored_digests(ledger::Ledger& books, bool only_troubled, Instant now);
ClusterSnapshot stored_snapshots(ledger::Ledger& books, const std::string& node, Instant now);

// Both take nodes off the list, and leave their books. The first throws NotFound.
void forget_node(ledger::Ledger& books, const std::string& node);
void forget_retired_nodes(ledger::Ledger& books, Instant now);

}  // namespace gauger::hub
