#include "host/cgroup.h"

#include <algorithm>
#include <span>

#include "base/text.h"

namespace gauger::host {
namespace {

// What is left of a path, one name for each level.
using Segments = std::span<const std::string_view>;

constexpr std::string_view kHexDigits = "0123456789abcdef";

bool consists_of(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

// Empty unless `text` has both ends.
std::string_view between(std::string_view text, std::string_view prefix, std::string_view suffix = {}) {
  if (!text.starts_with(prefix)) return {};
  text.remove_prefix(prefix.size());
  return text.ends_with(suffix) ? text.substr(0, text.size() - suffix.size()) : std::string_view{};
}

std::string_view without_suffix(std::string_view text, std::string_view suffix) {
  return text.ends_with(suffix) ? between(text, "", suffix) : text;
}

// `ID`, `RUNTIME-ID`, `RUNTIME-ID.scope` or `SLICE:RUNTIME:ID`. A runtime's monitor is outside its container.
std::string_view container_of(std::string_view segment) {
  segment = without_suffix(segment, ".scope");
  const auto id = segment.substr(segment.find_last_of("-:") + 1);
  const bool monitor = segment.substr(0, segment.size() - id.size()).ends_with("conmon-");
  return id.size() == 64 && consists_of(id, kHexDigits) && !monitor ? id : std::string_view{};
}

// `podUID` or `PARENTS-podUID.slice`. A static pod has a hash for its UID.
std::string pod_of(std::string_view segment) {
  segment = without_suffix(segment.substr(0, segment.find(':')), ".slice");
  const auto mark = segment.rfind("pod");
  if (mark == std::string_view::npos || (mark > 0 && segment[mark - 1] != '-')) return {};
  std::string uid(segment.substr(mark + 3));
  std::ranges::replace(uid, '_', '-');
  std::string digits = uid;
  std::erase(digits, '-');
  return digits.size() == 32 && consists_of(digits, kHexDigits) && (uid.size() == 32 || uid.size() == 36) ? uid : "";
}

std::string_view first_container(Segments segments) {
  for (const auto segment : segments) {
    if (const auto id = container_of(segment); !id.empty()) return id;
  }
  return {};
}

// `above` ends with the parent of a cgroup that has a job's name.
bool holds_slurm_jobs(Segments above) {
  if (!above.empty() && above.back().ends_with("slurmstepd.scope")) return true;
  if (above.size() < 2 || !above.back().starts_with("uid_")) return false;
  const auto top = above[above.size() - 2];
  return top == "slurm" || top.starts_with("slurm_");
}

// LXC and systemd-nspawn hand the whole subtree to the guest.
bool is_guest_system(std::string_view segment) {
  return segment == "lxc" || segment.starts_with("lxc.payload") || segment.starts_with("systemd-nspawn@") ||
         !between(segment, "machine-", ".scope").empty();
}

bool is_kubelets(std::string_view segment) { return segment.find("kubepods") != std::string_view::npos; }

// Walks down from the root and stops where a tenant's part of the tree begins.
Placement parse_path(Segments path, std::string_view own_container) {
  Placement place;
  // The level below the container that we have passed into, which is then a node of kind or k3d, or our own.
  std::size_t guest_root = 0;
  for (std::size_t level = 0; level < path.size(); ++level) {
    const auto segment = path[level];
    const auto below = path.subspan(level + 1);
    const bool foreign = !place.container_id.empty() && place.container_id != own_container;

    if (const auto job = slurm_job_of_cgroup(segment); !job.empty() && holds_slurm_jobs(path.first(level))) {
      if (foreign) break;
      return {.slurm_job = std::string(job), .step_daemon = below.size() == 2 && below[1] == "slurm"};
    }
    if (const auto uid = parse_number<unsigned>(between(segment, "user@", ".service"))) {
      const auto container = first_container(below);
      if (foreign || container.empty()) break;
      return {.container_id = std::string(container), .rootless_uid = uid};
    }
    if (is_guest_system(segment)) break;

    const auto container = container_of(segment);
    if (auto pod = pod_of(segment); !pod.empty()) {
      if (foreign && !std::ranges::any_of(path.first(level + 1).subspan(guest_root), is_kubelets)) break;
      place = {.pod_uid = std::move(pod)};
    }
    if (container.empty()) continue;
    if (foreign && place.pod_uid.empty()) break;
    place.container_id = container;
    guest_root = level + 1;
    if (!place.pod_uid.empty() && container != own_container) break;
  }
  return place;
}

// On cgroup v1 each controller has its own tree, and only some of them say anything.
int weight_of(const Placement& place) {
  if (!place.slurm_job.empty()) return 5;
  if (!place.pod_uid.empty()) return place.container_id.empty() ? 3 : 4;
  if (!place.container_id.empty()) return place.rootless_uid ? 1 : 2;
  return 0;
}

}  // namespace

bool is_sluid(std::string_view name) {
  return name.size() == 14 && consists_of(between(name, "s"), "0123456789ABCDEFGHJKMNPQRSTVWXYZ");
}

std::string_view slurm_job_of_cgroup(std::string_view name) {
  if (is_sluid(name)) return name;
  const auto id = between(name, "job_");
  return parse_number<std::uint32_t>(id) ? id : std::string_view{};
}

Placement parse_cgroups(std::string_view text, std::string_view own_container) {
  Placement best;
  for (const auto line : split(text, '\n')) {
    // ID:CONTROLLERS:PATH, where the path may have colons of its own.
    const auto start = line.find(':', line.find(':') + 1);
    if (start == std::string_view::npos) continue;
    Placement place = parse_path(split(line.substr(start + 1), '/'), own_container);
    if (weight_of(place) > weight_of(best)) best = std::move(place);
  }
  return best;
}

}  // namespace gauger::host
