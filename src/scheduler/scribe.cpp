#include "scheduler/scribe.h"

#include <ranges>

#include "base/log.h"

namespace gauger::scheduler {
namespace {

constexpr Duration kSearchGap{250};
constexpr Duration kFirstRewrite = std::chrono::seconds{1};
constexpr Duration kLongestRewrite = std::chrono::minutes{5};
constexpr Duration kComplaintGap = std::chrono::minutes{1};
constexpr int kMostTries = 3;
constexpr std::size_t kMostQueued = 10'000;

}  // namespace

void Scribe::want(std::vector<Write> writes) {
  const Duration now = clock_.uptime();
  due_.clear();
  next_search_ = now;
  auto before = std::exchange(entries_, {});
  for (Write& write : writes) {
    Entry& entry = entries_[write.key];
    if (auto known = before.extract(write.key)) entry = std::move(known.mapped());
    if (!entry.wanted || entry.wanted->gist != write.gist) entry.stands_since = now;
    entry.wanted = std::move(write);
  }
  for (auto& [key, entry] : before) {
    entry.wanted.reset();
    if (fading_ && entry.written_at && now < *entry.written_at + *fading_) entries_.emplace(key, std::move(entry));
  }
}

void Scribe::add(Write write) {
  if (once_.size() == kMostQueued) {
    once_.pop_front();
    ++counts_.failed;
  }
  once_.emplace_back(std::move(write), 0);
}

bool Scribe::write_next(const Caller& caller) {
  const Duration now = clock_.uptime();
  if (!once_.empty() && now >= once_not_before_) {
    auto [write, failures] = std::move(once_.front());
    once_.pop_front();
    if (attempt(write, caller)) return true;
    if (failures + 1 < kMostTries) once_.emplace_back(std::move(write), failures + 1);
    once_not_before_ = clock_.uptime() + kFirstRewrite;
    return true;
  }
  if (due_.empty() && now >= next_search_) find_due(now);
  if (due_.empty()) return false;
  Entry& entry = *due_.back();
  due_.pop_back();
  const Write& write = entry.wanted.value();
  if (attempt(write, caller)) {
    entry.written_at = now;
    entry.written_gist = write.gist;
    entry.written_detail = write.detail;
    entry.failures = 0;
  } else {
    entry.not_before = clock_.uptime() + back_off(++entry.failures, kFirstRewrite, kLongestRewrite);
  }
  return true;
}

bool Scribe::is_due(const Entry& entry, Duration now) const {
  if (!entry.wanted || now < entry.not_before || now < entry.stands_since + entry.wanted->settling) return false;
  if (!entry.written_at || entry.written_gist != entry.wanted->gist) return true;
  const Duration age = now - *entry.written_at;
  return (entry.written_detail != entry.wanted->detail && age >= kDetailGap) || (fading_ && age >= *fading_);
}

void Scribe::find_due(Duration now) {
  next_search_ = now + kSearchGap;
  for (Entry& entry : std::views::values(entries_)) {
    if (is_due(entry, now)) due_.push_back(&entry);
  }
  // News before details, and then whoever has waited longest.
  std::ranges::sort(due_, std::greater{}, [](const Entry* entry) {
    const bool is_detail = entry->written_at && entry->written_gist == entry->wanted.value().gist;
    return std::pair(is_detail, is_detail ? *entry->written_at : entry->stands_since);
  });
}

bool Scribe::attempt(const Write& write, const Caller& caller) {
  try {
    if (write.send(caller, clock_.now())) ++counts_.done;
    return true;
  } catch (const std::exception& error) {
    if (caller.stop.stop_requested()) return false;
    ++counts_.failed;
    if (clock_.uptime() >= next_complaint_) {
      log_line("cannot write " + noun_ + ": " + error.what());
      next_complaint_ = clock_.uptime() + kComplaintGap;
    }
    return false;
  }
}

}  // namespace gauger::scheduler
