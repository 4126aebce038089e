#include "settings/places.h"

#include "base/error.h"

namespace gauger::settings {

namespace fs = std::filesystem;

std::vector<fs::path> Places::settings_files() const {
  std::vector<fs::path> files;
  if (knows("XDG_CONFIG_HOME")) files.push_back(folder("XDG_CONFIG_HOME", ".config") / "gauger.yaml");
  files.emplace_back("/etc/gauger/gauger.yaml");
  return files;
}

fs::path Places::ledger(bool simulated) const {
  const fs::path data = is_root_ ? "/var/lib/gauger" : folder("XDG_DATA_HOME", ".local/share");
  return data / (simulated ? "simulated.db" : "ledger.db");
}

std::vector<fs::path> Places::sockets() const {
  std::vector<fs::path> sockets;
  if (!is_root_ && knows("XDG_RUNTIME_DIR")) sockets.push_back(folder("XDG_RUNTIME_DIR", ".cache") / "agent.sock");
  sockets.emplace_back("/run/gauger/agent.sock");
  return sockets;
}

fs::path Places::cache() const { return folder("XDG_CACHE_HOME", ".cache"); }

fs::path Places::home() const {
  const auto found = environment_.find("HOME");
  if (found == environment_.end()) throw Error("HOME is not set; set it, or name each file with its flag");
  return found->second;
}

bool Places::knows(std::string_view variable) const {
  return environment_.contains(variable) || environment_.contains("HOME");
}

fs::path Places::folder(std::string_view variable, std::string_view within_home) const {
  const auto found = environment_.find(variable);
  return (found == environment_.end() ? home() / within_home : fs::path(found->second)) / "gauger";
}

}  // namespace gauger::settings
