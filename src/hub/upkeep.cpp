#include "hub/upkeep.h"

#include "base/log.h"
#include "base/sleep.h"
#include "hub/snapshots.h"
#include "ledger/history.h"
#include "ledger/posting.h"

namespace gauger::hub {
namespace {

constexpr Duration kBetweenLooks = std::chrono::seconds{1};
constexpr Duration kLongestLook = std::chrono::seconds{30};
constexpr Duration kBetweenTidyings = std::chrono::hours{1};
constexpr Duration kAfterFailedTidying = std::chrono::minutes{1};

}  // namespace

Upkeep::Upkeep(Stores& stores, EventFeed& events, const Clock& clock)
    : stores_(stores), events_(events), clock_(clock) {
  look();
}

void Upkeep::start(std::function<void()> on_events) {
  thread_ = std::jthread([this, on_events = std::move(on_events)](const std::stop_token& stop) {
    for (EventId told = events_.last(); sleep_for(kBetweenLooks, stop);) {
      look();
      if (const EventId last = events_.last(); std::exchange(told, last) != last) on_events();
      if (clock_.uptime() >= next_tidying_ && !status_.ailment) tidy();
    }
  });
}

Upkeep::Status Upkeep::status() const {
  const std::lock_guard lock(mutex_);
  const Duration age = clock_.uptime() - last_look_;
  return age > kLongestLook ? Status{"the ledger has not answered for " + format_duration(age)} : status_;
}

void Upkeep::look() {
  Status seen;
  try {
    stores_.use([&](ledger::Ledger& books) {
      events_.refresh(books);
      seen.nodes = presences(books, clock_.now());
    });
  } catch (const std::exception& error) {
    seen = {error.what()};
  }
  if (seen.ailment.has_value() != status_.ailment.has_value())
    log_line(seen.ailment.value_or("the ledger answers again"));
  const std::lock_guard lock(mutex_);
  status_ = std::move(seen);
  last_look_ = clock_.uptime();
}

// One short transaction of merging a look, so that a backlog leaves the store to the shipments.
void Upkeep::tidy() {
  try {
    stores_.use([&](ledger::Ledger& books) {
      if (ledger::merge_old_buckets(books, to_seconds(clock_.now()))) return;
      forget_retired_nodes(books, clock_.now());
      ledger::trim_history(books);
      next_tidying_ = clock_.uptime() + kBetweenTidyings;
    });
  } catch (const std::exception& error) {
    log_line(std::string("cannot tidy the ledger for now: ") + error.what());
    next_tidying_ = clock_.uptime() + kAfterFailedTidying;
  }
}

}  // namespace gauger::hub
