#include <fmt/format.h>

#include "base/log.h"
#include "cli/modes.h"
#include "cli/options.h"
#include "ledger/closing.h"
#include "report/answer.h"
#include "views/figures.h"

namespace gauger::cli {
namespace {

int run_ledger_close(const Arguments& arguments) {
  const auto settings = arguments.load_settings();
  const settings::Zone& zone = settings.timezone;
  const Seconds now = to_seconds(system_clock().now());
  const report::Parameters question{{"month", arguments.value("month")}, {"format", arguments.format()}};
  auto bill = report::read_request(report::Subject::kReport, question, zone, now);
  bill.query.prices = settings.prices;
  const Interval time{bill.query.from.value_or(0), bill.query.to.value_or(0)};
  const std::string month = zone.format(time.from).substr(0, std::string_view("2026-01").size());
  if (time.to > now) throw Error(month + " does not end until " + zone.format(time.to) + "; close it after that");

  // Read first, so that a mistyped name makes no ledger.
  const auto file = ledger_beyond_doubt(settings);
  ledger::Ledger books(file, ledger::Ledger::Access::kRead);
  const Report before =
      ledger::report_of(books, {.from = time.from, .to = time.to, .zone = zone, .prices = settings.prices});
  if (arguments.has("dry-run")) {
    print(report::answer(books, bill));
    log_line(before.closed_months.empty() ? "this is what " + month + " would be closed with; nothing was changed"
                                          : month + " was closed already");
    return 0;
  }
  // In the reader's place, as only a writer that is the last to leave moves the log into the file.
  books = ledger::Ledger(file, ledger::Ledger::Access::kWrite);
  const bool is_new = ledger::close_month(books, {month, time}, zone, settings.prices, now);
  print(report::answer(books, bill));
  if (is_new && before.total.unpriced() > 0) {
    log_line(fmt::format("{} hours were closed without a price; one that is set later is billed as an adjustment",
                         views::hours(before.total.unpriced())));
  }
  log_line(month + (is_new ? " is closed" : " was closed already"));
  return 0;
}

}  // namespace

Command ledger_close_command() {
  using enum Option::Kind;
  const Options own{{"month", kOperand, "MONTH", "One that has ended, such as 2026-01"},
                    {"timezone", kValue, "ZONE", "In which the month begins and ends; by default the machine's"},
                    {"dry-run", kSwitch, "", "Show the bill, and leave the month open"}};
  return {"ledger close",
          "Fix a month's bill for good; later changes become adjustments",
          "  gauger ledger close 2026-01 --dry-run\n"
          "  gauger ledger close 2026-01",
          {own, format_options("text|json"), file_options()},
          run_ledger_close};
}

}  // namespace gauger::cli
