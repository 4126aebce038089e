#include "model/prices.h"

#include <tuple>

#include "model/model_names.h"

namespace gauger {
namespace {

enum class Fit { kNone, kAnyModel, kLongerName, kAlias };

Fit fit_of(const Price& price, std::string_view model) {
  if (price.model.empty()) return Fit::kAnyModel;
  if (is_alias_of(price.model, model)) return Fit::kAlias;
  return is_alias_of(model, price.model) ? Fit::kLongerName : Fit::kNone;
}

}  // namespace

std::optional<Money> PriceList::per_hour(std::string_view model, std::string_view partition, std::string_view qos,
                                         Seconds time) const {
  using Rank = std::tuple<bool, bool, Fit, std::size_t>;
  const Price* best = nullptr;
  Rank best_rank;
  bool ambiguous = false;
  for (const Price& price : prices) {
    if (price.from > time || (!price.qos.empty() && price.qos != qos)) continue;
    if (!price.partition.empty() && price.partition != partition) continue;
    const Fit fit = fit_of(price, model);
    if (fit == Fit::kNone) continue;
    const Rank rank{!price.qos.empty(), !price.partition.empty(), fit, fit == Fit::kAlias ? detail_of(price.model) : 0};
    if (best != nullptr && rank < best_rank) continue;
    const bool tied = best != nullptr && rank == best_rank;
    // Slurm's `a100` cannot choose between the prices of a 40 GB and an 80 GB one.
    ambiguous = tied && fit == Fit::kLongerName && (ambiguous || !is_alias_of(price.model, best->model));
    if (!tied || price.from >= best->from) best = &price;
    best_rank = rank;
  }
  if (best == nullptr || ambiguous) return std::nullopt;
  return best->per_hour;
}

}  // namespace gauger
