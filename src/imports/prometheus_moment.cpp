#include "imports/prometheus_moment.h"

#include <cmath>
#include <numeric>

namespace gauger::imports::prometheus {
namespace {

using enum Quantity;

// What the series say of one holder of a device or slice, or with no run, of that device or slice itself.
struct Figures {
  int slice = kNoIndex;
  int run = kNoIndex;
  std::array<std::optional<double>, kQuantityCount> values;
  // HAMi's scheduler has a series of it.
  bool is_granted = false;

  std::optional<double>& operator[](Quantity quantity) { return values.at(static_cast<std::size_t>(quantity)); }
  std::optional<double> operator[](Quantity quantity) const { return values.at(static_cast<std::size_t>(quantity)); }
};

Share as_share(double ratio) { return std::llround(std::min(ratio, 1.0) * kWhole); }
std::optional<double> either(std::optional<double> one, std::optional<double> other) { return one ? one : other; }

// The kubelet, which dcgm-exporter asks, names the wrong device for a pod that HAMi placed.
bool is_hamis(const Level* level) {
  const Track& track = *level->track;
  return track.metric->dialect == Dialect::kHami && (track.run != kNoIndex || track.quantity == kMemorySize);
}

// In the order of slices, each slice's own before its holders'. What is scraped twice, or has two names, counts once.
std::vector<Figures> figures_of(std::span<const Level* const> levels, bool is_shared_by_hami) {
  const auto place_of = [&](const Level* level) {
    const Track& track = *level->track;
    const bool names_holder = !is_shared_by_hami || track.metric->dialect == Dialect::kHami;
    return std::tuple(track.slice, names_holder ? track.run : kNoIndex, track.quantity, track.metric,
                      std::string_view(track.part), std::string_view(track.target));
  };
  std::vector<const Level*> sorted(levels.begin(), levels.end());
  std::ranges::sort(sorted, {}, place_of);

  std::vector<Figures> all;
  const Track* taken = nullptr;
  for (const Level* level : sorted) {
    const Track& track = *level->track;
    const int run = std::get<1>(place_of(level));
    if (all.empty() || all.back().slice != track.slice || all.back().run != run) all.push_back({track.slice, run});
    Figures& figures = all.back();
    figures.is_granted = figures.is_granted || track.quantity == kMemoryGranted || track.quantity == kCoresGranted;
    auto& value = figures[track.quantity];
    if (std::isnan(level->value) || (value && (taken->metric != track.metric || taken->part == track.part))) continue;
    value = value.value_or(0) + level->value;
    taken = &track;
  }
  return all;
}

// The larger of its memory and its cores; 0 if neither is known.
Share granted_to(const Figures& holder, std::optional<double> memory_size) {
  const auto memory = either(holder[kMemoryGranted], holder[kMemoryLimit]);
  return as_share(std::max(memory && memory_size ? *memory / *memory_size : 0, holder[kCoresGranted].value_or(0)));
}

// Holders whose share is unknown have equal parts of what is left, or if nothing is, of the whole.
void deal_shares(std::span<Tenancy> tenancies, Share fraction) {
  const auto unknown = std::ranges::count(tenancies, 0, &Tenancy::granted);
  Share left = fraction;
  for (const Tenancy& tenancy : tenancies) left -= tenancy.granted;
  if (left <= 0) left = fraction / std::ssize(tenancies) * unknown;
  const auto parts = apportion(left, std::vector<Share>(unknown, 1));
  auto part = parts.begin();
  for (Tenancy& tenancy : tenancies) {
    if (tenancy.granted == 0) tenancy.granted = *part++;
    tenancy.share = tenancy.granted;
  }
}

bool have_all(std::span<const Figures> holders, Quantity quantity) {
  return std::ranges::all_of(holders, [&](const Figures& one) { return one[quantity].has_value(); });
}

// Most exporters repeat the device's figure for each holder. Figures that differ are the holders' own.
bool are_own(std::span<const Figures> holders, Quantity quantity) {
  return have_all(holders, quantity) &&
         std::ranges::any_of(holders, [&](const Figures& one) { return one[quantity] != holders.front()[quantity]; });
}

// Gives the holders of one device or slice their use. Returns its utilisation.
std::optional<double> deal_use(const Figures& whole, std::span<const Figures> holders, std::span<Tenancy> tenancies,
                               double fraction) {
  const bool has_own_busy = are_own(holders, kBusy);
  const bool has_own_memory = holders.size() == 1 || are_own(holders, kMemory);
  std::optional<double> repeated;
  std::optional<double> own_sum;
  for (std::size_t i = 0; i < holders.size(); ++i) {
    if (!has_own_busy) repeated = either(repeated, holders[i][kBusy]);
    tenancies[i].busy = either(holders[i][kOwnBusy], has_own_busy ? holders[i][kBusy] : std::nullopt);
    tenancies[i].memory_bytes = either(holders[i][kOwnMemory], has_own_memory ? holders[i][kMemory] : std::nullopt);
    if (tenancies[i].busy) own_sum = own_sum.value_or(0) + *tenancies[i].busy;
  }
  const auto summed = own_sum ? std::optional(std::min(*own_sum, 1.0)) : std::nullopt;
  const auto busy = either(either(repeated, whole[kBusy]), summed);
  if (!busy) return std::nullopt;

  const bool by_own = own_sum > 0.0;
  const bool by_memory =
      std::ranges::all_of(tenancies, [](const Tenancy& one) { return one.memory_bytes.has_value(); }) &&
      std::ranges::any_of(tenancies, [](const Tenancy& one) { return one.memory_bytes > 0.0; });
  const auto weight_of = [&](const Tenancy& one) {
    if (by_own) return one.busy.value_or(0);
    return by_memory ? one.memory_bytes.value_or(0) : static_cast<double>(one.share);
  };
  double all = 0;
  for (const Tenancy& tenancy : tenancies) all += weight_of(tenancy);
  const bool is_device_read = repeated || whole[kBusy];
  for (Tenancy& tenancy : tenancies) {
    // Without the device's figure, nothing shows that a holder who has none of its own was idle.
    if (!is_device_read && !tenancy.busy) continue;
    tenancy.busy = all > 0 ? *busy * fraction * weight_of(tenancy) / all : 0;
    tenancy.is_estimated = !by_own && tenancies.size() > 1;
  }
  return either(whole[kBusy], busy);
}

void scale_to_one_device(std::vector<Tenancy>& tenancies) {
  std::vector<Share> shares;
  shares.reserve(tenancies.size());
  for (const Tenancy& tenancy : tenancies) shares.push_back(tenancy.share);
  if (std::accumulate(shares.begin(), shares.end(), Share{0}) <= kWhole) return;
  shares = apportion(kWhole, shares);
  for (std::size_t i = 0; i < shares.size(); ++i) tenancies[i].share = shares[i];
}

}  // namespace

Moment moment_of(std::span<const Level* const> levels, std::span<const DeviceInfo> slices,
                 std::optional<double>& memory_size) {
  Moment moment;
  moment.is_listed = std::ranges::any_of(levels, [](const Level* level) { return level->track->metric->lists_free; });
  const bool is_shared_by_hami = std::ranges::any_of(levels, is_hamis);
  std::vector<Figures> all = figures_of(levels, is_shared_by_hami);
  // The monitor goes on telling of a pod for a while after the scheduler has taken its share back.
  if (std::ranges::any_of(all, &Figures::is_granted)) {
    std::erase_if(all, [](const Figures& one) { return one.run != kNoIndex && !one.is_granted; });
  }
  std::optional<double> power;
  for (const Figures& one : all) {
    if (one[kMemorySize] > 0.0) memory_size = one[kMemorySize];
    moment.watts = either(moment.watts, one[kEnergy]);
    power = either(power, one[kPower]);
  }
  moment.watts = either(moment.watts, power);

  std::optional<double> slices_busy;
  for (auto first = all.begin(); first != all.end();) {
    const int slice = first->slice;
    const auto end = std::find_if(first, all.end(), [&](const Figures& one) { return one.slice != slice; });
    const Figures whole = first->run == kNoIndex ? *first++ : Figures{};
    const std::span<const Figures> holders(first, end);
    for (const Figures& holder : holders) {
      const Share granted = granted_to(holder, memory_size);
      moment.tenancies.push_back({.run = holder.run, .slice = slice, .granted = granted});
      moment.has_guessed_share = moment.has_guessed_share || (is_shared_by_hami && granted == 0);
    }
    const auto tenancies = std::span(moment.tenancies).last(holders.size());
    const Share fraction = slice == kNoIndex ? kWhole : slices[slice].fraction;
    if (!tenancies.empty()) deal_shares(tenancies, fraction);
    const auto busy = deal_use(whole, holders, tenancies, share_to_ratio(fraction));
    if (slice == kNoIndex) moment.busy = busy;
    if (slice != kNoIndex && busy)
      slices_busy = std::min(1.0, slices_busy.value_or(0) + *busy * share_to_ratio(fraction));
    first = end;
  }
  moment.busy = either(moment.busy, slices_busy);
  scale_to_one_device(moment.tenancies);
  return moment;
}

}  // namespace gauger::imports::prometheus
