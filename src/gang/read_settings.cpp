#include <array>

#include "base/text.h"
#include "gang/read_parts.h"
#include "gang/words.h"

namespace gauger::gang {
namespace {

constexpr std::string_view kSettingPrefix = "gang.scheduling.koordinator.sh/";
constexpr std::string_view kLightweightMin = "pod-group.scheduling.sigs.k8s.io/min-available";
constexpr std::string_view kOlderPolicyKey = "pod-group.scheduling.sigs.k8s.io/match-policy";

// One label or annotation. An empty value is as none.
struct Setting {
  std::string key;
  std::string_view value;

  void complain(std::string& problem, const std::string& why) const {
    if (!value.empty()) add_problem(problem, key + " is " + quote(value) + ", " + why);
  }
};

Setting setting_in(const Labels& annotations, std::string_view name) {
  std::string key = std::string(kSettingPrefix).append(name);
  const std::string_view value = value_in(annotations, key);
  return {std::move(key), value};
}

// As Go's strconv.ParseInt reads it.
std::optional<std::int32_t> go_integer(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return parse_number<std::int32_t>(text);
}

// As Go's time.ParseDuration reads it, rounded up. Nothing unless it is more than zero.
std::optional<Duration> go_duration(std::string_view text) {
  constexpr auto kUnits = std::to_array<std::pair<std::string_view, double>>({{"ns", 1},
                                                                              {"us", 1e3},
                                                                              {"\u00b5s", 1e3},
                                                                              {"\u03bcs", 1e3},
                                                                              {"ms", 1e6},
                                                                              {"s", 1e9},
                                                                              {"m", 6e10},
                                                                              {"h", 3.6e12}});
  constexpr std::string_view kNumeric = "0123456789.";
  if (text.starts_with('+')) text.remove_prefix(1);
  double nanoseconds = 0;
  while (!text.empty()) {
    const std::string_view digits = text.substr(0, text.find_first_not_of(kNumeric));
    text.remove_prefix(digits.size());
    const std::string_view name = text.substr(0, text.find_first_of(kNumeric));
    text.remove_prefix(name.size());
    const auto number = parse_number<double>(digits);
    const auto* const unit = std::ranges::find(kUnits, name, &decltype(kUnits)::value_type::first);
    if (!number || unit == kUnits.end()) return std::nullopt;
    nanoseconds += std::round(*number * unit->second);
  }
  if (nanoseconds < 1 || nanoseconds >= 0x1p63) return std::nullopt;
  return std::chrono::ceil<Duration>(std::chrono::nanoseconds{static_cast<std::int64_t>(nanoseconds)});
}

std::vector<std::string> group_in(const Setting& setting, std::string& problem) {
  if (setting.value.empty()) return {};
  const auto list = wire::Json::parse(setting.value, nullptr, false);
  if (!list.is_array() || !std::ranges::all_of(list, &wire::Json::is_string)) {
    setting.complain(problem, R"(not a JSON array such as ["NAMESPACE/NAME"], so the gang starts alone)");
    return {};
  }
  auto group = list.get<std::vector<std::string>>();
  const auto bare = std::ranges::find(group, std::string::npos, [](const std::string& id) { return id.find('/'); });
  if (bare != group.end()) {
    add_problem(problem,
                setting.key + " lists " + quote(*bare) + ", which is not NAMESPACE/NAME and is waited for in vain");
  }
  return group;
}

Rules::Policy policy_in(const Labels& annotations, std::string& problem) {
  Setting setting = setting_in(annotations, "match-policy");
  if (setting.value.empty()) setting = {std::string(kOlderPolicyKey), value_in(annotations, kOlderPolicyKey)};
  const auto policy = named<Rules::Policy>(setting.value);
  if (!policy) setting.complain(problem, "not only-waiting or waiting-and-running, so once-satisfied is used");
  return policy.value_or(Rules::Policy::kOnceSatisfied);
}

}  // namespace

void add_problem(std::string& problem, const std::string& more) { problem += (problem.empty() ? "" : "; ") + more; }

bool is_gang_annotation(std::string_view key) {
  return key.starts_with(kSettingPrefix) || key.starts_with("gauger/") || key == kOlderPolicyKey ||
         key.ends_with("group-name") || key == "volcano.sh/task-spec";
}

Rules rules_with(std::int64_t min, const Labels& annotations, std::string& problem) {
  Rules rules{.min = min, .total = min, .topology_key = std::string(value_in(annotations, kTopologyKey))};
  const Setting total = setting_in(annotations, "total-number");
  if (const auto number = go_integer(total.value); number && *number != 0 && *number >= min) {
    rules.total = *number;
  } else {
    total.complain(problem, "not a count of at least the minimum, so " + std::to_string(min) + " is used");
  }
  const Setting mode = setting_in(annotations, "mode");
  rules.is_strict = mode.value != "NonStrict";
  if (rules.is_strict && mode.value != "Strict") mode.complain(problem, "not NonStrict, so Strict is used");
  rules.policy = policy_in(annotations, problem);
  rules.group = group_in(setting_in(annotations, "groups"), problem);
  const Setting network = setting_in(annotations, "network-topology-spec");
  if (network.value.find("MustGather") != std::string_view::npos) {
    rules.unsupported = network.key + " with MustGather is not implemented";
  }
  return rules;
}

std::optional<Rules> rules_on_pod(const Labels& labels, const Labels& annotations, std::string& problem) {
  Setting min{std::string(kLightweightMin), value_in(labels, kLightweightMin)};
  if (min.value.empty()) min = setting_in(annotations, "min-available");
  const auto number = go_integer(min.value);
  if (!number) {
    if (min.value.empty()) add_problem(problem, min.key + " is missing");
    min.complain(problem, "not a whole number of 32 bits");
    return std::nullopt;
  }
  Rules rules = rules_with(*number, annotations, problem);
  const Setting wait = setting_in(annotations, "waiting-time");
  if (const auto length = go_duration(wait.value)) {
    rules.wait = *length;
  } else {
    wait.complain(problem, "not a time above zero such as 90s or 1h30m, so 600s is used");
  }
  return rules;
}

}  // namespace gauger::gang
