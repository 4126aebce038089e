#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gauger {

inline constexpr std::size_t kMostHosts = 65'536;

// Slurm's short form for many names: `gpu[01-03,7],login` or `rack[1-2]n[1-4]`. Empty text gives no names.
// Throws Error if it is malformed or names more than kMostHosts.
std::vector<std::string> expand_hostlist(std::string_view list);

// How many names `expand_hostlist` gives, with the same errors, at a cost that follows the text's length.
std::size_t count_hosts(std::string_view list);

}  // namespace gauger
