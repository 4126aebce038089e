#pragma once

#include "profile/census_roster.h"

namespace gauger::profile::census {

// What a tick must find out.
struct Need {
  double now = 0;
  // Nothing may be put off.
  bool everything = false;
  // The I/O collector is on, and due.
  bool io_is_on = false;
  bool io = false;
  // False at the ticks that come sooner than a crowd of sleepers is looked at again.
  bool sleepers = true;
  // When a number was last found used and given up, perhaps by a child that no tick saw.
  double missed_birth_at = 0;
  // As in `Tick`.
  CpuTime reaped_cpu{};
};

// Reads the files of a process, and only those that can have changed in a way that matters.
class Reader {
 public:
  Reader(const Proc& proc, Roster& roster, Totals& totals, int watched);

  // Whether what was put off when it last ran is due now.
  static bool is_overdue(const Process& process, const Need& need);

  // Brings its `reading`, its memory and its family up to date. False if it is gone.
  bool read(Process& process, const Need& need);

 private:
  bool wants_family(const Process& process, const Need& need) const;
  bool wants_io(const Process& process, const Need& need) const;

  void read_io(Process& process, bool is_running);
  void take_family(Process& process, Family family, const Need& need);

  const Proc& proc_;
  Roster& roster_;
  Totals& totals_;
  int watched_;
  int self_;
  ProcessFiles::Buffer buffer_{};
};

}  // namespace gauger::profile::census
