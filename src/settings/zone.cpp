#include "settings/zone.h"

#include <filesystem>

#include "base/environment.h"
#include "base/error.h"
#include "base/text.h"

namespace gauger::settings {
namespace {

using TimePoint = cctz::time_point<cctz::seconds>;

TimePoint to_point(Seconds time) { return TimePoint{cctz::seconds{time}}; }
Seconds from_point(TimePoint point) { return point.time_since_epoch().count(); }

std::optional<Seconds> parse_as(const std::string& format, const std::string& text) {
  TimePoint point;
  if (!cctz::parse(format, text, cctz::utc_time_zone(), &point)) return std::nullopt;
  return from_point(point);
}

std::string machine_zone_name() {
  if (const auto name = environment_variable("TZ"); !name.empty()) return std::string(name);
  std::error_code no_link;
  const std::string file = std::filesystem::read_symlink("/etc/localtime", no_link);
  constexpr std::string_view kFolder = "zoneinfo/";
  const auto folder = file.find(kFolder);
  return folder == std::string::npos ? "local time" : file.substr(folder + kFolder.size());
}

// A name may come from a request, and cctz would open any path and keep every name for good, even one that failed.
bool is_zone_name(std::string_view name) {
  if (name.starts_with('/') || name.find_first_of(".:") != std::string_view::npos) return false;
  const std::string_view chosen = environment_variable("TZDIR");
  const std::filesystem::path folder = chosen.empty() ? "/usr/share/zoneinfo" : chosen;
  std::error_code absent;
  return name.find("//") == std::string_view::npos && std::filesystem::is_regular_file(folder / name, absent);
}

}  // namespace

Zone::Zone(std::string_view name) : name_(name) {
  if (name.empty()) {
    name_ = machine_zone_name();
    rules_ = cctz::local_time_zone();
  } else if (to_upper(name) == "UTC") {
    name_ = "UTC";
  } else if (const auto midnight = parse_as("%Ez", name_)) {
    rules_ = cctz::fixed_time_zone(cctz::seconds{-*midnight});
  } else if (!is_zone_name(name) || !cctz::load_time_zone(name_, &rules_)) {
    throw UsageError("unknown time zone " + quote(name) +
                     "; give a name such as Europe/Oslo or UTC, or an offset such as +02:00");
  }
}

Seconds Zone::parse(std::string_view text) const {
  const auto checked = [&](Seconds time) {
    if (time < -kDay || time > kEndOfTime) throw UsageError(quote(text) + " is not between the years 1970 and 2200");
    return std::max<Seconds>(time, 0);
  };
  std::string stamp = to_upper(trim(text));
  if (stamp.size() > 10 && stamp[10] == ' ') stamp[10] = 'T';
  // With the year first, a date has one reading.
  if (stamp.find('/') == 4) std::ranges::replace(stamp, '/', '-');

  if (stamp.size() == 8 && stamp >= "1990" && stamp < "2100" && parse_number<int>(stamp)) {
    throw UsageError(quote(text) + " could be a date or epoch seconds; write it like 2026-01-31, or add .0");
  }
  if (const auto epoch = parse_number<double>(stamp); epoch && *epoch >= 0) {
    return checked(static_cast<Seconds>(std::min(*epoch, kEndOfTime + 1.0)));
  }
  if (const auto date = parse_as("%Y-%m-%d", stamp)) {
    return checked(start_of(cctz::civil_day(cctz::civil_second() + *date)));
  }
  for (const std::string format : {"%Y-%m-%dT%H:%M:%E*S", "%Y-%m-%dT%H:%M"}) {
    if (const auto time = parse_as(format + "%Ez", stamp)) return checked(*time);
    const auto wall = parse_as(format, stamp);
    if (!wall) continue;
    const auto found = rules_.lookup(cctz::civil_second() + *wall);
    if (found.kind == cctz::time_zone::civil_lookup::UNIQUE) return checked(from_point(found.pre));
    throw UsageError(
        quote(text) + (found.kind == cctz::time_zone::civil_lookup::SKIPPED ? " never happened" : " happened twice") +
        " in " + name_ + ", as the clocks changed; add its offset, as in " + this->format(from_point(found.pre)));
  }
  throw UsageError(quote(text) +
                   " is not a time; write it like 2026-01-31, 2026-01-31T14:00:00+01:00 or epoch seconds");
}

std::string Zone::format(Seconds time) const {
  const bool is_utc = rules_.lookup(to_point(time)).offset == 0;
  return cctz::format(is_utc ? "%Y-%m-%dT%H:%M:%SZ" : "%Y-%m-%dT%H:%M:%S%Ez", to_point(time), rules_);
}

std::string Zone::format_local(Seconds time) const { return cctz::format("%Y-%m-%d %H:%M:%S", to_point(time), rules_); }

cctz::civil_second Zone::local(Seconds time) const { return cctz::convert(to_point(time), rules_); }

Seconds Zone::start_of(cctz::civil_day day) const { return from_point(cctz::convert(cctz::civil_second(day), rules_)); }

}  // namespace gauger::settings
