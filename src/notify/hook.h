#pragma once

#include "notify/transfer.h"

namespace gauger::notify {

// A URL that takes JSON.
struct Hook {
  Url url;
  // Sent as `Authorization: Bearer`, if there is one.
  std::string token;
  // An error page often repeats the URL's path, which is a webhook's secret.
  bool may_quote_answers = false;

  // Follows no redirection. Throws Failure unless the status is 2xx.
  void post(std::string_view json, const std::string& idempotency_key, const settings::Settings& settings) const;
};

// Each is nothing if it is not set, and throws if it is set wrongly.
std::optional<Hook> alertmanager_of(const settings::Settings& settings);
std::optional<Hook> webhook_of(const settings::Settings& settings);

}  // namespace gauger::notify
