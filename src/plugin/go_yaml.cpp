#include "plugin/go_yaml.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "yaml/limits.h"

namespace gauger::plugin {
namespace {

constexpr std::size_t kLongestFile = 1 << 20;
constexpr std::size_t kMostKeys = 100;

}  // namespace

std::vector<Field> Field::entries() const {
  if (!value_.IsMap() && *this) refuse("it must be a map of keys, like `key: value`");
  if (value_.size() > kMostKeys) refuse("it may have " + count_of(kMostKeys, "key") + " at most");
  std::vector<Field> all;
  for (const auto& entry : value_) {
    all.emplace_back(entry.first.Scalar(), entry.second, entry.first.Mark());
    if (all.back().name_ == "<<") all.back().refuse("merging is not supported; write the keys out");
  }
  return all;
}

Field Field::operator[](std::string_view key) const {
  std::optional<Field> found;
  for (const Field& entry : entries()) {
    if (to_lower(entry.name_) != to_lower(key)) continue;
    if (found) entry.refuse("it is also on line " + std::to_string(found->line()) + "; keep one");
    found.emplace(entry);
  }
  return found ? *found : Field(std::string(key), YAML::Node(), mark_);
}

std::vector<Field> Field::keys_besides(const std::vector<std::string_view>& known) const {
  std::vector<Field> others;
  for (const Field& entry : entries()) {
    if (std::ranges::count(known, to_lower(entry.name_), to_lower) == 0) others.push_back(entry);
  }
  return others;
}

std::vector<Field> Field::items(std::size_t most) const {
  if (!is_list() && *this) refuse("it must be a list, like [a, b]");
  if (value_.size() > most) refuse("it may have " + count_of(static_cast<std::int64_t>(most), "item") + " at most");
  std::vector<Field> all;
  for (const auto& item : value_) all.emplace_back(name_, item, item.IsNull() ? mark_ : item.Mark());
  return all;
}

const Field& Field::required() const {
  if (!*this || (value_.IsScalar() && text().empty())) refuse("it is missing");
  return *this;
}

std::string Field::text() const {
  if (!value_.IsScalar() && *this) refuse("it takes a single value");
  return std::string(trim(value_.Scalar()));
}

bool Field::flag() const {
  bool value = false;
  if (*this && !YAML::convert<bool>::decode(value_, value)) refuse(quote(text()) + " is neither true nor false");
  return value;
}

std::int64_t Field::number(std::int64_t least, std::int64_t most) const {
  if (!*this) return 0;
  const std::string digits = text();
  // HAMi would read it as octal.
  if (digits.size() > 1 && digits.starts_with('0')) refuse("write " + quote(digits) + " without the leading zero");
  const auto value = parse_number<std::int64_t>(digits);
  if (!value || *value < least || *value > most) {
    refuse(quote(digits) + " is not a whole number from " + std::to_string(least) + " to " + std::to_string(most));
  }
  return *value;
}

void read_yaml(const std::filesystem::path& file, const std::function<void(const Field&)>& read) {
  std::string text = read_file(file, kLongestFile);
  // YAML and Go also end a line at a lone CR, where yaml-cpp would let a comment swallow the file.
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  const auto place_of = [&](const YAML::Exception& error) {
    return file.string() + ":" + std::to_string(std::max(error.mark.line, 0) + 1) + ": ";
  };
  try {
    yaml::check_limits(text, file);
    std::optional<Field> top;
    for (const YAML::Node& document : YAML::LoadAll(text)) {
      if (document.IsNull()) continue;
      if (top) throw YAML::Exception(document.Mark(), "a second document begins here; take out the `---`");
      top.emplace("the file", document, document.Mark());
    }
    if (!top) top.emplace("the file", YAML::Node(), YAML::Mark());
    if ((*top)["apiVersion"]) top->refuse("it is a whole ConfigMap; give only the text under its `data`");
    read(*top);
  } catch (const YAML::ParserException& error) {
    // Quoted, so that a tab or another unseen character shows.
    const auto lines = split(text, '\n');
    const auto line = lines[std::min(static_cast<std::size_t>(error.mark.line), lines.size() - 1)];
    throw Error(place_of(error) + "this is not YAML (" + error.msg + "): " + quote(line));
  } catch (const YAML::Exception& error) {
    throw Error(place_of(error) + error.msg);
  }
}

}  // namespace gauger::plugin
