#include "wire/findings_json.h"

#include "wire/report_json.h"

namespace gauger::wire {

Record finding_record(const Finding& finding, const settings::Zone& zone) {
  return {{"id", finding.identity()},
          {"kind", std::string(to_string(finding.kind))},
          {"title", std::string(finding.title())},
          {"hours", finding.hours()},
          {"cost", known(finding.cost())},
          {"unpriced_hours", in_device_hours(finding.lost.unpriced())},
          {"job_name", known(finding.run.job_name)},
          {"job_alias", known(finding.run.job_alias)},
          {"run", known(finding.run.key)},
          {"from", zone.format(finding.time.from)},
          {"to", zone.format(finding.time.to)},
          {"ongoing", finding.ongoing},
          {"evidence", finding.evidence},
          {"advice", finding.advice}};
}

Record finding_owner_record(const Finding& finding) {
  Record owner;
  for (const Field field : kOwnerFields) owner.emplace_back(to_string(field), known(value_of(finding.run, field)));
  return owner;
}

void write_findings(ObjectWriter& writer, std::span<const Finding> findings, const settings::Zone& zone) {
  writer.trees("findings", findings.size(), [&](std::size_t i) {
    const Finding& finding = findings[i];
    return Tree{.members = finding_record(finding, zone),
                .objects = {{"owner", finding_owner_record(finding)}, {"figures", finding.figures}},
                .texts = {{"nodes", finding.nodes}}};
  });
}

std::string findings_json(const FindingList& list, const settings::Zone& zone) {
  ObjectWriter writer;
  writer.members(heading_record({.window = list.window, .currency = list.currency, .simulated = list.simulated}, zone));
  writer.members({{"count", static_cast<std::int64_t>(list.count)},
                  {"hours", in_device_hours(list.lost.amounts.allocated)},
                  {"cost", known(list.lost.cost())},
                  {"unpriced_hours", in_device_hours(list.lost.unpriced())}});
  write_findings(writer, list.findings, zone);
  return writer.finish();
}

}  // namespace gauger::wire
