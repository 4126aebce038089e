#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include "ledger/ledger.h"

namespace gauger::bench {

// 2025-01-01T00:00:00Z.
inline constexpr Seconds kNewYear = 1'735'689'600;
inline constexpr Seconds kYear = 365 * kDay;

// A ledger in a folder of its own under $TMPDIR, which goes away with it.
class ScratchLedger {
 public:
  ScratchLedger() {
    // Waiting for the disk changes neither what is stored nor how fast it is read.
    ledger.database().execute("PRAGMA synchronous = OFF");
  }
  ScratchLedger(const ScratchLedger&) = delete;
  ~ScratchLedger() {
    std::error_code ignored;
    std::filesystem::remove_all(file.parent_path(), ignored);
  }

  // Once the log has been moved into the file. Free pages count.
  double megabytes() {
    ledger.database().empty_log();
    return static_cast<double>(std::filesystem::file_size(file)) / 1e6;
  }

  const std::filesystem::path file =
      std::filesystem::temp_directory_path() / fmt::format("gauger-bench-{}", ::getpid()) / "ledger.db";
  ledger::Ledger ledger{file, ledger::Ledger::Access::kWrite};
};

}  // namespace gauger::bench
