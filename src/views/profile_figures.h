#pragma once

#include "profile/summary.h"
#include "views/page.h"

// What the text and the HTML of a profile both say.
namespace gauger::views {

// A command that has run under `gauger profile`.
struct ProfiledRun {
  std::string program;
  int exit_code = 0;
  // The one that ended it, or 0.
  int signal = 0;
  Instant start;
  profile::Window window;
  profile::Summary summary;
};

// Follows the program's name: "exited with status 3".
std::string outcome_of(const ProfiledRun& run);
// Those that are known.
std::vector<Fact> facts_of(const profile::Summary& summary);
// Of the devices, the nodes and the user's columns: those that have something to say.
std::vector<Grid> grids_of(const profile::Summary& summary);

}  // namespace gauger::views
