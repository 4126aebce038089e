#pragma once

#include "capi/python/calls.h"
#include "profile/settings.h"
#include "sampler/monitor.h"

// What a Python Profile holds: a monitor, or else rows that no longer change.
struct gauger_internal_profile {  // NOLINT(readability-identifier-naming)
  gauger::profile::Settings settings;
  std::unique_ptr<gauger::sampler::Monitor> monitor;
  gauger::profile::Profile stored;

  void read(const std::function<void(const gauger::profile::Profile&)>& reader) const {
    if (monitor) {
      monitor->read(reader);
    } else {
      reader(stored);
    }
  }
};
