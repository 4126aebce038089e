#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/options.h"
#include "cli/sampling.h"
#include "compat/sample_json.h"
#include "compat/sample_text.h"
#include "health/follow.h"

namespace gauger::cli {
namespace {

std::set<Condition> conditions_in(const Arguments& arguments) {
  std::set<Condition> conditions;
  for (const std::string& name : arguments.items("condition")) {
    const auto* found = std::ranges::find(kConditionNames, to_lower(name));
    if (found == kConditionNames.end()) {
      throw UsageError("unknown condition " + quote(name) + "; there are " + join(kConditionNames, ", "));
    }
    conditions.insert(static_cast<Condition>(found - kConditionNames.begin()));
  }
  return conditions;
}

std::optional<EventId> after_in(const Arguments& arguments) {
  if (!arguments.has("after")) return std::nullopt;
  const auto id = parse_number<EventId>(arguments.value("after"));
  if (!id || *id < 0) throw UsageError("--after: " + quote(arguments.value("after")) + " is not an event's id, or 0");
  return id;
}

// Those of a settings file are the agent's to apply.
PolicyLimits limits_given(const Arguments& arguments, const PolicyLimits& set) {
  return {.retired_pages = arguments.has("max-retired-pages") ? set.retired_pages : std::nullopt,
          .temperature_celsius = arguments.has("max-temperature") ? set.temperature_celsius : std::nullopt,
          .power_watts = arguments.has("max-power") ? set.power_watts : std::nullopt};
}

// Prints the violations of the chosen devices.
class Printer {
 public:
  explicit Printer(const Sampling& sampling) : sampling_(sampling), snapshot_(sampling.feed().snapshot()) {}

  // False if it is another device's.
  bool show(const Event& event) {
    // Once for each device that has come since, and never for each event of a burst.
    if (find_device(*snapshot_, event.device_uuid) == nullptr && sought_.insert(event.device_uuid).second) {
      snapshot_ = sampling_.feed().snapshot();
    }
    const Device* device = find_device(*snapshot_, event.device_uuid);
    if (sampling_.is_narrowed() && std::ranges::count(sampling_.chosen_physical(*snapshot_), device) == 0) return false;
    print(sampling_.as_json() ? compat::violation_json(*snapshot_, event)
                              : compat::violation_text(*snapshot_, event, sampling_.settings().timezone) + "\n");
    return true;
  }

 private:
  const Sampling& sampling_;
  std::shared_ptr<const Snapshot> snapshot_;
  std::set<std::string> sought_;
};

int run_policy(const Arguments& arguments) {
  const auto count = count_in(arguments);
  health::Subscription subscription{.conditions = conditions_in(arguments), .after = after_in(arguments)};
  const std::stop_source stop = stop_on_signal();
  const Sampling sampling(arguments, Sampling::Pace::kAsSet);
  sampling.explain_what_is_missing();
  if (sampling.owns_engine()) {
    // Its first ticks are already past.
    subscription.after = subscription.after.value_or(0);
  } else {
    subscription.limits = limits_given(arguments, sampling.settings().limits);
    if (subscription.after && subscription.limits != PolicyLimits{}) {
      log_line("a limit that is given here is checked from now on; --after brings back only the other conditions");
    }
  }

  Printer printer(sampling);
  std::int64_t shown = 0;
  const auto hear = [&](const Event& event) {
    if (shown == count) return;
    if (!event.violation) return log_line(event.message);
    if (printer.show(event) && ++shown == count) stop.request_stop();
  };
  health::follow_policy(sampling.feed(), subscription, hear, stop.get_token(),
                        [] { log_line("listening for violations"); });
  return 0;
}

}  // namespace

Command policy_command() {
  using enum Option::Kind;
  return {
      "policy", "Print each violation of a policy as it happens, and who held the device",
      "  gauger policy\n"
      "  gauger policy --condition xid --condition double_bit_ecc --json\n"
      "  gauger policy --max-power 650 --max-temperature 85\n"
      "  gauger policy --after 0 --condition xid",
      sample_options({device_option(),
                      {"condition", kRepeated, "NAME", "Only this; repeat it for more: " + join(kConditionNames, ", ")},
                      {"after", kValue, "ID", "Begin after this event of an agent's; 0 for the oldest that it keeps"},
                      {"count", kValue, "N", "End after so many violations"}},
                     limit_options()),
      run_policy};
}

}  // namespace gauger::cli
