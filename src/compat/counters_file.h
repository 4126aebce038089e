#pragma once

#include <filesystem>
#include <memory>

#include "compat/counters_fields.h"

// dcgm-exporter's counters file: a field, a type and a help text on each line.
namespace gauger::compat {

inline constexpr std::string_view kDefaultCountersFile = "/etc/dcgm-exporter/default-counters.csv";
inline constexpr std::size_t kLongestCountersFile = 1 << 20;

struct Counter {
  // As the file spells it.
  std::string name;
  const CounterField* field = nullptr;
  // Its HELP and TYPE lines.
  std::string heading;
};

struct Counters {
  std::vector<Counter> series;
  // In the order of their names.
  std::vector<Counter> labels;
  // One for each row that is not served as it is written.
  std::vector<std::string> warnings;
};

// Throws an Error that names `source` and the line.
Counters parse_counters(std::string_view text, const std::string& source);

// A counters file that may change. The default set stands in for an empty path, and for a file that dcgm-exporter
// ships while it is absent.
class CountersFile {
 public:
  explicit CountersFile(std::filesystem::path path) : path_(std::move(path)) {}

  // Null if the file is as it was at the last call. Throws an Error once for each bad state of it.
  std::shared_ptr<const Counters> read_if_changed();

 private:
  std::filesystem::path path_;
  std::optional<std::array<std::int64_t, 4>> stamp_;
};

}  // namespace gauger::compat
