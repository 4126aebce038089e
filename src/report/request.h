#pragma once

#include <string>
#include <utility>
#include <vector>

#include "ledger/query.h"
#include "model/finding_rules.h"

namespace gauger::report {

// A question to the books as it was typed: a command's flags, or a URL's parameters, which have the same names.
using Parameters = std::vector<std::pair<std::string, std::string>>;

enum class Subject { kReport, kJob, kFindings, kTimeline };
enum class Format { kText, kJson, kCsv, kHtml };

struct Request {
  Subject subject = Subject::kReport;
  Format format = Format::kJson;
  ledger::Query query;
  FindingRules rules;
  // All of them, for those that only one subject reads.
  Parameters parameters;
  Seconds now = 0;
  // The most rows to give, the first of them.
  std::optional<std::size_t> limit;
  // The utilisation report, and not one table.
  bool is_summary = false;
  // How many jobs it lists.
  std::size_t top = 10;
};

// Where the API answers it.
std::string route_of(Subject subject);
// Throws UsageError if it is given twice.
std::optional<std::string> only_value(const Parameters& parameters, std::string_view name);

struct Window {
  std::optional<Seconds> from;
  std::optional<Seconds> to;
};

// From `from`, `to`, `last` and `month`. Both throw UsageError.
Window read_window(const Parameters& parameters, const settings::Zone& zone, Seconds now);
// `zone` is for a question that names none.
Request read_request(Subject subject, const Parameters& parameters, const settings::Zone& zone, Seconds now);

}  // namespace gauger::report
