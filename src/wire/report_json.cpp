#include "wire/report_json.h"

#include "base/text.h"
#include "wire/findings_json.h"

namespace gauger::wire {
namespace {

using settings::Zone;

void append(Record& record, const Record& more) { record.insert(record.end(), more.begin(), more.end()); }

Record item_record(const std::vector<Field>& by, const ReportRow& row, const Zone& zone) {
  const Itemisation none;
  const Itemisation& item = row.item ? *row.item : none;
  Record record;
  for (const Field field : kItemFields) {
    if (std::ranges::count(by, field) == 0) record.emplace_back(to_string(field), known(value_of(item.run, field)));
  }
  append(record, {{"start", zone.format(item.held.from)},
                  {"end", zone.format(item.held.to)},
                  {"share", row.item ? row.mean_share() : 0.0},
                  {"price", known(row.bill.price_per_hour())},
                  {"source", known(join(item.sources, "+"))}});
  return record;
}

Record process_record(const ProcessSummary& process, const Zone& zone) {
  return {{"pid", std::int64_t{process.pid}},
          {"name", known(process.name)},
          {"run", process.run_key},
          {"device", process.device_uuid},
          {"start", zone.format(process.seen.from)},
          {"end", zone.format(process.seen.to)},
          {"peak_memory_bytes", known(process.peak_memory_bytes)},
          {"used_hours", process.used ? Value{in_device_hours(*process.used)} : Value{}}};
}

void write_rows(ObjectWriter& writer, std::string_view name, const Report& report, const Zone& zone) {
  writer.objects(name, report.rows.size(), [&](std::size_t i) { return row_record(report.by, report.rows[i], zone); });
}

}  // namespace

Record amounts_record(const Bill& bill) {
  const Amounts& amounts = bill.amounts;
  return {{"allocated_hours", in_device_hours(amounts.allocated)},
          {"used_hours", in_device_hours(amounts.used)},
          {"idle_hours", in_device_hours(amounts.idle())},
          {"unmeasured_hours", in_device_hours(amounts.unmeasured())},
          {"gang_wait_hours", amounts.gang_wait ? Value{in_device_hours(*amounts.gang_wait)} : Value{}},
          {"no_process_hours", in_device_hours(amounts.no_process)},
          {"underused_hours", in_device_hours(amounts.underused)},
          {"burst_hours", in_device_hours(amounts.burst)},
          {"estimated_hours", in_device_hours(amounts.estimated)},
          {"throttled_hours", in_device_hours(amounts.throttled)},
          {"utilization_ratio", known(bill.utilization_ratio())},
          {"peak_memory_bytes", known(amounts.peak_memory_bytes)},
          {"energy_kwh", known(bill.energy_kwh())},
          {"unmetered_hours", in_device_hours(bill.unmetered())},
          {"cost", known(bill.cost())},
          {"unpriced_hours", in_device_hours(bill.unpriced())},
          {"gang_wait_cost", known(bill.gang_wait_cost())}};
}

Record fleet_record(const Fleet& fleet) {
  return {{"capacity_hours", in_device_hours(fleet.capacity.amounts.allocated)},
          {"allocated_hours", in_device_hours(fleet.allocated)},
          {"free_hours", in_device_hours(fleet.free())},
          {"down_hours", in_device_hours(fleet.down)},
          {"unwatched_hours", in_device_hours(fleet.unwatched)},
          {"energy_kwh", known(fleet.capacity.energy_kwh())},
          {"unmetered_hours", in_device_hours(fleet.capacity.unmetered())}};
}

Record heading_record(const Report& report, const Zone& zone) {
  return {{"from", report.window ? Value{zone.format(report.window->from)} : Value{}},
          {"to", report.window ? Value{zone.format(report.window->to)} : Value{}},
          {"currency", known(report.currency)},
          {"simulated", report.simulated}};
}

Record row_record(const std::vector<Field>& by, const ReportRow& row, const Zone& zone) {
  Record record;
  for (std::size_t i = 0; i < by.size(); ++i) {
    record.emplace_back(to_string(by[i]), i < row.labels.size() ? known(row.labels[i]) : Value{});
  }
  if (std::ranges::count(by, Field::kRun) > 0) append(record, item_record(by, row, zone));
  append(record, amounts_record(row.bill));
  return record;
}

Record adjustment_record(const std::vector<Field>& by, const Adjustment& adjustment, const Zone& zone) {
  Record record = row_record(by, adjustment.row, zone);
  for (auto& [name, value] : record) {
    // A quotient of two differences says nothing.
    if (name == "utilization_ratio" || name == "price" || name == "share") value = Value{};
  }
  record.emplace_back("for_month", adjustment.for_month);
  return record;
}

void write_report(ObjectWriter& writer, const Report& report, const Zone& zone) {
  writer.members(heading_record(report, zone)).object("total", amounts_record(report.total));
  write_rows(writer, "rows", report, zone);
  writer.members({{"rows_left_out", static_cast<std::int64_t>(report.rows_left_out)}});
  writer.object("fleet", fleet_record(report.fleet)).texts("closed_months", report.closed_months);
  writer.objects("adjustments", report.adjustments.size(),
                 [&](std::size_t i) { return adjustment_record(report.by, report.adjustments[i], zone); });
  writer.members({{"amount_due", known(report.amount_due())}});
}

std::string report_json(const Report& report, const Zone& zone) {
  ObjectWriter writer;
  write_report(writer, report, zone);
  return writer.finish();
}

std::string card_json(const JobCard& card, const Zone& zone, const std::vector<Finding>& findings) {
  ObjectWriter writer;
  writer.members({{"job", card.id}}).members(heading_record(card.runs, zone));
  writer.object("total", amounts_record(card.runs.total));
  write_rows(writer, "runs", card.runs, zone);
  write_rows(writer, "devices", card.devices, zone);
  writer.objects("processes", card.processes.size(),
                 [&](std::size_t i) { return process_record(card.processes[i], zone); });
  write_findings(writer, findings, zone);
  return writer.finish();
}

}  // namespace gauger::wire
