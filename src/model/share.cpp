#include "model/share.h"

#include <numeric>

namespace gauger {

std::vector<Share> apportion(Share total, const std::vector<Share>& weights) {
  const Int128 whole = std::accumulate(weights.begin(), weights.end(), Int128{0});
  std::vector<Share> parts;
  parts.reserve(weights.size());
  Int128 weight_so_far = 0;
  Share given = 0;
  for (const Share weight : weights) {
    weight_so_far += weight;
    parts.push_back(static_cast<Share>(prorate(total, weight_so_far, whole)) - given);
    given += parts.back();
  }
  return parts;
}

}  // namespace gauger
