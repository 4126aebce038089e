#include "modes/parent_line.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

#include "base/error.h"
#include "base/file.h"

namespace gauger::modes {
namespace {

namespace fs = std::filesystem;

// A fork of the parent keeps the line open, so the parent itself is looked for too.
constexpr int kMillisecondsBetweenLooks = 500;

fs::path new_private_folder() {
  std::error_code no_such_folder;
  const fs::path base = fs::temp_directory_path(no_such_folder);
  if (no_such_folder) throw system_failure("cannot use the folder that TMPDIR names", no_such_folder.value());
  std::string name = fs::absolute(base) / "gauger-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw system_failure("cannot make a folder in " + base.string());
  return name;
}

void remove_folder(const fs::path& folder) {
  std::error_code already_gone;
  fs::remove_all(folder, already_gone);
}

[[noreturn]] void leave_from(const fs::path& folder) {
  remove_folder(folder);
  std::_Exit(0);
}

// The kernel noted it when the parent made the line, so it is right even if the parent has ended since.
pid_t parent_on_the_line() {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::getsockopt(STDIN_FILENO, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) {
    throw UsageError("--private is for gauger's own use; give --child to the command that needs a private agent");
  }
  return peer.pid;
}

}  // namespace

ParentLine::ParentLine() {
  const pid_t parent = parent_on_the_line();
  // A library's host may have left its files open for us.
  ::closefrom(STDERR_FILENO + 1);
  folder_ = new_private_folder();
  std::thread([parent, folder = folder_] {
    pollfd line{STDIN_FILENO, POLLIN, 0};
    while (::getppid() == parent && ::poll(&line, 1, kMillisecondsBetweenLooks) <= 0) {
    }
    leave_from(folder);
  }).detach();
}

ParentLine::~ParentLine() { remove_folder(folder_); }

void ParentLine::say_ready() const {
  std::fputs((std::string(kReadyAt) + socket().string() + "\n").c_str(), stderr);
  const Descriptor nowhere{::open("/dev/null", O_WRONLY | O_CLOEXEC)};
  ::dup2(nowhere.get(), STDERR_FILENO);
  ::shutdown(STDIN_FILENO, SHUT_WR);
}

void ParentLine::leave() const { leave_from(folder_); }

}  // namespace gauger::modes
