// What the kernel and its drivers write.

#include "base/text.h"
#include "checks.h"
#include "devices/amd_usage.h"
#include "devices/kernel_log_record.h"
#include "host/cgroup.h"
#include "host/cgroup_files.h"
#include "host/usage_text.h"
#include "owners/gres_conf.h"
#include "profile/system_collectors.h"
#include "targets.h"

namespace gauger::fuzz {
namespace {

// So that one write gives all of them the input.
bool link_to_input(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    std::filesystem::create_directories((folder() / name).parent_path());
    std::filesystem::create_hard_link(write_file("input", ""), folder() / name);
  }
  return true;
}

}  // namespace

void cgroup_path(std::string_view input) {
  const host::Placement place = host::parse_cgroups(input);
  expect(place.container_id.empty() || place.container_id.size() == 64, "a container's id is whole");
  expect(place.pod_uid.empty() || place.pod_uid.size() == 32 || place.pod_uid.size() == 36, "a pod's UID is whole");
  expect(place.slurm_job.empty() || (place.pod_uid.empty() && place.container_id.empty()), "a job is in no pod");
  host::parse_cgroups(input, std::string(64, 'c'));

  const std::string_view line = input.substr(0, input.find('\n'));
  const host::Placement whole = host::parse_cgroups(line);
  const host::Placement above = host::parse_cgroups(line.substr(0, line.rfind('/')));
  if (!above.slurm_job.empty()) expect(whole.slurm_job == above.slurm_job, "no cgroup leads out of its job");
  if (!above.pod_uid.empty() && !above.container_id.empty()) expect(whole == above, "no cgroup leads out of its pod");
}

void cgroup_files(std::string_view input) {
  [[maybe_unused]] static const bool linked =
      link_to_input({"cpu.max", "cpu.stat", "cpuset.cpus.effective", "memory.max", "cpuacct.usage", "cgroup.procs"});
  write_file("input", input);
  const auto limits = host::read_cgroup_limits({{"/", folder(), "cgroup2"}}, "0::/", host::LimitsOf::kProcess);
  expect(!limits.quota_cpus || (*limits.quota_cpus > 0 && std::isfinite(*limits.quota_cpus)), "a quota has some CPU");
  expect(limits.cpuset_cpus.value_or(1) > 0, "a cpuset has a CPU");
  for (const bool is_v2 : {false, true}) {
    for (const auto& time :
         {host::CgroupClock::usage(folder(), is_v2).read(), host::CgroupClock::throttling(folder(), is_v2).read()}) {
      expect(!time || time->count() >= 0, "a cgroup's time is not negative");
    }
  }
  host::for_each_in_cgroup(folder(), [](int /*pid*/) { return true; });
}

void process_files(std::string_view input) {
  if (const auto family = host::parse_family(input)) {
    expect(host::parse_stat(input) == *family, "both readers of stat agree");
    expect(family->parent >= 0 && family->reaped_cpu.count() >= 0, "a parent and a time are not negative");
  }
  if (const auto io = host::parse_io(input)) expect(std::ranges::min(io->counts) >= 0, "a count is not negative");
  expect(host::parse_resident_pages(input).value_or(0) >= 0, "memory is not negative");
  expect(host::parse_last_pid(input).value_or(1) > 0, "a PID is above 0");
  expect(host::parse_rank(input).value_or(0) >= 0, "a rank is not negative");
  expect(std::ranges::all_of(host::parse_step_daemon_title(input), is_digit), "a job's id is a number");
  host::parse_real_uid(input);

  const auto mounts = host::parse_mounts(input);
  host::hides_processes(mounts, "/proc");
  for (const char* controller : {"", "cpu"}) {
    const auto folders = host::cgroup_folders(mounts, input, controller);
    expect(folders.empty() || std::ranges::count(mounts, folders.back(), &host::Mount::point) > 0,
           "a cgroup's folders end at a mount");
  }
}

// A form feed parts one reading from the next.
void node_files(std::string_view input) {
  [[maybe_unused]] static const bool linked = link_to_input({"stat", "meminfo", "diskstats", "1/net/dev"});
  // An interface's name is looked up in /sys, and the kernel allows no slash in one.
  if (input.find('/') != std::string_view::npos) return;
  const auto readings = split(input, '\f');
  if (readings.size() > 4) return;
  write_file("input", readings.front());
  const profile::Plan plan{.pid = 1, .levels = {profile::Level::kSystem}, .proc_root = folder(), .sys_root = folder()};
  profile::Description description;
  profile::describe_system(plan, description);
  expect(description.system_cpus > 0, "a node has a CPU");

  for (const auto open :
       {profile::open_system_cpu, profile::open_system_memory, profile::open_disks, profile::open_network}) {
    write_file("input", readings.front());
    const auto collector = open(plan, [](const std::string& note) { expect(false, note); });
    description.columns.clear();
    collector->describe(description);
    for (const std::string_view reading : readings) {
      write_file("input", reading);
      std::vector values(description.columns.size(), profile::kUnknown);
      collector->read({}, values);
      expect(std::ranges::none_of(values, [](double value) { return value < 0; }), "a node's use is not negative");
    }
  }
}

void driver_files(std::string_view input) {
  if (const auto xid = devices::xid_in_record(input)) {
    const XidReport& report = xid->report;
    expect(report.code >= 0 && report.pid.value_or(1) > 0, "an XID's code and PID are in range");
    expect(valid_utf8(report.text) == report.text, "an XID's text is UTF-8");
  }
  const auto info = devices::amd::parse_fdinfo(input);
  expect(std::max(info.vram_bytes, info.gtt_bytes) <= std::uint64_t{INT64_MAX}, "a client's memory fits the books");
  for (const auto& [name, engine] : info.engines) expect(engine.capacity > 0, "an engine has a capacity");
  owners::parse_mig_minors(input);
}

}  // namespace gauger::fuzz
