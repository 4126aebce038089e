#include "report/summary.h"

#include "ledger/scan.h"
#include "report/findings.h"
#include "report/job_totals.h"
#include "report/timeline.h"
#include "views/summary_csv.h"
#include "views/summary_html.h"
#include "views/summary_text.h"
#include "wire/summary_json.h"

namespace gauger::report {
namespace {

constexpr std::size_t kFindingsInSummary = 5;
// Two months of days, or a year of weeks.
constexpr std::size_t kColumnsInChart = 62;

Interval window_before(Interval window, const settings::Zone& zone) {
  const cctz::civil_day first(zone.local(window.from));
  const cctz::civil_day end(zone.local(window.to));
  Seconds from = window.from - window.length();
  if (zone.start_of(first) == window.from && zone.start_of(end) == window.to) {
    const cctz::civil_month month(first);
    const bool is_months = first.day() == 1 && end.day() == 1;
    from = zone.start_of(is_months ? month - (cctz::civil_month(end) - month) : first - (end - first));
  }
  return {std::max<Seconds>(from, 0), window.from};
}

// A device's use is its holders' and their burst. Time with no reading is in neither part of the ratio.
std::optional<double> cluster_utilization(ledger::Database& database, Interval window, const settings::Zone& zone) {
  DeviceTime busy = 0;
  DeviceTime known = 0;
  const ledger::Periods periods(window, {}, zone, {});
  const auto take = [&](const ledger::Item& item) {
    const Amounts& amounts = item.amounts;
    if (item.kind == SpanKind::kCapacity) known += amounts.allocated;
    if (item.kind == SpanKind::kHeld) known -= amounts.unmeasured();
    if (item.kind == SpanKind::kScraped) known += amounts.measured();
    if (item.kind == SpanKind::kHeld || item.kind == SpanKind::kScraped) busy += amounts.used + amounts.burst;
  };
  ledger::scan_spans(database, {periods, {}, "", take});
  if (known <= 0) return std::nullopt;
  return std::min(static_cast<double>(busy) / static_cast<double>(known), 1.0);
}

void add_previous(ledger::Ledger& ledger, ledger::Query by_user, Summary& summary) {
  const Interval window = window_before(*summary.report.window, by_user.zone);
  by_user.from = window.from;
  by_user.to = window.to;
  Report before = ledger::read_report(ledger, by_user);
  if (!has_books(before)) return;
  // A closed month keeps its currency, and two cannot be compared.
  const bool is_in_other_currency = before.currency != summary.report.currency && before.total.cost();
  summary.previous = {window, is_in_other_currency ? Bill{before.total.amounts} : before.total, is_in_other_currency};
  std::unordered_map<std::string_view, DeviceTime> allocated;
  for (const ReportRow& row : before.rows) allocated[row.labels.front()] = row.bill.amounts.allocated;
  for (UserTotal& user : summary.users) user.allocated_before = allocated[user.labels.front()];
}

// Pods have no user, and their namespaces answer for them.
void group_by_namespace(ledger::Ledger& ledger, ledger::Query query, Summary& summary) {
  query.by = {Field::kNamespace};
  Report report = ledger::read_report(ledger, query);
  if (std::ranges::any_of(report.rows, [](const ReportRow& row) { return !row.labels.front().empty(); })) {
    summary.report = std::move(report);
  }
}

void read_books(ledger::Ledger& ledger, const Request& request, Summary& summary) {
  ledger::Database& database = ledger.database();
  const ledger::Transaction moment(database, ledger::Database::Access::kRead);
  summary.report = ledger::read_report(ledger, request.query);
  summary.books = ledger::extent_of(database);
  summary.timeline = read_timeline(ledger, request.query, {.most_points = kColumnsInChart});
  if (!summary.books) return;

  ledger::Query by_user = request.query;
  by_user.by = {Field::kUser};
  const Report users = by_user.by == request.query.by ? summary.report : ledger::read_report(ledger, by_user);
  for (const ReportRow& row : users.rows) summary.users.push_back({row});
  const bool chose_fields = std::ranges::any_of(request.parameters, [](const auto& one) { return one.first == "by"; });
  if (!chose_fields && !summary.active_users()) group_by_namespace(ledger, request.query, summary);
  add_previous(ledger, by_user, summary);
  add_jobs(database, request.query, request.top, summary);
  const Interval booked = summary.report.window->within(*summary.books);
  if (!booked.empty()) summary.cluster_utilization_ratio = cluster_utilization(database, booked, request.query.zone);
}

}  // namespace

Summary summary_of(ledger::Ledger& ledger, const Request& request) {
  Summary summary;
  for (const auto& [field, values] : request.query.where) {
    for (const std::string& value : values) summary.conditions.push_back(std::string(to_string(field)) + "=" + value);
  }
  read_books(ledger, request, summary);
  if (request.limit) summary.report.keep_first(*request.limit);
  if (const auto window = summary.report.window) {
    Request of_findings = request;
    of_findings.query.from = window->from;
    of_findings.query.to = window->to;
    of_findings.limit = kFindingsInSummary;
    summary.findings = findings_of(ledger, of_findings);
  }
  return summary;
}

std::string render(const Summary& summary, Format format, const settings::Zone& zone) {
  if (format == Format::kText) return views::summary_text(summary, zone);
  if (format == Format::kHtml) return views::summary_html(summary, zone);
  return format == Format::kCsv ? views::summary_csv(summary, zone) : wire::summary_json(summary, zone);
}

std::string answer_summary(ledger::Ledger& ledger, const Request& request) {
  return render(summary_of(ledger, request), request.format, request.query.zone);
}

}  // namespace gauger::report
