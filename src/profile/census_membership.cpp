#include "profile/census_membership.h"

#include <unistd.h>

#include "base/environment.h"
#include "base/error.h"
#include "host/cgroup.h"

namespace gauger::profile::census {

JobSigns job_signs(std::string_view cgroups, std::string_view environment) {
  const host::Placement place = host::parse_cgroups(cgroups);
  return {.cgroup = place.slurm_job,
          .id = std::string(host::parse_variable(environment, "SLURM_JOB_ID")),
          .node = std::string(host::parse_variable(environment, "SLURMD_NODENAME")),
          .is_step_daemon = place.step_daemon};
}

bool is_in_job(const JobSigns& watched, const JobSigns& other, bool parent_is) {
  if (other.is_step_daemon) return false;
  // Several slurmd may share a host.
  if (!watched.node.empty() && !other.node.empty() && watched.node != other.node) return false;
  if (!watched.cgroup.empty() && !other.cgroup.empty()) return watched.cgroup == other.cgroup;
  if (!other.any()) return parent_is;
  const std::string& id = watched.id.empty() ? watched.cgroup : watched.id;
  return id == other.id || id == other.cgroup;
}

Membership::Membership(const Plan& plan, const Proc& proc)
    : proc_(proc),
      watched_(plan.pid),
      descendants_only_(plan.descendants_only),
      wants_ranks_(plan.collector("cpu") != nullptr) {
  const std::string number = std::to_string(watched_);
  const auto family = proc.family(watched_);
  const std::string status = proc.read(watched_, "status").value_or("");
  const auto uid = host::parse_real_uid(status);
  if (!family || !uid) throw NotFound("there is no process " + number + " that this user can see");
  if (host::parse_labelled(status, "Tgid:") != watched_) throw NotFound(number + " is a thread; give its process's id");
  watched_start_ = family->start_ticks;
  uid_ = *uid;

  job_ = job_signs(proc.read(watched_, "cgroup").value_or(""), proc.read(watched_, "environ").value_or(""));
  // The file lacks what a process has set since it started, but we have inherited that.
  if (!job_.any() && (watched_ == ::getpid() || watched_ == ::getppid())) {
    job_.id = environment_variable("SLURM_JOB_ID");
  }
  if (plan.has(Level::kSlurm) && !job_.any()) {
    throw Error("process " + number + " is in no Slurm job; leave out the level slurm");
  }

  for (const Level level : plan.levels) levels_ |= set_of(level) & kAnyLevel;
  for (auto each = family; each && ancestors_.insert(each->parent).second;) each = proc.family(each->parent);
  std::vector<int> helpers = plan.ignored;
  if (watched_ != ::getpid()) helpers.push_back(::getpid());
  for (const int pid : helpers) {
    if (const auto helper = proc.family(pid)) helpers_.emplace(pid, helper->start_ticks);
  }
}

Standing Membership::judge(int pid, const Family& family, const Standing& parent, const Standing& before) const {
  if (family.kernel_thread) return {};
  const bool is_watched = pid == watched_ && family.start_ticks == watched_start_;
  const auto helper = helpers_.find(pid);
  const bool is_helper =
      before.is_helper || parent.has_helpers || (helper != helpers_.end() && helper->second == family.start_ticks);
  Sets sets = before.children | (parent.children & kCgroup);
  if (is_helper && (!is_watched || pid == ::getpid())) {
    // One that has started the watched process takes in its orphans.
    return {
        .own = sets & kCgroup, .children = sets & kCgroup, .is_helper = true, .has_helpers = !ancestors_.contains(pid)};
  }

  sets |= is_watched ? levels_ : parent.children & kTree;
  const Sets open = levels_ & ~sets;
  // The files' owner would not do: they are root's when a process is not dumpable.
  if ((open & kUser) != 0 && host::parse_real_uid(proc_.read(pid, "status").value_or("")) == uid_) sets |= kUser;

  const bool may_join_job = (open & kJob) != 0 && family.name != "slurmstepd";
  const bool may_have_rank = wants_ranks_ && (sets & kAnyLevel) != 0;
  const std::string environment = may_join_job || may_have_rank ? proc_.read(pid, "environ").value_or("") : "";
  if (may_join_job &&
      is_in_job(job_, job_signs(proc_.read(pid, "cgroup").value_or(""), environment), (parent.children & kJob) != 0)) {
    sets |= kJob;
  }
  return {.own = is_watched && descendants_only_ ? sets & ~kAnyLevel : sets,
          .children = sets,
          .rank = environment.empty() ? before.rank : host::parse_rank(environment)};
}

}  // namespace gauger::profile::census
