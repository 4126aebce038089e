#pragma once

#include "cli/command.h"
#include "profile/settings.h"
#include "sampler/monitor.h"

namespace gauger::cli {

// What `gauger profile` is to do, by its flags and the settings.
struct ProfileRequest {
  std::vector<std::string> command;
  bool as_json = false;
  // Each is empty if it was not given.
  std::filesystem::path output;
  std::filesystem::path summary;
  std::string scenario;
  profile::Settings settings;
  // The one that is summarised. The plan may have more.
  profile::Level level = profile::Level::kProcess;
  sampler::MonitorOptions monitor;
  // For the summary.
  std::vector<std::string> notes;
};

// Throws UsageError for a flag, and an Error for the settings.
ProfileRequest read_profile_request(const Arguments& arguments);

// Starts the request's monitor, without the Python collectors and with a note if those are what keeps it from
// starting. It lasts until the program leaves. Throws an Error if it cannot start.
sampler::Monitor& start_monitor(ProfileRequest& request);

}  // namespace gauger::cli
