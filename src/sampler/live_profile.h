#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

#include "profile/recording.h"

namespace gauger::sampler {

// A profile that samplers add to while others read it and wait for it. Any thread may call it, and one that adds never
// waits for one that reads.
class LiveProfile {
 public:
  explicit LiveProfile(const std::vector<std::string>& nodes);

  std::size_t size() const { return nodes_.size(); }
  profile::Sink& sink(std::size_t node) { return nodes_.at(node); }
  // The node's sampler has ended. A `cause` becomes its note, unless it had ended already.
  void end(std::size_t node, const std::string& cause = {});

  // Waits `patience` for the first description, and then `patience_for_rest`.
  void await_descriptions(Duration patience, Duration patience_for_rest);
  // Waits for a row from each node that has been described. False if there is none at all.
  bool await_rows(Duration patience);
  // Waits for each node to answer so many requests, but not for one that still owes an answer that was waited for.
  // Returns the `monotonic` of the first node's answer.
  std::optional<double> await_marks(std::int64_t count, Duration patience);

  bool is_running() const;
  // The first that `end` was given.
  std::string cause() const;

  void read(const std::function<void(const profile::Profile&)>& reader);
  // In a fork, where no thread is left to add anything or to give up a lock.
  const profile::Profile& as_forked() const { return profile_; }

 private:
  struct Node final : profile::Sink {
    Node(LiveProfile& its_owner, std::size_t its_index) : owner(its_owner), index(its_index) {}
    void describe(const profile::Description& description) override;
    void add(const profile::Row& row) override;
    void note(const std::string& text) override;

    LiveProfile& owner;
    std::size_t index;
    bool is_described = false;
    bool has_rows = false;
    bool has_ended = false;
    std::int64_t marks = 0;
    double marked_at = 0;
    // The last request that it was too slow for.
    std::int64_t owed = 0;
  };

  // Under the fork lock.
  void change(std::size_t node, std::function<void(profile::Recording&)> how);
  void add_note(std::size_t node, const std::string& text);

  std::size_t budget_bytes_;
  std::mutex reading_;
  // The fork lock guards the rest.
  std::condition_variable changed_;
  std::deque<Node> nodes_;
  profile::Profile profile_;
  bool is_being_read_ = false;
  std::vector<std::pair<std::size_t, std::function<void(profile::Recording&)>>> put_off_;
  std::string cause_;
};

}  // namespace gauger::sampler
