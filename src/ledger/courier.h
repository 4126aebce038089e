#pragma once

#include <functional>

#include "ledger/ledger.h"
#include "ledger/shipment.h"

namespace gauger::ledger {

// Takes one ledger to a hub, piece by piece. Only the hub knows how far it has come, so either may lose its memory or
// go back to a backup at any time.
class Courier {
 public:
  // Hands a shipment to the hub, and returns the answer or throws.
  using Deliver = std::function<std::string(std::string_view body)>;

  // So that a piece crosses a slow link in time, and holds the hub's locks briefly.
  static constexpr std::size_t kPieceBytes = std::size_t{1} << 20;

  explicit Courier(Deliver deliver, std::size_t piece_bytes = kPieceBytes)
      : deliver_(std::move(deliver)), piece_bytes_(piece_bytes) {}

  // Only reads the ledger, and not while it waits for the hub. Returns whether there is more to ship.
  bool ship_piece(Ledger& ledger);
  std::int64_t spans_shipped() const { return spans_shipped_; }

 private:
  // Asks the hub under which name, and from where, this ledger is to go on.
  void find_place(Ledger& ledger, std::string name);
  std::pair<Shipment, std::string> pack(Ledger& ledger);

  Deliver deliver_;
  std::size_t piece_bytes_;
  // Empty until the hub has been asked.
  std::string origin_;
  ShipCursor cursor_;
  std::int64_t spans_shipped_ = 0;
};

}  // namespace gauger::ledger
