#pragma once

#include "model/report.h"
#include "settings/zone.h"
#include "wire/record.h"

namespace gauger::views {

// Anybody's words as one cell, which a spreadsheet does not run.
std::string csv_cell(std::string_view text);
// Unknown is an empty cell.
std::string csv_value(const wire::Value& value);

// A header and the rows, with the JSON's names and no total, so that each column can be summed. Unknown is empty.
std::string report_csv(const Report& report, const settings::Zone& zone);

}  // namespace gauger::views
