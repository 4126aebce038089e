#include <fmt/format.h>

#include "base/text.h"
#include "cli/modes.h"
#include "cli/options.h"
#include "modes/local_engine.h"
#include "views/figures.h"
#include "views/snapshot_text.h"
#include "wire/object_writer.h"

namespace gauger::cli {
namespace {

constexpr std::string_view kOk = "ok";
constexpr std::string_view kAbsent = "absent";
constexpr std::string_view kWarning = "warning";
constexpr std::string_view kFailure = "failure";

struct Check {
  std::string name;
  std::string_view status;
  // What was found and, if that is bad, the cure.
  std::string detail;
};

Check check_settings(const settings::Settings& settings) {
  if (settings.file.empty()) return {"settings", kAbsent, "there is no settings file, so reports show no costs"};
  return {"settings", kOk, settings.file.string() + ", with " + count_of(std::ssize(settings.prices.prices), "price")};
}

Check check_collector(const CollectorStatus& collector) {
  using enum CollectorStatus::State;
  const auto status = collector.state == kWorking ? kOk : collector.state == kFailing ? kFailure : cli::kAbsent;
  const auto errors = static_cast<std::int64_t>(collector.errors);
  return {collector.name, status, collector.detail + (errors > 0 ? "; " + count_of(errors, "failed call") : "")};
}

Check check_devices(const Snapshot& snapshot) {
  if (snapshot.devices.empty()) return {"devices", kAbsent, "no GPU or NPU was found; `import` and `demo` need none"};
  std::vector<std::string> troubles;
  std::int64_t slices = 0;
  for (const Device& device : snapshot.devices) {
    slices += device.info.is_slice() ? 1 : 0;
    if (device.readings.health == Health::kFailure) {
      troubles.push_back(views::device_label(device.info) + " is lost or has failed");
    } else if (device.silent || !device.sample_age) {
      troubles.push_back(views::device_label(device.info) + " does not answer");
    }
  }
  if (!troubles.empty()) return {"devices", kFailure, join(troubles, ", ") + "; see what the driver says in `dmesg`"};
  return {"devices", kOk,
          count_of(std::ssize(snapshot.devices) - slices, "device") +
              (slices > 0 ? " and " + count_of(slices, "slice") : "")};
}

Check check_processes(const Snapshot& snapshot) {
  std::int64_t unseen = 0;
  for (const Device& device : snapshot.devices) {
    unseen += std::ranges::count(device.processes, Process::Role::kUnattributed, &Process::role);
  }
  if (unseen == 0 && snapshot.blindness.empty()) return {"processes", kOk, "every process on a device can be seen"};
  const std::string cure = snapshot.blindness.empty()
                               ? "if that lasts, the driver's PIDs are of another PID namespace: run gauger as root in "
                                 "the host's (docker --pid=host, or hostPID: true)"
                               : snapshot.blindness;
  return {"processes", kWarning, (unseen > 0 ? fmt::format("{} unattributed; ", unseen) : "") + cure};
}

Check check_ledger(const settings::Settings& settings, bool simulated) {
  try {
    ledger::Ledger books(ledger_file(settings, simulated), ledger::Ledger::Access::kRead);
    books.database().check_integrity();
    const Seconds until = books.booked_until();
    return {"ledger", kOk,
            books.database().file().string() + (books.database().is_postgres() ? " answers" : " is whole") +
                (books.is_simulated() == true ? " and holds a simulation" : "") +
                (until > 0 ? "; an agent has booked until " + settings.timezone.format(until) : "")};
  } catch (const NotFound& error) {
    return {"ledger", kAbsent, error.what()};
  } catch (const Error& error) {
    return {"ledger", kFailure, error.what()};
  }
}

void print_checks(const std::vector<Check>& checks, bool simulated, bool as_json) {
  if (as_json) {
    const auto record_at = [&](std::size_t i) {
      return wire::Record{
          {"name", checks[i].name}, {"status", std::string(checks[i].status)}, {"detail", checks[i].detail}};
    };
    print(
        wire::ObjectWriter().members({{"simulated", simulated}}).objects("checks", checks.size(), record_at).finish());
    return;
  }
  print(simulated ? views::kSimulatedBanner : "");
  for (const auto& [name, status, detail] : checks)
    print(fmt::format("{:<9}{:<11}{}\n", status, printable(name), printable(detail)));
}

int run_doctor(const Arguments& arguments) {
  const bool as_json = arguments.format() == "json";
  const auto settings = arguments.load_settings();
  auto agent = modes::agent_to_ask(arguments.flags(), settings);
  const auto snapshot =
      agent ? agent->snapshot()
            : modes::LocalEngine(settings, modes::scenario_of(arguments.flags()), system_clock()).settled_snapshot();

  std::vector<Check> checks{check_settings(settings)};
  checks.push_back(agent ? Check{"agent", kOk, "it answers at " + agent->address() + "; what follows is what it sees"}
                         : Check{"agent", kAbsent, "none was asked; `gauger agent` keeps the books"});
  std::ranges::transform(snapshot->collectors, std::back_inserter(checks), check_collector);
  checks.insert(checks.end(), {check_devices(*snapshot), check_processes(*snapshot)});
  if (!agent || arguments.has("child")) checks.push_back(check_ledger(settings, snapshot->simulated));
  print_checks(checks, snapshot->simulated, as_json);

  const auto failed = std::ranges::find(checks, kFailure, &Check::status);
  if (failed != checks.end()) throw Error(failed->name + ": " + failed->detail);
  return 0;
}

}  // namespace

Command doctor_command() {
  return {"doctor",
          "Check the drivers, Slurm, the ledger and the settings, and name the cures",
          "  gauger doctor\n"
          "  sudo gauger doctor --embedded",
          {format_options("text|json"), feed_options()},
          run_doctor};
}

}  // namespace gauger::cli
