#include "wire/summary_json.h"

#include "wire/findings_json.h"
#include "wire/report_json.h"

namespace gauger::wire {
namespace {

Record with_amounts(Record record, const Bill& bill) {
  std::ranges::move(amounts_record(bill), std::back_inserter(record));
  return record;
}

Value count_value(std::size_t count) { return static_cast<std::int64_t>(count); }

void write_object_or_null(ObjectWriter& writer, std::string_view name, const std::optional<Record>& record) {
  if (record) {
    writer.object(name, *record);
  } else {
    writer.members({{name, Value{}}});
  }
}

void write_points(ObjectWriter& writer, const Timeline& timeline, const settings::Zone& zone) {
  writer.members({{"step_seconds", timeline.step}});
  writer.trees("points", timeline.points.size(), [&](std::size_t i) {
    Tree tree{point_record(timeline.points[i], zone)};
    if (timeline.has_fleet) {
      tree.objects.emplace_back("fleet", point_fleet_record(timeline.points[i].fleet));
    } else {
      tree.members.emplace_back("fleet", Value{});
    }
    return tree;
  });
}

std::optional<Record> previous_record(const Summary& summary, const settings::Zone& zone) {
  if (!summary.previous) return std::nullopt;
  const auto& [window, total, is_in_other_currency] = *summary.previous;
  return with_amounts({{"from", zone.format(window.from)},
                       {"to", zone.format(window.to)},
                       {"partial", summary.is_partly_booked(window)}},
                      total);
}

std::optional<Record> change_record(const Changes& changes) {
  if (!changes.allocated_hours.difference()) return std::nullopt;
  return Record{{"allocated_hours", known(changes.allocated_hours.difference())},
                {"allocated_ratio", known(changes.allocated_hours.ratio())},
                {"used_hours", known(changes.used_hours.difference())},
                {"used_ratio", known(changes.used_hours.ratio())},
                {"idle_hours", known(changes.idle_hours.difference())},
                {"idle_ratio", known(changes.idle_hours.ratio())},
                {"energy_kwh", known(changes.energy_kwh.difference())},
                {"energy_ratio", known(changes.energy_kwh.ratio())},
                {"cost", known(changes.cost.difference())},
                {"cost_ratio", known(changes.cost.ratio())},
                {"utilization_ratio", known(changes.utilization_ratio.difference())}};
}

Record user_total_record(const UserTotal& user) {
  const auto before = user.allocated_before;
  return with_amounts({{"user", known(user.labels.front())},
                       {"jobs", count_value(user.jobs)},
                       {"previous_allocated_hours", before ? Value{in_device_hours(*before)} : Value{}}},
                      user.bill);
}

}  // namespace

Record point_record(const TimelinePoint& point, const settings::Zone& zone) {
  const auto if_booked = [&](Seconds time) { return point.booked.empty() ? Value{} : Value{zone.format(time)}; };
  return with_amounts({{"from", zone.format(point.time.from)},
                       {"to", zone.format(point.time.to)},
                       {"booked_from", if_booked(point.booked.from)},
                       {"booked_to", if_booked(point.booked.to)}},
                      point.bill);
}

Record point_fleet_record(const Fleet& fleet) {
  Record record = fleet_record(fleet);
  for (auto& [name, value] : record) {
    if (fleet.capacity.amounts.allocated == 0 && (name == "free_hours" || name == "down_hours")) value = Value{};
  }
  return record;
}

Record job_record(const JobTotal& job, const settings::Zone& zone) {
  const Run& run = job.run;
  return {{"name", job.name()},
          {"cluster", known(run.owner.cluster)},
          {"user", known(run.owner.user)},
          {"account", known(run.owner.account)},
          {"job", known(run.owner.job)},
          {"job_alias", known(run.job_alias)},
          {"job_name", known(run.job_name)},
          {"run", known(run.key)},
          {"state", known(run.state)},
          {"start", zone.format(job.start)},
          {"duration_seconds", job.duration},
          {"gpus", job.devices},
          {"runs", count_value(job.runs)}};
}

std::string timeline_json(const Timeline& timeline, const settings::Zone& zone) {
  ObjectWriter writer;
  writer.members(heading_record(
      {.window = timeline.window, .currency = timeline.currency, .simulated = timeline.simulated}, zone));
  write_points(writer, timeline, zone);
  return writer.finish();
}

std::string summary_json(const Summary& summary, const settings::Zone& zone) {
  ObjectWriter writer;
  write_report(writer, summary.report, zone);
  const auto window = summary.report.window;
  writer.texts("where", summary.conditions).members({{"partial", window && summary.is_partly_booked(*window)}});
  writer.object("cluster", {{"utilization_ratio", known(summary.cluster_utilization_ratio)},
                            {"occupancy_ratio", known(summary.occupancy_ratio())}});
  writer.members({{"mean_gpus", known(summary.mean_devices())}});
  const auto users = summary.active_users();
  writer.object("counts", {{"users", users ? count_value(*users) : Value{}},
                           {"jobs", count_value(summary.job_count)},
                           {"runs", count_value(summary.run_count())},
                           {"findings", count_value(summary.findings.count)}});
  write_object_or_null(writer, "previous", previous_record(summary, zone));
  write_object_or_null(writer, "change", change_record(summary.changes()));
  std::vector<std::string> uneven;
  for (const Coverage& coverage : summary.uneven_coverages()) uneven.emplace_back(coverage.figure);
  writer.texts("incomparable", uneven);
  const auto failed = summary.failed();
  write_object_or_null(
      writer, "failed",
      failed ? std::optional(with_amounts({{"runs", count_value(failed->runs)}}, failed->bill)) : std::nullopt);
  writer.objects("users", summary.users.size(), [&](std::size_t i) { return user_total_record(summary.users[i]); });
  writer.objects("jobs", summary.jobs.size(),
                 [&](std::size_t i) { return with_amounts(job_record(summary.jobs[i], zone), summary.jobs[i].bill); });
  writer.objects("states", summary.states.size(), [&](std::size_t i) {
    const auto& [state, bill, runs] = summary.states[i];
    return with_amounts({{"state", known(state)}, {"runs", count_value(runs)}}, bill);
  });
  write_findings(writer, summary.findings.findings, zone);
  write_points(writer, summary.timeline, zone);
  return writer.finish();
}

}  // namespace gauger::wire
