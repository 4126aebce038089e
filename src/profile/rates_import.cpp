#include <set>

#include "base/error.h"
#include "base/text.h"
#include "profile/rates.h"
#include "profile/rates_columns.h"
#include "profile/recording_merge.h"

namespace gauger::profile {
namespace {

// One level's table in the order of time, without the rows that have none.
class SortedTable {
 public:
  SortedTable(Level level, const Table& table) : table_(&table) {
    for (std::size_t index = 0; index < table.columns.size(); ++index) indexes_.emplace(table.columns[index], index);
    if (table.cells.empty()) return;
    const std::string whose = "the data of the level " + quote(to_string(level));
    if (!has("time")) throw Error(whose + " has no column 'time'");
    if (table.cells.size() % table.columns.size() != 0) throw Error(whose + " has a row that is cut short");
    for (std::size_t start = 0; start < table.cells.size(); start += table.columns.size()) {
      const double time = table.cells[start + indexes_.at("time")];
      if (std::isfinite(time)) rows_.insert_or_assign(time, start);
    }
  }

  bool has(const std::string& name) const { return indexes_.contains(name); }
  const std::vector<std::string>& names() const { return table_->columns; }
  std::vector<double> times() const { return values("time"); }
  std::vector<double> values(const std::string& name) const {
    std::vector<double> result;
    result.reserve(rows_.size());
    const std::size_t index = rows_.empty() ? 0 : indexes_.at(name);
    for (const auto& [time, start] : rows_) result.push_back(table_->cells[start + index]);
    return result;
  }
  // How many of `name_0`, `name_1` and so on it has.
  std::size_t count(std::string_view name) const {
    std::size_t number = 0;
    while (has(numbered(name, number))) ++number;
    return number;
  }

 private:
  const Table* table_;
  std::map<std::string, std::size_t> indexes_;
  std::map<double, std::size_t> rows_;
};

double usual_step(const std::vector<double>& times) {
  std::vector<double> steps;
  for (std::size_t index = 1; index < times.size(); ++index) steps.push_back(times[index] - times[index - 1]);
  if (steps.empty()) return 0;
  const auto middle = steps.begin() + std::ssize(steps) / 2;
  std::ranges::nth_element(steps, middle);
  return *middle;
}

// Whether a user's collector of this name would be taken for one of ours.
bool is_our_prefix(std::string_view name) {
  const auto is_named = [&](Level level) { return name == to_string(level); };
  return name.empty() || name == "network" || std::ranges::any_of(kLevels, is_named) ||
         (name.starts_with("gpu") && parse_number<unsigned>(name.substr(3)));
}

class Importer {
 public:
  Importer(Description description, const std::map<Level, Table>& rates) : description_(std::move(description)) {
    for (const auto& [level, table] : rates) tables_.emplace(level, SortedTable(level, table));
    complete_description();
    for (const auto& [level, table] : tables_) {
      const std::vector<double> own = table.times();
      times_.insert(times_.end(), own.begin(), own.end());
    }
    std::ranges::sort(times_);
    times_.erase(std::ranges::unique(times_).begin(), times_.end());
    // The first row has rates too, so one before it gives the counters a start.
    if (!times_.empty()) times_.insert(times_.begin(), times_.front() - in_seconds(description_.interval));
    for (const auto& [level, table] : tables_) import_level(level, table);
  }

  Recording recording() const {
    // The tables are in memory already, and an export should give them back whole.
    Recording result(std::numeric_limits<std::size_t>::max());
    result.describe(description_);
    Row row;
    for (std::size_t index = 0; index < times_.size(); ++index) {
      const double step = times_[index] - row.monotonic;
      if (index == 1 || (index > 1 && step >= asked_interval_ / 2)) {
        ++row.ticks;
        if (index > 1) row.missed += std::llround(std::clamp(step / asked_interval_ - 1, 0.0, 1e9));
      }
      row.time = row.monotonic = times_[index];
      // As a mark, it keeps its place in a table however uneven the times are.
      row.marks = static_cast<std::int64_t>(index);
      row.values.clear();
      for (const std::vector<double>& column : values_) row.values.push_back(column[index]);
      result.add(row);
    }
    if (has_bridged_) result.note("Where the file lacks a rate, the next one that it has is assumed.");
    return result;
  }

 private:
  void complete_description() {
    description_.columns.clear();
    std::erase_if(description_.levels, [&](const auto& entry) { return !tables_.contains(entry.first); });
    double step = 0;
    for (const auto& [level, table] : tables_) {
      step = std::max(step, usual_step(table.times()));
      const std::size_t cpus = table.count("cpu_util");
      if (level == Level::kSystem && cpus > 0) description_.system_cpus = static_cast<int>(cpus);
      if (level != Level::kSystem && description_.affinity.empty()) {
        const auto given = description_.levels.find(level);
        const bool is_given = given != description_.levels.end() && given->second.cpus > 0;
        for (std::size_t cpu = 0; cpu < cpus && !is_given; ++cpu)
          description_.affinity.push_back(static_cast<int>(cpu));
      }
      for (const RateColumn& column : kDeviceRates) {
        const std::size_t least = table.has(std::string(column.name) + "_avg") ? 1 : 0;
        while (description_.devices.size() < std::max(least, table.count(column.name))) {
          description_.devices.push_back({.index = static_cast<int>(description_.devices.size())});
        }
      }
    }
    for (const auto& [level, table] : tables_) {
      Capacity& capacity = description_.levels[level];
      if (capacity.cpus <= 0) capacity.cpus = cpus_in_full(description_, level);
    }
    // A monitor that could not keep its rate would otherwise have nothing but gaps.
    asked_interval_ = in_seconds(description_.interval);
    if (step > 2 * asked_interval_) description_.interval = Duration{std::llround(std::min(step, 86'400.0) * 1000)};
    if (description_.interval <= Duration::zero()) description_.interval = std::chrono::seconds{1};
    if (asked_interval_ <= 0) asked_interval_ = in_seconds(description_.interval);
  }

  void import_level(Level level, const SortedTable& table) {
    constexpr auto kCounter = Column::Kind::kCounter;
    constexpr auto kGauge = Column::Kind::kGauge;
    std::set<std::string> taken{"time", "cell_index"};
    const auto take = [&](std::string_view name, const std::string& column, Column::Kind kind, double scale) {
      taken.emplace(name);
      add_column(table, std::string(name), {column, kind}, scale);
    };
    const auto skip_aggregates = [&](std::string_view name) {
      for (const std::string_view end : {"_avg", "_min", "_max"}) taken.insert(std::string(name).append(end));
    };

    take("cpu_util_avg", column_of(level, "cpu_seconds"), kCounter, 100 / cpus_in_full(description_, level));
    skip_aggregates("cpu_util");
    for (std::size_t cpu = 0, cpus = table.count("cpu_util"); cpu < cpus; ++cpu) {
      taken.insert(numbered("cpu_util", cpu));
      if (level != Level::kSystem) continue;
      take(numbered("cpu_util", cpu), "system.cpu" + std::to_string(cpu) + ".cpu_seconds", kCounter, 100);
    }
    take("memory", memory_column(level), kGauge, 1 / kGibibyte);
    take("pss", column_of(level, "pss_bytes"), kGauge, 1 / kGibibyte);
    for (const RateColumn& rate : kIoRates) take(rate.name, column_of(level, rate.source), kCounter, 1);
    for (const RateColumn& rate : kNetworkRates) take(rate.name, std::string(rate.source), kCounter, 1);
    for (std::size_t device = 0; device < description_.devices.size(); ++device) {
      for (const RateColumn& rate : kDeviceRates) {
        // JUmPER's tables of several nodes have only the mean.
        const bool has_each = table.has(numbered(rate.name, 0));
        take(has_each ? numbered(rate.name, device) : std::string(rate.name) + "_avg",
             column_of(level, device, rate.source), kGauge, rate.scale);
        skip_aggregates(rate.name);
      }
      take(numbered("gpu_power", device), column_of(device, "power_watts"), kGauge, 1);
      if (table.has("gpu_power_0")) taken.insert("gpu_power_avg");
    }
    for (const std::string& name : table.names()) {
      if (taken.insert(name).second) add_extra(level, table, name);
    }
  }

  // As a user's gauge, named so that `rates_of` gives the name back.
  void add_extra(Level level, const SortedTable& table, const std::string& name) {
    std::string column = name;
    const std::size_t end = name.find_first_of("_.");
    if (end != std::string::npos && !is_our_prefix(name.substr(0, end))) {
      column[end] = '.';
    } else {
      std::ranges::replace(column, '.', '_');
      if (is_our_prefix(column)) column += '_';
    }
    const std::string collector = column.substr(0, column.find('.'));
    if (std::ranges::count(description_.own_collectors, collector) == 0)
      description_.own_collectors.push_back(collector);
    add_column(table, name, {names_.contains(column) ? stand_in_column(level, column) : column}, 1);
  }

  // Each of the table's rows stands for the time since the one before it.
  void add_column(const SortedTable& table, const std::string& name, const Column& column, double scale) {
    if (!table.has(name) || !names_.insert(column.name).second) return;
    const std::vector<double> own_times = table.times();
    const std::vector<double> rates = table.values(name);
    const bool is_counter = column.kind == Column::Kind::kCounter;
    std::vector<double> values(times_.size(), kUnknown);
    std::size_t own = 0;
    std::optional<std::size_t> last_known;
    for (std::size_t index = 1; index < times_.size(); ++index) {
      while (own < own_times.size() && own_times[own] < times_[index]) ++own;
      if (own == own_times.size()) break;
      const double value = rates[own] / scale;
      const bool is_in_gap = own_times[own] - times_[index] > longest_step(in_seconds(description_.interval));
      if (!std::isfinite(value) || is_in_gap) continue;
      values[index] = value;
      if (!is_counter) continue;
      if (!last_known) values[*(last_known = index - 1)] = 0;
      has_bridged_ |= *last_known != index - 1;
      values[index] = values[*last_known] + std::max(0.0, value) * (times_[index] - times_[*last_known]);
      last_known = index;
    }
    description_.columns.push_back(column);
    values_.push_back(std::move(values));
  }

  Description description_;
  std::map<Level, SortedTable> tables_;
  double asked_interval_ = 0;
  std::vector<double> times_;
  std::set<std::string> names_;
  std::vector<std::vector<double>> values_;
  bool has_bridged_ = false;
};

}  // namespace

Recording recording_of(Description description, const std::map<Level, Table>& rates) {
  return Importer(std::move(description), rates).recording();
}

}  // namespace gauger::profile
