#include "views/findings_text.h"

#include <fmt/format.h>

#include <map>

#include "base/text.h"
#include "views/figures.h"
#include "views/report_csv.h"
#include "views/table.h"
#include "wire/findings_json.h"

namespace gauger::views {
namespace {

constexpr std::size_t kFindingLineWidth = 100;
constexpr std::size_t kNodesInFinding = 4;
constexpr std::size_t kFindingsOnCard = 10;
constexpr std::size_t kContainerIdShown = 12;

// The first line after `start`, and the others below its words.
std::string filled(const std::string& sentence, const std::string& start) {
  const std::string margin(start.size(), ' ');
  std::string text = start;
  std::string line;
  for (const std::string_view word : split(sentence, ' ')) {
    if (!line.empty() && margin.size() + line.size() + word.size() >= kFindingLineWidth) {
      text.append(std::exchange(line, {})).append("\n").append(margin);
    }
    line.append(line.empty() ? "" : " ").append(word);
  }
  return text + line + "\n";
}

std::string nodes_label(const std::vector<std::string>& nodes) {
  if (nodes.size() <= kNodesInFinding) return join(nodes, ", ");
  return fmt::format("{} and {} more", join(std::span(nodes).first(kNodesInFinding - 1), ", "),
                     nodes.size() - kNodesInFinding + 1);
}

std::string size_of_loss(const Bill& lost, std::string_view currency) {
  std::string text = hours(lost.amounts.allocated) + " hours";
  if (!lost.cost()) return text;
  return fmt::format("{}, {}{}{}{}", text, lost.unpriced() > 0 ? "at least " : "", currency.empty() ? "cost " : "",
                     decimal(lost.cost()), currency.empty() ? "" : " " + printable(currency));
}

std::string table_of_kinds(const FindingList& list) {
  struct OfKind {
    std::string_view title;
    std::size_t count = 0;
    Bill lost;
  };
  std::map<FindingKind, OfKind> kinds;
  OfKind rest{"not shown", list.count - list.findings.size(), list.lost};
  for (const Finding& finding : list.findings) {
    OfKind& kind = kinds[finding.kind];
    kind.title = finding.title();
    ++kind.count;
    kind.lost += finding.lost;
    rest.lost.amounts -= finding.lost.amounts;
    rest.lost.priced -= finding.lost.priced;
    rest.lost.charge -= finding.lost.charge;
  }
  Table table;
  table.add_text_column("KIND");
  for (const char* heading : {"FINDINGS", "HOURS"}) table.add_number_column(heading);
  table.add_number_column(list.currency.empty() ? "COST" : "COST " + list.currency);
  const auto add_row = [&](const OfKind& row) {
    table.add_row({std::string(row.title), std::to_string(row.count), hours(row.lost.amounts.allocated),
                   list.lost.cost() ? decimal(row.lost.cost()) : ""});
  };
  for (const auto& [kind, row] : kinds) add_row(row);
  if (rest.count > 0) add_row(rest);
  if (kinds.size() > 1 || rest.count > 0) add_row({"total", list.count, list.lost});
  return table.render();
}

std::string note_on_prices(const Bill& lost) {
  if (lost.unpriced() == 0) return "";
  return fmt::format("\n{} hours had no price{}.\n", hours(lost.unpriced()),
                     lost.cost() ? ", so the cost covers the rest" : "; set `prices` to see costs");
}

}  // namespace

std::string owner_label(const Finding& finding) {
  const Run& run = finding.run;
  const Owner& owner = run.owner;
  if (!finding.gang.empty()) return (owner.user.empty() ? "" : owner.user + ", ") + "gang " + finding.gang;
  if (run.key.empty()) return "nobody";
  std::vector<std::string> parts;
  if (!owner.user.empty()) parts.push_back(owner.user);
  if (!owner.job.empty()) {
    parts.push_back("job " + (run.job_alias.empty() ? owner.job : run.job_alias) +
                    (owner.namespace_name.empty() ? "" : " in " + owner.namespace_name));
  } else if (!owner.pod.empty()) {
    parts.push_back("pod " + (owner.namespace_name.empty() ? "" : owner.namespace_name + "/") + owner.pod);
  } else if (!owner.pod_uid.empty()) {
    parts.push_back("pod " + owner.pod_uid);
  } else if (!owner.container_id.empty()) {
    parts.push_back("container " + owner.container_id.substr(0, kContainerIdShown));
  }
  const std::string label = parts.empty() ? "an unknown owner" : join(parts, ", ");
  return run.job_name.empty() || run.job_name == owner.job ? label : label + " (" + run.job_name + ")";
}

std::string finding_entries(std::span<const Finding> findings, std::string_view currency) {
  const std::size_t digits = std::to_string(findings.size()).size();
  const std::string margin(digits + 2, ' ');
  std::string text;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const Finding& finding = findings[i];
    const std::string place = finding.run.key.empty() && finding.gang.empty() ? "On " : owner_label(finding) + " on ";
    text += fmt::format("{}{:>{}}. {}: {}{}\n", i == 0 ? "" : "\n", i + 1, digits, finding.title(),
                        size_of_loss(finding.lost, currency), finding.ongoing ? ", and still going on" : "");
    text += filled(printable(place + nodes_label(finding.nodes)), margin);
    text += filled(printable(finding.evidence), margin);
    text += filled(printable(finding.advice), margin + "-> ");
  }
  return text;
}

std::string findings_text(const FindingList& list, const settings::Zone& zone) {
  std::string text(list.simulated ? kSimulatedBanner : "");
  if (!list.window) return text + "The ledger is empty. `gauger agent` and `gauger import` fill it.\n";
  text += fmt::format("Findings, in device-hours, from {} to {} ({})\n\n", zone.format(list.window->from),
                      zone.format(list.window->to), printable(zone.name()));
  if (list.count == 0) return text + "Nothing was found. Time without readings, such as sacct's, is never judged.\n";
  return text + finding_entries(list.findings, list.currency) + "\n" + table_of_kinds(list) + note_on_prices(list.lost);
}

std::string findings_on_card(const FindingList& list) {
  if (list.findings.empty()) return "";
  const auto shown = std::span(list.findings).first(std::min(list.findings.size(), kFindingsOnCard));
  const std::size_t hidden = list.count - shown.size();
  return "\nFindings\n" + finding_entries(shown, list.currency) +
         (hidden > 0 ? fmt::format("\nand {} smaller; --json lists all\n", hidden) : "");
}

std::string findings_csv(const FindingList& list, const settings::Zone& zone) {
  std::string text;
  const auto add_line = [&](const Finding& finding, const auto& cell_of) {
    const wire::Record of_list{
        {"nodes", join(finding.nodes, " ")}, {"currency", wire::known(list.currency)}, {"simulated", list.simulated}};
    for (const wire::Record& record :
         {wire::finding_record(finding, zone), wire::finding_owner_record(finding), of_list}) {
      for (const auto& member : record) text.append(cell_of(member)).append(",");
    }
    text.back() = '\n';
  };
  add_line({}, [](const auto& member) { return member.first; });
  for (const Finding& finding : list.findings) {
    add_line(finding, [](const auto& member) { return csv_value(member.second); });
  }
  return text;
}

}  // namespace gauger::views
