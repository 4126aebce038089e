#include <gmock/gmock.h>

#include "views/figures.h"
#include "views/report_csv.h"
#include "views/report_text.h"
#include "views/table.h"

namespace gauger::views {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr DeviceTime kDeviceHour = kWhole * kHour;

Report report_for(const std::string& user, const Amounts& amounts = {.allocated = 2 * kDeviceHour}) {
  return {.window = Interval{0, kDay}, .by = {Field::kUser}, .total = {amounts}, .rows = {{{user}, {amounts}}}};
}

std::string csv_row_for(const std::string& user) {
  const std::string text = report_csv(report_for(user), settings::Zone("UTC"));
  return text.substr(text.find('\n') + 1);
}

TEST(Table, AlignsWideLettersDefusesControlsAndDropsEmptyColumns) {
  Table table;
  table.add_text_column("USER");
  table.add_text_column("UNUSED");
  table.add_number_column("N");
  table.add_row({"张三丰", "", "1"});
  table.add_row({"\x1b[J", "", "100"});
  EXPECT_EQ(table.render(), "USER      N\n张三丰    1\n\\x1b[J  100\n");
}

TEST(Figures, NeverRoundSomethingToNothing) {
  EXPECT_EQ(decimal(1234567.891), "1,234,567.89");
  EXPECT_EQ(decimal(999.999), "1,000.00");
  EXPECT_EQ(decimal(0), "0.00");
  EXPECT_EQ(decimal(1.0 / 3600), "0.0003");
  EXPECT_EQ(decimal(0.00004), "<0.0001");
  EXPECT_EQ(decimal(-123456.789), "-123,456.79");
  EXPECT_EQ(decimal(-1.0 / 3600), "-0.0003");
  EXPECT_EQ(decimal(std::nullopt), "N/A");
  EXPECT_EQ(percent(0.005), "<1%");
  EXPECT_EQ(size(4096), "<1 MiB");
  EXPECT_EQ(size(3ULL << 29), "1.5 GiB");
}

TEST(ReportText, ShowsUnmeasuredTimeAsNeitherUsedNorIdle) {
  const std::string text = report_text(report_for("u1"), settings::Zone("+01:00"));
  EXPECT_THAT(text, StartsWith("Device-hours from 1970-01-01T01:00:00+01:00 to 1970-01-02T01:00:00+01:00"));
  EXPECT_THAT(text, HasSubstr("USER  ALLOCATED  UNMEASURED\nu1         2.00        2.00\n"));

  Report mixed = report_for("u1");
  mixed.total.amounts += {.allocated = kDeviceHour, .used = kDeviceHour};
  EXPECT_THAT(report_text(mixed, settings::Zone("UTC")), HasSubstr("u1         2.00   N/A   N/A        2.00  N/A\n"));
}

TEST(ReportText, SaysHowMuchTheCostLeavesOut) {
  Report report = report_for("u1", {.allocated = 2 * kDeviceHour, .used = 2 * kDeviceHour});
  report.total.priced = kDeviceHour / 2;
  EXPECT_THAT(report_text(report, settings::Zone("UTC")), HasSubstr("1.50 hours had no price, so the cost covers"));
}

TEST(ReportCsv, ANameIsNeverAFormulaOrASecondCell) {
  EXPECT_THAT(csv_row_for("u1"), StartsWith("u1,2,0,0,2,,"));
  EXPECT_THAT(csv_row_for(""), StartsWith(",2,"));
  EXPECT_THAT(csv_row_for("=1+1"), StartsWith("'=1+1,"));
  EXPECT_THAT(csv_row_for(" @SUM(A1)"), StartsWith("' @SUM(A1),"));
  EXPECT_THAT(csv_row_for("a;=1"), StartsWith("\"a;=1\","));
  EXPECT_THAT(csv_row_for("a,\"b\"\nc\x1b"), StartsWith("\"a,\"\"b\"\"\nc\\x1b\","));
}

}  // namespace
}  // namespace gauger::views
