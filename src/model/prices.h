#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time.h"

namespace gauger {

// Millionths of the currency.
using Money = std::int64_t;
inline constexpr Money kMoneyUnit = 1'000'000;

// It applies where all of `model`, `partition` and `qos` that it gives are met.
struct Price {
  std::string model;
  std::string partition;
  std::string qos;
  Seconds from = 0;
  Money per_hour = 0;
};

struct PriceList {
  std::string currency;
  std::vector<Price> prices;

  // Of the prices that have begun and apply, the most specific: a QOS counts before a partition, a partition before
  // a model, and a more detailed model name before a plainer. Among equals, the one that began last.
  std::optional<Money> per_hour(std::string_view model, std::string_view partition, std::string_view qos,
                                Seconds time) const;
};

}  // namespace gauger
