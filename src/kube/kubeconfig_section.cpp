#include "kube/kubeconfig_section.h"

#include <set>

#include "base/text.h"
#include "kube/limits.h"
#include "yaml/limits.h"

namespace gauger::kube {
namespace {

// Aliases can make a short file into an endless tree.
constexpr std::size_t kMostJsonValues = 1000;

std::string place_in(const std::filesystem::path& file, const YAML::Mark& mark) {
  return printable(file.string()) + (mark.is_null() ? "" : ":" + std::to_string(mark.line + 1)) + ": ";
}

wire::Json json_of_yaml(const YAML::Node& node, std::size_t& count) {
  if (++count > kMostJsonValues) throw Error("it may have " + count_of(kMostJsonValues, "value") + " at most");
  wire::Json json;
  if (node.IsMap()) {
    json = wire::Json::object();
    for (const auto& pair : node) json[pair.first.Scalar()] = json_of_yaml(pair.second, count);
  } else if (node.IsSequence()) {
    json = wire::Json::array();
    for (const auto& item : node) json.push_back(json_of_yaml(item, count));
  } else if (node.IsScalar()) {
    const std::string& text = node.Scalar();
    if (node.Tag() != "?") return text;
    if (text == "true" || text == "false") return text == "true";
    if (const auto whole = parse_number<std::int64_t>(text)) return *whole;
    if (const auto real = parse_number<double>(text)) return *real;
    return text;
  }
  return json;
}

}  // namespace

Section Section::of_file(const std::filesystem::path& file) {
  const std::string text = read_file(file, kMaxKubeconfigBytes);
  try {
    yaml::check_limits(text, file);
    const YAML::Node top = YAML::Load(text);
    if (!top.IsMap() && !top.IsNull()) throw Error(place_in(file, top.Mark()) + "this is not a kubeconfig");
    return {std::filesystem::absolute(file), top};
  } catch (const YAML::Exception& error) {
    throw Error(place_in(file, error.mark) + "this is not YAML (" + printable(error.msg) +
                "); look for a tab, a no-break space, a lone carriage return or a wrong indent");
  }
}

Section::Section(std::filesystem::path file, const YAML::Node& map) : file_(std::move(file)), map_(map) {
  std::set<std::string> seen;
  for (const auto& pair : map_) {
    const std::string& key = pair.first.Scalar();
    const std::string place = place_in(file_, pair.first.Mark());
    if (key == "<<") throw Error(place + "merge keys are not supported; `kubectl config view --raw` writes them out");
    if (!seen.insert(key).second) throw Error(place + quote(key) + " is given twice");
  }
}

YAML::Node Section::value(const std::string& key) const {
  for (const auto& pair : map_) {
    if (pair.first.Scalar() == key) return pair.second;
  }
  return {};
}

YAML::Node Section::list(const std::string& key) const {
  if (!has(key)) return {};
  if (!value(key).IsSequence()) refuse(key, "it takes a list");
  return value(key);
}

void Section::refuse(const std::string& key, const std::string& cause) const {
  YAML::Mark mark = map_.Mark();
  for (const auto& pair : map_) {
    if (pair.first.Scalar() == key) mark = pair.first.Mark();
  }
  throw Error(place_in(file_, mark) + printable(key) + ": " + cause);
}

bool Section::has(const std::string& key) const {
  const YAML::Node node = value(key);
  return !node.IsNull() && !(node.IsScalar() && node.Scalar().empty());
}

std::vector<std::string> Section::keys() const {
  std::vector<std::string> keys;
  for (const auto& pair : map_) keys.push_back(pair.first.Scalar());
  return keys;
}

std::string Section::text(const std::string& key) const {
  if (!has(key)) return {};
  if (!value(key).IsScalar()) refuse(key, "it takes a single value");
  return value(key).Scalar();
}

bool Section::flag(const std::string& key) const {
  bool is_set = false;
  if (has(key) && !YAML::convert<bool>::decode(value(key), is_set)) refuse(key, "write true or false");
  return is_set;
}

std::vector<std::string> Section::texts(const std::string& key) const {
  std::vector<std::string> texts;
  for (const auto& item : list(key)) {
    if (!item.IsScalar()) refuse(key, "it takes a list of single values");
    texts.push_back(item.Scalar());
  }
  return texts;
}

Section Section::section(const std::string& key) const {
  if (!has(key)) return {file_, YAML::Node()};
  if (!value(key).IsMap()) refuse(key, "it takes `key: value` lines, indented under it");
  return {file_, value(key)};
}

std::vector<Section> Section::sections(const std::string& key) const {
  std::vector<Section> sections;
  for (const auto& item : list(key)) {
    if (!item.IsMap()) refuse(key, "it takes a list of `key: value` entries");
    sections.push_back({file_, item});
  }
  return sections;
}

std::filesystem::path Section::path(const std::string& key) const {
  return has(key) ? file_.parent_path() / text(key) : std::filesystem::path();
}

Pem Section::pem(const std::string& key) const {
  if (const std::string data = key + "-data"; has(data)) {
    const std::string encoded = text(data);
    // yaml-cpp 0.7 looks any other byte up outside its table.
    const bool is_ascii = std::ranges::all_of(encoded, [](unsigned char byte) { return byte < 0x80; });
    const auto bytes = is_ascii ? YAML::DecodeBase64(encoded) : std::vector<unsigned char>();
    if (bytes.empty()) refuse(data, "it is not base64; write what `base64 -w0 FILE` prints");
    return reading(data, [&] { return Pem::in_memory(std::string(bytes.begin(), bytes.end())); });
  }
  const std::filesystem::path file = path(key);
  return file.empty() ? Pem() : reading(key, [&] { return Pem::in_file(file); });
}

wire::Json Section::json(const std::string& key) const {
  std::size_t count = 0;
  return reading(key, [&] { return json_of_yaml(value(key), count); });
}

}  // namespace gauger::kube
