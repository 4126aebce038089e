#include "settings/keys.h"

#include <array>

#include "base/error.h"
#include "base/text.h"

namespace gauger::settings {
namespace {

constexpr std::size_t kLongestName = 253;
constexpr int kMostShards = 10'000;

Duration period_of(const std::string& text, Duration shortest) {
  constexpr Duration kLongest = std::chrono::hours{1};
  const Duration length = parse_duration(text);
  if (length >= shortest && length <= kLongest) return length;
  throw UsageError(quote(text) + " is not between " + format_duration(shortest) + " and " + format_duration(kLongest));
}

std::string name_of(const std::string& text) {
  if (text.size() > kLongestName) throw UsageError(quote(text) + " is longer than " + count_of(kLongestName, "byte"));
  return valid_utf8(trim(text));
}

void read_slurm(Settings& settings, const std::string& text) {
  const std::string word = to_lower(text);
  if (word != "auto" && word != "off") throw UsageError(quote(text) + " is neither auto nor off");
  settings.slurm = word == "auto";
}

void read_shards(Settings& settings, const std::string& text) {
  const auto count = parse_number<int>(text);
  if (!count || *count < 1 || *count > kMostShards) {
    throw UsageError(quote(text) + " is not a whole number from 1 to " + std::to_string(kMostShards));
  }
  settings.shards_per_gpu = *count;
}

using Text = const std::string&;

constexpr std::array<Key, 17> kKeys{{
    {"ledger", &Settings::ledger},
    {"socket", &Settings::socket},
    {"listen", &Settings::listen},
    {"token_file", &Settings::token_file},
    {"tls_certificate_file", &Settings::tls_certificate_file},
    {"tls_key_file", &Settings::tls_key_file},
    {"tls_authority_file", &Settings::tls_authority_file},
    {"interval", +[](Settings& into, Text text) { into.interval = period_of(text, Duration{10}); }},
    {"node_name", +[](Settings& into, Text text) { into.node_name = name_of(text); }},
    {"cluster", +[](Settings& into, Text text) { into.cluster = name_of(text); }},
    {"slurm", &read_slurm},
    {"slurm_poll_interval",
     +[](Settings& into, Text text) { into.slurm_poll_interval = period_of(text, Duration{100}); }},
    {"shards_per_gpu", &read_shards},
    {"proc_root", &Settings::proc_root},
    {"sys_root", &Settings::sys_root},
    {"timezone", +[](Settings& into, Text text) { into.timezone = Zone(text); }},
    {"currency", +[](Settings& into, Text text) { into.prices.currency = name_of(text); }},
}};

}  // namespace

void Key::assign(Settings& settings, const std::vector<std::string>& values) const {
  if (const auto* list = std::get_if<List>(&target)) {
    settings.*(*list) = values;
  } else if (const auto* path = std::get_if<Path>(&target)) {
    // An unset shell variable would otherwise send a script's work to the default place.
    if (values.back().empty()) throw UsageError("the path is empty");
    settings.*(*path) = values.back();
  } else {
    std::get<Reader>(target)(settings, values.back());
  }
}

std::span<const Key> keys() { return kKeys; }

}  // namespace gauger::settings
