#include "hub/stores.h"

namespace gauger::hub {
namespace {

constexpr Duration kLongestStoreWork = std::chrono::minutes{1};
// A connection keeps each statement that it has prepared, and reports bring new ones without end.
constexpr Duration kConnectionLife = std::chrono::minutes{10};
constexpr int kMostRaces = 3;

void run_until_won(ledger::Ledger& books, const Stores::Work& work) {
  books.database().set_deadline(kLongestStoreWork);
  for (int race = 1;; ++race) {
    try {
      return work(books);
    } catch (const ledger::LostRace&) {
      if (race == kMostRaces) throw;
    }
  }
}

}  // namespace

void Stores::use(const Work& work) {
  Kept kept = take();
  try {
    run_until_won(*kept.books, work);
  } catch (const Error&) {
    // It connects anew by itself, if need be.
    give_back(std::move(kept));
    throw;
  }
  give_back(std::move(kept));
}

Stores::Kept Stores::take() {
  const Duration now = system_clock().uptime();
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(idle_, [&](const Kept& kept) { return now - kept.opened > kConnectionLife; });
    if (!idle_.empty()) {
      Kept kept = std::move(idle_.back());
      idle_.pop_back();
      return kept;
    }
  }
  return {std::make_unique<ledger::Ledger>(ledger_, ledger::Ledger::Access::kWrite), now};
}

void Stores::give_back(Kept kept) {
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(kept));
}

}  // namespace gauger::hub
