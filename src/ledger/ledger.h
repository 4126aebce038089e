#pragma once

#include <vector>

#include "base/file.h"
#include "ledger/sql.h"
#include "model/postings.h"

namespace gauger::ledger {

// An open ledger, for one thread at a time. What is committed survives a crash or a kill; a write that fails leaves
// nothing behind. posting.h, importing.h and query.h do the work.
class Ledger {
 public:
  using Access = Database::Access;

  // A file or a `postgresql://` URL. To write, it is made if need be, with its folder, and migrated. To read, it has to
  // exist.
  Ledger(const std::filesystem::path& file, Access access);

  Database& database() { return database_; }

  // Nothing while it is empty.
  std::optional<bool> is_simulated();
  // Marks an empty ledger, and throws if it has the other mark. Called within a transaction or before any.
  void admit(bool simulated);

  // The end of what an agent has booked for this node, or with no name for any node; 0 if nothing.
  Seconds booked_until(std::string_view node = {});

  // Newest first.
  std::vector<Event> latest_events(int count);

  // One program at a time may be the ledger's `agent`, or `import` to it. Throws if another is.
  Role hold_role(std::string_view role);

 private:
  Database database_;
};

}  // namespace gauger::ledger
