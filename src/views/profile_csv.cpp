#include "views/profile_csv.h"

#include "profile/json_writer.h"
#include "views/report_csv.h"

namespace gauger::views {

std::string rates_csv(const profile::Table& rates) {
  std::string text;
  const std::size_t width = rates.columns.size();
  const auto end_cell = [&](std::size_t place) { text += (place + 1) % width == 0 ? '\n' : ','; };
  for (std::size_t place = 0; place < width; ++place) {
    text += csv_cell(rates.columns[place]);
    end_cell(place);
  }
  for (std::size_t place = 0; place < rates.cells.size(); ++place) {
    if (std::isfinite(rates.cells[place])) profile::append_number(text, rates.cells[place]);
    end_cell(place);
  }
  return text;
}

}  // namespace gauger::views
