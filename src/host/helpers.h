#pragma once

#include <string_view>

namespace gauger::host {

// Below this, users are the system's own.
inline constexpr unsigned kFirstOrdinaryUid = 1000;

// Whether a process's name, which the kernel cuts to 15 bytes, is that of a display server or a driver's helper.
bool is_helper_name(std::string_view name);

// Whether a path is that of such a program under /usr.
bool is_helper_path(std::string_view path);

}  // namespace gauger::host
