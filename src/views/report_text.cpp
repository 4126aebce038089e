#include "views/report_text.h"

#include <fmt/format.h>

#include <set>
#include <span>

#include "base/text.h"
#include "views/figures.h"
#include "views/table.h"

namespace gauger::views {
namespace {

using Cells = std::vector<std::string>;
using settings::Zone;

constexpr std::size_t kProcessesOnCard = 20;
constexpr std::size_t kLongestKey = 40;

void append(Cells& cells, const Cells& more) { cells.insert(cells.end(), more.begin(), more.end()); }

std::string job_label(const Run& run) { return run.job_alias.empty() ? run.owner.job : run.job_alias; }

std::string pod_label(const Owner& owner) {
  return owner.pod.empty() || owner.namespace_name.empty() ? owner.pod : owner.namespace_name + "/" + owner.pod;
}

// A report's rows and their total. A column that would say nothing in any row is left out.
class BillTable {
 public:
  BillTable(const Report& report, const Zone& zone) : report_(report), zone_(zone) {}

  std::string render() {
    add_headings();
    for (const ReportRow& row : report_.rows) add_row(labels_of(row), row.bill);
    Cells total(label_columns_);
    total.front() = "total";
    const auto left_out = static_cast<std::int64_t>(report_.rows_left_out);
    if (report_.rows.size() > 1 || left_out > 0) add_row(std::move(total), report_.total);
    return table_.render() + (left_out > 0 ? "The total includes " + count_of(left_out, "more row") + ".\n" : "");
  }

 private:
  bool groups_by(Field field) const { return std::ranges::count(report_.by, field) > 0; }

  void add_headings() {
    Cells labels;
    for (const Field field : report_.by) labels.push_back(to_upper(to_string(field)));
    if (groups_by(Field::kRun)) append(labels, {"USER", "JOB", "POD", "STATE", "SOURCE", "START", "END"});
    for (const std::string& heading : labels) table_.add_text_column(heading);
    label_columns_ = labels.size();
    if (groups_by(Field::kRun)) {
      for (const char* heading : {"SHARE", "PRICE"}) table_.add_number_column(heading);
      label_columns_ += 2;
    }
    for (const char* heading : {"ALLOCATED", "USED", "IDLE", "GANG WAIT", "UNMEASURED", "USE", "BURST", "kWh"}) {
      table_.add_number_column(heading);
    }
    table_.add_number_column(report_.currency.empty() ? "COST" : "COST " + report_.currency);
  }

  Cells labels_of(const ReportRow& row) const {
    Cells cells(row.labels.size());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const bool is_long_key = report_.by[i] == Field::kRun && row.labels[i].size() > kLongestKey;
      cells[i] =
          is_long_key ? valid_utf8(row.labels[i].substr(0, kLongestKey - 3)) + "..." : name_or_unknown(row.labels[i]);
    }
    if (const auto& item = row.item) {
      append(cells,
             {groups_by(Field::kUser) ? "" : item->run.owner.user, groups_by(Field::kJob) ? "" : job_label(item->run),
              groups_by(Field::kPod) ? "" : pod_label(item->run.owner), groups_by(Field::kState) ? "" : item->run.state,
              join(item->sources, "+"), zone_.format_local(item->held.from), zone_.format_local(item->held.to),
              decimal(row.mean_share()), report_.total.cost() ? decimal(row.bill.price_per_hour()) : ""});
    }
    return cells;
  }

  void add_row(Cells cells, const Bill& bill) {
    const Amounts& amounts = bill.amounts;
    const Bill& total = report_.total;
    const auto shown_if = [](bool any, const std::string& cell) { return any ? cell : ""; };
    const auto measured = [&](const std::string& cell) {
      return shown_if(total.amounts.measured() > 0, amounts.measured() > 0 ? cell : std::string(kUnknown));
    };
    append(cells, {hours(amounts.allocated), measured(hours(amounts.used)), measured(hours(amounts.idle())),
                   shown_if(total.amounts.gang_wait > 0,
                            amounts.gang_wait ? measured(hours(*amounts.gang_wait)) : std::string(kUnknown)),
                   shown_if(total.amounts.unmeasured() > 0, hours(amounts.unmeasured())),
                   measured(percent(bill.utilization_ratio())), shown_if(total.amounts.burst > 0, hours(amounts.burst)),
                   shown_if(total.energy_kwh().has_value(), decimal(bill.energy_kwh())),
                   shown_if(total.cost().has_value(), decimal(bill.cost()))});
    table_.add_row(cells);
  }

  const Report& report_;
  const Zone& zone_;
  Table table_;
  std::size_t label_columns_ = 0;
};

std::string on_gang_wait(const Report& report) {
  const Bill& total = report.total;
  if (total.amounts.gang_wait <= 0) return "";
  const auto cost = total.gang_wait_cost();
  const std::string money(trim(decimal(cost) + " " + printable(report.currency)));
  return fmt::format(", {} in half-started gangs{}", hours(*total.amounts.gang_wait),
                     cost ? ", which cost " + money : "");
}

std::string notes_on_bill(const Report& report) {
  const Bill& total = report.total;
  const Amounts& amounts = total.amounts;
  std::string notes;
  const auto note = [&](DeviceTime time, std::string_view what) {
    if (time > 0) notes += fmt::format("{} hours {}.\n", hours(time), what);
  };
  if (amounts.idle() > 0) {
    notes += fmt::format("Idle: {} hours with no process, {} underused{}.\n", hours(amounts.no_process),
                         hours(amounts.underused), on_gang_wait(report));
  }
  note(amounts.unmeasured(), "are unmeasured (imported, or held with no reading): neither used nor idle");
  note(amounts.estimated, "of use are estimated from memory");
  note(amounts.burst, "of burst, use beyond a share, are not billed");
  if (total.energy_kwh()) note(total.unmetered(), "had no energy meter, so kWh covers the rest");
  note(total.unpriced(),
       total.cost() ? "had no price, so the cost covers the rest" : "had no price; set `prices` to see costs");
  return notes;
}

std::string note_on_unknown_users(const Report& report) {
  const auto user = static_cast<std::size_t>(std::ranges::find(report.by, Field::kUser) - report.by.begin());
  const auto lacks_user = [&](const ReportRow& row) { return user < row.labels.size() && row.labels[user].empty(); };
  if (std::ranges::none_of(report.rows, lacks_user)) return "";
  return "User N/A is work with no known user, such as a pod's; `--by run --where user=` lists it.\n";
}

std::string note_on(const Fleet& fleet) {
  if (fleet.capacity.amounts.allocated == 0) return "";
  std::string note = fmt::format("Whole fleet: {} hours watched = {} allocated + {} free + {} down",
                                 hours(fleet.capacity.amounts.allocated), hours(fleet.allocated), hours(fleet.free()),
                                 hours(fleet.down));
  if (fleet.capacity.energy_kwh()) note += fmt::format("; {} kWh", decimal(fleet.capacity.energy_kwh()));
  if (fleet.unwatched > 0) note += fmt::format("; {} more were held unwatched", hours(fleet.unwatched));
  return note + ".\n";
}

std::string heading_of(const Report& report, std::string_view title, const Zone& zone) {
  return fmt::format("{}{} from {} to {} ({})\n\n", report.simulated ? kSimulatedBanner : "", printable(title),
                     zone.format(report.window->from), zone.format(report.window->to), printable(zone.name()));
}

std::string paragraph(const std::string& lines) { return lines.empty() ? lines : "\n" + lines; }

std::string facts_on(const Report& runs) {
  std::string facts;
  for (const Field field : {Field::kJobName, Field::kCluster, Field::kUser, Field::kAccount, Field::kNamespace,
                            Field::kGang, Field::kPartition, Field::kQos}) {
    std::set<std::string> values;
    for (const ReportRow& run : runs.rows) values.insert(value_of(run.item->run, field));
    values.erase("");
    if (!values.empty()) facts += fmt::format("{:<11}{}\n", to_string(field), printable(join(values, ", ")));
  }
  if (const auto peak = runs.total.amounts.peak_memory_bytes) {
    facts += fmt::format("{:<11}{} at most on one device\n", "memory", size(*peak));
  }
  return facts;
}

std::string process_table(std::span<const ProcessSummary> processes, const Zone& zone) {
  Table table;
  for (const char* heading : {"ENDED PROCESS", "DEVICE", "START"}) table.add_text_column(heading);
  for (const char* heading : {"FOR", "USED", "PEAK MEMORY"}) table.add_number_column(heading);
  const auto shown = processes.last(std::min(processes.size(), kProcessesOnCard));
  for (const ProcessSummary& process : shown) {
    table.add_row({fmt::format("{}[{}]", process.name, process.pid), process.device_uuid,
                   zone.format_local(process.seen.from), format_duration(std::chrono::seconds{process.seen.length()}),
                   process.used ? hours(*process.used) : std::string(kUnknown), size(process.peak_memory_bytes)});
  }
  const std::size_t hidden = processes.size() - shown.size();
  return table.empty()
             ? ""
             : table.render() + (hidden > 0 ? fmt::format("and {} before these; --json lists all\n", hidden) : "");
}

std::string with_sign(std::optional<double> difference) { return (difference > 0.0 ? "+" : "") + decimal(difference); }

std::string adjustment_table(const Report& report) {
  Table table;
  table.add_text_column("ADJUSTMENT FOR");
  for (const Field field : report.by) table.add_text_column(to_upper(to_string(field)));
  for (const char* heading : {"ALLOCATED", "USED"}) table.add_number_column(heading);
  table.add_number_column(report.currency.empty() ? "COST" : "COST " + report.currency);
  const bool is_priced = report.amount_due().has_value();
  for (const auto& [month, row] : report.adjustments) {
    Cells cells{month};
    std::ranges::transform(row.labels, std::back_inserter(cells), name_or_unknown);
    const Amounts& amounts = row.bill.amounts;
    append(cells, {with_sign(in_device_hours(amounts.allocated)),
                   amounts.used == 0 ? "" : with_sign(in_device_hours(amounts.used)),
                   is_priced ? with_sign(row.bill.cost()) : ""});
    table.add_row(cells);
  }
  return table.render();
}

std::string closing_text(const Report& report) {
  std::string text;
  if (!report.closed_months.empty()) text = "Closed, and shown as billed: " + join(report.closed_months, ", ") + ".\n";
  if (report.adjustments.empty()) return text;
  text += (text.empty() ? "" : "\n") + adjustment_table(report);
  if (const auto due = report.amount_due()) {
    text += std::string(trim("Amount due, with the adjustments: " + decimal(due) + " " + printable(report.currency))) +
            ".\n";
  }
  return text;
}

}  // namespace

std::string report_text(const Report& report, const Zone& zone) {
  if (!report.window) {
    return std::string(report.simulated ? kSimulatedBanner : "") +
           "The ledger is empty. `gauger agent` and `gauger import` fill it.\n";
  }
  return heading_of(report, "Device-hours", zone) +
         (report.rows.empty() ? "No holding falls in this report.\n" : BillTable(report, zone).render()) +
         paragraph(closing_text(report)) +
         paragraph(note_on_unknown_users(report) + notes_on_bill(report) + note_on(report.fleet));
}

std::string card_text(const JobCard& card, const Zone& zone) {
  return heading_of(card.runs, "Device-hours of job " + card.id, zone) + facts_on(card.runs) +
         paragraph(BillTable(card.runs, zone).render()) + paragraph(BillTable(card.devices, zone).render()) +
         paragraph(process_table(card.processes, zone)) + paragraph(notes_on_bill(card.runs));
}

}  // namespace gauger::views
