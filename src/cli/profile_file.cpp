#include "cli/profile_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

namespace gauger::cli {
namespace {

namespace fs = std::filesystem;

bool write_all(const Descriptor& file, std::string_view content) {
  while (!content.empty()) {
    const ssize_t count = ::write(file.get(), content.data(), content.size());
    if (count < 0) return false;
    content.remove_prefix(count);
  }
  return true;
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  // /dev/stdout may lead to a regular file, which has the command's output.
  const bool is_descriptor =
      fs::is_symlink(path, ignored) && (path.native().starts_with("/dev/") || path.native().starts_with("/proc/"));
  return is_descriptor || (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored));
}

}  // namespace

LateFile::LateFile(const fs::path& path) : path_(path) {
  if (is_stream(path)) {
    stream_ = Descriptor{::open(path.c_str(), O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC)};
    if (!stream_) throw system_failure("cannot write " + path.string());
    return;
  }
  std::error_code error;
  if (fs::is_symlink(path, error)) path_ = fs::weakly_canonical(path);
  if (::access(path_.c_str(), W_OK) != 0 && errno != ENOENT) throw system_failure("cannot write " + path_.string());
  open_draft();
  ::unlink(draft().c_str());
}

fs::path LateFile::draft() const { return path_.parent_path() / (".gauger-" + std::to_string(::getpid()) + ".draft"); }

Descriptor LateFile::open_draft() const {
  ::unlink(draft().c_str());
  Descriptor file{::open(draft().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)};
  if (!file) throw system_failure("cannot write " + path_.string());
  return file;
}

void LateFile::write(std::string_view content) const {
  if (stream_) {
    if (!write_all(stream_, content)) throw system_failure("cannot write " + path_.string());
    return;
  }
  const Descriptor file = open_draft();
  if (struct stat before{}; ::stat(path_.c_str(), &before) == 0) ::fchmod(file.get(), before.st_mode & ACCESSPERMS);
  // A network file system reports a full quota when a descriptor is closed.
  const bool is_written = write_all(file, content) && ::close(::dup(file.get())) == 0;
  if (is_written && ::rename(draft().c_str(), path_.c_str()) == 0) return;
  const int cause = errno;
  ::unlink(draft().c_str());
  throw system_failure("cannot write " + path_.string(), cause);
}

}  // namespace gauger::cli
