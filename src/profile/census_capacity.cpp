#include "profile/census_capacity.h"

#include <sched.h>
#include <unistd.h>

#include <numeric>

#include "base/text.h"

namespace gauger::profile::census {
namespace {

std::vector<int> affinity_of(int pid, int system_cpus) {
  // Room for the 8,192 CPUs that a kernel can be built for.
  std::array<cpu_set_t, 8> mask{};
  std::vector<int> cpus;
  if (::sched_getaffinity(pid, sizeof mask, mask.data()) != 0) {
    cpus.resize(static_cast<std::size_t>(system_cpus));
    std::iota(cpus.begin(), cpus.end(), 0);
  }
  for (std::size_t cpu = 0; cpu < sizeof mask * 8; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(static_cast<int>(cpu));
  }
  return cpus;
}

Capacity within(const host::CgroupLimits& limits, double cpus, std::uint64_t memory_bytes) {
  return {.cpus = std::min(cpus, limits.quota_cpus.value_or(cpus)),
          .memory_bytes = std::min(memory_bytes, limits.memory_bytes.value_or(memory_bytes))};
}

}  // namespace

Capacities read_capacities(const Proc& proc, const std::vector<host::Mount>& mounts, int pid) {
  Capacities all{.system_cpus = static_cast<int>(::sysconf(_SC_NPROCESSORS_ONLN))};
  all.affinity = affinity_of(pid, all.system_cpus);
  const auto allowed = static_cast<int>(all.affinity.size());
  const auto ram = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  const auto ram_or = [&](std::optional<std::int64_t> bytes) {
    return bytes > 0 ? std::min(ram, static_cast<std::uint64_t>(*bytes)) : ram;
  };
  const std::string cgroups = proc.read(pid, "cgroup").value_or("");

  host::CgroupLimits own = host::read_cgroup_limits(mounts, cgroups, host::LimitsOf::kProcess);
  const auto address_space = host::parse_labelled(proc.read(pid, "limits").value_or(""), "Max address space");
  all.levels[Level::kProcess] = within(own, allowed, ram);
  if (address_space > 0) all.levels[Level::kProcess].address_space_bytes = static_cast<std::uint64_t>(*address_space);
  all.throttling = std::move(own.throttling);

  all.levels[Level::kUser] = within({}, all.system_cpus, ram);

  // Slurm tells what it has granted even where no cgroup enforces it.
  const std::string environment = proc.read(pid, "environ").value_or("");
  const auto granted = [&](std::string_view name) {
    return parse_number<int>(host::parse_variable(environment, name));
  };
  const host::CgroupLimits job = host::read_cgroup_limits(mounts, cgroups, host::LimitsOf::kItsJob);
  const int job_cpus = job.cpuset_cpus.value_or(
      std::clamp(granted("SLURM_CPUS_ON_NODE").value_or(0), allowed, std::max(allowed, all.system_cpus)));
  all.levels[Level::kSlurm] =
      within(job, job_cpus, ram_or(std::int64_t{granted("SLURM_MEM_PER_NODE").value_or(0)} << 20));
  return all;
}

}  // namespace gauger::profile::census
