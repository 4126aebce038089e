#pragma once

#include <vector>

#include "ledger/ledger.h"

namespace gauger::ledger {

// How far a report or a notice has come on its way to one destination.
struct Delivery {
  // The numbers are stored. At kHandedOver the other side may have it, but has not said so.
  enum class Progress { kBegun = 0, kHandedOver = 1, kSent = 2 };

  std::string topic;
  Interval window;
  std::string destination;
  Progress progress = Progress::kBegun;
  Seconds changed = 0;
  std::string idempotency_key;
};

// Those whose window ends within `ends`, the latest end first.
std::vector<Delivery> deliveries_of(Ledger& ledger, const std::string& topic, Interval ends);
// In place of the one with the same topic, window and destination. It is committed on return.
void record_delivery(Ledger& ledger, const Delivery& delivery);

}  // namespace gauger::ledger
