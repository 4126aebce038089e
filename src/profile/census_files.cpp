#include "profile/census_files.h"

#include <unistd.h>

#include <ctime>

#include "base/error.h"
#include "base/folder.h"

namespace gauger::profile::census {
namespace {

// The kernel's own bound on the arguments and the environment together.
constexpr std::size_t kLongestFile = std::size_t{6} << 20;

std::string path_of(int pid, std::string_view name) { return std::to_string(pid).append("/").append(name); }

}  // namespace

std::optional<CpuTime> cpu_time_of(int pid) {
  // The id that clock_getcpuclockid makes, without its system call.
  const auto clock = static_cast<clockid_t>(~static_cast<unsigned>(pid) << 3 | 2);
  timespec time{};
  if (pid <= 0 || ::clock_gettime(clock, &time) != 0) return std::nullopt;
  return std::chrono::seconds{time.tv_sec} + CpuTime{time.tv_nsec};
}

Proc::Proc(const std::filesystem::path& root, std::int64_t descriptors)
    : root_(root),
      folder_(::open(root.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)),
      spare_(descriptors),
      held_back_(descriptors / 2) {
  if (!folder_) throw system_failure("cannot open " + root.string());
}

std::optional<std::string> Proc::read(int pid, std::string_view name) const {
  return try_read_file(path_of(pid, name), kLongestFile, folder());
}

std::optional<Family> Proc::family(int pid) const { return host::parse_family(read(pid, "stat").value_or("")); }

std::vector<std::string> Proc::threads(int pid) const { return names_in(root_ / path_of(pid, "task")); }

std::optional<Io> Proc::reaped_io(int pid) const {
  const auto whole = host::parse_io(read(pid, "io").value_or(""));
  if (!whole) return std::nullopt;
  // What its threads do between these reads makes the answer smaller, never larger.
  Io own;
  for (const std::string& thread : threads(pid)) {
    own += host::parse_io(read(pid, "task/" + thread + "/io").value_or("")).value_or(Io{});
  }
  return whole->beyond(own);
}

std::int64_t Proc::resident_pages_by_thread(int pid) const {
  for (const std::string& thread : threads(pid)) {
    const auto pages = host::parse_resident_pages(read(pid, "task/" + thread + "/statm").value_or(""));
    if (pages > 0) return *pages;
  }
  return 0;
}

bool Proc::lend_descriptor(bool is_running) {
  if (spare_ <= (is_running ? 0 : held_back_)) return false;
  --spare_;
  return true;
}

ProcessFiles::~ProcessFiles() {
  for (const Descriptor& file : kept_) {
    if (file) proc_.return_descriptor();
  }
}

std::string_view ProcessFiles::read(File file, Buffer& buffer, bool is_running) {
  static constexpr std::array<std::string_view, 3> kNames{"io", "statm", "stat"};
  Descriptor& kept = kept_.at(file);
  Descriptor passing;
  if (!kept) {
    passing = Descriptor(::openat(proc_.folder(), path_of(pid_, kNames.at(file)).c_str(), O_RDONLY | O_CLOEXEC));
    if (!passing) return {};
    // A sleeper's `stat` is not read again.
    if ((is_running || file != kStat) && proc_.lend_descriptor(is_running)) std::swap(kept, passing);
  }
  const ssize_t length = ::pread(kept ? kept.get() : passing.get(), buffer.data(), buffer.size(), 0);
  return {buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(length, 0))};
}

}  // namespace gauger::profile::census
