#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "settings/settings.h"

namespace gauger::cli {

struct Option {
  // kRest is another program's command line: all that follows `--`, or from the first word that is no option.
  enum class Kind { kSwitch, kValue, kRepeated, kOperand, kOptionalOperand, kRest };

  // Without dashes. One that is also a setting's name sets it.
  std::string name;
  Kind kind = Kind::kSwitch;
  // What its value is called in the help.
  std::string value_name;
  // A switch without one is left out of the help.
  std::string help;
};

using Options = std::vector<Option>;

// What was typed after a command's name.
class Arguments {
 public:
  explicit Arguments(settings::Flags flags) : flags_(std::move(flags)) {}

  bool has(std::string_view name) const { return flags_.contains(name); }
  std::vector<std::string> values(std::string_view name) const;
  // Its values, cut at the commas and trimmed.
  std::vector<std::string> items(std::string_view name) const;
  // Empty if it was not given.
  std::string value(std::string_view name) const;
  // From `--format` or `--json`; `text` if neither. Throws UsageError unless it is one of `known`.
  std::string format(const std::vector<std::string_view>& known = {"text", "json"}) const;

  const settings::Flags& flags() const { return flags_; }
  settings::Settings load_settings() const { return settings::load(flags_, settings::current_environment()); }

 private:
  settings::Flags flags_;
};

// Runs `read`, and names the flag in what it refuses.
auto naming_flag(const std::string& flag, const auto& read) {
  try {
    return read();
  } catch (const UsageError& error) {
    throw UsageError("--" + flag + ": " + error.what());
  }
}

struct Command {
  // One word, or a group's and its own: `import csv`.
  std::string name;
  std::string summary;
  // The last lines of its help, each indented by two spaces. The tests run them.
  std::string examples;
  std::vector<Options> options;
  // Returns the exit status, or throws. A group has none.
  int (*run)(const Arguments&) = nullptr;
  // For one that takes another program's place: turns that program's flags into ours.
  std::vector<std::string> (*respell)(const std::vector<std::string>& words) = nullptr;
  // A section of the help between the options and the examples: a heading, and lines that are indented likewise.
  std::string glossary;
};

// One file defines each.
Command ps_command();
Command agent_command();
Command hub_command();
Command report_command();
Command findings_command();
Command job_command();
Command gangs_command();
Command replay_command();
std::vector<Command> import_commands();
Command import_prometheus_command();
Command ledger_backup_command();
Command ledger_merge_command();
Command ledger_close_command();
Command profile_command();
Command doctor_command();
Command demo_command();
Command top_command();
Command info_command();
Command dmon_command();
Command health_command();
Command status_command();
Command policy_command();
Command process_command();
Command topology_command();
Command device_plugin_command();
Command scheduler_command();
// It reads its own flags, which follow the original's rules. `words` are those after its name.
int run_dcgm_exporter(std::span<char*> words);

// Writes to standard output, and throws if that fails.
void print(std::string_view text);
// Ends the program without waiting for a thread that is stuck in a driver.
[[noreturn]] void leave(int status);

}  // namespace gauger::cli
