#pragma once

#include "model/finding.h"
#include "model/report.h"
#include "settings/zone.h"
#include "wire/object_writer.h"

namespace gauger::wire {

// What a run is known by in a row of `--by run`, unless it is among the report's own fields.
inline constexpr std::array kItemFields{Field::kCluster,   Field::kUser,     Field::kAccount,
                                        Field::kJob,       Field::kJobAlias, Field::kJobName,
                                        Field::kPartition, Field::kQos,      Field::kState};

Record amounts_record(const Bill& bill);
Record fleet_record(const Fleet& fleet);
// The window, the currency and whether it is simulated.
Record heading_record(const Report& report, const settings::Zone& zone);
// The names depend on `by` alone, so an empty row gives a table's header.
Record row_record(const std::vector<Field>& by, const ReportRow& row, const settings::Zone& zone);
// A row, and then `for_month`.
Record adjustment_record(const std::vector<Field>& by, const Adjustment& adjustment, const settings::Zone& zone);

void write_report(ObjectWriter& writer, const Report& report, const settings::Zone& zone);
std::string report_json(const Report& report, const settings::Zone& zone);
std::string card_json(const JobCard& card, const settings::Zone& zone, const std::vector<Finding>& findings = {});

}  // namespace gauger::wire
