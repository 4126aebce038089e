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

  // Calls `work` again if its transaction gave way to another. Throws ledger::TryAgain while the store is away.
  void use(const Work& work);

 private:
  struct Kept {
    std::unique_ptr<ledger::Ledger> books;
    Duration opened{};
  };

  Kept take();
  void give_back(Kept kept);

  std::filesystem::path ledger_;
  std::mutex mutex_;
  std::vector<Kept> idle_;
};

}  // namespace gauger::hub
