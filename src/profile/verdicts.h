#pragma once

#include "profile/summary_excerpt.h"

// docs/verdicts.md has the rules.
namespace gauger::profile {

// What the level did with one device.
struct DeviceTracks {
  const Excerpt* node = nullptr;
  std::size_t index = 0;
  Track utilization;
  Track memory;
  DeviceSummary summary;
};

// What is judged.
struct Case {
  const Summary& summary;
  const std::vector<Excerpt>& nodes;
  // Only those that the level used.
  const std::vector<DeviceTracks>& devices;
  const Thresholds& thresholds;
};

// The most telling first.
std::vector<Verdict> verdicts_on(const Case& facts);

}  // namespace gauger::profile
