#include "profile/census_notes.h"

#include "base/text.h"

namespace gauger::profile::census {
namespace {

constexpr std::string_view kLowerBound = "CPU time at the process level is a lower bound: ";

std::string name_of(const Process& process) {
  return quote(process.family.name) + " (" + std::to_string(process.pid) + ")";
}

}  // namespace

void Notes::children_are_discarded(const Process& parent) {
  if (!is_first("cpu")) return;
  notify_(std::string(kLowerBound) + name_of(parent) +
          " ignores SIGCHLD, so the kernel keeps no figures of its children");
}

void Notes::an_end_was_missed() {
  if (is_first("cpu"))
    notify_(std::string(kLowerBound) + "a process ended, and what it did after its last sample is not known");
}

void Notes::io_is_refused(const Process& process) {
  for (const Level level : kLevels) {
    if ((process.standing.own & kAnyLevel & set_of(level)) == 0 || !is_first("io", level)) continue;
    notify_("Some I/O at the " + std::string(to_string(level)) + " level is unavailable: that of " + name_of(process) +
            " cannot be read");
  }
}

void Notes::pss_is_refused(Level level) {
  if (is_first("pss", level)) {
    notify_("Some PSS at the " + std::string(to_string(level)) +
            " level is unavailable: a process's maps cannot be read");
  }
}

void Notes::processes_are_hidden() {
  notify_("The view is partial: /proc is mounted with hidepid, which hides other users' and setuid processes");
}

}  // namespace gauger::profile::census
