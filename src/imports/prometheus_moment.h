#pragma once

#include "imports/prometheus_tracks.h"

// Who holds a device, and what they do with it, by all the series that speak of it at one moment.
namespace gauger::imports::prometheus {

struct Tenancy {
  int run = kNoIndex;
  int slice = kNoIndex;
  // These three are parts of the physical device.
  Share share = 0;
  Share granted = 0;
  std::optional<double> busy;
  bool is_estimated = false;
  std::optional<double> memory_bytes;
};

struct Moment {
  // It has a series that it would also have if it were free.
  bool is_listed = false;
  std::optional<double> busy;
  std::optional<double> watts;
  std::vector<Tenancy> tenancies;
  // HAMi gave out a part of it, and no series tells how large.
  bool has_guessed_share = false;
};

// `memory_size` is the device's as last seen, and is brought up to date.
Moment moment_of(std::span<const Level* const> levels, std::span<const DeviceInfo> slices,
                 std::optional<double>& memory_size);

}  // namespace gauger::imports::prometheus
