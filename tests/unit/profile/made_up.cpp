#include "made_up.h"

#include <numeric>
#include <stdexcept>

namespace gauger::profile::made_up {

Machine::Machine(int cpus, const std::string& name, Level level) : level_(level) {
  description.node = name;
  description.interval = std::chrono::seconds{1};
  description.affinity.resize(cpus);
  std::iota(description.affinity.begin(), description.affinity.end(), 0);
  description.system_cpus = cpus;
  description.levels[level] = {static_cast<double>(cpus), std::uint64_t{100} << 30};
}

Machine& Machine::add(const std::string& name, Column::Kind kind, const Course& course) {
  description.columns.push_back({name.starts_with('.') ? std::string(to_string(level_)) + name : name, kind});
  courses_.push_back(course);
  return *this;
}

Machine& Machine::gauge(const std::string& name, const Course& value) { return add(name, Column::Kind::kGauge, value); }

Machine& Machine::counter(const std::string& name, const Course& rate) {
  return add(name, Column::Kind::kCounter, rate);
}

Machine& Machine::cpu(const Course& all, const Course& busiest, double processes) {
  return counter(".cpu_seconds", all).counter(".busiest_cpu_seconds", busiest).gauge(".count", processes);
}

Machine& Machine::writes(const Course& bytes, const Course& calls) {
  return counter(".written_bytes", bytes)
      .counter(".write_calls", calls)
      .counter(".read_bytes", 0)
      .counter(".read_calls", 0);
}

Machine& Machine::reads(const Course& bytes, const Course& calls) {
  return counter(".read_bytes", bytes)
      .counter(".read_calls", calls)
      .counter(".written_bytes", 0)
      .counter(".write_calls", 0);
}

Machine& Machine::gpu(const Course& utilization, const Course& bytes, double size) {
  const int index = static_cast<int>(description.devices.size());
  const std::string name = ".gpu" + std::to_string(index);
  description.devices.push_back({"uuid", index, "nvidia", "H100", static_cast<std::uint64_t>(size)});
  gauge(name + ".count", [bytes](double time) { return bytes.at(time) > 0 ? 1.0 : 0.0; });
  return gauge(name + ".utilization_ratio", utilization)
      .gauge(name + ".memory_bytes", bytes)
      .gauge(name + ".memory_busy_ratio", 0.25);
}

std::vector<double> Machine::seconds_from(double first, double last) {
  std::vector<double> times(static_cast<std::size_t>(last - first) + 1);
  std::iota(times.begin(), times.end(), first);
  return times;
}

Recording Machine::at(std::vector<double> ticks, const std::vector<double>& marks) const {
  ticks.insert(ticks.end(), marks.begin(), marks.end());
  std::ranges::sort(ticks);
  Recording recording;
  recording.describe(description);
  std::vector<double> sums(courses_.size());
  Row row{.monotonic = ticks.front()};
  for (const double time : ticks) {
    row.values.clear();
    for (std::size_t index = 0; index < courses_.size(); ++index) {
      const double value = courses_[index].at(row.monotonic);
      if (is_known(value)) sums[index] += value * (time - row.monotonic);
      const bool is_counter = description.columns[index].kind == Column::Kind::kCounter;
      row.values.push_back(is_counter && is_known(value) ? sums[index] : value);
    }
    ++(std::ranges::count(marks, time) > 0 ? row.marks : row.ticks);
    row.monotonic = time;
    recording.add(row);
  }
  return recording;
}

Summary summary_of(const Profile& profile, const std::vector<Window>& windows) {
  return summarize(profile, profile.front().description().levels.begin()->first, windows, {});
}

std::vector<double> column(const Table& table, const std::string& name) {
  const auto found = std::ranges::find(table.columns, name);
  if (found == table.columns.end()) throw std::out_of_range(name);
  std::vector<double> values;
  for (auto index = static_cast<std::size_t>(found - table.columns.begin()); index < table.cells.size();
       index += table.columns.size()) {
    values.push_back(table.cells[index]);
  }
  return values;
}

}  // namespace gauger::profile::made_up
