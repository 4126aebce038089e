#include "host/processes.h"

#include <unistd.h>

#include <unordered_map>

#include "host/helpers.h"
#include "host/procfs.h"
#include "host/user_names.h"

namespace gauger::host {
namespace {

using Tick = std::uint64_t;

constexpr Tick kLongestBetweenReads = 32;
constexpr Duration kPatienceForNames{250};

Instant time_of_start(std::uint64_t start_ticks) {
  const Duration since_boot{static_cast<std::int64_t>(start_ticks) * 1000 / ::sysconf(_SC_CLK_TCK)};
  return system_clock().now() - system_clock().uptime() + since_boot;
}

bool is_same_program(const Stat& before, const Stat& now) {
  return before.start_ticks == now.start_ticks && before.name == now.name && before.stack_address == now.stack_address;
}

class Processes final : public ProcessTable {
 public:
  explicit Processes(std::filesystem::path root)
      : root_(std::move(root)), host_pids_(shows_host_pids(root_)), own_container_(own_container(root_)) {}

  std::optional<ProcessIdentity> identify(int host_pid) override {
    const auto stat = host_pids_ ? read_stat(root_, host_pid) : std::nullopt;
    if (!stat || stat->ended()) return std::nullopt;

    Known& known = known_[host_pid];
    known.asked_at = tick_;
    if (!is_same_program(known.stat, *stat)) known.since = known.due = tick_;
    if (known.due <= tick_ && !read_anew(host_pid, *stat, known)) {
      known_.erase(host_pid);
      return std::nullopt;
    }
    known.identity.user = names_.name_of(known.identity.uid);
    return known.identity;
  }

  void end_tick() override {
    std::erase_if(known_, [&](const auto& entry) { return entry.second.asked_at != tick_; });
    ++tick_;
  }

  std::string blindness() override {
    const std::string root = root_.string();
    if (!host_pids_ && !read_stat(root_, 1) && !ProcessFolder(root_, "self").stat()) {
      return "no process can be read under " + root + "; mount the host's /proc there";
    }
    if (!host_pids_) {
      return root +
             " is of another PID namespace than the one whose PIDs the drivers give; run gauger in the host's PID "
             "namespace (docker --pid=host, or hostPID: true), or mount the host's /proc and point gauger at it";
    }
    if (!read_stat(root_, 1)) {
      return root +
             " hides other users' processes (hidepid); run gauger as root, or in the group that the mount's gid= "
             "option names, and without systemd's ProtectProc";
    }
    return {};
  }

 private:
  struct Known {
    Stat stat;
    ProcessIdentity identity;
    // When it was first seen to run this program, last asked for, and is next read in full.
    Tick since = 0;
    Tick asked_at = 0;
    Tick due = 0;
  };

  bool read_anew(int pid, const Stat& stat, Known& known) {
    const ProcessFolder process(root_, std::to_string(pid));
    const bool same_process = known.identity.start_ticks == stat.start_ticks && known.identity.started != Instant{};
    Placement place = process.placement(stat, own_container_);
    if (place.is_host()) place.slurm_job = job_by_ancestry(root_, stat);
    // An orphan stays its job's.
    if (place.is_host() && same_process) place.slurm_job = known.identity.slurm_job;
    const auto uid = process.real_uid();
    const bool helper = uid && place.is_host() && is_helper_name(stat.name) &&
                        (*uid < kFirstOrdinaryUid || process.runs_installed_helper());
    // Read last, so it shows that all of the above is of the process that was asked for, and from its lifetime.
    const auto after = process.stat();
    if (!uid || !after || after->ended() || after->start_ticks != stat.start_ticks) return false;

    known.identity = {.name = stat.name,
                      .start_ticks = stat.start_ticks,
                      .started = same_process ? known.identity.started : time_of_start(stat.start_ticks),
                      .uid = place.rootless_uid.value_or(*uid),
                      .pod_uid = place.pod_uid,
                      .container_id = place.container_id,
                      .slurm_job = is_sluid(place.slurm_job) ? job_of_sluid(place.slurm_job) : place.slurm_job,
                      .helper = helper};
    known.stat = stat;
    // Launchers move a process to its cgroup and its user just after birth, so the young are read most often.
    known.due = tick_ + std::clamp<Tick>((tick_ - known.since) / 2, 1, kLongestBetweenReads);
    return true;
  }

  std::string job_of_sluid(const std::string& sluid) {
    if (!sluids_.contains(sluid) && sluids_read_at_ != tick_) {
      sluids_ = jobs_by_sluid(root_);
      sluids_read_at_ = tick_;
    }
    const auto job = sluids_.find(sluid);
    return job != sluids_.end() ? job->second : "";
  }

  std::filesystem::path root_;
  bool host_pids_;
  std::string own_container_;
  Tick tick_ = 0;
  std::unordered_map<int, Known> known_;
  std::map<std::string, std::string> sluids_;
  std::optional<Tick> sluids_read_at_;
  UserNames names_{look_up_user, system_clock(), kPatienceForNames};
};

}  // namespace

std::unique_ptr<ProcessTable> open_processes(const std::filesystem::path& proc_root) {
  return std::make_unique<Processes>(proc_root);
}

}  // namespace gauger::host
