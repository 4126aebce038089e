#include "sim/scenario/entry.h"

#include <yaml-cpp/yaml.h>

#include <array>
#include <set>
#include <sstream>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "yaml/limits.h"

namespace gauger::sim {
namespace {

constexpr std::size_t kLongestFile = 1 << 20;
constexpr std::size_t kLongestText = 1024;
constexpr std::size_t kMostSteps = 1024;
constexpr double kMostBytes = 1ULL << 50;

std::string range_of(double least, double most) {
  std::ostringstream text;
  text.precision(16);
  text << " from " << least << " to " << most;
  return text.str();
}

}  // namespace

struct Entry::Source {
  std::string file;
  std::string key;
  // That of its map, for a key that is not there.
  int line;
  std::optional<YAML::Node> node;

  Entry child(const std::string& name, const YAML::Node& value) const {
    const bool present = value && !value.IsNull();
    return Entry{std::make_shared<Source>(
        Source{file, name, present ? value.Mark().line + 1 : line, present ? std::optional(value) : std::nullopt})};
  }
};

Entry Entry::load(const std::string& file) {
  try {
    const Source top{file, "", 1, {}};
    Entry root = top.child("the scenario", YAML::Node{});
    const std::string text = read_file(file, kLongestFile);
    yaml::check_limits(text, file);
    for (const auto& document : YAML::LoadAll(text)) {
      const Entry next = top.child("the scenario", document);
      if (root && next) next.refuse("must be one YAML document; remove the --- above this line");
      if (next) root = next;
    }
    return root;
  } catch (const YAML::Exception& error) {
    throw Error(file + ":" + std::to_string(error.mark.line + 1) + ": this is not YAML: " + printable(error.msg) +
                "; indent with plain spaces, and quote text that has a colon");
  }
}

Entry::operator bool() const { return source_->node.has_value(); }
bool Entry::is_map() const { return *this && source_->node->IsMap(); }

void Entry::refuse(const std::string& cause) const {
  throw Error(source_->file + ":" + std::to_string(source_->line) + ": " + source_->key + " " + cause);
}

void Entry::allow(Words keys) const {
  if (!*this) return;
  if (!is_map()) refuse("must be a map with keys among " + join(keys, ", "));
  std::set<std::string> seen;
  for (const auto& pair : *source_->node) {
    const std::string key = pair.first.Scalar();
    const Entry entry = source_->child("the key " + quote(key), pair.first);
    if (std::ranges::find(keys, key) == keys.end()) entry.refuse("is unknown; the keys here are " + join(keys, ", "));
    if (!seen.insert(key).second) entry.refuse("is given twice");
  }
}

Entry Entry::operator[](const std::string& key) const {
  return source_->child(key, is_map() ? (*source_->node)[key] : YAML::Node{});
}

std::vector<Entry> Entry::items(std::size_t most) const {
  std::vector<Entry> entries;
  if (!*this) return entries;
  if (!source_->node->IsSequence()) refuse("must be a list");
  if (source_->node->size() > most) refuse("may have " + std::to_string(most) + " items at most");
  for (const auto& item : *source_->node) entries.push_back(source_->child("this item of " + source_->key, item));
  return entries;
}

std::vector<std::pair<Entry, Entry>> Entry::pairs(std::size_t most) const {
  std::vector<std::pair<Entry, Entry>> entries;
  if (!*this) return entries;
  if (!is_map()) refuse("must be a map");
  if (source_->node->size() > most) refuse("may have " + std::to_string(most) + " keys at most");
  std::set<std::string> seen;
  for (const auto& pair : *source_->node) {
    const std::string name = pair.first.Scalar();
    const Entry key = source_->child("in " + source_->key + ", the key", pair.first);
    if (!seen.insert(name).second) key.refuse(quote(name) + " is given twice");
    entries.emplace_back(key, source_->child("in " + source_->key + ", " + quote(name), pair.second));
  }
  return entries;
}

std::string Entry::text(const std::optional<std::string>& otherwise) const {
  if (!*this && otherwise) return *otherwise;
  if (!*this) refuse("is required");
  if (!source_->node->IsScalar()) refuse("must be a single value");
  if (source_->node->Scalar().size() > kLongestText) refuse("is longer than " + count_of(kLongestText, "byte"));
  return source_->node->Scalar();
}

double Entry::number(double least, double most, std::optional<double> otherwise) const {
  if (!*this && otherwise) return *otherwise;
  const auto value = parse_number<double>(text());
  if (!value || *value < least || *value > most) refuse("must be a number" + range_of(least, most));
  return *value;
}

std::int64_t Entry::whole(std::int64_t least, std::int64_t most, std::optional<std::int64_t> otherwise) const {
  if (!*this && otherwise) return *otherwise;
  const auto value = parse_number<std::int64_t>(text());
  if (!value || *value < least || *value > most) {
    refuse("must be a whole number" + range_of(static_cast<double>(least), static_cast<double>(most)));
  }
  return *value;
}

std::size_t Entry::choice(Words words, std::optional<std::size_t> otherwise) const {
  if (!*this && otherwise) return *otherwise;
  const auto* found = std::ranges::find(words, to_lower(text()));
  if (found == words.end()) refuse("must be one of " + join(words, ", "));
  return found - words.begin();
}

std::uint64_t Entry::bytes(std::optional<std::uint64_t> otherwise) const {
  if (!*this && otherwise) return *otherwise;
  constexpr std::array<std::string_view, 5> kUnits{"", "KiB", "MiB", "GiB", "TiB"};
  const std::string size = text();
  const auto digits = std::min(size.find_first_not_of("0123456789."), size.size());
  const auto count = parse_number<double>(size.substr(0, digits));
  const auto* unit = std::ranges::find(kUnits, trim(std::string_view(size).substr(digits)));
  const double value = std::ldexp(count.value_or(0), 10 * static_cast<int>(unit - kUnits.begin()));
  if (!count || unit == kUnits.end() || value > kMostBytes) refuse("must be a size, such as 512MiB or 80GiB");
  return static_cast<std::uint64_t>(value);
}

std::optional<Duration> Entry::time() const {
  try {
    return *this ? std::optional(parse_duration(text())) : std::nullopt;
  } catch (const UsageError&) {
    refuse("must be a duration, such as 500ms, 30s, 12h or 2d6h");
  }
}

std::optional<Duration> Entry::span() const {
  const auto length = time();
  if (length == Duration::zero()) refuse("must be longer than 0");
  return length;
}

Window Entry::window() const {
  const Entry& map = *this;
  const Window window{map["from"].time().value_or(Duration::zero()), map["until"].time(), map["period"].span()};
  if (window.until && *window.until <= window.from) map["until"].refuse("must be later than from");
  if (window.until && window.period && *window.period < *window.until - window.from) {
    map["period"].refuse("must be at least as long as the time between from and until");
  }
  return window;
}

Curve Entry::curve(Reader read, std::optional<Duration> cycle) const {
  const Entry& values = *this;
  const std::string& key = source_->key;
  Curve curve{.cycle = cycle};
  if (!values.is_map()) {
    if (values) curve.steps.emplace_back(Duration::zero(), read(values));
    return curve;
  }
  if (values.source_->node->size() > kMostSteps) values.refuse("may have " + count_of(kMostSteps, "step") + " at most");
  for (const auto& pair : *values.source_->node) {
    const Entry when = source_->child("each time in " + key, pair.first);
    const Duration time = when.time().value_or(Duration::zero());
    if (!curve.steps.empty() && time <= curve.steps.back().first) when.refuse("must be later than the one before");
    curve.steps.emplace_back(time, read(source_->child(key, pair.second)));
  }
  return curve;
}

Curve Entry::load_curve(const std::string& key) const {
  return (*this)[key].curve([](const Entry& value) { return value.number(0, 1); }, (*this)["cycle"].span());
}

Curve Entry::memory_curve(const std::string& key) const {
  return (*this)[key].curve([](const Entry& value) { return static_cast<double>(value.bytes()); },
                            (*this)["cycle"].span());
}

}  // namespace gauger::sim
