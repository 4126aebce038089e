#pragma once

#include "cli/command.h"
#include "imports/readers.h"
#include "ledger/importing.h"

// From a file of history to a ledger, for the commands that take one.
namespace gauger::cli {

using Reader = imports::Summary (*)(const imports::Options&, const imports::Sink&);

struct Reading {
  ledger::Import import;
  imports::Summary summary;
  // As the rows say, before any is found to be known already.
  DeviceTime claimed = 0;
  Interval window{kEndOfTime, 0};
  // They had devices, but ended as they began.
  std::int64_t instant_runs = 0;
};

// From the operand `source`, the flags that say how to read it, and the settings. It has no window.
imports::Options reading_options_of(const Arguments& arguments, const settings::Settings& settings);
// `kind` is `sacct` or `csv`.
Reading read_in_one_date_order(const std::string& kind, Reader reader, imports::Options options);
ledger::ImportOutcome store_import(ledger::Ledger& books, ledger::Import import);

}  // namespace gauger::cli
