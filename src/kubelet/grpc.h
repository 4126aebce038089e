#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/time.h"

// As much of gRPC as the kubelet needs. The library itself would add 7 MiB to every agent.
namespace gauger::kubelet::grpc {

enum class Status { kOk = 0, kUnknown = 2, kInvalidArgument = 3, kResourceExhausted = 8, kUnimplemented = 12 };

inline constexpr std::size_t kMostAnswerBytes = std::size_t{16} << 20;
inline constexpr std::size_t kMostRequestBytes = std::size_t{1} << 20;
inline constexpr std::size_t kPrefixBytes = 5;

// A message behind its prefix.
std::string framed(std::string_view message);
// Throws Error unless `body` is one whole message without compression.
std::string_view unframed(std::string_view body);

// One unary call of `method` (`/package.Service/Name`), on a connection of its own. Returns the answer's message.
// Throws an Error that names the socket and the cause.
std::string call(const std::filesystem::path& socket, std::string_view method, std::string_view request,
                 Duration timeout);

}  // namespace gauger::kubelet::grpc
