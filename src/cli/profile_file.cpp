#include "cli/profile_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"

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

// The names are those that shells know.
std::optional<int> descriptor_named(const fs::path& path) {
  if (path == "-" || path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  const bool is_number = path.parent_path() == "/dev/fd" || path.parent_path() == "/proc/self/fd";
  return is_number ? parse_number<int>(path.filename().native()) : std::nullopt;
}

}  // namespace

LateFile::LateFile(const fs::path& path) : path_(path) {
  std::error_code error;
  const auto inherited = descriptor_named(path);
  if (inherited || (fs::exists(path, error) && !fs::is_regular_file(path, error))) {
    // If it were opened again, it would not share its place in a file with the command and the shell.
    stream_ = Descriptor{inherited ? ::fcntl(*inherited, F_DUPFD_CLOEXEC, 0)
                                   : ::open(path.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC)};
    if (!stream_) throw system_failure("cannot write " + path.string());
    if ((::fcntl(stream_.get(), F_GETFL) & O_ACCMODE) == O_RDONLY) throw Error(path.string() + " is open only to read");
    return;
  }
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
