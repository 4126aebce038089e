#pragma once

#include "settings/settings.h"

namespace gauger::settings {

// Where things are kept unless the settings say otherwise: by the FHS for root, and by XDG for other users.
class Places {
 public:
  Places(Environment environment, bool is_root) : environment_(std::move(environment)), is_root_(is_root) {}

  // The first that exists is read.
  std::vector<std::filesystem::path> settings_files() const;
  // Simulated devices have books of their own.
  std::filesystem::path ledger(bool simulated) const;
  // An agent listens on the first, and a command tries each.
  std::vector<std::filesystem::path> sockets() const;
  std::filesystem::path cache() const;
  // Throws if HOME is not set.
  std::filesystem::path home() const;

 private:
  bool knows(std::string_view variable) const;
  std::filesystem::path folder(std::string_view variable, std::string_view within_home) const;

  Environment environment_;
  bool is_root_;
};

}  // namespace gauger::settings
