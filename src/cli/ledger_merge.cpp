#include <fmt/core.h>

#include "base/text.h"
#include "cli/modes.h"
#include "cli/options.h"
#include "ledger/merging.h"
#include "views/figures.h"
#include "wire/object_writer.h"

namespace gauger::cli {
namespace {

int run_merge(const Arguments& arguments) {
  const bool wants_json = arguments.format() == "json";
  const std::filesystem::path file = arguments.value("file");
  if (ledger::is_url(file))
    throw UsageError("only a file can be merged; `gauger ledger backup FILE` makes one of a server's ledger");
  const auto target = ledger_to_use(arguments.load_settings());
  std::error_code either_is_missing;
  if (!ledger::is_url(target) && std::filesystem::equivalent(file, target, either_is_missing)) {
    throw UsageError(printable(file.string()) + " is the ledger itself; name the one to merge it into with --ledger");
  }
  if (!std::filesystem::exists(file, either_is_missing) && !either_is_missing) {
    throw NotFound("there is no file " + printable(file.string()) + " to merge");
  }
  // In this order, so that a bad file does not even make a ledger.
  ledger::Ledger from(file, ledger::Ledger::Access::kRead);
  from.database().check_integrity();
  ledger::Ledger into(target, ledger::Ledger::Access::kWrite);
  const auto [spans, imports, history] = ledger::merge_ledger(from, into);

  const std::int64_t known = imports.unchanged + imports.outdated;
  if (wants_json) {
    print(wire::ObjectWriter()
              .members({{"spans", spans},
                        {"added", imports.added},
                        {"updated", imports.updated},
                        {"known", known},
                        {"history_hours", in_device_hours(history)}})
              .finish());
  } else {
    print(fmt::format("Merged {} into {}.\nAgents' books: {}.\nImported runs: {} new, {} updated, {} known already.\n",
                      printable(file.string()), printable(into.database().file().string()),
                      spans == 0 ? "nothing new" : count_of(spans, "span") + " read, and none counted twice",
                      imports.added, imports.updated, known));
    if (history > 0) print("History from Prometheus: " + views::hours(history) + " device-hours new.\n");
  }
  return 0;
}

}  // namespace

Command ledger_merge_command() {
  const Options own{{"file", Option::Kind::kOperand, "FILE", "A SQLite ledger, which is left as it is"}};
  return {"ledger merge",
          "Add another ledger's books and imports to this one",
          "  gauger ledger merge node7.db\n"
          "  gauger ledger merge hub.db --ledger postgresql://gauger@db/gauger",
          {own, format_options("text|json"), file_options()},
          run_merge};
}

}  // namespace gauger::cli
