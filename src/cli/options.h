#pragma once

#include "cli/command.h"
#include "report/request.h"

// The options that several commands share.
namespace gauger::cli {

Options file_options();
Options format_options(const std::string& formats);
// Whether to ask an agent, and how.
Options mode_options();
// For a command that may read devices itself.
Options node_options();
// Those of the mode, the node and the files: all that `open_feed` reads.
Options feed_options();
// Of the policies.
Options limit_options();
Options window_options();
Option where_option();

// Those of `window_options`, and of `more`, that were given.
report::Parameters parameters_of(const Arguments& arguments, const std::vector<std::string>& more = {});

}  // namespace gauger::cli
