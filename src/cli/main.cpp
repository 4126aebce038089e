#include <csignal>

#include "base/error.h"
#include "base/log.h"
#include "cli/command_line.h"
#include "cli/passwords.h"
#include "cli/signals.h"

namespace gauger::cli {
namespace {

constexpr std::string_view kExporter = "dcgm-exporter";

std::vector<Command> commands() {
  std::vector<Command> all{ps_command(),     top_command(), agent_command(),   hub_command(),
                           report_command(), job_command(), findings_command()};
  all.push_back(gangs_command());
  all.push_back(replay_command());
  std::ranges::move(import_commands(), std::back_inserter(all));
  all.push_back(import_prometheus_command());
  all.push_back({"ledger", "Back up, merge or close the books",
                 "  gauger ledger backup books-2026-01.db\n"
                 "  gauger ledger merge node7.db\n"
                 "  gauger ledger close 2026-01"});
  all.insert(all.end(), {ledger_backup_command(), ledger_merge_command(), ledger_close_command(), profile_command()});
  all.insert(all.end(), {info_command(), dmon_command(), health_command(), status_command(), policy_command(),
                         process_command(), topology_command()});
  all.push_back({std::string(kExporter), "Serve dcgm-exporter's metrics, with its flags"});
  all.insert(all.end(), {device_plugin_command(), scheduler_command(), doctor_command(), demo_command()});
  return all;
}

int run(std::span<char*> words) {
  try {
    if (!words.empty() && std::filesystem::path(words[0]).filename() == kExporter) {
      return run_dcgm_exporter(words.subspan(1));
    }
    if (words.size() > 1 && words[1] == kExporter) return run_dcgm_exporter(words.subspan(2));
    return run_command_line(commands(), words);
  } catch (const UsageError& error) {
    log_line(without_passwords(error.what()));
    return 2;
  } catch (const std::bad_alloc&) {
    log_line("there is not enough memory; ask for less at a time");
  } catch (const std::exception& error) {
    log_line(without_passwords(error.what()));
  }
  return 1;
}

}  // namespace
}  // namespace gauger::cli

int main(int count, char** words) {
  // A limit on file size is then a failed write, which is reported like a full disk. A program that we start would
  // inherit SIG_IGN, but not a handler.
  if (std::signal(SIGXFSZ, [](int /*signal*/) {}) == SIG_IGN) std::signal(SIGXFSZ, SIG_IGN);
  gauger::cli::heed_children();
  gauger::cli::leave(gauger::cli::run({words, static_cast<std::size_t>(count)}));
}
