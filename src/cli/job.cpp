#include "cli/modes.h"
#include "cli/options.h"

namespace gauger::cli {
namespace {

int run_job(const Arguments& arguments) {
  auto parameters = parameters_of(arguments, {"id", "where"});
  parameters.emplace_back("format", arguments.format());
  print_from_books(report::Subject::kJob, std::move(parameters), arguments);
  return 0;
}

}  // namespace

Command job_command() {
  using enum Option::Kind;
  const Options own{{"id", kOperand, "ID", "A job, a whole array, or one task such as 7_0"},
                    where_option(),
                    {"timezone", kValue, "ZONE", "For times; by default the machine's"}};
  return {"job",
          "Show one job's runs, devices, hours, cost and findings",
          "  gauger job 4200\n"
          "  gauger job 4200 --where cluster=north --json",
          {own, window_options(), format_options("text|json"), mode_options(), file_options()},
          run_job};
}

}  // namespace gauger::cli
