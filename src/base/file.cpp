#include "base/file.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>

#include "base/error.h"

namespace gauger {

Descriptor::~Descriptor() {
  const int cause = errno;
  if (number_ >= 0) ::close(number_);
  errno = cause;
}

std::optional<std::string> try_read_file(const std::filesystem::path& path, std::size_t limit, int folder) {
  const Descriptor file{::openat(folder, path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!file) return std::nullopt;
  std::string content;
  std::array<char, 4096> block;
  while (content.size() <= limit) {
    const ssize_t count = ::read(file.get(), block.data(), block.size());
    if (count == 0) return content;
    if (count > 0) {
      content.append(block.data(), static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      return std::nullopt;
    }
  }
  errno = EFBIG;
  return std::nullopt;
}

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  if (auto content = try_read_file(path, limit)) return *std::move(content);
  const int cause = errno;
  if (cause == EFBIG) throw Error(path.string() + " is longer than the limit of " + std::to_string(limit) + " bytes");
  throw system_failure("cannot read " + path.string(), cause);
}

std::optional<Descriptor> try_lock_file(const std::filesystem::path& path) {
  // Whoever can open the file can hold the lock, so only those who may write are let in.
  Descriptor file{::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0620)};
  if (file && ::flock(file.get(), LOCK_EX | LOCK_NB) == 0) return file;
  const int cause = errno;
  if (cause == EWOULDBLOCK) return std::nullopt;
  if (cause == EACCES) throw Error("this user may not lock " + path.string() + "; use sudo, or files of your own");
  throw system_failure("cannot lock " + path.string(), cause);
}

std::filesystem::path installation_folder() {
  Dl_info object{};
  link_map* loaded = nullptr;
  ::dladdr1(reinterpret_cast<void*>(&installation_folder), &object, reinterpret_cast<void**>(&loaded), RTLD_DL_LINKMAP);
  // The program itself has no name in that list.
  const bool in_library = loaded != nullptr && *loaded->l_name != '\0';
  const auto file =
      in_library ? std::filesystem::weakly_canonical(loaded->l_name) : std::filesystem::read_symlink("/proc/self/exe");
  return file.parent_path().parent_path();
}

}  // namespace gauger
