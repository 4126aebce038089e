#pragma once

#include <functional>

#include "profile/rates.h"
#include "profile/summary.h"

namespace gauger::profile::made_up {

inline constexpr double kMiB = 0x1p20;
inline constexpr double kGiB = 0x1p30;

// A quantity by the time at which a row's stretch starts.
struct Course {
  Course(double constant) : at([constant](double) { return constant; }) {}
  template <std::invocable<double> Function>
  Course(const Function& function) : at(function) {}

  std::function<double(double)> at;
};

// `before` until `time`, and `after` from then on.
inline Course switching(double time, double before, double after) {
  return [=](double now) { return now < time ? before : after; };
}

// A node whose sampler ticks once a second.
class Machine {
 public:
  explicit Machine(int cpus = 64, const std::string& name = "a", Level level = Level::kProcess);

  // A name that starts with a dot is of the level.
  Machine& gauge(const std::string& name, const Course& value);
  Machine& counter(const std::string& name, const Course& rate);
  Machine& cpu(const Course& all, const Course& busiest, double processes = 1);
  Machine& writes(const Course& bytes, const Course& calls);
  Machine& reads(const Course& bytes, const Course& calls);
  // The level has a process on it if it has memory there.
  Machine& gpu(const Course& utilization, const Course& bytes, double size = 80 * kGiB);

  // A row at each of the times. Those in `marks` are out of turn.
  Recording at(std::vector<double> ticks, const std::vector<double>& marks = {}) const;
  Recording lasting(double seconds) const { return at(seconds_from(0, seconds)); }
  static std::vector<double> seconds_from(double first, double last);

  Description description;

 private:
  Machine& add(const std::string& name, Column::Kind kind, const Course& course);

  Level level_;
  std::vector<Course> courses_;
};

Summary summary_of(const Profile& profile, const std::vector<Window>& windows = {{}});
std::vector<double> column(const Table& table, const std::string& name);

}  // namespace gauger::profile::made_up
