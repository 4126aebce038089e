#pragma once

#include <random>

#include "unit/ledger/books.h"

namespace gauger::test {

// What really happened: somebody held so much for so long.
struct Truth {
  std::map<Field, std::string> labels;
  Interval time;
  Share share = 0;
};

// Three random days on one node, played to the real engine and ledger and, apart from them, noted as plain facts.
// It has whole, shared and sliced devices, a scheduler that answers late, users without one, a device that fails,
// agents that are off or paused, and dumps that overlap all of it.
class History {
 public:
  static constexpr Interval kTime{kStart, kStart + 3 * kDay};

  explicit History(unsigned seed);

  Seconds between(Seconds least, Seconds most) { return std::uniform_int_distribution(least, most)(random_); }
  bool one_in(int count) { return between(1, count) == 1; }

  Books books{kInterval};
  std::vector<Truth> holdings;
  // Of the whole node. The times in which the one device that fails was down, and those in which an agent watched.
  std::vector<Truth> down;
  std::vector<Truth> capacity;
  // Use, be it within a share or burst, on the device without a scheduler.
  std::vector<Truth> busy;

 private:
  static constexpr Seconds kInterval = 2 * kMinute;

  struct Job {
    Allocation record;
    // Of the physical device.
    Share share = 0;
    int pid = 0;
    // On a node that no agent watches.
    bool has_second_node = false;
  };

  void plan_jobs(const std::string& uuid, Share granted, Share fraction);
  void show_jobs();
  void shuffle_users();
  void watch_one_interval();
  void sit_out();
  void import_dump();
  void note_user(int pid, Interval time, Share share, std::vector<Truth>& list) const;

  std::mt19937 random_;
  std::vector<Job> jobs_;
  // The processes on the device without a scheduler, by PID, with their users' shares in the last interval.
  std::map<int, Share> users_;
  int last_pid_ = 0;
};

}  // namespace gauger::test
