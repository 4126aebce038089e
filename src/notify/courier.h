#pragma once

#include <functional>

#include "ledger/deliveries.h"
#include "settings/settings.h"

namespace gauger::notify {

// One thing for one destination.
struct Parcel {
  // As the ledger is to have it.
  ledger::Delivery record;
  // For people: "the report to ops@example.org".
  std::string name;
  // Parcels with the same one share its failures.
  std::string server;
  // One attempt, with the record's idempotency key. Where a repeat would arrive twice, it calls `hand_over` just before
  // the other side can have it. Throws Failure.
  std::function<void(const std::string& key, const std::function<void()>& hand_over)> send;
};

// Tries each parcel in turn, then again those whose failure may pass, and keeps their progress in the ledger.
// Says on standard error how each ended, and returns whether all were sent.
bool deliver(ledger::Ledger& ledger, std::vector<Parcel> parcels, const settings::Sending& sending);

// Says why a parcel is left out, given its earlier record. Returns whether that one is known to have arrived.
bool explain_skip(const std::string& name, const ledger::Delivery& earlier, const settings::Zone& zone,
                  const std::string& more = "");

// Short, and the same for the same text: what the ledger keeps of a secret, or of a name of any length.
std::string digest_of(std::string_view text);

// How a run was asked to behave.
struct Orders {
  // Whatever the ledger has of earlier deliveries.
  bool again = false;
  // Of a dry run, which sends and records nothing: it is given what would be sent.
  std::function<void(std::string_view)> show;
};

}  // namespace gauger::notify
