#include "base/spawn.h"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <csignal>

#include "base/error.h"
#include "base/folder.h"
#include "base/text.h"

namespace gauger {
namespace {

std::vector<std::string> environment_with(const std::vector<std::string>& changes) {
  const auto name_of = [](std::string_view variable) { return variable.substr(0, variable.find('=')); };
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
  for (const std::string& change : changes) {
    std::erase_if(variables, [&](const std::string& variable) { return name_of(variable) == name_of(change); });
    if (name_of(change) != change) variables.push_back(change);
  }
  return variables;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

}  // namespace

int spawn(const Invocation& invocation, const std::array<int, 3>& streams, Session session) {
  auto arguments = invocation.arguments;
  auto environment = environment_with(invocation.environment);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    const int given = streams.at(number);
    given < 0 ? ::posix_spawn_file_actions_addopen(&actions, number, "/dev/null", O_RDWR, 0)
              : ::posix_spawn_file_actions_adddup2(&actions, given, number);
  }
  // One that serves us would otherwise keep the host program's pipes open and its files locked.
  for (const std::string& name : session == Session::kOwn ? names_in("/proc/self/fd") : std::vector<std::string>{}) {
    const int number = parse_number<int>(name).value_or(0);
    if (number > STDERR_FILENO) ::posix_spawn_file_actions_addclose(&actions, number);
  }
  // The agent blocks the signals that end it, and a child would inherit that.
  posix_spawnattr_t attributes;
  sigset_t none;
  ::sigemptyset(&none);
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &none);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | (session == Session::kOwn ? POSIX_SPAWN_SETSID : 0));

  pid_t pid = 0;
  const int failure = ::posix_spawnp(&pid, arguments.at(0).c_str(), &actions, &attributes,
                                     pointers_to(arguments).data(), pointers_to(environment).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw system_failure("cannot run " + arguments[0], failure);
  return pid;
}

}  // namespace gauger
