#pragma once

#include <string>
#include <utility>
#include <vector>

#include "ledger/query.h"

namespace gauger::report {

// A question to the books as it was typed: a command's flags, or a URL's parameters, which have the same names.
using Parameters = std::vector<std::pair<std::string, std::string>>;

enum class Subject { kReport, kJob };
enum class Format { kText, kJson, kCsv };

struct Request {
  Subject subject = Subject::kReport;
  Format format = Format::kJson;
  ledger::Query query;
};

struct Window {
  std::optional<Seconds> from;
  std::optional<Seconds> to;
};

// From `from`, `to`, `last` and `month`. Both throw UsageError.
Window read_window(const Parameters& parameters, const settings::Zone& zone, Seconds now);
// `zone` is for a question that names none.
Request read_request(Subject subject, const Parameters& parameters, const settings::Zone& zone, Seconds now);

}  // namespace gauger::report
