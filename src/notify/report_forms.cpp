#include "notify/report_forms.h"

#include <fmt/chrono.h>

#include "base/text.h"
#include "report/summary.h"
#include "views/figures.h"

namespace gauger::notify {
namespace {

using wire::Json;

// Longer than Alertmanager's `group_wait` and `group_interval`, so that it is told, and shorter than its
// `repeat_interval`, so that it is told once.
constexpr Seconds kAlertLife = 30 * kMinute;

std::string report_subject(const Summary& summary, const settings::Zone& zone, const settings::Settings& settings) {
  std::string words = "GPU utilisation";
  if (!settings.cluster.empty()) words += " of " + settings.cluster;
  if (summary.report.window) words += ", " + describe_window(*summary.report.window, zone);
  if (!summary.conditions.empty()) words += " (" + join(summary.conditions, ", ") + ")";
  return printable(subject_line(words, summary.report.simulated));
}

// It has no name that a user chose, as a chat would read mentions and links in one.
std::string headline_of(const Report& report) {
  const Bill& total = report.total;
  std::string line = views::hours(total.amounts.allocated) + " GPU-hours held";
  if (total.utilization_ratio()) {
    line += fmt::format(", {} used and {} idle (utilisation {})", views::hours(total.amounts.used),
                        views::hours(total.amounts.idle()), views::percent(total.utilization_ratio()));
  } else if (total.amounts.allocated > 0) {
    line += ", none of them measured";
  }
  if (total.cost()) line += ", costing " + std::string(trim(views::decimal(total.cost()) + " " + report.currency));
  return line + ".";
}

std::string label_number(std::optional<double> number) {
  return number ? fmt::format("{:.2f}", *number) : std::string(views::kUnknown);
}

std::string label_hours(DeviceTime time) { return label_number(in_device_hours(time)); }

std::string label_percent(std::optional<double> ratio) {
  return ratio ? label_number(*ratio * 100) + "%" : std::string(views::kUnknown);
}

// Alertmanager refuses a whole request for one label that is not UTF-8, and drops an empty label.
std::string label_name(std::string_view name) { return printable(views::name_or_unknown(name)); }

// As Python prints a timedelta: `2 days, 3:04:05`.
std::string label_duration(Seconds length) {
  const std::string days = length < kDay ? "" : count_of(length / kDay, "day") + ", ";
  return fmt::format("{}{}:{:02}:{:02}", days, length % kDay / kHour, length % kHour / kMinute, length % kMinute);
}

std::tm utc_of(Seconds time) { return fmt::gmtime(static_cast<std::time_t>(time)); }

Json job_labels(const JobTotal& job) {
  return {{"job_name", label_name(job.name())},
          // Two jobs may agree in all the rest, and would then be one alert.
          {"job_id", label_name(job.id())},
          {"resources_occupied", label_hours(job.bill.amounts.allocated)},
          {"gpu_number", fmt::format("{:g}", job.devices)},
          {"usage", label_percent(job.bill.utilization_ratio())},
          {"duration", label_duration(job.duration)},
          {"start_time", fmt::format("{:%y-%m-%d %H:%M:%S}", utc_of(job.start))},
          {"status", label_name(job.run.state)}};
}

Json user_labels(const ReportRow& user) {
  return {{"username", label_name(user.labels.front())},
          {"resources_occupied", label_hours(user.bill.amounts.allocated)},
          {"usage", label_percent(user.bill.utilization_ratio())}};
}

Json annotations_of(const Bill& bill, const std::string& currency) {
  const bool is_measured = bill.utilization_ratio().has_value();
  const std::string unknown(views::kUnknown);
  return {{"allocated_hours", label_hours(bill.amounts.allocated)},
          {"used_hours", is_measured ? label_hours(bill.amounts.used) : unknown},
          {"idle_hours", is_measured ? label_hours(bill.amounts.idle()) : unknown},
          {"unmeasured_hours", label_hours(bill.amounts.unmeasured())},
          {"energy_kwh", label_number(bill.energy_kwh())},
          {"cost", label_number(bill.cost())},
          {"currency", label_name(currency)}};
}

}  // namespace

Mail report_mail(const Summary& summary, const settings::Zone& zone, const settings::Settings& settings) {
  using enum report::Format;
  const auto& window = summary.report.window;
  const std::string day = window ? "-" + zone.format_local(window->from).substr(0, 10) : "";
  return {settings.sending.mail_from,
          settings.sending.mail_to,
          report_subject(summary, zone, settings),
          report::render(summary, kText, zone),
          report::render(summary, kHtml, zone),
          report::render(summary, kCsv, zone),
          (summary.report.simulated ? "simulated-utilisation" : "utilisation") + day + ".csv"};
}

Json report_alerts(const Summary& summary, const settings::Zone& zone, const settings::Settings& settings,
                   Seconds now) {
  const Report& report = summary.report;
  Json shared{{"alertname", "usage"},
              {"report_type", "cluster-usage"},
              {"severity", "info"},
              {"trigger_time", fmt::format("{:%Y-%m-%d}", utc_of(now))}};
  if (!settings.cluster.empty()) shared["cluster"] = label_name(settings.cluster);
  if (!summary.conditions.empty()) shared["where"] = label_name(join(summary.conditions, ", "));
  if (report.window) shared["window"] = zone.format(report.window->from) + "/" + zone.format(report.window->to);
  if (report.simulated) shared["simulated"] = "true";

  const std::string subject = report_subject(summary, zone, settings);
  Json alerts = Json::array();
  const auto add = [&](const Json& labels, const Bill& bill) -> Json& {
    Json alert{{"labels", shared},
               {"annotations", annotations_of(bill, report.currency)},
               {"startsAt", zone.format(now)},
               {"endsAt", zone.format(now + kAlertLife)}};
    alert["labels"].update(labels);
    alert["annotations"]["summary"] = subject;
    return alerts.emplace_back(std::move(alert))["annotations"];
  };
  const Json cluster{{"cluster_usage", label_percent(summary.cluster_utilization_ratio)}};
  add(cluster, report.total)["description"] = printable(headline_of(report));
  for (const JobTotal& job : summary.jobs) add(job_labels(job), job.bill)["user"] = label_name(job.run.owner.user);
  for (const ReportRow& user : summary.users) add(user_labels(user), user.bill);
  return alerts;
}

Json report_event(const Summary& summary, const settings::Zone& zone, const settings::Settings& settings) {
  return {{"text", report_subject(summary, zone, settings) + "\n" + printable(headline_of(summary.report))},
          {"report", Json::parse(report::render(summary, report::Format::kJson, zone))}};
}

}  // namespace gauger::notify
