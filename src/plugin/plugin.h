#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "settings/settings.h"

namespace gauger::plugin {

struct Options {
  std::filesystem::path config_file;
  // May be empty.
  std::filesystem::path node_config_file;
  // What to hand to dlopen.
  std::string library;
  // Zero leaves idle vNPUs alone.
  Duration idle_vnpu_interval = std::chrono::minutes{1};
  // Added to the time in the handshake.
  Duration report_time_offset = std::chrono::seconds{1};
};

// Offers this node's Ascend chips to the kubelet and to HAMi's scheduler. The driver, the node's annotations, the
// clean-up, the socket and Allocate each have a thread. Leave the program without destroying it, as they may be stuck.
class Plugin {
 public:
  // Throws an Error for a mistake in the files or the variables. It waits for no driver, kubelet or API server.
  Plugin(const Options& options, const settings::Settings& settings, const settings::Environment& environment);
  ~Plugin();

  // To be called every second or so. Throws an Error if the plugin cannot go on.
  void tend();
  // Hangs up on the kubelet and removes the socket, until the next `tend`.
  void withdraw();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace gauger::plugin
