#pragma once

#include <map>

#include "imports/timeline.h"
#include "model/field.h"

namespace gauger::imports {

// Where a table has each field.
struct CsvColumns {
  // The fields of a run that it has, but for its key.
  std::vector<std::pair<Field, std::size_t>> names;
  Column run, node, state, model, gpus, milli;
  TimeColumns times;
  // The seconds in 1 of the duration, if its column's name tells.
  std::optional<double> duration_unit;
  ColumnUses uses;
};

// What `--map` says.
class CsvMap {
 public:
  // Each entry is `field=column`, or `field=` to leave a field out. Throws UsageError.
  explicit CsvMap(const std::vector<std::string>& entries);

  // Those that it may read, as `plain_name` gives them.
  std::vector<std::string> column_names() const;

  // Throws an Error that starts with `source` if a column is missing or in doubt.
  CsvColumns find_in(const Layout& layout, const std::string& source) const;

 private:
  Column find(std::string_view field, const Layout& layout, const std::string& source) const;
  Column find_unmapped(std::string_view field, const Layout& layout, const std::string& source) const;
  bool is_mapped(std::string_view column) const;

  std::map<std::string, std::string, std::less<>> columns_;
};

}  // namespace gauger::imports
