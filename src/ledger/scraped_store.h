#pragma once

#include <span>

#include "ledger/ledger.h"
#include "ledger/rows.h"

// Prometheus's history, which is spans of its own source. It fills only device-time that no agent has booked,
// whichever was written first.
namespace gauger::ledger {

inline constexpr std::string_view kByPrometheus = "prometheus";

// The time of one of an agent's spans, of any kind.
struct BookedTime {
  Id device_id = 0;
  SpanKind kind = SpanKind::kHeld;
  Interval time;
};

// Takes the history out of times that agents have just booked. Called within that transaction, after their spans are
// written. Unless some history ends after the earliest of them, it only asks that.
void yield_history(Database& database, std::span<const BookedTime> booked);

// Gives a device that history had named otherwise, or not at all, its model, and moves the history's roll-ups with it.
// Called within a transaction.
void correct_model(Database& database, Id device_id, std::string_view model);

// Warnings of history within `window` that may be counted twice, as it cannot be matched with the other books.
std::vector<std::string> doubts_of_history(Database& database, Interval window);

}  // namespace gauger::ledger
