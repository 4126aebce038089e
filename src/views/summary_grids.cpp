#include "views/summary_grids.h"

#include <fmt/format.h>

#include "base/text.h"
#include "views/figures.h"
#include "views/summary_words.h"

namespace gauger::views {
namespace {

// A column of which nothing is known in the whole report is left empty. Utilisation stays, and says N/A.
class GridOfBills {
 public:
  GridOfBills(const Report& report, std::string title) : report_(report), grid_{std::move(title)} {}

  void text(const std::string& heading, std::string cell) { add({heading, false}, std::move(cell)); }
  void number(const std::string& heading, std::string cell) { add({heading, true}, std::move(cell)); }

  void begin_row() { grid_.rows.emplace_back(); }

  void held(const Bill& bill) {
    number("GPU-hours", hours(bill.amounts.allocated));
    number("Utilisation", percent(bill.utilization_ratio()));
  }

  void use(const Bill& bill) {
    const auto cell = [&](DeviceTime time) {
      if (report_.total.amounts.measured() == 0) return std::string();
      return bill.amounts.measured() > 0 ? hours(time) : std::string(kUnknown);
    };
    number("Used", cell(bill.amounts.used));
    number("Idle", cell(bill.amounts.idle()));
    const std::string waited = bill.amounts.gang_wait ? cell(*bill.amounts.gang_wait) : std::string(kUnknown);
    number("Gang wait", report_.total.amounts.gang_wait > 0 ? waited : "");
  }

  void energy(const Bill& bill) { number("kWh", report_.total.energy_kwh() ? decimal(bill.energy_kwh()) : ""); }

  void cost(const Bill& bill) {
    number(report_.currency.empty() ? "Cost" : "Cost, " + report_.currency,
           report_.amount_due() ? decimal(bill.cost()) : "");
  }

  void labels(const ReportRow& row) {
    for (std::size_t i = 0; i < report_.by.size(); ++i) {
      const std::string_view field = to_string(report_.by[i]);
      text(to_upper(field.substr(0, 1)).append(field.substr(1)), name_or_unknown(row.labels[i]));
    }
  }

  Grid finish() { return std::move(grid_); }

 private:
  void add(Grid::Column column, std::string cell) {
    if (grid_.rows.size() == 1) grid_.columns.push_back(std::move(column));
    grid_.rows.back().push_back(std::move(cell));
  }

  const Report& report_;
  Grid grid_;
};

std::string change_of_user(const UserTotal& user) {
  if (!user.allocated_before) return "";
  const Change change{in_device_hours(user.bill.amounts.allocated), in_device_hours(*user.allocated_before)};
  if (!change.ratio()) return "new";
  const double percents = std::round(*change.ratio() * 100);
  return percents == 0 ? "0%" : fmt::format("{:+.0f}%", percents);
}

Grid states_grid(const Summary& summary) {
  GridOfBills grid(summary.report, "Runs by state");
  if (!summary.failed()) return {};
  for (const auto& [state, bill, runs] : summary.states) {
    grid.begin_row();
    grid.text("State", name_or_unknown(state));
    grid.number("Runs", std::to_string(runs));
    grid.held(bill);
    grid.cost(bill);
  }
  return grid.finish();
}

Grid rows_grid(const Report& report) {
  if (report.by == std::vector{Field::kUser}) return {};
  std::vector<std::string_view> fields(report.by.size());
  std::ranges::transform(report.by, fields.begin(), [](Field field) { return to_string(field); });
  const std::string part = report.rows_left_out > 0 ? fmt::format(": the first {} of {}", report.rows.size(),
                                                                  report.rows.size() + report.rows_left_out)
                                                    : "";
  GridOfBills grid(report, "By " + join(fields, " and ") + part);
  for (const ReportRow& row : report.rows) {
    grid.begin_row();
    grid.labels(row);
    grid.held(row.bill);
    grid.use(row.bill);
    grid.energy(row.bill);
    grid.cost(row.bill);
  }
  return grid.finish();
}

Grid adjustments_grid(const Report& report) {
  GridOfBills grid(report, "Adjustments to closed months");
  for (const auto& [month, row] : report.adjustments) {
    grid.begin_row();
    grid.text("For", month);
    grid.labels(row);
    grid.number("GPU-hours", hours(row.bill.amounts.allocated));
    grid.cost(row.bill);
  }
  return grid.finish();
}

}  // namespace

bool namespaces_lead(const Summary& summary) {
  return !summary.active_users() && summary.report.by == std::vector{Field::kNamespace};
}

Grid holders_grid(const Summary& summary) {
  if (namespaces_lead(summary)) return rows_grid(summary.report);
  GridOfBills grid(summary.report, "Users");
  for (const UserTotal& user : summary.users) {
    grid.begin_row();
    grid.text("User", name_or_unknown(user.labels.front()));
    grid.held(user.bill);
    grid.number("Change", shows_changes(summary) ? change_of_user(user) : "");
    grid.use(user.bill);
    grid.number("Jobs", std::to_string(user.jobs));
    grid.energy(user.bill);
    grid.cost(user.bill);
  }
  return grid.finish();
}

Grid jobs_grid(const Summary& summary, const settings::Zone& zone) {
  const std::string all = count_of(static_cast<std::int64_t>(summary.job_count), "job");
  GridOfBills grid(summary.report, summary.jobs.size() < summary.job_count
                                       ? fmt::format("The largest {} of {}", summary.jobs.size(), all)
                                       : "Jobs");
  const auto cluster_of = [](const JobTotal& job) { return job.run.owner.cluster; };
  const bool in_one_cluster =
      std::ranges::adjacent_find(summary.jobs, std::not_equal_to{}, cluster_of) == summary.jobs.end();
  const bool has_users = summary.active_users().has_value();
  const bool has_states = summary.failed().has_value();
  for (const JobTotal& job : summary.jobs) {
    grid.begin_row();
    grid.text("Job", job.run.job_name.empty() ? shown_id_of(job) : job.run.job_name);
    const Owner& owner = job.run.owner;
    grid.text("Id", job.run.job_name.empty() || (owner.job.empty() && owner.pod.empty()) ? "" : job.id());
    grid.text("Namespace", owner.job.empty() ? "" : owner.namespace_name);
    grid.text("User", has_users ? name_or_unknown(owner.user) : "");
    grid.text("Cluster", in_one_cluster ? "" : name_or_unknown(cluster_of(job)));
    grid.held(job.bill);
    grid.number("GPUs", fmt::format("{:g}", std::round(job.devices * 1000) / 1000));
    grid.number("Duration", format_duration(std::chrono::seconds{job.duration}));
    grid.number("Start", zone.format_local(job.start).substr(0, std::size("2026-01-31 14:05") - 1));
    grid.text("State", has_states || !job.run.state.empty() ? name_or_unknown(job.run.state) : "");
    grid.cost(job.bill);
  }
  return grid.finish();
}

std::vector<Grid> further_grids(const Summary& summary) {
  return {states_grid(summary), namespaces_lead(summary) ? Grid{} : rows_grid(summary.report),
          adjustments_grid(summary.report)};
}

}  // namespace gauger::views
