#include "settings/settings.h"

#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "settings/keys.h"
#include "settings/yaml_file.h"

namespace gauger::settings {
namespace {

constexpr std::size_t kLongestToken = 4096;

void read_variable(Settings& settings, const Key& key, const Environment& environment) {
  auto variable = environment.find("GAUGER_" + to_upper(key.name));
  if (variable == environment.end() && key.name == "node_name") variable = environment.find("NODE_NAME");
  if (variable == environment.end()) return;
  const auto& [name, text] = *variable;
  std::vector<std::string> values;
  for (const auto part : key.is_list() ? split(text, ',') : std::vector<std::string_view>{text}) {
    values.emplace_back(trim(part));
  }
  try {
    key.assign(settings, values);
  } catch (const UsageError& error) {
    throw Error(name + ": " + error.what());
  }
}

void read_flag(Settings& settings, const Key& key, const Flags& flags) {
  std::string name(key.name);
  std::ranges::replace(name, '_', '-');
  const auto flag = flags.find(name);
  if (flag == flags.end()) return;
  try {
    key.assign(settings, flag->second);
  } catch (const UsageError& error) {
    throw UsageError("--" + name + ": " + error.what());
  }
}

}  // namespace

Environment current_environment() {
  Environment variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto sign = text.find('=');
    if (sign < text.size() - 1) variables.emplace(text.substr(0, sign), text.substr(sign + 1));
  }
  return variables;
}

Settings load(const Flags& flags, const Environment& environment) {
  const Places places(environment, ::geteuid() == 0);
  Settings settings{.file = file_to_read(flags, environment, places)};
  if (!settings.file.empty()) read_yaml_file(settings, places);
  settings.ledger_is_chosen = flags.contains("ledger") || environment.contains("GAUGER_LEDGER") ||
                              (flags.contains("config") && !settings.ledger.empty());
  for (const Key& key : keys()) {
    read_variable(settings, key, environment);
    read_flag(settings, key, flags);
  }
  return settings;
}

std::string read_token(const std::filesystem::path& file) {
  std::string token(trim(read_file(file, kLongestToken)));
  if (token.empty()) throw Error("the token file " + file.string() + " is empty; write a long random word in it");
  if (!std::ranges::all_of(token, [](char letter) { return letter > ' ' && letter <= '~'; })) {
    throw Error("the token file " + file.string() + " must hold one word of plain ASCII, with no byte-order mark");
  }
  return token;
}

}  // namespace gauger::settings
