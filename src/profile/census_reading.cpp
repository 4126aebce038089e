#include "profile/census_reading.h"

#include <unistd.h>

#include <cerrno>

namespace gauger::profile::census {
namespace {

// `stat` costs as much as the rest together, and says nothing new of a process that has no children.
constexpr double kFamilySeconds = 1;
constexpr double kFamilySecondsWithoutBirths = 5;
// It takes CPU time to map pages and to make calls, so with less than this a process's files have hardly changed.
constexpr CpuTime kLeastCpuForFiles = std::chrono::microseconds{100};
constexpr double kFilesSeconds = 0.5;
// For so long after its birth it may exec, and after a child's end it may have more.
constexpr double kEventfulSeconds = 2;
constexpr double kIdentitySeconds = 30;

bool family_is_overdue(const Process& process, const Need& need) {
  const double patience = need.missed_birth_at >= process.family_read_at ? kFamilySeconds : kFamilySecondsWithoutBirths;
  return process.family_is_stale && (need.everything || need.now - process.family_read_at >= patience);
}

bool memory_is_overdue(const Process& process, const Need& need) {
  return process.needs_memory ||
         (process.memory_is_stale && (process.clock - process.clock_at_memory >= kLeastCpuForFiles ||
                                      need.now - process.memory_read_at >= kFilesSeconds));
}

// What was told is older than `rounded`, so each is at most the truth, and a child that was reaped between the two is
// made exact by the next telling. More than the rounding can hide is not of this process.
CpuTime refine_reaped(CpuTime rounded, CpuTime told, CpuTime before) {
  return std::max({rounded, before, told <= rounded + host::reaped_cpu_rounding() ? told : CpuTime{}});
}

}  // namespace

Reader::Reader(const Proc& proc, Roster& roster, Totals& totals, int watched)
    : proc_(proc), roster_(roster), totals_(totals), watched_(watched), self_(::getpid()) {}

bool Reader::is_overdue(const Process& process, const Need& need) {
  return process.needs_family || (process.io_is_stale && need.io) || memory_is_overdue(process, need) ||
         family_is_overdue(process, need);
}

bool Reader::wants_family(const Process& process, const Need& need) const {
  if (process.needs_family || family_is_overdue(process, need)) return true;
  const bool is_eventful = need.now - std::max(process.born_at, process.reaped_at) < kEventfulSeconds;
  return process.family_is_stale && (!process.children.empty() || is_eventful || process.pid == watched_);
}

bool Reader::wants_io(const Process& process, const Need& need) const {
  if (!need.io_is_on || (process.pid == self_ && process.pid != watched_)) return false;
  // Another's I/O matters only to take it off a member's, when that has waited for it.
  const bool has_member_above = process.parent != nullptr && (process.parent->standing.children & kAnyLevel) != 0;
  return (process.standing.children & kAnyLevel) != 0 || process.standing.is_helper || has_member_above;
}

void Reader::read_io(Process& process, bool is_running) {
  process.reading.io = host::parse_io(process.files.read(ProcessFiles::kIo, buffer_, is_running));
  process.io_is_refused = !process.reading.io && errno != ESRCH;
  process.io_is_stale = false;
}

bool Reader::read(Process& process, const Need& need) {
  const bool is_running = process.ran_at == need.now || process.pid == watched_;
  bool with_family = wants_family(process, need);
  // Its files wait. If the number has a new owner whose clock is so near by chance, that little is booked in error.
  if (!with_family && process.standing.is_member() && process.memory_is_stale && process.clock >= process.reading.cpu &&
      !memory_is_overdue(process, need)) {
    process.reading.cpu = process.clock;
    return true;
  }

  // The clock answers for whoever has the number now. A file that was open before does not.
  bool is_confirmed = process.pid == self_;

  // `io` comes before `stat`, so that a child in the first is in the second too.
  if (!wants_io(process, need)) {
    process.io_is_stale = false;
  } else if (with_family || (process.io_is_stale && need.io)) {
    const bool was_open = process.files.is_kept(ProcessFiles::kIo);
    read_io(process, is_running);
    is_confirmed |= was_open && process.reading.io;
  }

  std::optional<std::int64_t> pages;
  if (!process.standing.is_member()) {
    process.memory_is_stale = process.needs_memory = false;
  } else if (with_family || !is_confirmed || memory_is_overdue(process, need)) {
    const bool was_open = process.files.is_kept(ProcessFiles::kStatm);
    pages = host::parse_resident_pages(process.files.read(ProcessFiles::kStatm, buffer_, is_running));
    if (!pages && errno == ESRCH) return false;
    is_confirmed = was_open && pages;
    process.memory_is_stale = process.needs_memory = false;
    process.clock_at_memory = process.clock;
    process.memory_read_at = need.now;
    with_family |= pages == 0;
  }
  if (with_family || !is_confirmed) {
    auto family = host::parse_family(process.files.read(ProcessFiles::kStat, buffer_, is_running));
    // `hidepid` can hide a process that still lives.
    if (!family && (errno == ESRCH || !cpu_time_of(process.pid))) return false;
    if (family && family->start_ticks != process.family.start_ticks) return false;
    if (family) take_family(process, *std::move(family), need);
  }

  if (pages == 0 && process.family.zombie && !process.family.ended())
    pages = proc_.resident_pages_by_thread(process.pid);
  if (pages) totals_.set_resident_pages(process, *pages);
  process.reading.cpu = process.clock;
  return true;
}

void Reader::take_family(Process& process, Family family, const Need& need) {
  // The kernel shows no parent while it takes a process away.
  if (family.being_reaped) family.parent = process.family.parent;
  if (process.pid == watched_) {
    family.reaped_cpu = refine_reaped(family.reaped_cpu, need.reaped_cpu, process.reading.reaped_cpu);
  }
  const bool has_new_program =
      family.stack_address != process.family.stack_address || family.name != process.family.name;
  const bool has_new_parent =
      family.parent != process.family.parent || process.is_orphaned || process.parent == nullptr;
  const bool has_reaped =
      family.reaped_faults != process.reading.reaped_faults || family.reaped_cpu != process.reading.reaped_cpu;
  const bool has_ended = family.ended() != process.family.ended();

  if (has_ended) totals_.leave(process);
  process.family = std::move(family);
  if (has_ended) totals_.enter(process);
  process.reading.reaped_cpu = process.family.reaped_cpu;
  process.reading.reaped_faults = process.family.reaped_faults;
  process.family_read_at = need.now;
  process.family_is_stale = process.needs_family = false;
  if (has_reaped) process.reaped_at = need.now;
  if (process.is_guardian && need.io_is_on && (has_reaped || !process.reading.reaped_io)) {
    process.reading.reaped_io = proc_.reaped_io(process.pid);
  }

  if (has_new_parent) roster_.link(process);
  if (!process.family.zombie && (has_new_program || need.now - process.identified_at > kIdentitySeconds)) {
    roster_.judge_again(process);
  }
}

}  // namespace gauger::profile::census
