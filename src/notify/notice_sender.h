#pragma once

#include "notify/courier.h"
#include "notify/relay.h"
#include "report/request.h"

namespace gauger::notify {

// Mails each owner their findings, unless they have had a notice within the gap.
class NoticeSender {
 public:
  // Throws unless owners have addresses and the relay's settings are whole. A dry run can do without a relay.
  // The settings must outlive it.
  NoticeSender(const settings::Settings& settings, bool is_dry_run);

  // Returns whether none failed.
  bool send(ledger::Ledger& ledger, const report::Request& request, const Orders& orders) const;

 private:
  // Nothing, with the reason on standard error, if they are not to be mailed.
  std::optional<std::string> address_of(const std::string& owner) const;

  const settings::Settings& settings_;
  std::optional<Relay> relay_;
};

}  // namespace gauger::notify
