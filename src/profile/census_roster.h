#pragma once

#include <functional>
#include <memory>
#include <span>
#include <unordered_map>

#include "profile/census_membership.h"
#include "profile/census_totals.h"

namespace gauger::profile::census {

// The processes that are followed, each linked to its parent, and a note of those that are not.
class Roster {
 public:
  // `on_entry` is called for each process that is followed from then on.
  Roster(Proc& proc, const Membership& membership, Totals& totals, std::function<void(Process&)> on_entry);

  Process* find(int pid) const;
  // With those that are gone, until `forget_gone`.
  const std::vector<std::unique_ptr<Process>>& all() const { return all_; }

  // Follows those of `pids` that belong. What the first call finds counts from then, and what is born later from 0.
  void consider(std::span<const int> pids, double now);
  // Looks again at those that did not belong, as a login or a Slurm task is born root's: at the young, or at all.
  void reconsider(double now, bool only_young);
  // Follows it whether or not it is a member. Null if it is gone.
  Process* follow(int pid);

  // New processes whose parent ended before it could be seen, and that the caller has not asked for yet.
  std::vector<int> take_strays() { return std::exchange(strays_, {}); }
  // Follows one of those as a child of the watched process.
  void adopt(int pid);

  // After an exec, or a while.
  void judge_again(Process& process);
  static void set_in_cgroup(Process& process, bool is_in);
  // To the parent that its `family` names.
  void link(Process& process);
  // Its children go to its parent until their `stat` has been read.
  void remove(Process& process);
  void forget_gone();
  // Whether a child of `parent` that is not followed has gone since the last such call.
  bool lost_other_child(int parent);

 private:
  struct Stranger {
    int parent = 0;
    int session = 0;
    std::uint64_t start_ticks = 0;
    CpuTime cpu{};
  };
  struct Young {
    int pid = 0;
    double seen_at = 0;
    double due_at = 0;
  };

  void judge(int pid, Family family);
  bool is_orphan(int pid, const Family& family) const;
  Process* parent_in(const Family& family) const;
  Process* enter(int pid, Family family, const Standing& standing, bool may_count_from_birth);
  static void set_parent(Process& process, Process* parent);

  Proc& proc_;
  const Membership& membership_;
  Totals& totals_;
  std::function<void(Process&)> on_entry_;
  double now_ = 0;
  // Nothing until the first processes have been considered.
  std::optional<std::uint64_t> start_ticks_;
  std::vector<std::unique_ptr<Process>> all_;
  std::unordered_map<int, Process*> by_pid_;
  std::unordered_map<int, Stranger> strangers_;
  std::vector<Young> young_;
  std::vector<int> strays_;
};

}  // namespace gauger::profile::census
