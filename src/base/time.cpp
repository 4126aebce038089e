#include "base/time.h"

#include <array>
#include <cmath>
#include <ctime>

#include "base/error.h"
#include "base/text.h"

namespace gauger {
namespace {

struct Unit {
  std::string_view name;
  std::int64_t milliseconds;
};

constexpr std::array<Unit, 6> kUnits{
    {{"w", 7 * kDay * 1000}, {"d", kDay * 1000}, {"h", kHour * 1000}, {"m", kMinute * 1000}, {"s", 1000}, {"ms", 1}}};

std::string_view take_while(std::string_view& text, std::string_view characters) {
  const auto taken = text.substr(0, text.find_first_not_of(characters));
  text = trim(text.substr(taken.size()));
  return taken;
}

std::optional<double> read_milliseconds(std::string_view text) {
  if (const auto bare = parse_number<double>(text)) return *bare * 1000;
  double total = 0;
  do {
    const auto count = parse_number<double>(take_while(text, "0123456789."));
    const auto* unit = std::ranges::find(kUnits, take_while(text, "wdhms"), &Unit::name);
    if (!count || unit == kUnits.end()) return std::nullopt;
    total += *count * static_cast<double>(unit->milliseconds);
  } while (!text.empty());
  return total;
}

class SystemClock final : public Clock {
 public:
  Instant now() const override { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

  Duration uptime() const override {
    timespec time{};
    ::clock_gettime(CLOCK_BOOTTIME, &time);
    return Duration{time.tv_sec * 1000 + time.tv_nsec / 1'000'000};
  }
};

}  // namespace

Duration parse_duration(std::string_view text) {
  const auto milliseconds = read_milliseconds(trim(text));
  if (!milliseconds || *milliseconds < 0) {
    throw UsageError(quote(text) + " is not a duration; write it like 500ms, 30s, 12h or 7d");
  }
  if (*milliseconds > 1000.0 * kEndOfTime) {
    throw UsageError(quote(text) + " is longer than the limit of " + format_duration(std::chrono::seconds{kEndOfTime}));
  }
  return Duration{std::llround(*milliseconds)};
}

std::string format_duration(Duration length) {
  const std::int64_t total = length.count();
  for (std::size_t i = 1; i + 1 < kUnits.size(); ++i) {
    const Unit& large = kUnits[i];
    const Unit& small = kUnits[i + 1];
    if (total < large.milliseconds) continue;
    std::string text = std::to_string(total / large.milliseconds).append(large.name);
    const std::int64_t rest = total % large.milliseconds / small.milliseconds;
    if (rest > 0 && small.milliseconds > 1) text.append(" ").append(std::to_string(rest)).append(small.name);
    return text;
  }
  return total == 0 ? "0s" : std::to_string(total) + "ms";
}

const Clock& system_clock() {
  // Never destroyed: a worker that was stuck in a driver may wake while the program exits.
  static const auto* const clock = new SystemClock;
  return *clock;
}

}  // namespace gauger
