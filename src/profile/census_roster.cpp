#include "profile/census_roster.h"

#include <unistd.h>

#include <ctime>

namespace gauger::profile::census {
namespace {

constexpr double kYouthSeconds = 10;

// On the clock of `start_ticks`, which no correction of the date moves.
std::uint64_t ticks_since_boot() {
  timespec time{};
  ::clock_gettime(CLOCK_BOOTTIME, &time);
  const auto rate = ::sysconf(_SC_CLK_TCK);
  return static_cast<std::uint64_t>(time.tv_sec * rate + time.tv_nsec * rate / 1'000'000'000);
}

}  // namespace

Roster::Roster(Proc& proc, const Membership& membership, Totals& totals, std::function<void(Process&)> on_entry)
    : proc_(proc), membership_(membership), totals_(totals), on_entry_(std::move(on_entry)) {}

Process* Roster::find(int pid) const {
  const auto found = by_pid_.find(pid);
  return found == by_pid_.end() ? nullptr : found->second;
}

void Roster::consider(std::span<const int> pids, double now) {
  now_ = now;
  const std::uint64_t began = start_ticks_ ? *start_ticks_ : ticks_since_boot();
  std::map<int, Family> waiting;
  for (const int pid : pids) {
    if (by_pid_.contains(pid) || waiting.contains(pid)) continue;
    if (auto family = proc_.family(pid)) waiting.emplace(pid, *std::move(family));
  }
  // Parents first, whose numbers are the higher after a wrap-around.
  while (!waiting.empty()) {
    std::vector<decltype(waiting)::node_type> line;
    for (auto next = waiting.begin(); next != waiting.end(); next = waiting.find(line.back().mapped().parent)) {
      line.push_back(waiting.extract(next));
    }
    for (; !line.empty(); line.pop_back()) judge(line.back().key(), std::move(line.back().mapped()));
  }
  start_ticks_ = began;
}

Process* Roster::parent_in(const Family& family) const {
  Process* parent = find(family.parent);
  return parent != nullptr && parent->family.start_ticks <= family.start_ticks ? parent : nullptr;
}

// A child has its parent's session unless it leads its own.
bool Roster::is_orphan(int pid, const Family& family) const {
  const Process* watched = find(membership_.watched());
  if (family.parent == 1)
    return watched == nullptr || watched->family.parent != 1 || watched->family.session != family.session;
  if (family.session == pid) return false;
  if (const Process* parent = find(family.parent)) return parent->family.session != family.session;
  const auto stranger = strangers_.find(family.parent);
  return stranger != strangers_.end() && stranger->second.session != family.session;
}

void Roster::judge(int pid, Family family) {
  if (by_pid_.contains(pid)) return;
  // Its parent may have ended this moment.
  if (!by_pid_.contains(family.parent) && !strangers_.contains(family.parent))
    family = proc_.family(pid).value_or(family);
  const Process* parent = parent_in(family);
  const Standing above = parent != nullptr ? parent->standing : Standing{};
  const Standing standing = membership_.judge(pid, family, above);
  const auto known = strangers_.find(pid);
  const bool is_new = start_ticks_ && family.start_ticks >= *start_ticks_ &&
                      (known == strangers_.end() || known->second.start_ticks != family.start_ticks);
  const bool may_be_ours = (membership_.levels() & ~standing.children & kTree) != 0 && !standing.is_helper;
  if (is_new && may_be_ours && is_orphan(pid, family)) strays_.push_back(pid);

  if ((standing.children | above.children) != 0 || standing.is_helper) {
    enter(pid, std::move(family), standing, true);
    return;
  }
  strangers_[pid] = {family.parent, family.session, family.start_ticks, cpu_time_of(pid).value_or(CpuTime{})};
  if (is_new && !family.kernel_thread && (membership_.levels() & ~kTree) != 0) young_.push_back({pid, now_, now_});
}

void Roster::reconsider(double now, bool only_young) {
  std::vector<int> pids;
  const bool may_join = (membership_.levels() & ~kTree) != 0;
  // One that has not run has not changed.
  const auto is_gone = [&](const auto& entry) {
    const auto cpu = cpu_time_of(entry.first);
    if (may_join && cpu && *cpu != entry.second.cpu) pids.push_back(entry.first);
    return !cpu;
  };
  if (!only_young) std::erase_if(strangers_, is_gone);
  for (Young& young : young_) {
    if (young.due_at > now) continue;
    const auto stranger = strangers_.find(young.pid);
    const bool is_done = stranger == strangers_.end() || is_gone(*stranger) || now - young.seen_at > kYouthSeconds;
    young.due_at = now + (now - young.seen_at) / 2;
    if (is_done) young.pid = 0;
  }
  std::erase_if(young_, [](const Young& young) { return young.pid == 0; });
  if (!pids.empty()) consider(pids, now);
}

Process* Roster::follow(int pid) {
  if (Process* known = find(pid)) return known;
  auto family = proc_.family(pid);
  if (!family) return nullptr;
  const Process* parent = parent_in(*family);
  const Standing standing = membership_.judge(pid, *family, parent != nullptr ? parent->standing : Standing{});
  return enter(pid, *std::move(family), standing, (standing.children & kAnyLevel) != 0);
}

void Roster::adopt(int pid) {
  const Standing tree{.children = kTree};
  // With the children that it has had since.
  for (std::vector<int> pids{pid}; !pids.empty();) {
    const int next = pids.back();
    pids.pop_back();
    if (Process* known = find(next)) {
      if ((known->standing.children & kTree) != 0) continue;
      // So far it has counted only at other levels.
      const Counters& booked = known->account.booked();
      totals_.add_cpu(kTree, booked.cpu + booked.reaped_cpu, std::nullopt, true);
      totals_.add_io(kTree, booked.io.value_or(Io{}));
      totals_.leave(*known);
      known->standing = membership_.judge(next, known->family, tree, known->standing);
      totals_.enter(*known);
      link(*known);
      for (const Process* child : known->children) pids.push_back(child->pid);
    } else if (const auto family = proc_.family(next)) {
      enter(next, *family, membership_.judge(next, *family, tree), true);
    }
    for (const auto& [child, stranger] : strangers_) {
      if (stranger.parent == next && stranger.start_ticks >= start_ticks_) pids.push_back(child);
    }
  }
}

Process* Roster::enter(int pid, Family family, const Standing& standing, bool may_count_from_birth) {
  strangers_.erase(pid);
  const auto cpu = cpu_time_of(pid);
  if (!cpu) return nullptr;
  const bool from_birth = may_count_from_birth && start_ticks_ && family.start_ticks >= *start_ticks_;
  const Counters start = from_birth ? Counters{.io = Io{}} : Counters{*cpu, family.reaped_cpu, family.reaped_faults};
  Process& process = *all_.emplace_back(std::make_unique<Process>(proc_, pid, std::move(family), start));
  by_pid_.emplace(pid, &process);
  process.standing = standing;
  process.is_guardian = standing.children != standing.own;
  process.identified_at = now_;
  if (from_birth) process.born_at = now_;
  totals_.enter(process);
  link(process);
  on_entry_(process);
  return &process;
}

void Roster::judge_again(Process& process) {
  Standing above = process.parent != nullptr ? process.parent->standing : Standing{};
  // An orphan takes nothing of this kind from the process that has taken it in.
  above.children &= kJob;
  above.has_helpers = false;
  totals_.leave(process);
  process.standing = membership_.judge(process.pid, process.family, above, process.standing);
  totals_.enter(process);
  process.identified_at = now_;
  link(process);
}

void Roster::set_in_cgroup(Process& process, bool is_in) {
  for (Sets* sets : {&process.standing.own, &process.standing.children})
    *sets = is_in ? *sets | kCgroup : *sets & ~kCgroup;
}

void Roster::set_parent(Process& process, Process* parent) {
  if (process.parent == parent) return;
  if (process.parent != nullptr) process.parent->children.erase(&process);
  process.parent = parent;
  if (parent != nullptr) parent->children.insert(&process);
}

void Roster::link(Process& process) {
  if (process.is_gone) return;
  const Sets levels = process.standing.children & kAnyLevel;
  // Whoever waits for a member learns what it did after its last tick.
  if (levels != 0) follow(process.family.parent);
  Process* parent = parent_in(process.family);
  set_parent(process, parent);
  process.is_orphaned = false;
  if (parent == nullptr || parent->is_guardian || (levels & ~parent->standing.own) == 0) return;
  parent->is_guardian = true;
  on_entry_(*parent);
}

void Roster::remove(Process& process) {
  totals_.leave(process);
  by_pid_.erase(process.pid);
  process.is_gone = true;
  while (!process.children.empty()) {
    Process& child = **process.children.begin();
    child.is_orphaned = true;
    set_parent(child, process.parent);
  }
  set_parent(process, nullptr);
}

void Roster::forget_gone() {
  std::erase_if(all_, [](const auto& process) { return process->is_gone; });
}

bool Roster::lost_other_child(int parent) {
  const auto is_lost = [&](const auto& entry) { return entry.second.parent == parent && !cpu_time_of(entry.first); };
  return std::erase_if(strangers_, is_lost) > 0;
}

}  // namespace gauger::profile::census
