#pragma once

#include <functional>
#include <future>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/time.h"

namespace gauger::host {

// Asks the system, which may ask a directory server and may hang.
std::optional<std::string> look_up_user(unsigned uid);

// Remembers users' names. One lookup runs at a time, on a thread of its own, and is waited for only once.
class UserNames {
 public:
  using Lookup = std::function<std::optional<std::string>(unsigned)>;
  static constexpr std::size_t kMostUsers = 4096;

  UserNames(Lookup lookup, const Clock& clock, Duration patience)
      : lookup_(std::move(lookup)), clock_(clock), patience_(patience) {}

  // The number, while no name is known.
  std::string name_of(unsigned uid);

 private:
  struct Entry {
    std::string name;
    // An uptime.
    Duration expires{};
  };

  void take_answer(Duration patience);
  void forget_oldest();

  Lookup lookup_;
  const Clock& clock_;
  Duration patience_;
  std::unordered_map<unsigned, Entry> entries_;
  unsigned asked_uid_ = 0;
  std::future<std::optional<std::string>> answer_;
};

}  // namespace gauger::host
