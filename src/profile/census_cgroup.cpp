#include "profile/census_cgroup.h"

#include <algorithm>

#include "host/procfs.h"

namespace gauger::profile::census {
namespace {

using namespace std::chrono_literals;

// Each has to be followed.
constexpr int kMostStrangers = 32;
// Above the rounding of cgroup v2, and under the cost of the briefest wake-up.
constexpr CpuTime kLeastWakeUp = 2us;

std::string_view controller_of(bool is_v2) { return is_v2 ? "" : "cpuacct"; }

bool is_member(const Process* process) { return process != nullptr && (process->standing.children & kAnyLevel) != 0; }

}  // namespace

OwnCgroup::OwnCgroup(const Proc& proc, const std::vector<host::Mount>& mounts, Roster& roster, const Totals& totals,
                     int watched)
    : proc_(proc),
      roster_(roster),
      totals_(totals),
      watched_(watched),
      mounts_(mounts),
      sees_all_pids_(host::shows_host_pids(proc.root())) {}

std::optional<OwnCgroup::Listing> OwnCgroup::list(const std::filesystem::path& folder, bool is_v2) const {
  Listing listing;
  int strangers = 0;
  const auto take = [&](int pid) {
    listing.pids.insert(pid);
    return is_member(roster_.find(pid)) || ++strangers <= kMostStrangers;
  };
  if (host::is_root_cgroup(folder, is_v2) || !host::for_each_in_cgroup(folder, take)) return std::nullopt;
  listing.is_complete = is_v2 ? listing.pids.erase(0) == 0 : sees_all_pids_;
  return listing;
}

void OwnCgroup::find() {
  const Process* watched = roster_.find(watched_);
  // On v1 a zombie appears to be at the root.
  if (watched == nullptr || watched->family.zombie) return;
  const std::string cgroups = proc_.read(watched_, "cgroup").value_or("");
  std::optional<Listing> best;
  const std::filesystem::path before = std::exchange(folder_, {});
  for (const bool is_v2 : {true, false}) {
    const auto folders = host::cgroup_folders(mounts_, cgroups, controller_of(is_v2));
    auto listing = folders.empty() ? std::nullopt : list(folders.front(), is_v2);
    if (!listing || (best && best->pids.size() <= listing->pids.size())) continue;
    best = std::move(listing);
    folder_ = folders.front();
    is_v2_ = is_v2;
  }
  if (!best && !usage_) return;
  if (folder_ != before) {
    usage_ = best ? std::optional(host::CgroupClock::usage(folder_, is_v2_)) : std::nullopt;
    level_ = origin_ = std::nullopt;
  }
  if (!mark(best.value_or(Listing{}))) origin_.reset();
}

bool OwnCgroup::mark(const Listing& listing) {
  for (const auto& process : roster_.all()) {
    // A zombie is not listed.
    if (!listing.pids.contains(process->pid) && !(usage_ && process->family.ended()))
      Roster::set_in_cgroup(*process, false);
  }
  bool is_as_known = true;
  std::vector<Process*> outsiders;
  for (const int pid : listing.pids) {
    Process* process = roster_.follow(pid);
    if (process == nullptr) continue;
    const bool is_ours = (process->standing.children & kTree) != 0;
    is_as_known &= (process->standing.own & kCgroup) != 0;
    Roster::set_in_cgroup(*process, true);
    if (!is_ours) outsiders.push_back(process);
  }
  for (Process* process : outsiders) roster_.link(*process);

  std::erase_if(outsiders, [](const Process* process) { return process->standing.is_helper; });
  for (const Process* each = roster_.find(watched_); each != nullptr; each = each->parent) std::erase(outsiders, each);
  // Its ancestors are known only while it lives.
  if (roster_.find(watched_) != nullptr) is_exclusive_ = listing.is_complete && outsiders.empty();
  return is_as_known;
}

bool OwnCgroup::list_again() {
  const auto listing = list(folder_, is_v2_);
  is_exclusive_ &= listing.has_value();
  return listing && mark(*listing) && is_exclusive_;
}

bool OwnCgroup::holds(int pid) const {
  if (!is_exclusive()) return false;
  const auto folders = host::cgroup_folders(mounts_, proc_.read(pid, "cgroup").value_or(""), controller_of(is_v2_));
  return std::ranges::find(folders, folder_) != folders.end();
}

void OwnCgroup::begin_tick() {
  if (!usage_) return;
  if (const auto used = usage_->read()) {
    used_ = *used;
    return;
  }
  // It has been removed.
  usage_.reset();
  folder_.clear();
  mark({});
}

bool OwnCgroup::has_unexplained(CpuTime pending) const {
  return usage_ && (!level_ || unexplained() - pending > *level_ + kLeastWakeUp);
}

void OwnCgroup::end_tick(bool has_swept, bool is_mark) {
  if (!usage_) return;
  level_ = has_swept ? unexplained() : std::min(unexplained(), *level_);
  if (is_exclusive_ && origin_) {
    const CpuTime excess = std::max(CpuTime{}, unexplained() - *origin_);
    escaped_ = std::min(escaped_, excess);
    if (excess - escaped_ <= (is_mark ? CpuTime{1ms} : host::reaped_cpu_rounding())) return;
    // A process may have been moved into the cgroup.
    if (list_again()) {
      escaped_ = excess;
      return;
    }
  }
  origin_ = unexplained() - escaped_;
}

void OwnCgroup::restart() {
  escaped_ = {};
  if (usage_) origin_ = unexplained();
}

}  // namespace gauger::profile::census
