#pragma once

#include "profile/samples.h"

// The names of columns, for those who read them.
namespace gauger::profile {

inline constexpr double kMebibyte = 0x1p20;
inline constexpr double kGibibyte = 0x1p30;

inline std::string column_of(Level level, std::string_view name) {
  return std::string(to_string(level)).append(".").append(name);
}
// Of a whole device.
inline std::string column_of(std::size_t device, std::string_view name) {
  return ("gpu" + std::to_string(device)).append(".").append(name);
}
inline std::string column_of(Level level, std::size_t device, std::string_view name) {
  return column_of(level, column_of(device, name));
}
inline std::string memory_column(Level level) {
  return column_of(level, level == Level::kSystem ? "memory_bytes" : "rss_bytes");
}

// JUmPER's files can have other values in a user's column at each level. This one then stands in for `name`.
inline std::string stand_in_column(Level level, std::string_view name) {
  return std::string(to_string(level)).append(":").append(name);
}

// Those of the user's collectors.
inline std::vector<Column> own_columns(const Description& description) {
  std::vector<Column> columns;
  for (const Column& column : description.columns) {
    const std::string collector = column.name.substr(0, column.name.find('.'));
    if (std::ranges::count(description.own_collectors, collector) > 0) columns.push_back(column);
  }
  return columns;
}

}  // namespace gauger::profile
