#pragma once

#include <vector>

#include "model/postings.h"

// What Prometheus's samples say of devices, in the books' own shapes.
namespace gauger {

// How the stand-in for a UUID begins where series tell only a device's node and number.
inline constexpr std::string_view kUnnamedDevice = "unnamed/";

// An index that points at nothing.
inline constexpr int kNoIndex = -1;

// A quarter-hour, in shares times seconds. It is a third of the size of Amounts, as a whole import is held in memory.
struct ScrapedBucket {
  std::int64_t measured = 0;
  std::int64_t without_process = 0;
  std::int64_t busy = 0;
  std::int64_t estimated = 0;
  std::int64_t metered = 0;
  std::int64_t energy_millijoules = 0;
  // Negative if unknown.
  std::int64_t peak_memory_bytes = -1;
};

// One share of one device for an unbroken time within one UTC day.
struct ScrapedSpan {
  // Into `ScrapedHistory::runs`. Without one it is the whole device's span, whoever held it.
  int run = kNoIndex;
  // Into `ScrapedDevice::slices`.
  int slice = kNoIndex;
  Share share = 0;
  Share granted = 0;
  Interval time;
  // One for each quarter-hour that `time` touches.
  std::vector<ScrapedBucket> buckets;
};

struct ScrapedDevice {
  std::string node;
  // A physical device.
  DeviceInfo info;
  std::vector<DeviceInfo> slices;
  // From its first sample to the end of its last.
  Interval extent{kEndOfTime, 0};
  // In the order of their starts.
  std::vector<ScrapedSpan> spans;
};

struct ScrapedHistory {
  std::vector<Run> runs;
  std::vector<ScrapedDevice> devices;
};

}  // namespace gauger
