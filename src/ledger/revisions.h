#pragma once

#include "ledger/ledger.h"
#include "ledger/shipment.h"

// The order of a ledger's changes, by which a hub says how far it has them. Copies of a ledger have its name, and
// its revisions up to the moment of copying.
namespace gauger::ledger {

struct Lineage {
  std::string name;
  // The last that was given out.
  Revision revision = 0;
};

// Nothing if no agent has written to the ledger since it got revisions.
std::optional<Lineage> lineage_of(Database& database);

// Gives each row that has changed a revision of its own. Called at the end of a transaction.
void number_changes(Database& database);

// For an agent that starts. It skips to a revision made of the time, so that a ledger which was restored from a
// backup does not give out the revisions again that were lost with the original.
void skip_revisions(Ledger& ledger, Instant now);

// For a private copy. It gets this name, and revisions from 1 on that depend only on what it holds.
void restart_lineage(Ledger& ledger, const std::string& name);

// Nothing if this ledger has been at `revision`. If not, it was another copy that shipped under `name`, and the result
// is the name for this one, which is the same each time.
std::optional<std::string> name_apart(Database& database, const std::string& name, Revision revision);

// 16 hexadecimal digits, the same in every release.
std::string digest_of(std::string_view text);

}  // namespace gauger::ledger
