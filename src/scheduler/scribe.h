#pragma once

#include <deque>
#include <unordered_map>

#include "scheduler/counts.h"
#include "scheduler/requests.h"

namespace gauger::scheduler {

// Something that the cluster should say.
struct Write {
  std::string key;
  // It is written once its gist has stood for `settling`, so that a passing state costs no request.
  std::string gist;
  Duration settling{};
  // A change of this alone is written at most every kDetailGap.
  std::string detail;
  // Returns whether it had to write. Throws as Api::call does.
  std::function<bool(const Caller&, Instant now)> send;
};

// Longer than a picture stands before the next is made.
inline constexpr Duration kSettling = std::chrono::seconds{2};
inline constexpr Duration kDetailGap = std::chrono::seconds{10};

// Brings one kind of writing about, only on change. For one thread at a time.
class Scribe {
 public:
  // With `fading`, what is written counts as there for so long, wanted or not, and is then written again.
  Scribe(std::string noun, Counts::Writes& counts, const Clock& clock, std::optional<Duration> fading = {})
      : noun_(std::move(noun)), counts_(counts), clock_(clock), fading_(fading) {}

  // In place of all that it was to write.
  void want(std::vector<Write> writes);
  // Written once, and given up after a few failures.
  void add(Write write);
  // Returns false if nothing is due.
  bool write_next(const Caller& caller);

 private:
  struct Entry {
    // Nothing while it is not wanted.
    std::optional<Write> wanted;
    Duration stands_since{};
    std::optional<Duration> written_at;
    std::string written_gist;
    std::string written_detail;
    int failures = 0;
    Duration not_before{};
  };

  bool is_due(const Entry& entry, Duration now) const;
  void find_due(Duration now);
  bool attempt(const Write& write, const Caller& caller);

  const std::string noun_;
  Counts::Writes& counts_;
  const Clock& clock_;
  const std::optional<Duration> fading_;
  std::unordered_map<std::string, Entry> entries_;
  // The most urgent is last.
  std::vector<Entry*> due_;
  Duration next_search_{};
  // With their failures.
  std::deque<std::pair<Write, int>> once_;
  Duration once_not_before_{};
  Duration next_complaint_{};
};

}  // namespace gauger::scheduler
