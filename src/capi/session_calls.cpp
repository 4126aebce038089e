#include <cmath>

#include "capi/boundary.h"
#include "capi/open_feed.h"
#include "capi/session.h"

namespace gauger::capi {
namespace {

constexpr std::uint32_t kEveryCondition = GAUGER_BIT(kConditionNames.size()) - 1;
constexpr std::uint32_t kLimited = GAUGER_BIT(GAUGER_CONDITION_RETIRED_PAGES) | GAUGER_BIT(GAUGER_CONDITION_THERMAL) |
                                   GAUGER_BIT(GAUGER_CONDITION_POWER);

static_assert(GAUGER_MODE_CHILD == static_cast<int>(Mode::kChild));

// An unset variable must not quietly choose the real devices, or another agent.
std::string text_from(const char* text, const char* name) {
  if (text != nullptr && *text == '\0') throw UsageError(std::string(name) + " is empty; give NULL for none");
  return text == nullptr ? "" : text;
}

Opening opening_from(const gauger_options& options) {
  if (options.mode < GAUGER_MODE_AUTO || options.mode > GAUGER_MODE_CHILD) {
    throw UsageError("mode is " + std::to_string(options.mode) + ", which is no GAUGER_MODE_");
  }
  Opening opening{.mode = static_cast<Mode>(options.mode),
                  .address = text_from(options.address, "address"),
                  .token_file = text_from(options.token_file, "token_file"),
                  .authority_file = text_from(options.authority_file, "authority_file"),
                  .settings_file = text_from(options.settings_file, "settings_file"),
                  .scenario = text_from(options.scenario, "scenario")};
  if (const double seconds = options.interval_seconds; seconds != 0) {
    if (std::isnan(seconds) || seconds < 0.01 || seconds > kHour)
      throw UsageError("interval_seconds is not between 0.01 and 3600");
    opening.interval = Duration{std::llround(seconds * 1000)};
  }
  if (!opening.address.empty()) {
    if (opening.mode == Mode::kEmbedded || opening.mode == Mode::kChild)
      throw UsageError("an address is for the standalone mode");
    opening.mode = Mode::kStandalone;
  }
  if (opening.mode == Mode::kStandalone && (!opening.scenario.empty() || opening.interval)) {
    throw UsageError("an agent has its own scenario and interval; give them to `gauger agent`");
  }
  return opening;
}

health::Subscription subscription_from(const gauger_policy& policy) {
  if ((policy.conditions & ~kEveryCondition) != 0)
    throw UsageError("conditions has one that this libgauger does not know");
  if ((policy.own_limits & ~kLimited) != 0) throw UsageError("own_limits has a condition that has no limit");
  if (policy.after < 0) throw UsageError("after is negative");
  const auto limit = [&](int condition, int value, const std::string& name) -> std::optional<int> {
    const bool own = (policy.own_limits & GAUGER_BIT(condition)) != 0;
    if (value < 0) throw UsageError(name + " is negative");
    if (!own && value != 0) throw UsageError(name + " is set, but its condition is not in own_limits");
    return own ? std::optional(value) : std::nullopt;
  };
  health::Subscription wish{
      .limits = {limit(GAUGER_CONDITION_RETIRED_PAGES, policy.max_retired_pages, "max_retired_pages"),
                 limit(GAUGER_CONDITION_THERMAL, policy.max_temperature_celsius, "max_temperature_celsius"),
                 limit(GAUGER_CONDITION_POWER, policy.max_power_watts, "max_power_watts")}};
  for (std::size_t condition = 0; condition < kConditionNames.size(); ++condition) {
    if ((policy.conditions & GAUGER_BIT(condition)) != 0) wish.conditions.insert(static_cast<Condition>(condition));
  }
  if (policy.after != 0) wish.after = policy.after;
  return wish;
}

}  // namespace
}  // namespace gauger::capi

using namespace gauger::capi;

int gauger_open(const gauger_options* options, gauger_session** session) {
  return guarded([&] {
    needed(session, "session") = nullptr;
    const Opening opening = opening_from(copy_in(options));
    do_deafly([&] {
      auto feed = open_feed(opening);
      // An agent that is not there is better told of now.
      feed->snapshot();
      *session = reinterpret_cast<gauger_session*>(Session::open(std::move(feed)));
    });
  });
}

void gauger_close(gauger_session* session) {
  if (session != nullptr) guarded([&] { Session::behind(session).close(); });
}

int gauger_subscribe(gauger_session* session, const gauger_policy* policy, gauger_callback callback, void* context,
                     int64_t* subscription) {
  return guarded([&] {
    if (callback == nullptr) throw gauger::UsageError("callback is NULL");
    Session::behind(session).subscribe(subscription_from(copy_in(policy)), callback, context, subscription);
  });
}

int gauger_unsubscribe(gauger_session* session, int64_t subscription) {
  return guarded([&] { Session::behind(session).unsubscribe(subscription); });
}
