#include "compat/exporter_workloads.h"

#include <fmt/core.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

namespace gauger::compat {
namespace {

// Throws an Error that says what is wrong with the file, after it has taken the jobs that it could.
void read_jobs(const std::filesystem::path& file, std::vector<views::Labels>& jobs) {
  std::error_code unreadable;
  const auto type = std::filesystem::symlink_status(file, unreadable).type();
  if (type == std::filesystem::file_type::not_found) return;
  // A pipe would hold up the scrape, and a link could publish a file that only we may read.
  if (!unreadable && type != std::filesystem::file_type::regular) throw Error(file.string() + " is not a plain file");
  const Descriptor opened{::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)};
  if (!opened && errno == ENOENT) return;
  std::string text(kLongestJobFile + 1, '\0');
  const auto size = opened ? ::read(opened.get(), text.data(), text.size()) : -1;
  if (size < 0) throw system_failure("cannot read " + file.string());
  text.resize(static_cast<std::size_t>(size));
  if (text.size() > kLongestJobFile) throw Error(fmt::format("{} has over {} bytes", file.string(), kLongestJobFile));

  bool has_long_id = false;
  for (const std::string_view line : split(text, '\n')) {
    const std::string_view id = trim(line);
    has_long_id = has_long_id || id.size() > kLongestJobId;
    if (id.empty() || id.size() > kLongestJobId) continue;
    // Ids that differ only in bytes that are not text would make one series twice.
    auto job = views::Labels{}.with("hpc_job", id);
    if (std::ranges::count(jobs, job.text(), &views::Labels::text) > 0) continue;
    if (jobs.size() == kMostJobs) throw Error(fmt::format("{} has over {} jobs", file.string(), kMostJobs));
    jobs.push_back(std::move(job));
  }
  if (has_long_id) throw Error(fmt::format("{} has an id of over {} bytes", file.string(), kLongestJobId));
}

}  // namespace

Workloads combined(Workloads first, Workloads second) {
  if (!first || !second) return first ? std::move(first) : std::move(second);
  return [first = std::move(first), second = std::move(second)](const Entity& entity) {
    const auto ones = first(entity);
    const auto others = second(entity);
    if (ones.empty() || others.empty()) return ones.empty() ? others : ones;
    std::vector<views::Labels> pairs;
    for (const views::Labels& one : ones) {
      for (const views::Labels& other : others) pairs.emplace_back(one).add(other);
    }
    return pairs;
  };
}

Workloads jobs_in(std::filesystem::path folder, std::function<void(const std::string&)> warn) {
  if (std::error_code unreadable; !std::filesystem::is_directory(folder, unreadable)) {
    warn("there is no folder " + folder.string() + "; series get `hpc_job` once there is");
  }
  return [folder = std::move(folder), warn = std::move(warn)](const Entity& entity) {
    std::string name = std::to_string(entity.id);
    if (entity.is_slice()) name += "." + std::to_string(entity.own->info.instance.value_or(0));
    std::vector<views::Labels> jobs;
    try {
      read_jobs(folder / name, jobs);
    } catch (const Error& error) {
      warn(std::string("jobs are left out: ") + error.what());
    }
    return jobs;
  };
}

}  // namespace gauger::compat
