#pragma once

#include <cstddef>
#include <vector>

#include "base/time.h"

namespace gauger::http {

// The request line and the header fields together. Status 431 past it.
inline constexpr std::size_t kMaxHeaderBytes = std::size_t{16} << 10;
// As sent, so with the framing of its chunks. Status 413 past it, unless the Service admits more.
inline constexpr std::size_t kMaxBodyBytes = std::size_t{16} << 10;
// The longer bodies that are coming or waiting, all together. Status 503 past it.
inline constexpr std::size_t kMaxHeldBodyBytes = std::size_t{256} << 20;

// One more closes the connection that has been idle longest, so idle ones cannot keep new ones out.
inline constexpr std::size_t kMaxConnections = 128;
// A connection is closed if a whole request takes longer to come, or the client takes nothing of an answer for as long.
inline constexpr Duration kMaxIdleTime = std::chrono::seconds{30};

// Slow requests that are answered at once, and that wait their turn. Status 503 past both.
inline constexpr std::size_t kSlowThreads = 2;
inline constexpr std::size_t kMaxSlowWaiting = 16;

// Answers without an end. Status 503 past it.
inline constexpr std::size_t kMaxStreams = 64;
// A stream gives a sign of life this often, and is closed if its listener takes nothing for that long.
inline constexpr Duration kHeartbeat = std::chrono::seconds{15};
inline constexpr Duration kMaxStallTime = std::chrono::minutes{10};
static_assert(kSlowThreads + kMaxSlowWaiting + kMaxStreams < kMaxConnections,
              "a full server must have a connection to close");

// Threads of their own for one kind of slow request, so that no other kind can hold it up.
struct Lane {
  // What its requests are called, when there are too many.
  const char* name = "slow requests";
  std::size_t threads = kSlowThreads;
  std::size_t most_waiting = kMaxSlowWaiting;
};

// The limits in which servers differ.
struct Capacity {
  std::size_t connections = kMaxConnections;
  std::vector<Lane> lanes{Lane{}};
};

// The longest answer that the client takes.
inline constexpr std::size_t kMaxAnswerBytes = std::size_t{512} << 20;

}  // namespace gauger::http
