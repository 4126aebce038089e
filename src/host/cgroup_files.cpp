#include "host/cgroup_files.h"

#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "host/cgroup.h"

namespace gauger::host {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// Enough for the list of 4 million processes.
constexpr std::size_t kLongestCgroupFile = std::size_t{32} << 20;

std::string text_of(const fs::path& file) {
  return std::string(trim(try_read_file(file, kLongestCgroupFile).value_or("")));
}

// No limit is `max` on v2, and -1 on v1.
std::optional<double> quota_of(const fs::path& folder, bool is_v2) {
  const std::string text = is_v2 ? text_of(folder / "cpu.max")
                                 : text_of(folder / "cpu.cfs_quota_us") + ' ' + text_of(folder / "cpu.cfs_period_us");
  const auto words = split(text, ' ');
  const auto quota = parse_number<std::int64_t>(words.front());
  const auto period = parse_number<std::int64_t>(words.back());
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<double>(*quota) / static_cast<double>(*period);
}

// Of a rising list such as `0-3,8`.
std::optional<int> cpus_in(std::string_view list) {
  int count = 0;
  int highest = -1;
  for (const auto range : split(list, ',')) {
    const auto ends = split(range, '-');
    const auto first = parse_number<std::uint16_t>(ends.front());
    const auto last = parse_number<std::uint16_t>(ends.back());
    if (!first || !last || *first <= highest || *last < *first) return std::nullopt;
    highest = *last;
    count += *last - *first + 1;
  }
  return count;
}

template <class Number>
bool tighten(std::optional<Number>& limit, std::optional<Number> other) {
  const bool is_tighter = other && (!limit || *other < *limit);
  if (is_tighter) limit = other;
  return is_tighter;
}

bool is_jobs(const fs::path& folder) { return !slurm_job_of_cgroup(folder.filename().native()).empty(); }

}  // namespace

CgroupClock::CgroupClock(const fs::path& file, std::string_view label, CpuTime unit)
    : file_(::open(file.c_str(), O_RDONLY | O_CLOEXEC)), label_(label), unit_(unit) {}

CgroupClock CgroupClock::usage(const fs::path& folder, bool is_v2) {
  return is_v2 ? CgroupClock(folder / "cpu.stat", "usage_usec ", 1us) : CgroupClock(folder / "cpuacct.usage", "", 1ns);
}

CgroupClock CgroupClock::throttling(const fs::path& folder, bool is_v2) {
  return {folder / "cpu.stat", is_v2 ? "throttled_usec " : "throttled_time ", is_v2 ? CpuTime{1us} : 1ns};
}

std::optional<CpuTime> CgroupClock::read() const {
  std::array<char, 1024> text;
  const ssize_t length = ::pread(file_.get(), text.data(), text.size(), 0);
  if (length <= 0) return std::nullopt;
  const auto count = parse_labelled({text.data(), static_cast<std::size_t>(length)}, label_);
  return count && *count <= CpuTime::max() / unit_ ? std::optional(*count * unit_) : std::nullopt;
}

CgroupLimits read_cgroup_limits(const std::vector<Mount>& mounts, std::string_view cgroups, LimitsOf whose) {
  CgroupLimits limits;
  // A host may have some controllers on each version.
  for (const bool is_v2 : {false, true}) {
    const auto folders_of = [&](std::string_view controller) {
      auto folders = cgroup_folders(mounts, cgroups, is_v2 ? "" : controller);
      if (whose == LimitsOf::kItsJob) folders.erase(folders.begin(), std::ranges::find_if(folders, is_jobs));
      return folders;
    };
    for (const fs::path& folder : folders_of("cpu")) {
      if (tighten(limits.quota_cpus, quota_of(folder, is_v2)))
        limits.throttling = CgroupClock::throttling(folder, is_v2);
    }
    for (const fs::path& folder : folders_of("cpuset")) {
      tighten(limits.cpuset_cpus,
              cpus_in(text_of(folder / (is_v2 ? "cpuset.cpus.effective" : "cpuset.effective_cpus"))));
    }
    for (const fs::path& folder : folders_of("memory")) {
      const fs::path file = folder / (is_v2 ? "memory.max" : "memory.limit_in_bytes");
      tighten(limits.memory_bytes, parse_number<std::uint64_t>(text_of(file)));
    }
  }
  return limits;
}

bool is_root_cgroup(const fs::path& folder, bool is_v2) {
  std::error_code ignored;
  return is_v2 ? !fs::exists(folder / "cgroup.events", ignored) : fs::exists(folder / "release_agent", ignored);
}

bool for_each_in_cgroup(const fs::path& folder, const std::function<bool(int pid)>& wants_more) {
  const auto go_through = [&](std::string_view list) {
    return std::ranges::all_of(split(list, '\n'), [&](std::string_view line) {
      const auto pid = parse_number<int>(line);
      return !pid || wants_more(*pid);
    });
  };
  const auto list = try_read_file(folder / "cgroup.procs", kLongestCgroupFile);
  if (!list || !go_through(*list)) return false;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    std::error_code vanished;
    if (entry->is_directory(vanished) && !go_through(text_of(entry->path() / "cgroup.procs"))) return false;
  }
  return !error;
}

}  // namespace gauger::host
