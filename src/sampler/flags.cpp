#include "sampler/flags.h"

#include <array>

#include "base/duration_range.h"
#include "base/error.h"
#include "base/text.h"
#include "sampler/requests.h"

namespace gauger::sampler {
namespace {

using profile::CollectorChoice;
using profile::Plan;

// The flags that were read, with what `--collectors` and the flags of single collectors said, which may come in any
// order.
struct FlagsDraft {
  Flags flags;
  std::vector<CollectorChoice> details;

  CollectorChoice& detail(std::string_view name) {
    const auto found = std::ranges::find(details, name, &CollectorChoice::name);
    return found == details.end() ? details.emplace_back(CollectorChoice{std::string(name)}) : *found;
  }
};

int pid_of(std::string_view text) {
  const auto pid = parse_number<int>(text);
  if (!pid || *pid <= 0) throw UsageError(quote(text) + " is not a PID");
  return *pid;
}

std::vector<std::string_view> list_of(std::string_view text) {
  return text.empty() ? std::vector<std::string_view>{} : split(text, ',');
}

std::pair<std::string_view, std::string_view> halves(std::string_view text, char separator, std::string_view form) {
  const auto at = text.find(separator);
  if (at == 0 || at == std::string_view::npos)
    throw UsageError(quote(text) + " is not of the form " + std::string(form));
  return {text.substr(0, at), text.substr(at + 1)};
}

struct Flag {
  std::string_view name;
  bool takes_value;
  void (*read)(FlagsDraft& draft, std::string_view value);
};

constexpr std::array<Flag, 20> kFlags{{
    {"--pid", true, [](FlagsDraft& draft, std::string_view value) { draft.flags.plan.pid = pid_of(value); }},
    {"--interval", true,
     [](FlagsDraft& draft, std::string_view value) {
       draft.flags.plan.interval = parse_duration_between(value, profile::kShortestInterval, profile::kLongestInterval);
     }},
    {"--levels", true,
     [](FlagsDraft& draft, std::string_view value) {
       Plan& plan = draft.flags.plan;
       plan.levels.clear();
       for (const auto name : split(value, ',')) {
         if (const auto level = profile::level_named(name); !plan.has(level)) plan.levels.push_back(level);
       }
     }},
    {"--collectors", true,
     [](FlagsDraft& draft, std::string_view value) {
       Plan& plan = draft.flags.plan;
       plan.collectors.clear();
       for (const auto name : list_of(value)) {
         if (plan.collector(name) == nullptr) plan.collectors.push_back({std::string(name)});
       }
     }},
    {"--every", true,
     [](FlagsDraft& draft, std::string_view value) {
       const auto [name, interval] = halves(value, '=', "NAME=INTERVAL");
       draft.detail(name).interval = parse_duration(interval);
     }},
    {"--library", true,
     [](FlagsDraft& draft, std::string_view value) {
       const auto [name, file] = halves(value, '=', "NAME=FILE");
       draft.detail(name).library = file;
     }},
    {"--python", true,
     [](FlagsDraft& draft, std::string_view value) {
       const auto [name, code] = halves(value, '=', "NAME=MODULE:CLASS");
       draft.detail(name).python = code;
     }},
    {"--option", true,
     [](FlagsDraft& draft, std::string_view value) {
       const auto [name, option] = halves(value, '.', "NAME.KEY=VALUE");
       const auto [key, text] = halves(option, '=', "KEY=VALUE");
       draft.detail(name).options[std::string(key)] = text;
     }},
    {"--descendants-only", false,
     [](FlagsDraft& draft, std::string_view) { draft.flags.plan.descendants_only = true; }},
    {"--ignore", true,
     [](FlagsDraft& draft, std::string_view value) {
       for (const auto pid : list_of(value)) draft.flags.plan.ignored.push_back(pid_of(pid));
     }},
    {"--proc-root", true, [](FlagsDraft& draft, std::string_view value) { draft.flags.plan.proc_root = value; }},
    {"--sys-root", true, [](FlagsDraft& draft, std::string_view value) { draft.flags.plan.sys_root = value; }},
    {"--format", true,
     [](FlagsDraft& draft, std::string_view value) {
       if (value != "json" && value != "table") throw UsageError(quote(value) + " is neither json nor table");
       draft.flags.as_table = value == "table";
     }},
    {"--json", false, [](FlagsDraft& draft, std::string_view) { draft.flags.as_table = false; }},
    {"--requests", false, [](FlagsDraft& draft, std::string_view) { draft.flags.takes_requests = true; }},
    {"--reaped", true,
     [](FlagsDraft& draft, std::string_view value) {
       const auto count = value.size() <= kMostReapedDigits ? parse_number<std::int64_t>(value) : std::nullopt;
       if (!count || *count < 0) throw UsageError(quote(value) + " is not a count of microseconds of up to 15 digits");
       draft.flags.reaped = std::chrono::microseconds{*count};
     }},
    {"--home", true, [](FlagsDraft& draft, std::string_view value) { draft.flags.home = value; }},
    {"--help", false, [](FlagsDraft& draft, std::string_view) { draft.flags.wants_help = true; }},
    {"-h", false, [](FlagsDraft& draft, std::string_view) { draft.flags.wants_help = true; }},
    {"--version", false, [](FlagsDraft& draft, std::string_view) { draft.flags.wants_version = true; }},
}};

Flags finish(FlagsDraft draft) {
  Plan& plan = draft.flags.plan;
  if (plan.pid == 0) throw UsageError("--pid is needed: it names the process to watch");
  for (const auto& detail : draft.details) {
    const auto listed = std::ranges::find(plan.collectors, detail.name, &CollectorChoice::name);
    (listed == plan.collectors.end() ? plan.collectors.emplace_back() : *listed) = detail;
  }
  return draft.flags;
}

std::string text_of(Duration length) { return std::to_string(length.count()) + "ms"; }

}  // namespace

Flags parse_flags(const std::vector<std::string>& words) {
  FlagsDraft draft;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto equals = word->find('=');
    const std::string name = word->substr(0, equals);
    const auto* const flag = std::ranges::find(kFlags, name, &Flag::name);
    if (flag == kFlags.end()) throw UsageError(quote(name) + " is not a flag of gauger-sampler: see --help");
    std::string value;
    if (equals != std::string::npos) {
      if (!flag->takes_value) throw UsageError(name + " takes no value");
      value = word->substr(equals + 1);
    } else if (flag->takes_value) {
      if (++word == words.end()) throw UsageError(name + " needs a value");
      value = *word;
    }
    try {
      flag->read(draft, value);
    } catch (const UsageError& error) {
      throw UsageError(name + ": " + error.what());
    }
    if (draft.flags.wants_help || draft.flags.wants_version) return draft.flags;
  }
  return finish(std::move(draft));
}

std::vector<std::string> words_of(const Flags& flags) {
  const Plan& plan = flags.plan;
  std::vector<std::string> words;
  const auto add = [&](const char* name, const std::string& value) { words.insert(words.end(), {name, value}); };

  std::vector<std::string_view> levels;
  levels.reserve(plan.levels.size());
  for (const auto level : plan.levels) levels.push_back(to_string(level));
  std::vector<std::string_view> collectors;
  collectors.reserve(plan.collectors.size());
  for (const auto& choice : plan.collectors) collectors.emplace_back(choice.name);
  add("--pid", std::to_string(plan.pid));
  add("--interval", text_of(plan.interval));
  add("--levels", join(levels, ","));
  add("--collectors", join(collectors, ","));

  for (const auto& choice : plan.collectors) {
    if (choice.interval) add("--every", choice.name + '=' + text_of(*choice.interval));
    if (!choice.library.empty()) add("--library", choice.name + '=' + choice.library.string());
    if (!choice.python.empty()) add("--python", choice.name + '=' + choice.python);
    for (const auto& [key, value] : choice.options) {
      if (key.find('=') != std::string::npos) throw UsageError("the option " + quote(key) + " has a '=' in its name");
      add("--option", std::string(choice.name).append(".").append(key).append("=").append(value));
    }
  }
  for (const int pid : plan.ignored) add("--ignore", std::to_string(pid));
  if (plan.descendants_only) words.emplace_back("--descendants-only");
  if (plan.proc_root != Plan{}.proc_root) add("--proc-root", plan.proc_root);
  if (plan.sys_root != Plan{}.sys_root) add("--sys-root", plan.sys_root);
  if (flags.as_table) add("--format", "table");
  if (flags.takes_requests) words.emplace_back("--requests");
  if (flags.reaped) add("--reaped", std::to_string(flags.reaped->count()));
  if (!flags.home.empty()) add("--home", flags.home);
  return words;
}

}  // namespace gauger::sampler
