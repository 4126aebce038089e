#pragma once

#include <gmock/gmock.h>

#include "imports/readers.h"

namespace gauger::imports {

// 2026-01-31T00:00:00Z.
inline constexpr Seconds kMidnight = 1'769'817'600;

struct Imported {
  std::vector<Claim> claims;
  Summary summary;
  // Without the folder of the file, which is named `in`.
  std::string error;

  // The only claim.
  const Claim& claim() const;
  double hours() const;
  std::vector<std::string> keys() const;
};

Options in_zone(std::string_view zone);
Imported from_sacct(std::string_view content, Options options = in_zone("UTC"));
Imported from_csv(std::string_view content, Options options = in_zone("UTC"));

}  // namespace gauger::imports
