#pragma once

#include <filesystem>
#include <string_view>

namespace gauger::modes {

// A private agent's last line on standard error when it is ready, before the path of its socket.
inline constexpr std::string_view kReadyAt = "ready at ";

// A private agent's side of the child mode. From the moment it is made, the process ends when its parent does, or
// hangs up on its standard input, whatever else is going on.
class ParentLine {
 public:
  ParentLine();
  ParentLine(const ParentLine&) = delete;
  ~ParentLine();

  // In a new folder that only this user can enter.
  std::filesystem::path socket() const { return folder_ / "agent.sock"; }
  // Nothing more is heard of standard error after this.
  void say_ready() const;
  [[noreturn]] void leave() const;

 private:
  std::filesystem::path folder_;
};

}  // namespace gauger::modes
