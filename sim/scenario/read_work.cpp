#include "sim/scenario/sections.h"

namespace gauger::sim {
namespace {

constexpr std::size_t kMostJobs = 4096;
constexpr std::size_t kMostGrants = 64;
constexpr int kLargestRealPid = 4'194'304;

// All but its place.
Process read_process(const Entry& entry, const std::string& default_user) {
  entry.allow({"device", "pid", "name", "user", "job", "pod_uid", "container_id", "invisible", "helper", "lists",
               "load", "memory", "cycle", "copies", "lifetime", "from", "until", "period"});
  Process process{.name = entry["name"].text("python"),
                  .job = entry["job"].text(""),
                  .pod_uid = entry["pod_uid"].text(""),
                  .container_id = entry["container_id"].text(""),
                  .invisible = entry["invisible"].flag(),
                  .helper = entry["helper"].flag(),
                  .load = entry.load_curve("load"),
                  .memory = entry.memory_curve("memory"),
                  .window = entry.window(),
                  .copies = static_cast<int>(entry["copies"].whole(1, kMostProcesses, 1)),
                  .lifetime = entry["lifetime"].span()};
  if (entry["lists"]) process.lists = 0;
  for (const Entry& list : entry["lists"].items(3)) process.lists |= 1U << list.choice({"compute", "graphics", "mps"});

  if (entry["pid"]) {
    process.pid = entry["pid"].whole(1, kLargestRealPid);
    for (const char* key : {"name", "user", "job", "pod_uid", "container_id", "helper", "copies", "lifetime"}) {
      if (entry[key]) entry[key].refuse("is for made-up processes; leave it out, or leave out pid");
    }
  } else if (!process.invisible) {
    process.user = entry["user"].text(default_user);
    if (process.user.empty()) entry.refuse("needs a pid, a user, or invisible: true");
  }
  return process;
}

void add_process(const Entry& entry, Process process, Place place, Scenario& scenario) {
  process.place = place;
  if (!scenario.processes.empty()) {
    process.first_slot = scenario.processes.back().first_slot + scenario.processes.back().copies;
  }
  if (process.first_slot + process.copies > kMostProcesses) {
    entry.refuse("passes the limit of " + std::to_string(kMostProcesses) + " processes");
  }
  scenario.devices[place.device].processes.push_back(scenario.processes.size());
  scenario.processes.push_back(std::move(process));
}

Job::Grant read_grant(const Entry& entry, const Places& places) {
  if (!entry.is_map()) return {.place = places.find(entry)};
  entry.allow({"device", "share"});
  return {places.find(entry["device"]), entry["share"].number(0.000001, 1, 1)};
}

Job read_job(const Entry& entry, const Places& places) {
  entry.allow({"id", "user", "account", "name", "partition", "qos", "state", "devices", "processes", "from", "until",
               "period"});
  Job job{.id = entry["id"].whole(1, 1'000'000'000),
          .user = entry["user"].text(),
          .account = entry["account"].text(""),
          .name = entry["name"].text(""),
          .partition = entry["partition"].text(""),
          .qos = entry["qos"].text(""),
          .final_state = entry["state"].text("COMPLETED"),
          .window = entry.window()};
  if (job.window.period && *job.window.period < std::chrono::seconds{1}) entry["period"].refuse("must be at least 1s");
  for (const Entry& grant : entry["devices"].items(kMostGrants)) job.grants.push_back(read_grant(grant, places));
  return job;
}

}  // namespace

void read_processes(const Entry& list, const Places& places, Scenario& scenario) {
  for (const Entry& entry : list.items(kMostProcesses)) {
    Process process = read_process(entry, "");
    add_process(entry, std::move(process), places.find(entry["device"]), scenario);
  }
}

void read_jobs(const Entry& list, const Places& places, Scenario& scenario) {
  scenario.has_scheduler = static_cast<bool>(list);
  for (const Entry& entry : list.items(kMostJobs)) {
    const Job& job = scenario.jobs.emplace_back(read_job(entry, places));
    for (const Entry& part : entry["processes"].items(kMostProcesses)) {
      Process process = read_process(part, job.user);
      process.within_job = scenario.jobs.size() - 1;
      if (part["job"]) part["job"].refuse("cannot be given inside a job");
      if (part["device"] || job.grants.empty()) {
        add_process(part, process, places.find(part["device"]), scenario);
      } else {
        for (const auto& grant : job.grants) add_process(part, process, grant.place, scenario);
      }
    }
  }
}

}  // namespace gauger::sim
