#include "owners/gres_conf.h"

#include <glob.h>

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "base/hostlist.h"
#include "base/text.h"
#include "owners/gres.h"

namespace gauger::owners {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLongestFile = 16 << 20;
constexpr int kMostFiles = 64;
constexpr std::string_view kBlank = " \t";

// By key, in lower case.
using Settings = std::map<std::string, std::string, std::less<>>;

// `Key=value Other = "a value"`.
Settings parse_settings(std::string_view text) {
  Settings settings;
  while (!text.empty()) {
    const auto equals = text.find('=');
    if (equals == std::string_view::npos) throw Error("expected KEY=VALUE in place of " + quote(text));
    std::string& value = settings[to_lower(trim(text.substr(0, equals)))];
    text = trim(text.substr(equals + 1));
    const std::size_t quotes = text.starts_with('"') ? 1 : 0;
    const auto end = std::min(text.find_first_of(quotes == 1 ? "\"" : kBlank, quotes), text.size());
    value = text.substr(quotes, end - quotes);
    text = trim(text.substr(std::min(end + quotes, text.size())));
  }
  return settings;
}

std::vector<std::string> files_matching(const fs::path& pattern) {
  glob_t found{};
  ::glob(pattern.c_str(), GLOB_NOMAGIC, nullptr, &found);
  std::vector<std::string> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  return files;
}

class Reader {
 public:
  Reader(std::string node, std::string cluster) : node_(std::move(node)), cluster_(std::move(cluster)) {}

  GresConf result() {
    // A node's own setting wins, wherever it stands.
    if (!own_autodetect_.empty()) conf_.autodetect = own_autodetect_;
    return conf_;
  }

  void read(const fs::path& file) {
    if (++files_ > kMostFiles) throw Error("more than " + count_of(kMostFiles, "file") + " are included");
    const std::string text = read_file(file, kLongestFile);
    std::string statement;
    int number = 0;
    for (const auto line : split(text, '\n')) {
      ++number;
      statement += line.substr(0, line.find('#'));
      statement.erase(statement.find_last_not_of(" \t\r") + 1);
      if (statement.ends_with('\\')) {
        statement.pop_back();
        continue;
      }
      try {
        read_statement(trim(statement), file.parent_path());
      } catch (const Error& error) {
        // Each file on the way to an included one would add its own name.
        if (std::exchange(located_, true)) throw;
        throw Error(file.string() + ":" + std::to_string(number) + ": " + error.what());
      }
      statement.clear();
    }
  }

 private:
  void read_statement(std::string_view statement, const fs::path& folder) {
    const auto word = statement.substr(0, statement.find_first_of(kBlank));
    if (to_lower(word) != "include") return add(parse_settings(statement));
    std::string name(trim(statement.substr(word.size())));
    if (const auto mark = name.find("%c"); mark != std::string::npos) name.replace(mark, 2, cluster_);
    for (const std::string& file : files_matching(folder / name)) read(file);
  }

  void add(Settings settings) {
    const std::string& nodes = settings["nodename"];
    if (!nodes.empty() && std::ranges::count(expand_hostlist(nodes), node_) == 0) return;
    if (const auto& autodetect = settings["autodetect"]; !autodetect.empty()) {
      (nodes.empty() ? conf_.autodetect : own_autodetect_) = to_lower(autodetect);
    }

    const Gres kind{.name = to_lower(settings["name"])};
    if (!kind.is_whole() && !kind.is_shared()) return;
    GresConf::Line line{.name = kind.name, .type = to_lower(settings["type"])};
    for (auto& file : expand_hostlist(settings["file"] + "," + settings["files"]))
      line.devices.push_back({std::move(file)});
    if (auto files = expand_hostlist(settings["multiplefiles"]); !files.empty())
      line.devices.push_back(std::move(files));
    for (const auto& device : line.devices) device_files_ += device.size();
    if (device_files_ > kMostHosts) throw Error("more than " + count_of(kMostHosts, "device file") + " are named");
    line.count = settings["count"].empty() ? std::ssize(line.devices) : parse_gres_count(settings["count"]);
    line.has_cores = !settings["cores"].empty() || !settings["cpus"].empty();
    conf_.lines.push_back(std::move(line));
  }

  std::string node_;
  std::string cluster_;
  GresConf conf_;
  std::string own_autodetect_;
  int files_ = 0;
  std::size_t device_files_ = 0;
  bool located_ = false;
};

}  // namespace

GresConf read_gres_conf(const fs::path& file, const std::string& node, const std::string& cluster) {
  Reader reader(node, cluster);
  if (std::error_code error; fs::exists(file, error) || error) reader.read(file);
  return reader.result();
}

std::optional<int> number_after(std::string_view prefix, std::string_view text) {
  return text.starts_with(prefix) ? parse_number<int>(text.substr(prefix.size())) : std::nullopt;
}

std::map<int, MigInstance> parse_mig_minors(std::string_view text) {
  std::map<int, MigInstance> instances;
  for (const auto line : split(text, '\n')) {
    // `gpu0/gi1/access 12` or `gpu0/gi1/ci0/access 13`.
    const auto levels = split(line, '/');
    if (levels.size() < 3) continue;
    const auto gpu = number_after("gpu", levels[0]);
    const auto instance = number_after("gi", levels[1]);
    const auto minor = number_after("access ", levels.back());
    if (gpu && instance && minor) instances[*minor] = {*gpu, *instance};
  }
  return instances;
}

}  // namespace gauger::owners
