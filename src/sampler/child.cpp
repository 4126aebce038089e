#include "sampler/child.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>

#include "base/error.h"
#include "base/spawn.h"
#include "sampler/lines.h"
#include "sampler/requests.h"

namespace gauger::sampler {
namespace {

using Steady = std::chrono::steady_clock;

// Between looks at whether it has ended, which its streams do not tell while a child of its own holds them.
constexpr Duration kSlowLook{1000};
constexpr Duration kQuickLook{1};
// srun has to end its tasks, which it cannot do after SIGKILL.
constexpr std::array kSignals{SIGTERM, SIGKILL};
constexpr Duration kBetweenSignals{1000};
// More than a socket holds.
constexpr int kMostLastBlocks = 256;

// Under the fork lock.
std::vector<int>& running_pids() {
  static auto* const kPids = new std::vector<int>;
  return *kPids;
}

class Stream {
 public:
  Stream(int descriptor, std::function<void(std::string_view)> on_line)
      : descriptor_(descriptor), on_line_(std::move(on_line)) {}

  // -1 once it has ended.
  int descriptor() const { return descriptor_; }

  // False if there was nothing.
  bool read() {
    if (descriptor_ < 0) return false;
    const ssize_t count = ::recv(descriptor_, block_.data(), block_.size(), MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EAGAIN)) descriptor_ = -1;
    if (count <= 0) return false;
    try {
      cutter_.add(std::string_view(block_).substr(0, count), on_line_);
    } catch (const Error&) {
      // No line of a sampler's is so long, but a user's collector may print anything.
      cutter_ = {};
    }
    return true;
  }

  // Returns what follows the last line's end.
  std::string_view read_the_rest() {
    for (int blocks = 0; blocks < kMostLastBlocks && read();) ++blocks;
    return cutter_.rest();
  }

 private:
  int descriptor_;
  std::function<void(std::string_view)> on_line_;
  LineCutter cutter_;
  std::string block_ = std::string(std::size_t{64} << 10, '\0');
};

}  // namespace

Child::Child(const Invocation& invocation, bool tells_reaped, Listener& listener)
    : listener_(listener), patience_(*invocation.timeout), tells_reaped_(tells_reaped) {
  {
    // Sockets and not pipes, since writing to one can be made to raise no SIGPIPE.
    std::array<UnforkedDescriptor, 3> its;
    std::tie(input_, its[0]) = UnforkedDescriptor::socket_pair();
    std::tie(output_, its[1]) = UnforkedDescriptor::socket_pair();
    std::tie(errors_, its[2]) = UnforkedDescriptor::socket_pair();
    pid_ = spawn(invocation, {its[0].get(), its[1].get(), its[2].get()}, Session::kOwn);
  }
  const std::lock_guard lock(fork_lock());
  try {
    thread_ = std::thread([this] {
      const std::optional<int> status = follow();
      {
        const std::lock_guard its_lock(fork_lock());
        std::erase(running_pids(), pid_);
      }
      listener_.on_end(status, is_asked_to_end_);
    });
  } catch (const std::system_error& error) {
    ::kill(pid_, SIGKILL);
    ::waitpid(pid_, nullptr, 0);
    throw system_failure("cannot start a thread", error.code().value());
  }
  running_pids().push_back(pid_);
}

Child::~Child() {
  is_asked_to_end_ = true;
  if (tells_reaped_) send(reaped_news(false));
  ::shutdown(input_.get(), SHUT_RDWR);
  thread_.join();
}

bool Child::send(std::string_view text) const {
  return ::send(input_.get(), text.data(), text.size(), MSG_DONTWAIT | MSG_NOSIGNAL) == std::ssize(text);
}

std::optional<std::int64_t> Child::request() {
  if (!send(tells_reaped_ ? reaped_news(true) : "\n")) return std::nullopt;
  return ++requests_;
}

std::vector<int> Child::running() {
  const std::lock_guard lock(fork_lock());
  return running_pids();
}

std::optional<int> Child::follow() {
  Stream output(output_.get(), [&](std::string_view line) { listener_.on_output(line); });
  Stream errors(errors_.get(), [&](std::string_view line) { listener_.on_complaint(line); });
  // It hangs up when either side closes it.
  int input = input_.get();
  Duration look = kSlowLook;
  auto next_signal = Steady::time_point::max();
  for (std::size_t signals = 0;;) {
    std::array<pollfd, 3> waits{{{output.descriptor(), POLLIN, 0}, {errors.descriptor(), POLLIN, 0}, {input, 0, 0}}};
    if (::poll(waits.data(), waits.size(), static_cast<int>(look.count())) == 0) look = std::min(look * 2, kSlowLook);
    if (waits[0].revents != 0) output.read();
    if (waits[1].revents != 0) errors.read();
    if (waits[2].revents != 0) input = -1;
    if (((waits[0].revents | waits[1].revents | waits[2].revents) & POLLHUP) != 0) look = kQuickLook;

    // It fails if the host program ignores SIGCHLD or has reaped the child. While it gives 0, the PID is the child's.
    int status = 0;
    if (const int reaped = ::waitpid(pid_, &status, WNOHANG); reaped != 0) {
      output.read_the_rest();
      listener_.on_complaint(errors.read_the_rest());
      return reaped == pid_ ? std::optional{status} : std::nullopt;
    }
    listener_.on_look();
    if (!is_asked_to_end_) continue;
    look = std::min(look, kBetweenSignals / 10);
    if (next_signal == Steady::time_point::max()) next_signal = Steady::now() + patience_;
    if (Steady::now() < next_signal) continue;
    // Stuck in a driver, where not even SIGKILL reaches it.
    if (signals == kSignals.size()) return std::nullopt;
    ::kill(-pid_, kSignals.at(signals++));
    next_signal = Steady::now() + kBetweenSignals;
  }
}

}  // namespace gauger::sampler
