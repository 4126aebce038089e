#include "host/procfs.h"

#include <sys/stat.h>

#include "base/folder.h"
#include "base/text.h"
#include "host/helpers.h"

namespace gauger::host {
namespace {

namespace fs = std::filesystem;

// `status` lists up to 65,536 groups.
constexpr std::size_t kLongestFile = 1 << 20;
constexpr int kMostAncestors = 64;
constexpr std::string_view kStepDaemon = "slurmstepd";

std::string link_target(const fs::path& link) {
  std::error_code ignored;
  return fs::read_symlink(link, ignored);
}

}  // namespace

ProcessFolder::ProcessFolder(const fs::path& proc_root, const std::string& pid)
    : path_(proc_root / pid), folder_(::open(path_.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)) {}

std::optional<std::string> ProcessFolder::read(const fs::path& name) const {
  return folder_ ? try_read_file(name, kLongestFile, folder_.get()) : std::nullopt;
}

std::optional<Stat> ProcessFolder::stat() const { return parse_stat(read("stat").value_or("")); }

std::optional<unsigned> ProcessFolder::real_uid() const { return parse_real_uid(read("status").value_or("")); }

Placement ProcessFolder::placement(const Stat& stat, std::string_view own_container) const {
  if (!stat.zombie) return parse_cgroups(read("cgroup").value_or(""), own_container);
  // Cgroup v1 shows a thread that has exited at the root, so ask one that has not.
  for (const std::string& thread : names_in(path_ / "task")) {
    if (thread == path_.filename()) continue;
    if (const auto text = read(fs::path("task") / thread / "cgroup")) return parse_cgroups(*text, own_container);
  }
  return {};
}

std::string ProcessFolder::step_daemon_job() const {
  return std::string(parse_step_daemon_title(read("cmdline").value_or("")));
}

std::string ProcessFolder::program() const {
  // One that was upgraded while it ran.
  constexpr std::string_view kReplaced = " (deleted)";
  const std::string path = link_target(path_ / "exe");
  return path.ends_with(kReplaced) ? path.substr(0, path.size() - kReplaced.size()) : path;
}

bool ProcessFolder::is_roots_step_daemon() const {
  // Debian's is slurmstepd-wlm.
  return fs::path(program()).filename().string().starts_with(kStepDaemon) && real_uid() == 0U;
}

bool ProcessFolder::runs_installed_helper() const {
  const std::string path = program();
  struct ::stat running{};
  if (!is_helper_path(path) || ::fstatat(folder_.get(), "exe", &running, 0) != 0) return false;
  if (running.st_uid != 0 || (running.st_mode & (S_IWGRP | S_IWOTH)) != 0) return false;
  // In a mount namespace of its own a tenant can give any file that path, so look it up as the host does.
  std::error_code ignored;
  const fs::path host_root = path_.parent_path() / "1" / "root";
  const std::string installed = (fs::exists(host_root, ignored) ? host_root.string() : "") + path;
  return running.st_nlink == 0 || fs::equivalent(installed, path_ / "exe", ignored);
}

std::optional<Stat> read_stat(const fs::path& proc_root, int pid) {
  return parse_stat(try_read_file(proc_root / std::to_string(pid) / "stat", kLongestFile).value_or(""));
}

std::string own_container(const fs::path& proc_root) {
  return ProcessFolder(proc_root, "self").placement({}, {}).container_id;
}

bool shows_host_pids(const fs::path& proc_root) {
  // Kernel threads exist in the first PID namespace alone, and the first of them is number 2.
  if (const auto second = read_stat(proc_root, 2)) return second->kernel_thread;
  // `hidepid` hides them, but never ourselves. The kernel gives the first namespace a fixed number.
  return link_target(proc_root / "self" / "ns" / "pid") == "pid:[4026531836]";
}

std::string job_by_ancestry(const fs::path& proc_root, Stat stat) {
  for (int generation = 0; generation < kMostAncestors && stat.parent > 1; ++generation) {
    const ProcessFolder parent(proc_root, std::to_string(stat.parent));
    auto next = parent.stat();
    // A younger one has only been given the parent's number.
    if (!next || next->start_ticks > stat.start_ticks) break;
    if (next->name == kStepDaemon && parent.is_roots_step_daemon()) return parent.step_daemon_job();
    stat = *std::move(next);
  }
  return {};
}

std::map<std::string, std::string> jobs_by_sluid(const fs::path& proc_root) {
  const std::string container = own_container(proc_root);
  std::map<std::string, std::string> jobs;
  for (const std::string& pid : names_in(proc_root)) {
    if (!parse_number<int>(pid)) continue;
    const ProcessFolder process(proc_root, pid);
    const auto stat = process.stat();
    if (!stat || stat->name != kStepDaemon || process.real_uid() != 0U) continue;
    const Placement place = process.placement(*stat, container);
    if (!place.step_daemon || !is_sluid(place.slurm_job)) continue;
    if (auto job = process.step_daemon_job(); !job.empty()) jobs.emplace(place.slurm_job, std::move(job));
  }
  return jobs;
}

}  // namespace gauger::host
