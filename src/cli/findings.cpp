#include "base/text.h"
#include "cli/modes.h"
#include "cli/options.h"
#include "cli/send.h"

namespace gauger::cli {
namespace {

int run_findings(const Arguments& arguments) {
  auto parameters = parameters_of(arguments, {"where", "kind", "rank", "limit"});
  if (wants_sending(arguments)) return send_notices(parameters, arguments);
  parameters.emplace_back("format", arguments.format({"text", "json", "csv"}));
  print_from_books(report::Subject::kFindings, std::move(parameters), arguments);
  return 0;
}

}  // namespace

Command findings_command() {
  using enum Option::Kind;
  const Options own{where_option(),
                    {"kind", kRepeated, "KIND,...", "Only these kinds"},
                    {"rank", kValue, "hours|cost", "What comes first; by default the most hours"},
                    {"limit", kValue, "COUNT", "Only the first of them"},
                    {"timezone", kValue, "ZONE", "For times; by default the machine's"}};
  return {.name = "findings",
          .summary = "List the device-hours that were wasted, with their owners and the evidence",
          .examples =
              "  gauger findings --last 7d\n"
              "  gauger findings --month 2026-01 --rank cost --limit 10\n"
              "  gauger findings --last 24h --kind never_used,gone_idle --send --dry-run",
          .options = {window_options(), own, format_options("text|json|csv"), send_options(), mode_options(),
                      file_options()},
          .run = run_findings,
          .glossary = "Kinds:\n  " + join(kFindingKindNames, " ")};
}

}  // namespace gauger::cli
