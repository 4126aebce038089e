#pragma once

#include "ledger/ledger.h"

namespace gauger::ledger {

struct BackupOptions {
  // A file that is there already.
  bool may_replace = false;
  // Is told now and then how many rows have been copied.
  std::function<void(std::int64_t)> progress;
};

struct BackupOutcome {
  // For messages.
  std::string target;
  std::int64_t rows = 0;
};

// Copies the ledger as it is at one moment, in its own format, while others write to it. `target` is a new file, or the
// URL of an empty database, and appears whole or not at all.
BackupOutcome back_up(Ledger& source, const std::filesystem::path& target, const BackupOptions& options = {});

}  // namespace gauger::ledger
