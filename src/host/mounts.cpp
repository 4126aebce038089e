#include "host/mounts.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"

namespace gauger::host {
namespace {

namespace fs = std::filesystem;

// The kernel writes a blank or a backslash as `\ooo`.
std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    char c = text[at];
    if (c == '\\' && at + 3 < text.size()) {
      std::from_chars(&text[at + 1], &text[at + 3] + 1, c, 8);
      at += 3;
    }
    plain += c;
  }
  return plain;
}

template <class Range>
bool has(const Range& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

std::optional<fs::path> cgroup_path(std::string_view cgroups, std::string_view controller) {
  for (const auto line : split(cgroups, '\n')) {
    // ID:CONTROLLERS:PATH, where the path may have colons of its own.
    const auto parts = split(line, ':');
    if (parts.size() >= 3 && has(split(parts[1], ','), controller)) {
      return line.substr(parts[0].size() + parts[1].size() + 2);
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Mount> parse_mounts(std::string_view text) {
  std::vector<Mount> mounts;
  for (const auto line : split(text, '\n')) {
    // Six fields, any number of tags, a dash, and then the type, the source and the options.
    const auto fields = split(line, ' ');
    if (fields.size() < 10 || fields[fields.size() - 4] != "-") continue;
    const auto options = split(fields.back(), ',');
    mounts.push_back({.root = unescaped(fields[3]),
                      .point = unescaped(fields[4]),
                      .type = std::string(fields[fields.size() - 3]),
                      .options = {options.begin(), options.end()}});
  }
  return mounts;
}

bool hides_processes(const std::vector<Mount>& mounts, const fs::path& point) {
  // A later mount covers an earlier one, and the option is listed only when it is on.
  for (const Mount& mount : std::views::reverse(mounts)) {
    if (mount.point != point) continue;
    return std::ranges::any_of(mount.options, [](const std::string& option) { return option.starts_with("hidepid="); });
  }
  return false;
}

std::vector<fs::path> cgroup_folders(const std::vector<Mount>& mounts, std::string_view cgroups,
                                     std::string_view controller) {
  const auto path = cgroup_path(cgroups, controller);
  if (!path) return {};
  for (const Mount& mount : std::views::reverse(mounts)) {
    const bool fits =
        controller.empty() ? mount.type == "cgroup2" : mount.type == "cgroup" && has(mount.options, controller);
    if (!fits) continue;
    const fs::path below = path->lexically_relative(mount.root);
    if (below.empty() || *below.begin() == "..") continue;
    std::vector<fs::path> folders{mount.point};
    for (const fs::path& name : below) {
      if (name != ".") folders.push_back(folders.back() / name);
    }
    std::ranges::reverse(folders);
    return folders;
  }
  return {};
}

}  // namespace gauger::host
