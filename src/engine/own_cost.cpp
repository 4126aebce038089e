#include "engine/own_cost.h"

#include <unistd.h>

#include <ctime>

#include "base/file.h"
#include "base/text.h"

namespace gauger::engine {
namespace {

constexpr std::chrono::seconds kLeastWindow{5};
constexpr std::size_t kLongestStatm = 256;

std::optional<std::uint64_t> resident_bytes() {
  const std::string text = try_read_file("/proc/self/statm", kLongestStatm).value_or("");
  const auto counts = split(text, ' ');
  const auto pages = counts.size() > 1 ? parse_number<std::uint64_t>(counts[1]) : std::nullopt;
  return pages ? std::optional(*pages * ::sysconf(_SC_PAGESIZE)) : std::nullopt;
}

}  // namespace

OwnCost::OwnCost() : older_(mark()), newer_(older_) {}

OwnCost::Mark OwnCost::mark() {
  timespec used{};
  ::clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return {std::chrono::steady_clock::now(), std::chrono::seconds{used.tv_sec} + std::chrono::nanoseconds{used.tv_nsec}};
}

void OwnCost::measure(EngineStatus& status) {
  const Mark now = mark();
  if (now.time - newer_.time >= kLeastWindow) older_ = std::exchange(newer_, now);
  status.memory_bytes = resident_bytes();
  status.cpu_seconds = now.cpu.count();
  if (now.time > older_.time) status.cpu_ratio = (now.cpu - older_.cpu) / (now.time - older_.time);
}

}  // namespace gauger::engine
