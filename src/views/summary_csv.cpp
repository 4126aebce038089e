#include "views/summary_csv.h"

#include "base/text.h"
#include "views/report_csv.h"
#include "wire/report_json.h"
#include "wire/summary_json.h"

namespace gauger::views {
namespace {

// Each row fills the columns that it has a value for.
class SparseSheet {
 public:
  void add_columns(const wire::Record& record, std::string_view prefix = {}) {
    for (const auto& [name, value] : record) columns_.push_back(std::string(prefix).append(name));
  }

  void begin_row() { rows_.emplace_back(columns_.size()); }

  // What has no column is left out.
  void set(const wire::Record& record, std::string_view prefix = {}) {
    for (const auto& [name, value] : record) {
      const auto column = std::ranges::find(columns_, std::string(prefix).append(name));
      if (column != columns_.end()) rows_.back()[column - columns_.begin()] = csv_value(value);
    }
  }

  std::string text() const {
    std::string text = join(columns_, ",") + "\n";
    for (const auto& row : rows_) text += join(row, ",") + "\n";
    return text;
  }

 private:
  std::vector<std::string> columns_;
  std::vector<std::vector<std::string>> rows_;
};

class SummarySheet {
 public:
  SummarySheet(const Summary& summary, const settings::Zone& zone)
      : summary_(summary), zone_(zone), heading_(wire::heading_record(summary.report, zone)) {}

  std::string render() {
    for (const char* name :
         {"section", "name", "user", "cluster", "job", "state", "start", "duration_seconds", "gpus", "jobs", "runs"}) {
      sheet_.add_columns({{name, {}}});
    }
    sheet_.add_columns(wire::amounts_record({}));
    sheet_.add_columns({{"capacity_hours", {}}, {"free_hours", {}}, {"down_hours", {}}});
    sheet_.add_columns(heading_);
    add_totals();
    for (const UserTotal& user : summary_.users) {
      const wire::Value name = wire::known(user.labels.front());
      add("user", {{"name", name}, {"user", name}, {"jobs", count(user.jobs)}}, user.bill);
    }
    for (const JobTotal& job : summary_.jobs) add("job", wire::job_record(job, zone_), job.bill);
    for (const auto& [state, bill, runs] : summary_.states) {
      add("state", {{"name", wire::known(state)}, {"state", wire::known(state)}, {"runs", count(runs)}}, bill);
    }
    add_rows();
    for (const Finding& finding : summary_.findings.findings) add_finding(finding);
    return sheet_.text();
  }

 private:
  static wire::Value count(std::size_t number) { return static_cast<std::int64_t>(number); }

  void add(const std::string& section, const wire::Record& record, const std::optional<Bill>& bill = {}) {
    sheet_.begin_row();
    sheet_.set({{"section", section}});
    sheet_.set(heading_);
    if (bill) sheet_.set(wire::amounts_record(*bill));
    sheet_.set(record);
  }

  void add_totals() {
    const Report& report = summary_.report;
    add("cluster", {{"utilization_ratio", wire::known(summary_.cluster_utilization_ratio)}});
    if (report.fleet.capacity.amounts.allocated > 0) sheet_.set(wire::fleet_record(report.fleet));
    add("total",
        {{"name", wire::known(join(summary_.conditions, " "))},
         {"jobs", count(summary_.job_count)},
         {"runs", count(summary_.run_count())}},
        report.total);
    if (const auto& previous = summary_.previous) {
      add("previous", {{"from", zone_.format(previous->window.from)}, {"to", zone_.format(previous->window.to)}},
          previous->total);
    }
    if (const auto failed = summary_.failed()) add("failed", {{"runs", count(failed->runs)}}, failed->bill);
  }

  void add_rows() {
    const Report& report = summary_.report;
    if (report.by != std::vector{Field::kUser}) {
      for (const ReportRow& row : report.rows) add("row", {{"name", wire::known(join(row.labels, " / "))}}, row.bill);
    }
    for (const auto& [month, row] : report.adjustments) {
      add("adjustment", {{"name", month + " / " + join(row.labels, " / ")}}, row.bill);
    }
  }

  void add_finding(const Finding& finding) {
    const Owner& owner = finding.run.owner;
    add("finding", {{"name", std::string(finding.title())},
                    {"user", wire::known(owner.user)},
                    {"cluster", wire::known(owner.cluster)},
                    {"job", wire::known(owner.job)},
                    {"start", zone_.format(finding.time.from)},
                    {"allocated_hours", finding.hours()},
                    {"cost", wire::known(finding.cost())}});
  }

  const Summary& summary_;
  const settings::Zone& zone_;
  wire::Record heading_;
  SparseSheet sheet_;
};

}  // namespace

std::string timeline_csv(const Timeline& timeline, const settings::Zone& zone) {
  const wire::Record heading{{"currency", wire::known(timeline.currency)}, {"simulated", timeline.simulated}};
  SparseSheet sheet;
  sheet.add_columns(wire::point_record({}, zone));
  sheet.add_columns(wire::fleet_record({}), "fleet_");
  sheet.add_columns(heading);
  for (const TimelinePoint& point : timeline.points) {
    sheet.begin_row();
    sheet.set(wire::point_record(point, zone));
    if (timeline.has_fleet) sheet.set(wire::point_fleet_record(point.fleet), "fleet_");
    sheet.set(heading);
  }
  return sheet.text();
}

std::string summary_csv(const Summary& summary, const settings::Zone& zone) {
  return SummarySheet(summary, zone).render();
}

}  // namespace gauger::views
