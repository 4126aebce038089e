#include "hub/stores.h"

#include "api/site.h"

namespace gauger::hub {
namespace {

constexpr Duration kLongestStoreWork = std::chrono::minutes{1};
// A connection keeps each statement that it has prepared, and reports bring new ones without end.
constexpr Duration kConnectionLife = std::chrono::minutes{10};

}  // namespace

void Stores::use(const Work& work) {
  try {
    run(take(), work);
  } catch (const UsageError&) {
    throw;
  } catch (const NotFound&) {
    throw;
  } catch (const Error& error) {
    throw api::Unavailable(error.what());
  }
}

Stores::Kept Stores::take() {
  const std::lock_guard lock(mutex_);
  std::erase_if(idle_, [](const Kept& kept) { return system_clock().uptime() - kept.opened > kConnectionLife; });
  if (idle_.empty()) return {};
  Kept kept = std::move(idle_.back());
  idle_.pop_back();
  return kept;
}

void Stores::run(Kept kept, const Work& work) {
  if (!kept.books) {
    kept = {std::make_unique<ledger::Ledger>(ledger_, ledger::Ledger::Access::kWrite), system_clock().uptime()};
  }
  const auto give_back = [&] {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(kept));
  };
  kept.books->database().set_deadline(kLongestStoreWork);
  // After any other failure the connection's state is not known.
  try {
    work(*kept.books);
  } catch (const UsageError&) {
    give_back();
    throw;
  } catch (const NotFound&) {
    give_back();
    throw;
  }
  give_back();
}

}  // namespace gauger::hub
