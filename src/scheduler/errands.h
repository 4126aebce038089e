#pragma once

#include <deque>
#include <list>
#include <set>

#include "scheduler/counts.h"
#include "scheduler/placing.h"

namespace gauger::scheduler {

// How many requests for nodes may be under way at once.
inline constexpr std::size_t kCouriers = 12;

// Says which request of which release is to be made next, and what follows from its answer. It makes none itself.
// For whoever has the dispatcher's lock. Times are uptimes.
class Errands {
  struct Job {
    gang::Release release;
    std::set<std::string> gangs;
    // Places in the release. Pods that have been refused before are first, and the rest wait for their answer.
    std::deque<std::size_t> unsent;
    std::size_t suspects = 0;
    std::size_t sent = 0;
    // Sent or in doubt.
    std::size_t open = 0;
    std::vector<gang::Release::Placement> placed;
    bool has_refusal = false;
  };

 public:
  // Its pointers are good until it is settled.
  struct Errand {
    const gang::Release::Placement* placement;
    const std::string* companions;
    int failures;
    std::list<Job>::iterator job;
  };
  // With the pods of a release that got their nodes, if any did, and the number that it had.
  using OnFinished = std::function<void(const std::vector<gang::Release::Placement>& placed, std::size_t planned)>;

  Errands(gang::Dispatcher& dispatcher, Counts& counts, OnFinished on_finished)
      : dispatcher_(dispatcher), counts_(counts), on_finished_(std::move(on_finished)) {}

  void add(gang::Release release);
  // Without `may_begin`, only for releases that have begun.
  std::optional<Errand> next(Duration now, bool may_begin);
  void settle(Errand errand, const Attempt& attempt, Duration now);
  // Lets the refused pods whose pause is over be planned again.
  void pardon(Duration now);

  bool has_begun_any() const { return !begun_.empty(); }
  bool empty() const { return begun_.empty() && queued_.empty(); }

 private:
  struct Refused {
    int times = 0;
    // Nothing once it has been pardoned.
    std::optional<Duration> until;
  };

  bool begin_one();
  Errand take_from(std::list<Job>::iterator job);
  void refuse(const gang::Pod& pod, const std::string& cause, Duration now);
  void call_off(const Job& job);
  void withdraw_unsent(const Job& job);

  gang::Dispatcher& dispatcher_;
  Counts& counts_;
  const OnFinished on_finished_;
  std::list<Job> queued_;
  std::list<Job> begun_;
  std::multimap<Duration, Errand> retries_;
  std::size_t retries_under_way_ = 0;
  // By UID.
  std::map<std::string, Refused> refused_;
};

}  // namespace gauger::scheduler
