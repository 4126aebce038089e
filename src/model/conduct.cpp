#include "model/conduct.h"

namespace gauger {

Usage& Usage::operator+=(const Usage& other) {
  for (const auto member :
       {&Usage::used, &Usage::idle, &Usage::unmeasured, &Usage::burst, &Usage::no_process, &Usage::estimated}) {
    this->*member += other.*member;
  }
  return *this;
}

Usage usage_of(const Amounts& amounts) {
  const auto narrow = [](DeviceTime time) { return static_cast<std::int64_t>(time); };
  return {narrow(amounts.used),  narrow(amounts.idle()),     narrow(amounts.unmeasured()),
          narrow(amounts.burst), narrow(amounts.no_process), narrow(amounts.estimated)};
}

Amounts amounts_of(const Usage& usage) {
  return {.allocated = usage.held(),
          .used = usage.used,
          .no_process = usage.no_process,
          .underused = usage.idle - usage.no_process,
          .burst = usage.burst,
          .estimated = usage.estimated};
}

Spell Spell::within(Interval window) const {
  return {stint, time.within(window), usage_of(part_within(amounts_of(usage), time, window))};
}

std::vector<Interval> joined(std::vector<Interval> times) {
  std::ranges::sort(times, {}, &Interval::from);
  std::vector<Interval> all;
  for (const Interval time : times) {
    if (time.empty()) continue;
    if (all.empty() || all.back().to < time.from) all.push_back(time);
    all.back() = spanning(all.back(), time);
  }
  return all;
}

std::vector<Interval> without(std::span<const Interval> times, std::span<const Interval> gaps) {
  std::vector<Interval> rest;
  for (Interval time : times) {
    for (auto gap = std::ranges::upper_bound(gaps, time.from, {}, &Interval::to);
         gap != gaps.end() && gap->from < time.to; ++gap) {
      if (time.from < gap->from) rest.push_back({time.from, gap->from});
      time.from = gap->to;
    }
    if (!time.empty()) rest.push_back(time);
  }
  return rest;
}

std::vector<Spell> take(std::vector<Spell>& spells, std::span<const Interval> times) {
  std::vector<Spell> taken;
  std::vector<Spell> left;
  for (const Spell& spell : spells) {
    Interval rest = spell.time;
    for (auto time = std::ranges::upper_bound(times, rest.from, {}, &Interval::to);
         time != times.end() && time->from < rest.to; ++time) {
      if (rest.from < time->from) left.push_back(spell.within({rest.from, time->from}));
      taken.push_back(spell.within(*time));
      rest.from = time->to;
    }
    if (!rest.empty()) left.push_back(rest == spell.time ? spell : spell.within(rest));
  }
  spells = std::move(left);
  return taken;
}

Usage sum_of(std::span<const Spell> spells) {
  Usage sum;
  for (const Spell& spell : spells) sum += spell.usage;
  return sum;
}

std::vector<Interval> times_of(std::span<const Spell> spells) {
  std::vector<Interval> times;
  for (const Spell& spell : spells) {
    // Most follow on from the one before, which leaves little to sort.
    if (times.empty() || times.back().to != spell.time.from) times.push_back(spell.time);
    times.back().to = spell.time.to;
  }
  return joined(std::move(times));
}

Seconds length_of(std::span<const Interval> times) {
  Seconds length = 0;
  for (const Interval time : times) length += time.length();
  return length;
}

}  // namespace gauger
