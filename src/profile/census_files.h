#pragma once

#include <filesystem>
#include <vector>

#include "base/file.h"
#include "host/usage_text.h"

// What the census asks the kernel about one process.
namespace gauger::profile::census {

using host::CpuTime;
using host::Family;
using host::Io;

// Of all its threads, living and ended. Nothing once it has been waited for, and for a thread's number.
std::optional<CpuTime> cpu_time_of(int pid);

// The root of procfs, and the descriptors that may be kept open under it.
class Proc {
 public:
  Proc(const std::filesystem::path& root, std::int64_t descriptors);

  const std::filesystem::path& root() const { return root_; }
  int folder() const { return folder_.get(); }

  // These keep nothing open.
  std::optional<std::string> read(int pid, std::string_view name) const;
  std::optional<Family> family(int pid) const;
  // The part of its `io` that is not of its living threads: that of the children it has waited for.
  std::optional<Io> reaped_io(int pid) const;
  // For a process whose first thread has ended, and whose own `statm` is therefore zeros.
  std::int64_t resident_pages_by_thread(int pid) const;

  // Half of the descriptors are held back for the processes that run.
  bool lend_descriptor(bool is_running);
  void return_descriptor() { ++spare_; }

 private:
  std::vector<std::string> threads(int pid) const;

  std::filesystem::path root_;
  Descriptor folder_;
  std::int64_t spare_;
  std::int64_t held_back_;
};

// The files that are read again and again. One that is kept open stays with its process, whoever gets the number next.
class ProcessFiles {
 public:
  enum File { kIo, kStatm, kStat };
  // `stat` is the longest: 52 numbers and a name.
  using Buffer = std::array<char, 1280>;

  ProcessFiles(Proc& proc, int pid) : proc_(proc), pid_(pid) {}
  ~ProcessFiles();
  ProcessFiles(const ProcessFiles&) = delete;
  ProcessFiles& operator=(const ProcessFiles&) = delete;

  // Empty, with errno set, if it cannot be read. ESRCH means that the process is gone.
  std::string_view read(File file, Buffer& buffer, bool is_running);
  bool is_kept(File file) const { return static_cast<bool>(kept_.at(file)); }

 private:
  Proc& proc_;
  int pid_;
  std::array<Descriptor, 3> kept_;
};

}  // namespace gauger::profile::census
