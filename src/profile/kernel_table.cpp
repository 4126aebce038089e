#include "profile/kernel_table.h"

#include <unistd.h>

#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "base/scanning.h"
#include "base/text.h"

namespace gauger::profile {
namespace {

constexpr std::size_t kBlock = 8192;
constexpr std::size_t kLongestTable = std::size_t{16} << 20;
// The kernel hands over whole lines until a page is full, so a read that is shorter than this was the last.
constexpr std::size_t kNearlyAPage = 3072;

}  // namespace

KernelTable::KernelTable(const std::filesystem::path& path) : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (!file_) defect_ = system_failure("cannot read " + path.string()).what();
}

std::string_view KernelTable::read() {
  for (std::size_t length = 0; file_ && length < kLongestTable;) {
    if (buffer_.size() < length + kBlock) buffer_.resize(2 * length + kBlock);
    const ssize_t got = ::pread(file_.get(), &buffer_[length], buffer_.size() - length, static_cast<off_t>(length));
    if (got < 0) break;
    length += static_cast<std::size_t>(got);
    if (static_cast<std::size_t>(got) < kNearlyAPage) return {buffer_.data(), length};
  }
  return {};
}

bool take_numbers(std::string_view& text, std::span<std::uint64_t> numbers) {
  for (std::uint64_t& number : numbers) {
    const auto parsed = parse_number<std::uint64_t>(take_word(text));
    if (!parsed) return false;
    number = *parsed;
  }
  return true;
}

const TrafficTotals::Counters& TrafficTotals::add(std::span<const Source> sources) {
  if (!std::ranges::equal(sources, known_, {}, &Source::name, &Known::name)) learn(sources);
  for (std::size_t source = 0; source < sources.size(); ++source) {
    Known& known = known_[source];
    const Counters& now = sources[source].counters;
    for (std::size_t i = 0; known.counts && i < now.size(); ++i) {
      totals_[i] += now[i] >= known.counters[i] ? now[i] - known.counters[i] : now[i];
    }
    known.counters = now;
  }
  return totals_;
}

void TrafficTotals::learn(std::span<const Source> sources) {
  const std::vector<Known> before = std::exchange(known_, {});
  std::unordered_map<std::string_view, const Known*> by_name;
  for (const Known& known : before) by_name.emplace(known.name, &known);
  for (const Source& source : sources) {
    const auto found = by_name.find(source.name);
    const bool is_new = found == by_name.end();
    // One that counts is asked about again, as it may have been put on top of a newcomer.
    const bool counts = (is_new || found->second->counts) && counts_(source.name, sources);
    known_.push_back({std::string(source.name), is_new ? source.counters : found->second->counters, counts});
  }
}

}  // namespace gauger::profile
