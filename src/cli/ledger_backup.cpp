#include <fmt/format.h>

#include "base/text.h"
#include "cli/modes.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "ledger/backup.h"
#include "wire/object_writer.h"

namespace gauger::cli {
namespace {

ledger::BackupOutcome back_up_with_progress(ledger::Ledger& books, const Arguments& arguments) {
  ProgressLine progress;
  const auto tell = [&](std::int64_t rows) { progress.show("copied " + count_of(rows, "row"), std::nullopt); };
  return ledger::back_up(books, arguments.value("file"), {arguments.has("replace"), tell});
}

int run_ledger_backup(const Arguments& arguments) {
  const bool wants_json = arguments.format() == "json";
  if (arguments.value("file").empty()) throw UsageError("the file's name is empty");
  ledger::Ledger books(ledger_to_use(arguments.load_settings()), ledger::Ledger::Access::kRead);
  const auto [target, rows] = back_up_with_progress(books, arguments);
  const std::string source = books.database().file();
  print(wants_json
            ? wire::ObjectWriter().members({{"ledger", source}, {"copy", target}, {"rows", rows}}).finish()
            : fmt::format("Copied {} from {} to {}.\n", count_of(rows, "row"), printable(source), printable(target)));
  return 0;
}

}  // namespace

Command ledger_backup_command() {
  using enum Option::Kind;
  const Options own{{"file", kOperand, "FILE", "A new SQLite file, or the URL of an empty PostgreSQL database"},
                    {"replace", kSwitch, "", "Let it take the place of a file that is there"}};
  return {"ledger backup",
          "Copy the ledger as it is now, also while it is in use",
          "  gauger ledger backup books-2026-01.db\n"
          "  gauger ledger backup latest.db --replace --ledger postgresql://gauger@localhost/books",
          {own, format_options("text|json"), file_options()},
          run_ledger_backup};
}

}  // namespace gauger::cli
