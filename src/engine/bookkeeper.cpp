#include "engine/bookkeeper.h"

#include <cmath>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "base/text.h"
#include "engine/source.h"

namespace gauger::engine {
namespace {

// NTP slews a clock by far less between two ticks.
constexpr Duration kLeastStep{1000};
// A counter that rose faster than this was replaced, not read.
constexpr Int128 kMostMilliwatts = 100'000'000;

Share scaled(Share share, Share fraction) { return static_cast<Share>(prorate(share, fraction, kWhole)); }

std::span<const Device> family_named(const Snapshot& snapshot, const std::string& uuid) {
  for (const auto family : families_of(std::span(snapshot.devices))) {
    if (family.front().info.uuid == uuid) return family;
  }
  return {};
}

std::optional<Seconds> end_of(const Tenant& tenant, const Device& device, const Snapshot& latest) {
  if (!tenant.is_scheduled()) return std::nullopt;
  for (const EndedHolding& ended : latest.ended) {
    if (ended.run.key == tenant.run.key && ended.device.uuid == device.info.uuid) return ended.held.to;
  }
  return std::nullopt;
}

// As far as the scheduler tells. A tenant without one holds for as long as it is seen.
Interval time_held(const Tenant& tenant, const Device& device, const Snapshot& latest) {
  if (!tenant.is_scheduled()) return {0, kEndOfTime};
  return {tenant.since.value_or(0), end_of(tenant, device, latest).value_or(kEndOfTime)};
}

// The last moment at which the scheduler took one of these devices back.
Seconds last_release(std::span<const Device> family, const Snapshot& latest) {
  Seconds last = 0;
  for (const Device& device : family) {
    for (const Tenant& tenant : device.tenants) last = std::max(last, end_of(tenant, device, latest).value_or(0));
  }
  return last;
}

// `time`, cut wherever a job on these devices starts or ends.
std::vector<Interval> steady_parts(std::span<const Device> family, Interval time, const Snapshot& latest) {
  std::set<Seconds> cuts{time.to};
  for (const Device& device : family) {
    for (const Tenant& tenant : device.tenants) {
      const Interval held = time.within(time_held(tenant, device, latest));
      if (!held.empty()) cuts.insert({held.from, held.to});
    }
  }
  std::vector<Interval> parts;
  for (const Seconds cut : cuts) {
    if (cut > time.from) parts.push_back({std::exchange(time.from, cut), cut});
  }
  return parts;
}

// Of the physical device, for each tenant of the family in turn. Together they are never more than the whole.
std::vector<Share> physical_shares(std::span<const Device> family) {
  // A process that Ascend lists on a chip may be in any vNPU that nobody is known to hold.
  Share unheld = family.front().info.fraction;
  for (const Device& slice : family.subspan(1)) unheld -= slice.tenants.empty() ? 0 : slice.info.fraction;
  std::vector<Share> shares;
  for (const Device& device : family) {
    for (const Tenant& tenant : device.tenants) {
      const bool on_the_rest = &device == &family.front() && !tenant.is_scheduled();
      shares.push_back(scaled(tenant.share, on_the_rest ? std::max<Share>(unheld, 0) : device.info.fraction));
    }
  }
  return std::accumulate(shares.begin(), shares.end(), Share{0}) > kWhole ? apportion(kWhole, shares) : shares;
}

Stretch stretch_of(const Tenant& tenant, const Device& device, Share share, Interval time) {
  Stretch stretch{.run_key = tenant.run.key, .device_uuid = device.info.uuid, .time = time, .share = share};
  stretch.granted = scaled(tenant.granted, device.info.fraction);
  stretch.source = tenant.source;
  if (tenant.utilization_ratio) {
    stretch.use = std::llround(*tenant.utilization_ratio * static_cast<double>(device.info.fraction));
  }
  stretch.estimated = tenant.estimated;
  stretch.without_process = tenant.has_process == false;
  stretch.memory_bytes = tenant.memory_bytes;
  return stretch;
}

}  // namespace

Bookkeeper::Bookkeeper(Duration interval, Seconds booked_until)
    : tolerance_(tolerance_for(interval)), booked_until_(booked_until) {}

std::vector<Booking> Bookkeeper::record(const std::shared_ptr<const Snapshot>& snapshot) {
  const Seconds now = to_seconds(snapshot->time);
  postings_.simulated = postings_.simulated || snapshot->simulated;
  if (previous_) std::ranges::move(device_events(*previous_, *snapshot), std::back_inserter(postings_.events));
  std::ranges::copy(snapshot->events, std::back_inserter(postings_.events));
  processes_.note_xids(*snapshot);
  if (previous_ && notice_gap(*snapshot)) booked_.reset();
  if (!previous_ && now < booked_until_) {
    const std::string behind = format_duration(std::chrono::seconds{booked_until_ - now});
    postings_.events.push_back(
        {snapshot->time, "clock_step", "", "the clock is " + behind + " behind the books, which wait for it"});
  }

  if (booked_ && now > booked_until_) book(*snapshot, {booked_until_, now});
  if (now > booked_until_ || (now == booked_until_ && !booked_)) {
    name_ended(*snapshot);
    booked_ = snapshot;
    booked_until_ = now;
    settle_ended(*snapshot);
  }
  previous_ = snapshot;
  return std::exchange(bookings_, {});
}

Postings Bookkeeper::take() {
  if (previous_) postings_.node = previous_->node;
  postings_.booked_until = booked_until_;
  return std::exchange(postings_, {});
}

bool Bookkeeper::notice_gap(const Snapshot& snapshot) {
  const Duration passed = snapshot.uptime - previous_->uptime;
  const Duration step = snapshot.time - previous_->time - passed;
  if (std::chrono::abs(step) >= kLeastStep) {
    const std::string way = step.count() > 0 ? "forward by " : "back by ";
    postings_.events.push_back(
        {snapshot.time, "clock_step", "", "the clock stepped " + way + format_duration(std::chrono::abs(step))});
    resuming_ = false;
    return true;
  }
  resuming_ = resuming_ || passed > tolerance_;
  return passed > tolerance_;
}

void Bookkeeper::book(const Snapshot& snapshot, Interval time) {
  for (const Family family : families_of(std::span(snapshot.devices))) {
    const auto energy = energy_of(family.front(), time);
    // A job that ended between two ticks is gone from this snapshot, so its last seconds come from the one before.
    const Family before = family_named(*booked_, family.front().info.uuid);
    const Seconds release = std::clamp(last_release(before, snapshot), time.from, time.to);
    const auto book_parts = [&](Family as_seen, Interval stretch) {
      for (const Interval part : steady_parts(as_seen, stretch, snapshot)) {
        book_family(as_seen, part, energy_within(energy, time, part), snapshot);
      }
    };
    book_parts(before, {time.from, release});
    book_parts(family, {release, time.to});
  }
  spans_.close_before(time.to);
  processes_.record(*booked_, snapshot, time, postings_);
  resuming_ = false;
}

void Bookkeeper::book_family(Family family, Interval time, std::optional<Int128> energy, const Snapshot& latest) {
  const Device& physical = family.front();
  const std::vector<Share> shares = physical_shares(family);
  auto next_share = shares.begin();
  Share unheld = kWhole;
  for (const Device& device : family) {
    postings_.devices[device.info.uuid] = device.info;
    for (const Tenant& tenant : device.tenants) {
      const Share share = *next_share++;
      if (time.within(time_held(tenant, device, latest)).empty()) continue;
      unheld -= share;
      Stretch stretch = stretch_of(tenant, device, share, time);
      stretch.throttled = physical.readings.throttled.value_or(false);
      if (energy) stretch.energy_millijoules = prorate(*energy, share, kWhole);
      if (energy && share > 0) processes_.note_energy(tenant.run.key, physical.info.uuid, *stretch.energy_millijoules);
      book_tenant(tenant, stretch);
    }
  }

  Stretch fleet{.kind = SpanKind::kCapacity, .device_uuid = physical.info.uuid, .time = time, .share = kWhole};
  fleet.energy_millijoules = energy;
  spans_.write(fleet, postings_.spans);
  if (is_down(physical) && unheld > 0) {
    spans_.write({.kind = SpanKind::kDown, .device_uuid = physical.info.uuid, .time = time, .share = unheld},
                 postings_.spans);
  }
}

void Bookkeeper::book_tenant(const Tenant& tenant, const Stretch& stretch) {
  postings_.runs[tenant.run.key] = tenant.run;
  const bool held_before = stretch.share > 0 && tenant.since && *tenant.since < stretch.time.from;
  if (held_before && (tenant.is_scheduled() || resuming_) && !spans_.follows_on(stretch)) {
    const auto kind = tenant.is_scheduled() ? Settlement::Kind::kRunning : Settlement::Kind::kResumed;
    postings_.settlements.push_back({kind,
                                     stretch.run_key,
                                     stretch.device_uuid,
                                     stretch.share,
                                     stretch.source,
                                     {*tenant.since, stretch.time.from}});
  }
  bookings_.push_back({tenant.run.owner, spans_.write(stretch, postings_.spans)});
}

void Bookkeeper::settle_ended(const Snapshot& snapshot) {
  std::set<std::string> listed;
  for (const EndedHolding& ended : snapshot.ended) {
    // The controller's clock may be ahead of ours.
    if (ended.held.to > booked_until_) continue;
    // The end and the state are part of it, as a later record may correct them.
    const std::array facts{ended.run.key, ended.device.uuid, ended.run.state, std::to_string(ended.held.to)};
    if (settled_.contains(*listed.insert(join(facts, "\n")).first)) continue;
    postings_.runs[ended.run.key] = ended.run;
    postings_.devices[ended.device.uuid] = ended.device;
    const auto kind = ended.share > 0 ? Settlement::Kind::kEnded : Settlement::Kind::kResumed;
    postings_.settlements.push_back(
        {kind, ended.run.key, ended.device.uuid, scaled(ended.share, ended.device.fraction), ended.source, ended.held});
  }
  settled_ = std::move(listed);
}

void Bookkeeper::name_ended(const Snapshot& snapshot) {
  std::unordered_map<std::string_view, const Run*> posted;
  for (const Run& run : booked_ ? std::span(booked_->ended_runs) : std::span<const Run>{}) posted[run.key] = &run;
  for (const Run& run : snapshot.ended_runs) {
    const auto earlier = posted.find(run.key);
    if (earlier == posted.end() || *earlier->second != run) postings_.ended_runs[run.key] = run;
  }
}

std::optional<Int128> Bookkeeper::energy_of(const Device& device, Interval time) const {
  const Family before = family_named(*booked_, device.info.uuid);
  const auto& now = device.readings.energy_millijoules;
  const auto earlier = before.empty() ? std::nullopt : before.front().readings.energy_millijoules;
  if (now && earlier && *now >= *earlier && *now - *earlier <= kMostMilliwatts * (time.length() + 1)) {
    return *now - *earlier;
  }
  if (!device.readings.power_watts) return std::nullopt;
  return std::llround(*device.readings.power_watts * 1000) * time.length();
}

}  // namespace gauger::engine
