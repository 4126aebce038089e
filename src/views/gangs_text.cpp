#include "views/gangs_text.h"

#include <fmt/format.h>

#include "base/text.h"
#include "gang/gang_json.h"
#include "gang/words.h"
#include "views/figures.h"
#include "views/table.h"

namespace gauger::views {
namespace {

using gang::GangStatus;
using gang::MemberStatus;
using gang::word_of;

constexpr std::array kGangStatesShown{GangStatus::State::kPartial, GangStatus::State::kWaiting,
                                      GangStatus::State::kIncomplete, GangStatus::State::kWhole,
                                      GangStatus::State::kEnded};
// An annotation may be very long, and would widen every row.
constexpr std::size_t kLongestGangId = 120;

std::string age_of_gang(const GangStatus& gang, Instant now) {
  if (gang.created == 0) return std::string(kUnknown);
  return format_duration(std::chrono::seconds{std::max<Seconds>(to_seconds(now) - gang.created, 1)});
}

std::string short_id_of(const GangStatus& gang) {
  const std::string id = gang.id();
  return id.size() <= kLongestGangId ? id : valid_utf8(id.substr(0, kLongestGangId)) + "...";
}

// Those that count towards its minimum.
std::int64_t bound_members(const GangStatus& gang) {
  using enum MemberStatus::State;
  return std::ranges::count_if(gang.members, [](const MemberStatus& one) {
    return one.state == kBound || one.state == kRunning || one.state == kSucceeded;
  });
}

std::string headline_of_gangs(const std::vector<GangStatus>& gangs) {
  std::vector<std::string> counts;
  for (const GangStatus::State state : kGangStatesShown) {
    const auto count = std::ranges::count(gangs, state, &GangStatus::state);
    if (count > 0) counts.push_back(fmt::format("{} {}", count, word_of(state)));
  }
  std::int64_t stuck = 0;
  for (const GangStatus& one : gangs) stuck += one.state == GangStatus::State::kPartial ? held_devices(one) : 0;
  return fmt::format("{}: {}.{}\n", count_of(std::ssize(gangs), "gang"), join(counts, ", "),
                     stuck > 0 ? " Partial gangs hold " + count_of(stuck, "device") + "." : "");
}

std::string minimum_of(const gang::Rules& rules) {
  std::vector<std::string> roles;
  roles.reserve(rules.min_by_role.size());
  for (const auto& [role, min] : rules.min_by_role) roles.push_back(fmt::format("{} {}", min, role));
  return count_of(rules.min, "pod") + (rules.total > rules.min ? fmt::format(" of {}", rules.total) : "") +
         (roles.empty() ? "" : ", with " + join(roles, ", "));
}

std::string members_table(const GangStatus& gang) {
  Table table;
  for (const char* heading : {"POD", "STATE", "NODE"}) table.add_text_column(heading);
  table.add_number_column("DEVICES");
  for (const MemberStatus& one : gang.members) {
    table.add_row({one.name, word_of(one.state), one.node, std::to_string(one.devices)});
  }
  return table.empty() ? "It has no pods.\n" : table.render();
}

}  // namespace

std::string gangs_text(const gang::Survey& survey) {
  if (survey.gangs.empty()) return "There are no gangs.\n";
  Table table;
  for (const char* heading : {"GANG", "STATE"}) table.add_text_column(heading);
  for (const char* heading : {"PODS", "BOUND", "MIN", "HOLDS", "AWAITS", "AGE"}) table.add_number_column(heading);
  table.add_text_column("WHY IT WAITS");
  std::string problems;
  for (const GangStatus::State state : kGangStatesShown) {
    for (const GangStatus& one : survey.gangs) {
      if (one.state != state) continue;
      table.add_row(
          {short_id_of(one), word_of(state), std::to_string(one.members.size()), std::to_string(bound_members(one)),
           one.rules ? std::to_string(one.rules->min) : std::string(kUnknown), std::to_string(held_devices(one)),
           std::to_string(awaited_devices(one)), age_of_gang(one, survey.time), one.reason});
      if (!one.reason.ends_with(one.problem)) problems += printable(short_id_of(one) + ": " + one.problem) + "\n";
    }
  }
  return headline_of_gangs(survey.gangs) + "\n" + table.render() + (problems.empty() ? "" : "\n" + problems);
}

std::string gang_text(const GangStatus& gang, Instant now) {
  std::string text = printable(gang.id()) + " is " + word_of(gang.state) + "\n\n";
  const auto add = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) text += fmt::format("{:<14}{}\n", label, printable(value));
  };
  add("Why it waits", gang.reason);
  add("Malformed", gang.problem);
  add("Devices", fmt::format("holds {}, awaits {}", held_devices(gang), awaited_devices(gang)));
  add("Age", age_of_gang(gang, now));
  add("Dialect", word_of(gang.dialect));
  if (const auto& rules = gang.rules) {
    add("Minimum", minimum_of(*rules));
    if (gang.dialect != gang::Dialect::kController) {
      add("Mode", rules->is_strict ? "Strict" : "NonStrict, holds room for " + format_duration(rules->wait));
      add("Match policy", word_of(rules->policy));
    }
    add("Group", rules->group.size() > 1 ? join(rules->group, ", ") : "");
    add("Within one", rules->topology_key);
  }
  return text + "\n" + members_table(gang);
}

}  // namespace gauger::views
