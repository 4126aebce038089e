#pragma once

#include <unordered_map>
#include <vector>

#include "profile/census_files.h"

namespace gauger::profile::census {

// Finds new processes. The kernel hands out numbers in order and tells the last one, so mostly only a few need a test.
class Births {
 public:
  explicit Births(const Proc& proc);

  // The processes that may be new since the call before; at the first call, all. One may be given more than once.
  // With `lists_all` it does not rely on the order of the numbers.
  std::vector<int> find(bool lists_all);
  // Whether a number was used and given up between the last two calls.
  bool has_missed_any() const { return has_missed_any_; }

 private:
  std::optional<int> read_last_pid() const;
  std::vector<int> list();

  const Proc& proc_;
  Descriptor loadavg_;
  std::optional<int> last_pid_;
  // A process has its number a moment before it can be found.
  std::vector<int> unanswered_;
  // Of each process's folder at the last listing. The next owner of the number has another.
  std::unordered_map<int, std::uint64_t> inodes_;
  bool has_missed_any_ = false;
};

}  // namespace gauger::profile::census
