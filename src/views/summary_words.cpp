#include "views/summary_words.h"

#include <fmt/format.h>

#include "base/text.h"
#include "views/figures.h"
#include "views/findings_text.h"

namespace gauger::views {
namespace {

std::string counted(std::size_t count, std::string_view noun) {
  return count_of(static_cast<std::int64_t>(count), noun);
}

std::string round_hours(DeviceTime time) { return round_figure(in_device_hours(time)); }

std::string percent_of(DeviceTime part, DeviceTime whole) {
  return percent(static_cast<double>(part) / static_cast<double>(whole));
}

std::string relative_change(const Change& change) {
  if (!change.difference()) return "";
  if (!change.ratio()) return *change.now > 0 ? "none in the previous window" : "";
  const double percents = std::round(*change.ratio() * 100);
  return percents == 0 ? "as in the previous window" : fmt::format("{:+.0f}% on the previous window", percents);
}

std::string local_date(Seconds time, const settings::Zone& zone, const std::string& pattern) {
  return std::string(trim(cctz::format(pattern, std::chrono::sys_seconds{std::chrono::seconds{time}}, zone.rules())));
}

std::string to_the_minute(Seconds time, const settings::Zone& zone) { return local_date(time, zone, "%Y-%m-%d %H:%M"); }

Headline cluster_headline(const Summary& summary) {
  std::string detail = summary.cluster_utilization_ratio ? "of all GPUs, free ones included" : "no GPU was measured";
  if (const auto held = summary.occupancy_ratio()) detail += "; " + percent(held) + " were held";
  return {{"Cluster utilisation", percent(summary.cluster_utilization_ratio), detail}};
}

Headline measured_headline(const std::string& label, DeviceTime time, const Amounts& total, const Change& change) {
  if (total.measured() == 0) return {{label, std::string(kUnknown), "nothing was measured"}};
  const std::string whole = total.unmeasured() > 0 ? "measured" : "held";
  return {{label, round_hours(time), percent_of(time, total.measured()) + " of the hours " + whole},
          relative_change(change)};
}

Headline idle_headline(const Amounts& total, const Change& change) {
  Headline headline = measured_headline("GPU-hours idle", total.idle(), total, change);
  if (total.gang_wait > 0) headline.fact.detail += "; " + round_hours(*total.gang_wait) + " in half-started gangs";
  return headline;
}

Headline failure_headline(const Summary& summary) {
  const std::string label = "GPU-hours on failed jobs";
  const auto failed = summary.failed();
  if (!failed) return {{label, std::string(kUnknown), "no job's state is known"}};
  const DeviceTime time = failed->bill.amounts.allocated;
  if (time == 0) return {{label, "0", "none is known to have failed"}};
  DeviceTime whole = 0;
  for (const StateTotal& state : summary.states) whole += state.bill.amounts.allocated;
  return {{label, round_hours(time), percent_of(time, whole) + " of those held, in " + counted(failed->runs, "run")}};
}

Headline held_headline(const Summary& summary, const Change& change) {
  std::string detail = round_figure(summary.mean_devices()) + " GPUs on average";
  if (summary.is_partly_booked(*summary.report.window)) detail += " in the time that the books cover";
  return {{"GPU-hours held", round_hours(summary.report.total.amounts.allocated), detail}, relative_change(change)};
}

Headline users_headline(const Summary& summary) {
  const std::string work = counted(summary.job_count, "job") + ", " + counted(summary.run_count(), "run");
  const auto users = summary.active_users();
  if (!users) return {{"Active users", std::string(kUnknown), work + "; no user is known"}};
  const bool names_all = *users == summary.users.size();
  return {{"Active users", std::to_string(*users), work + (names_all ? "" : "; some have no known user")}};
}

std::string uneven_note(const Coverage& coverage) {
  const auto [figure, known] = coverage.figure == "use"      ? std::pair("used and idle hours", "were measured")
                               : coverage.figure == "energy" ? std::pair("energy", "had a meter")
                                                             : std::pair("cost", "had a price");
  return fmt::format("No change of {} is given: {} of this window's hours {}, and {} of the previous one's.", figure,
                     percent(coverage.now), known, percent(coverage.before));
}

}  // namespace

std::string round_figure(std::optional<double> number) {
  if (number == 0) return "0";
  if (!number || *number < 100) return decimal(number);
  const std::string text = decimal(std::round(*number));
  return text.substr(0, text.find('.'));
}

std::string money_in(const Report& report, std::optional<double> cost) {
  return cost && !report.currency.empty() ? decimal(cost) + " " + report.currency : decimal(cost);
}

std::string window_title(Interval window, const settings::Zone& zone) {
  const Seconds last = std::max(window.from, window.to - 1);
  const cctz::civil_day first_day(zone.local(window.from));
  const cctz::civil_day last_day(zone.local(last));
  const cctz::civil_month month(first_day);
  if (window == Interval{zone.start_of(month), zone.start_of(month + 1)}) return local_date(last, zone, "%B %Y");
  std::string end = local_date(last, zone, "%e %B %Y");
  if (first_day == last_day) return end;
  const bool in_one_year = first_day.year() == last_day.year();
  const char* start = month == cctz::civil_month(last_day) ? "%e" : in_one_year ? "%e %B" : "%e %B %Y";
  return local_date(window.from, zone, start) + " to " + end;
}

std::string window_detail(const Summary& summary, const settings::Zone& zone) {
  const Interval window = *summary.report.window;
  return fmt::format("from {} to {} ({}){}{}", zone.format(window.from), zone.format(window.to), zone.name(),
                     summary.conditions.empty() ? "" : ", only ", join(summary.conditions, ", "));
}

std::string summary_lede(const Summary& summary) {
  const Report& report = summary.report;
  const Amounts& total = report.total.amounts;
  if (!report.window) return "The ledger is empty. `gauger agent` and `gauger import` fill it.";
  if (!has_books(report)) return "The books have nothing of this window.";
  if (total.allocated == 0) return summary.conditions.empty() ? "Nobody held a GPU." : "No holding meets the filter.";
  const std::string held = counted(summary.job_count, "job") + " held " + round_hours(total.allocated) + " GPU-hours";
  if (total.measured() == 0) return held + ". Their use was not measured.";
  return held + ", and used " + percent(report.total.utilization_ratio()) +
         (total.unmeasured() > 0 ? " of those that were measured." : " of them.");
}

bool shows_changes(const Summary& summary) {
  if (!summary.previous) return false;
  const Interval window = summary.previous->window;
  return 2 * window.within(summary.books.value_or(Interval{})).length() >= window.length();
}

std::vector<Headline> summary_headlines(const Summary& summary) {
  const Report& report = summary.report;
  const Bill& total = report.total;
  if (!has_books(report)) return {};
  const Changes changes = shows_changes(summary) ? summary.changes() : Changes{};
  const std::string cost_detail = !total.cost()          ? "no hour had a price"
                                  : total.unpriced() > 0 ? "of the hours with a price"
                                                         : decimal(total.price_per_hour()) + " a GPU-hour";
  const std::string energy_detail = !total.energy_kwh()     ? "no hour had a meter"
                                    : total.unmetered() > 0 ? "of the hours with a meter"
                                                            : "drawn by the GPUs held";
  return {cluster_headline(summary),
          held_headline(summary, changes.allocated_hours),
          measured_headline("GPU-hours used", total.amounts.used, total.amounts, changes.used_hours),
          idle_headline(total.amounts, changes.idle_hours),
          {{report.currency.empty() ? "Cost" : "Cost, " + report.currency, round_figure(total.cost()), cost_detail},
           relative_change(changes.cost)},
          {{"Energy, kWh", round_figure(total.energy_kwh()), energy_detail}, relative_change(changes.energy_kwh)},
          failure_headline(summary),
          users_headline(summary)};
}

std::vector<std::string> summary_cautions(const Summary& summary, const settings::Zone& zone) {
  if (!summary.books) return {};
  std::vector<std::string> cautions;
  const auto covered = [&](Interval window) {
    const Interval part = window.within(*summary.books);
    return ", from " + to_the_minute(part.from, zone) + " to " + to_the_minute(part.to, zone);
  };
  if (has_books(summary.report) && summary.is_partly_booked(*summary.report.window)) {
    cautions.push_back("The books cover only part of this window" + covered(*summary.report.window) + ".");
  }
  if (has_books(summary.report) && summary.previous && summary.is_partly_booked(summary.previous->window)) {
    cautions.push_back(
        "The books cover only part of the previous window" + covered(summary.previous->window) +
        (shows_changes(summary) ? ", so the changes do not compare like with like." : ", so no change is given."));
  }
  return cautions;
}

std::vector<std::string> summary_notes(const Summary& summary, const settings::Zone& zone) {
  const Report& report = summary.report;
  const Bill& total = report.total;
  const Fleet& fleet = report.fleet;
  std::vector<std::string> notes;
  const auto note = [&](DeviceTime time, std::string_view what) {
    if (time > 0) notes.push_back(fmt::format("{} GPU-hours {}.", hours(time), what));
  };
  note(fleet.capacity.amounts.allocated, fmt::format("were watched in the whole cluster: {} held, {} free and {} down",
                                                     hours(fleet.allocated), hours(fleet.free()), hours(fleet.down)));
  note(fleet.scraped.amounts.allocated,
       "of whole devices come from Prometheus, and count in the cluster's utilisation");
  note(total.amounts.unmeasured(), "are unmeasured (imported, or held with no reading): neither used nor idle");
  note(total.amounts.gang_wait.value_or(0),
       "were idle in half-started gangs" +
           (total.gang_wait_cost() ? ", and cost " + money_in(report, total.gang_wait_cost()) : ""));
  note(total.amounts.no_process, "were idle with no process on the GPU");
  note(total.amounts.estimated, "of use are estimated from memory");
  note(total.amounts.burst, "of burst, use beyond a share, count in the cluster's utilisation and are not billed");
  if (total.energy_kwh()) note(total.unmetered(), "had no energy meter");
  if (total.cost()) note(total.unpriced(), "had no price");
  if (summary.failed()) {
    const auto unknown = std::ranges::find(summary.states, "", &StateTotal::state);
    if (unknown != summary.states.end())
      note(unknown->bill.amounts.allocated, "have no known state, and are not counted as failed");
  }
  if (const auto& previous = summary.previous) {
    notes.push_back(fmt::format("In the previous window, from {} to {}, {} GPU-hours were held.",
                                to_the_minute(previous->window.from, zone), to_the_minute(previous->window.to, zone),
                                hours(previous->total.amounts.allocated)));
    if (summary.changes().used_hours.difference())
      note(previous->total.amounts.unmeasured(), "of those were unmeasured");
    if (shows_changes(summary)) {
      for (const Coverage& coverage : summary.uneven_coverages()) notes.push_back(uneven_note(coverage));
      if (previous->is_in_other_currency && total.cost())
        notes.emplace_back("No change of cost is given: the previous window was billed in another currency.");
    }
  } else if (has_books(report)) {
    notes.emplace_back("The books have nothing of the previous window, so no change is given.");
  }
  if (!report.closed_months.empty())
    notes.push_back("Closed, and shown as billed: " + join(report.closed_months, ", ") + ".");
  if (!report.adjustments.empty() && report.amount_due()) {
    notes.push_back("Amount due, with the adjustments: " + money_in(report, report.amount_due()) + ".");
  }
  return notes;
}

std::string shown_id_of(const JobTotal& job) {
  constexpr std::size_t kDigitsShown = 12;
  const Owner& owner = job.run.owner;
  if (owner.job.empty() && !owner.pod.empty() && !owner.namespace_name.empty()) {
    return owner.namespace_name + "/" + owner.pod;
  }
  const bool is_container = job.id() == job.run.key && owner.pod_uid.empty() && !owner.container_id.empty();
  return is_container ? "container/" + owner.container_id.substr(0, kDigitsShown) : job.id();
}

std::string finding_loss(const Report& report, const Finding& finding) {
  return decimal(finding.hours()) + " GPU-hours" + (finding.cost() ? ", " + money_in(report, finding.cost()) : "");
}

std::string finding_subject(const Finding& finding) {
  if (!finding.gang.empty()) return owner_label(finding);
  const JobTotal job{finding.run};
  std::vector<std::string> parts{job.run.owner.user, job.run.job_name,
                                 job.run.owner.job.empty() ? shown_id_of(job) : "job " + job.id()};
  std::erase(parts, "");
  return join(parts.empty() ? finding.nodes : parts, ", ");
}

std::string findings_title(const Summary& summary) {
  const FindingList& list = summary.findings;
  if (list.count <= list.findings.size()) return "Findings";
  return fmt::format("The largest {} of {}", list.findings.size(), counted(list.count, "finding"));
}

}  // namespace gauger::views
