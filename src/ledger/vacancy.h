#pragma once

#include "ledger/sql.h"
#include "model/postings.h"

namespace gauger::ledger {

// A time through which the same part of a device is in nobody's books.
struct Vacancy {
  Interval time;
  // Of the physical device.
  Share share = 0;
  // An agent was watching, so it has been counted as free.
  bool watched = false;
};

// Where within `time` up to `wanted` more can be booked on a device, without it or the device that it is cut from
// being booked twice. In order. A device is known by its UUID, whatever its node has been called.
std::vector<Vacancy> vacancies_of(Database& database, const DeviceInfo& device, Interval time, Share wanted);

// When an agent last watched a device before `time`; 0 if never.
Seconds last_watched(Database& database, const DeviceInfo& device, Seconds time);

}  // namespace gauger::ledger
