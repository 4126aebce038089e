#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "ledger/ledger.h"

namespace gauger::hub {

// Connections to one ledger, kept for reuse. There are never more than threads that use them. For any thread.
class Stores {
 public:
  using Work = std::function<void(ledger::Ledger&)>;

  explicit Stores(std::filesystem::path ledger) : ledger_(std::move(ledger)) {}

  // Calls `work` again on a new connection if a kept one has died, so doing it twice must be harmless.
  // Throws api::Unavailable if the store fails; UsageError and NotFound pass.
  void use(const Work& work);

 private:
  struct Kept {
    std::unique_ptr<ledger::Ledger> books;
    Duration opened{};
  };

  Kept take();
  void run(Kept kept, const Work& work);

  std::filesystem::path ledger_;
  std::mutex mutex_;
  std::vector<Kept> idle_;
};

}  // namespace gauger::hub
