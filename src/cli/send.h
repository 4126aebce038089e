#pragma once

#include "cli/command.h"
#include "report/request.h"

// What `report --send` and `findings --send` do. Each returns the exit status.
namespace gauger::cli {

// `--send`, `--dry-run` and the like.
Options send_options();
// Whether `--send` was given. Throws UsageError for one of the others without it.
bool wants_sending(const Arguments& arguments);

int send_report(const report::Parameters& parameters, const Arguments& arguments);
int send_notices(const report::Parameters& parameters, const Arguments& arguments);

}  // namespace gauger::cli
