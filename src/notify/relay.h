#pragma once

#include <functional>

#include "notify/transfer.h"

namespace gauger::notify {

// The mail server of the settings.
class Relay {
 public:
  // Throws unless the settings, which must outlive it, are whole.
  explicit Relay(const settings::Settings& settings);

  // One recipient at a time, so that each has an outcome of its own. `before_end` is called at the last moment at which
  // the server cannot have the mail, and stops it by throwing. Throws Failure.
  void send(const std::string& recipient, std::string_view message, const std::function<void()>& before_end) const;

 private:
  long tls_demand() const;

  const settings::Settings& settings_;
  Url url_;
  std::string password_;
};

}  // namespace gauger::notify
