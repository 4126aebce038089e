#include "agent/ledger_writer.h"

#include <malloc.h>

#include "ledger/posting.h"

namespace gauger::agent {
namespace {

// For another writer. Trying again costs nothing, and a long wait would hold up SIGTERM.
constexpr Duration kPatience = std::chrono::seconds{2};
// Half of SQLite's own choice, as a write touches only the newest pages.
constexpr int kCacheMebibytes = 1;

}  // namespace

LedgerWriter::LedgerWriter(ledger::Ledger& ledger, Duration period) : ledger_(ledger), period_(period) {
  ledger_.database().set_patience(kPatience);
  ledger_.database().use_cache(kCacheMebibytes);
  note(std::nullopt);
  thread_ = std::thread([this] { run(); });
}

LedgerWriter::~LedgerWriter() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void LedgerWriter::submit(Postings postings) {
  const std::lock_guard lock(mutex_);
  ++submitted_;
  // Listeners have heard of them, and may ask the next agent for what follows. The first come before any listener.
  if (submitted_ > 1 && !postings.events.empty()) {
    hurried_ = true;
    changed_.notify_all();
  }
  if (waiting_) {
    waiting_->absorb(std::move(postings));
  } else {
    waiting_ = std::move(postings);
  }
}

bool LedgerWriter::flush(Duration patience) {
  std::unique_lock lock(mutex_);
  const std::uint64_t wanted = submitted_;
  hurried_ = true;
  changed_.notify_all();
  return changed_.wait_for(lock, patience, [&] { return written_ >= wanted; });
}

CollectorStatus LedgerWriter::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void LedgerWriter::run() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait_for(lock, period_, [&] { return hurried_ || stopping_; });
    if (stopping_) return;
    hurried_ = false;
    if (!waiting_) continue;
    Postings postings = *std::exchange(waiting_, std::nullopt);
    const std::uint64_t taken = submitted_;

    lock.unlock();
    const auto failure = write(postings);
    lock.lock();

    if (failure) {
      if (waiting_) postings.absorb(*std::move(waiting_));
      waiting_ = std::move(postings);
    } else {
      written_ = taken;
    }
    note(failure);
    changed_.notify_all();
  }
}

std::optional<std::string> LedgerWriter::write(const Postings& postings) {
  try {
    ledger::post(ledger_, postings);
    if (ledger_.database().has_moved()) {
      return "the ledger " + ledger_.database().file().string() +
             " was moved or deleted; put it back, or start the agent again";
    }
    const Seconds now = postings.booked_until;
    if (now >= next_merge_ && !ledger::merge_old_buckets(ledger_, now)) {
      next_merge_ = now + kHour;
      // What a backlog or a long report took lies between lasting things, where the heap would keep it for good.
      ::malloc_trim(0);
    }
    return std::nullopt;
  } catch (const std::exception& error) {
    return error.what();
  }
}

void LedgerWriter::note(const std::optional<std::string>& failure) {
  status_ = {.name = "ledger",
             .state = failure ? CollectorStatus::State::kFailing : CollectorStatus::State::kWorking,
             .detail = failure.value_or(ledger_.database().file().string()),
             .errors = status_.errors + (failure ? 1 : 0)};
}

}  // namespace gauger::agent
