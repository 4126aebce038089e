#include "base/text.h"
#include "cli/modes.h"
#include "cli/options.h"
#include "cli/send.h"

namespace gauger::cli {
namespace {

int run_report(const Arguments& arguments) {
  auto parameters = parameters_of(arguments, {"by", "where", "limit", "top"});
  parameters.emplace_back("format", arguments.format({"text", "json", "csv", "html"}));
  if (arguments.has("summary")) parameters.emplace_back("summary", "true");
  if (wants_sending(arguments)) return send_report(parameters, arguments);
  print_from_books(report::Subject::kReport, std::move(parameters), arguments);
  return 0;
}

}  // namespace

Command report_command() {
  using enum Option::Kind;
  const Options own{{"by", kRepeated, "FIELD,...", "A row for each value of these; by default user"},
                    where_option(),
                    {"timezone", kValue, "ZONE", "For times, days and months; by default the machine's"},
                    {"limit", kValue, "N", "Only the first N rows; the total still counts all"},
                    {"summary", kSwitch, "", "The utilisation report: cluster, users, top jobs, change and findings"},
                    {"top", kValue, "N", "How many jobs it lists; by default 10"}};
  const auto names = std::span(kFieldNames);
  return {.name = "report",
          .summary = "Sum the device-hours that were held, used and wasted, and their cost",
          .examples =
              "  gauger report --last 7d\n"
              "  gauger report --month 2026-01 --by account,user --format csv\n"
              "  gauger report --by run --where account=research\n"
              "  gauger report --last week --format html > week.html",
          .options = {window_options(), own, format_options("text|json|csv|html"), send_options(), mode_options(),
                      file_options()},
          .run = run_report,
          .glossary = "Fields:\n  " + join(names.first(kOwnerFields.size()), " ") + "\n  " +
                      join(names.subspan(kOwnerFields.size()), " ")};
}

}  // namespace gauger::cli
