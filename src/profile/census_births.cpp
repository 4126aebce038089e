#include "profile/census_births.h"

#include <dirent.h>
#include <unistd.h>

#include <memory>

#include "base/text.h"

namespace gauger::profile::census {
namespace {

// Beyond this, a listing is about as cheap.
constexpr int kMostNumbersTested = 1000;
constexpr int kNewestTestedTwice = 16;

// Of all threads, the caller alone has a clock as if it were a process.
bool is_process(int pid) { return cpu_time_of(pid) && pid != ::gettid(); }

struct CloseFolder {
  void operator()(DIR* folder) const { ::closedir(folder); }
};

}  // namespace

Births::Births(const Proc& proc) : proc_(proc), loadavg_(::openat(proc.folder(), "loadavg", O_RDONLY | O_CLOEXEC)) {}

std::optional<int> Births::read_last_pid() const {
  std::array<char, 128> text;
  const ssize_t length = ::pread(loadavg_.get(), text.data(), text.size(), 0);
  return length > 0 ? host::parse_last_pid({text.data(), static_cast<std::size_t>(length)}) : std::nullopt;
}

std::vector<int> Births::list() {
  std::vector<int> found;
  const std::unique_ptr<DIR, CloseFolder> folder(::opendir(proc_.root().c_str()));
  if (!folder) return found;
  std::unordered_map<int, std::uint64_t> inodes(inodes_.size());
  while (const dirent* entry = ::readdir(folder.get())) {
    const auto pid = parse_number<int>(entry->d_name);
    if (!pid) continue;
    auto known = inodes_.extract(*pid);
    if (known && known.mapped() == entry->d_ino) {
      inodes.insert(std::move(known));
    } else {
      inodes.emplace(*pid, entry->d_ino);
      found.push_back(*pid);
    }
  }
  inodes_ = std::move(inodes);
  return found;
}

std::vector<int> Births::find(bool lists_all) {
  const auto before = std::exchange(last_pid_, read_last_pid());
  const bool is_in_order = before && last_pid_ >= before && *last_pid_ - *before <= kMostNumbersTested;
  has_missed_any_ = !is_in_order && !inodes_.empty();

  std::vector<int> found = lists_all || !is_in_order ? list() : std::vector<int>{};
  for (const int pid : std::exchange(unanswered_, {})) {
    if (is_process(pid)) found.push_back(pid);
  }
  if (!is_in_order) return found;
  for (int pid = *before + 1; pid <= *last_pid_; ++pid) {
    if (is_process(pid)) {
      found.push_back(pid);
      continue;
    }
    has_missed_any_ = true;
    if (*last_pid_ - pid < kNewestTestedTwice) unanswered_.push_back(pid);
  }
  return found;
}

}  // namespace gauger::profile::census
