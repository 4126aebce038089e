#include "imports/prometheus_books.h"

#include "base/text.h"
#include "imports/limits.h"

namespace gauger::imports::prometheus {
namespace {

// Any process on a device takes more memory than this, and the driver alone less.
constexpr double kLeastMemoryOfProcess = 16 * 0x1p20;

void add_to_bucket(ScrapedBucket& bucket, const Tenancy& tenancy, std::optional<double> watts, Seconds length) {
  const std::int64_t held = tenancy.share * length;
  if (tenancy.busy) {
    const std::int64_t busy = std::llround(*tenancy.busy * kWhole) * length;
    bucket.measured += held;
    bucket.busy += busy;
    if (tenancy.is_estimated) bucket.estimated += busy;
    if (tenancy.memory_bytes && *tenancy.memory_bytes < kLeastMemoryOfProcess) bucket.without_process += held;
  }
  if (watts) {
    bucket.metered += held;
    bucket.energy_millijoules += std::llround(*watts * 1000 * in_device_seconds(held));
  }
  if (tenancy.memory_bytes) {
    bucket.peak_memory_bytes = std::max<std::int64_t>(bucket.peak_memory_bytes, std::llround(*tenancy.memory_bytes));
  }
}

}  // namespace

std::pair<int, Track> Books::admit(Subject subject) {
  const auto [place, is_new] = device_indexes_.try_emplace(subject.device.uuid, std::ssize(history_.devices));
  if (is_new) {
    history_.devices.push_back({.info = subject.device});
    carries_.emplace_back();
  }
  ScrapedDevice& device = history_.devices[place->second];
  Carry& carry = carries_[place->second];
  if (device.node.empty() || (carry.is_node_guessed && !subject.is_node_guessed)) {
    device.node = subject.node;
    carry.is_node_guessed = subject.is_node_guessed;
  }
  // dcgm-exporter spells a model as the driver does, and so as an agent will.
  const bool is_drivers = subject.metric->dialect == Dialect::kDcgm && !subject.device.model.empty();
  if (device.info.model.empty() || is_drivers) device.info.model = subject.device.model;
  if (device.info.vendor.empty()) device.info.vendor = subject.device.vendor;

  Track track{.metric = subject.metric,
              .scrape_job = std::move(subject.scrape_job),
              .target = std::move(subject.target),
              .part = std::move(subject.part),
              .quantity = subject.quantity};
  if (subject.slice) {
    const auto known = std::ranges::find(device.slices, subject.slice->uuid, &DeviceInfo::uuid);
    track.slice = static_cast<int>(known - device.slices.begin());
    if (known == device.slices.end()) device.slices.push_back(*std::move(subject.slice));
  }
  if (!subject.run.key.empty()) {
    const auto [run, is_first] = run_indexes_.try_emplace(subject.run.key, std::ssize(history_.runs));
    if (is_first) history_.runs.emplace_back();
    fill_unknown(history_.runs[run->second], subject.run);
    track.run = run->second;
  }
  return {place->second, std::move(track)};
}

void Books::book(int device, std::vector<Level>& levels) {
  std::ranges::sort(levels, {}, [](const Level& level) { return level.time.from; });
  std::vector<const Level*> present;
  Seconds now = 0;
  for (auto next = levels.begin(); next != levels.end() || !present.empty();) {
    if (present.empty()) now = next->time.from;
    for (; next != levels.end() && next->time.from == now; ++next) present.push_back(&*next);
    Seconds until = next == levels.end() ? kEndOfTime : next->time.from;
    for (const Level* level : present) until = std::min(until, level->time.to);
    book_moment(device, moment_of(present, history_.devices[device].slices, carries_[device].memory_size),
                {now, until});
    now = until;
    std::erase_if(present, [&](const Level* level) { return level->time.to == now; });
  }
  if (buckets_ > kMostScrapedBuckets) {
    throw Error("the window has more than the limit of " + count_of(kMostScrapedBuckets, "quarter-hour") +
                " of devices and holdings; import it in parts, with --from and --to");
  }
}

void Books::book_moment(int device, const Moment& moment, Interval time) {
  Interval& extent = history_.devices[device].extent;
  Carry& carry = carries_[device];
  hours_.covered += DeviceTime{kWhole} * time.length();
  if (moment.is_listed) {
    if (carry.listed_until > 0) hours_.in_gaps += DeviceTime{kWhole} * (time.from - extent.to);
    carry.listed_until = time.to;
    extend(device, {.share = kWhole, .granted = kWhole, .busy = moment.busy}, moment.watts, time);
  }
  extent = spanning(extent, time);
  for (const Tenancy& tenancy : moment.tenancies) {
    const DeviceTime held = DeviceTime{tenancy.share} * time.length();
    hours_.held += held;
    if (!tenancy.busy) hours_.held_without_reading += held;
    if (moment.has_guessed_share) hours_.held_at_guessed_share += held;
    if (held > 0) extend(device, tenancy, moment.watts, time);
  }
}

void Books::extend(int device, const Tenancy& tenancy, std::optional<double> watts, Interval time) {
  std::vector<ScrapedSpan>& spans = history_.devices[device].spans;
  const auto [latest, is_first] = carries_[device].latest.try_emplace({tenancy.run, tenancy.slice}, 0);
  const ScrapedSpan* last = is_first ? nullptr : &spans[latest->second];
  if (last != nullptr && tenancy.run != kNoIndex)
    hours_.held_in_gaps += DeviceTime{last->share} * (time.from - last->time.to);
  bool goes_on =
      last != nullptr && last->time.to == time.from && last->share == tenancy.share && last->granted == tenancy.granted;

  for (Seconds from = time.from; from < time.to; goes_on = true) {
    if (!goes_on || from % kDay == 0) {
      latest->second = spans.size();
      spans.push_back({tenancy.run, tenancy.slice, tenancy.share, tenancy.granted, {from, from}});
    }
    ScrapedSpan& span = spans[latest->second];
    if (span.buckets.empty() || from % kQuarterHour == 0) {
      span.buckets.emplace_back();
      ++buckets_;
    }
    span.time.to = std::min(time.to, round_down(from, kQuarterHour) + kQuarterHour);
    add_to_bucket(span.buckets.back(), tenancy, watts, span.time.to - from);
    from = span.time.to;
    if (from % kDay == 0) span.buckets.shrink_to_fit();
  }
}

ScrapedHistory Books::finish(const std::string& model) && {
  std::erase_if(history_.devices, [](const ScrapedDevice& device) { return device.spans.empty(); });
  for (ScrapedDevice& device : history_.devices) {
    if (device.info.model.empty()) device.info.model = model;
    for (DeviceInfo& slice : device.slices) {
      slice.vendor = device.info.vendor;
      slice.model = device.info.model;
    }
    std::ranges::stable_sort(device.spans, {}, [](const ScrapedSpan& span) { return span.time.from; });
  }
  return std::move(history_);
}

}  // namespace gauger::imports::prometheus
