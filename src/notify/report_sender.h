#pragma once

#include "notify/courier.h"
#include "notify/hook.h"
#include "notify/relay.h"
#include "report/request.h"

namespace gauger::notify {

// Sends the utilisation report to each destination of the settings that has not had it.
class ReportSender {
 public:
  // Throws unless a destination is set, and each that is set is whole. The settings must outlive it.
  explicit ReportSender(const settings::Settings& settings);

  // Returns whether all have it now.
  bool send(ledger::Ledger& ledger, report::Request request, const Orders& orders) const;

 private:
  // With their names and destinations alone.
  std::vector<Parcel> addressed_parcels() const;

  const settings::Settings& settings_;
  std::optional<Relay> relay_;
  std::optional<Hook> alertmanager_;
  std::optional<Hook> webhook_;
};

}  // namespace gauger::notify
