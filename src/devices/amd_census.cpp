#include "devices/amd_census.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace gauger::devices::amd {
namespace {

// Calls `visit(number, folder, name)` for each entry that is a number. False, with errno set, if it will not open.
template <class Visit>
bool for_each_number(const std::filesystem::path& folder, Visit visit) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(folder.c_str()), ::closedir);
  if (!listing) return false;
  while (const dirent* entry = ::readdir(listing.get())) {
    if (const auto number = parse_number<int>(entry->d_name)) visit(*number, ::dirfd(listing.get()), entry->d_name);
  }
  return true;
}

}  // namespace

void Census::look_for(const std::vector<dev_t>& devices) {
  const std::lock_guard lock(mutex_);
  const std::size_t before = devices_.size();
  devices_.insert(devices.begin(), devices.end());
  if (devices_.size() > before) known_.clear();
}

void Census::take() {
  const std::lock_guard lock(mutex_);
  walk();
}

std::shared_ptr<const Roll> Census::roll_after(const std::shared_ptr<const Roll>& last, Duration uptime) {
  const std::lock_guard lock(mutex_);
  if (!origin_) origin_ = uptime;
  now_ = std::max(now_, uptime - *origin_);
  if (roll_ == last) walk();
  return roll_;
}

void Census::walk() {
  auto roll = std::make_shared<Roll>(Roll{.kfd = read_kfd_processes(sys_root_)});
  bool refused = false;
  ++walks_;
  for_each_number(proc_root_, [&](int pid, int, const char*) {
    Known& known = known_.try_emplace(pid, Known{.since = now_}).first->second;
    known.listed_in = walks_;
    const bool uses_kfd = roll->kfd.contains(pid);
    if (uses_kfd != std::exchange(known.uses_kfd, uses_kfd)) known.since = known.due = now_;
    if (known.due <= now_) {
      look_into(pid, known);
      // Most programs open a card soon or never, so the young are looked into most often.
      known.due = now_ + std::min((now_ - known.since) / 2, kLongestBetweenLooks);
    }
    refused = refused || known.refused;
    roll->open_files.insert(roll->open_files.end(), known.files.begin(), known.files.end());
  });
  std::erase_if(known_, [&](const auto& entry) { return entry.second.listed_in != walks_; });
  std::ranges::stable_sort(roll->open_files, {}, &OpenFile::pid);
  refused_ = refused;
  roll_ = std::move(roll);
}

void Census::look_into(int pid, Known& known) const {
  known.files.clear();
  known.refused = false;
  const bool opened =
      for_each_number(proc_root_ / std::to_string(pid) / "fd", [&](int number, int folder, const char* name) {
        struct statx file{};
        // Without this flag, a file on a dead NFS server would stop us.
        if (::statx(folder, name, AT_STATX_DONT_SYNC, STATX_TYPE, &file) != 0) {
          // A FUSE mount refuses even root, but its link can be read.
          char target = 0;
          if (errno == EACCES && ::readlinkat(folder, name, &target, 1) < 0 && errno == EACCES) known.refused = true;
          return;
        }
        const dev_t device = makedev(file.stx_rdev_major, file.stx_rdev_minor);
        if (S_ISCHR(file.stx_mode) && devices_.contains(device)) known.files.push_back({pid, number, device});
      });
  if (!opened && (errno == EACCES || errno == EPERM)) known.refused = true;
}

}  // namespace gauger::devices::amd
