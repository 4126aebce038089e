#pragma once

#include "ledger/sql.h"

namespace gauger::ledger {

// The format that this build writes.
int newest_format();

// 0 for an empty file. Throws if the file is something else, or of a newer format.
int format_of(Database& database);

// Takes the steps that lead to `format`. Called within a transaction.
void raise_format(Database& database, int format);

// Brings the ledger to the newest format, in one transaction.
void migrate(Database& database);

}  // namespace gauger::ledger
