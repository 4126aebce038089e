#include "sampler/live_profile.h"

#include <algorithm>

#include "sampler/forks.h"

namespace gauger::sampler {
namespace {

using profile::Recording;

constexpr std::size_t kBytesOfAllNodes = std::size_t{256} << 20;
constexpr std::size_t kMostBytesOfNode = std::size_t{16} << 20;
constexpr std::size_t kLeastBytesOfNode = std::size_t{256} << 10;

}  // namespace

LiveProfile::LiveProfile(const std::vector<std::string>& nodes)
    : budget_bytes_(std::clamp(kBytesOfAllNodes / nodes.size(), kLeastBytesOfNode, kMostBytesOfNode)) {
  for (const std::string& name : nodes) {
    nodes_.emplace_back(*this, nodes_.size());
    profile_.emplace_back(budget_bytes_).describe({.node = name});
  }
}

void LiveProfile::change(std::size_t node, std::function<void(Recording&)> how) {
  if (is_being_read_) {
    put_off_.emplace_back(node, std::move(how));
  } else {
    how(profile_[node]);
  }
}

void LiveProfile::add_note(std::size_t node, const std::string& text) {
  change(node, [text](Recording& recording) { recording.note(text); });
}

void LiveProfile::Node::describe(const profile::Description& description) {
  const std::lock_guard lock(fork_lock());
  is_described = true;
  // What stood for the node until now has only its name and our notes.
  owner.change(index, [description, budget = owner.budget_bytes_](Recording& recording) {
    Recording described(budget);
    described.describe(description);
    for (const std::string& text : recording.notes()) described.note(text);
    recording = std::move(described);
  });
  owner.changed_.notify_all();
}

void LiveProfile::Node::add(const profile::Row& row) {
  std::unique_lock lock(fork_lock());
  owner.change(index, [row](Recording& recording) { recording.add(row); });
  const bool is_awaited = !has_rows || row.marks > marks;
  if (row.marks > marks) marked_at = row.monotonic;
  has_rows = true;
  marks = row.marks;
  lock.unlock();
  if (is_awaited) owner.changed_.notify_all();
}

void LiveProfile::Node::note(const std::string& text) {
  const std::lock_guard lock(fork_lock());
  owner.add_note(index, text);
}

void LiveProfile::end(std::size_t node, const std::string& cause) {
  const std::lock_guard lock(fork_lock());
  if (std::exchange(nodes_.at(node).has_ended, true)) return;
  if (!cause.empty()) add_note(node, cause);
  if (cause_.empty()) cause_ = cause;
  changed_.notify_all();
}

void LiveProfile::await_descriptions(Duration patience, Duration patience_for_rest) {
  const auto is_settled = [&] {
    return std::ranges::all_of(nodes_, [](const Node& node) { return node.is_described || node.has_ended; });
  };
  std::unique_lock lock(fork_lock());
  if (changed_.wait_for(lock, patience,
                        [&] { return is_settled() || std::ranges::any_of(nodes_, &Node::is_described); })) {
    changed_.wait_for(lock, patience_for_rest, is_settled);
  }
}

bool LiveProfile::await_rows(Duration patience) {
  const auto is_awaited = [](const Node& node) { return node.is_described && !node.has_rows && !node.has_ended; };
  std::unique_lock lock(fork_lock());
  changed_.wait_for(lock, patience, [&] { return std::ranges::none_of(nodes_, is_awaited); });
  return std::ranges::any_of(nodes_, &Node::has_rows);
}

std::optional<double> LiveProfile::await_marks(std::int64_t count, Duration patience) {
  const auto is_awaited = [&](const Node& node) {
    return node.has_rows && !node.has_ended && node.marks >= node.owed && node.marks < count;
  };
  std::unique_lock lock(fork_lock());
  changed_.wait_for(lock, patience, [&] { return std::ranges::none_of(nodes_, is_awaited); });
  for (Node& node : nodes_) {
    if (is_awaited(node) && std::exchange(node.owed, count) == 0) {
      add_note(node.index, "a sampler did not answer within " + format_duration(patience) +
                               ", so a span may start or end between its rows");
    }
  }
  const auto first = std::ranges::find_if(nodes_, [&](const Node& node) { return node.marks >= count; });
  return first == nodes_.end() ? std::nullopt : std::optional{first->marked_at};
}

bool LiveProfile::is_running() const {
  const std::lock_guard lock(fork_lock());
  return !std::ranges::all_of(nodes_, &Node::has_ended);
}

std::string LiveProfile::cause() const {
  const std::lock_guard lock(fork_lock());
  return cause_;
}

void LiveProfile::read(const std::function<void(const profile::Profile&)>& reader) {
  const auto set_being_read = [&](bool is_being_read) {
    const std::lock_guard lock(fork_lock());
    is_being_read_ = is_being_read;
    for (const auto& [node, how] : std::exchange(put_off_, {})) how(profile_[node]);
  };
  const std::lock_guard turn(reading_);
  set_being_read(true);
  try {
    reader(profile_);
  } catch (...) {
    set_being_read(false);
    throw;
  }
  set_being_read(false);
}

}  // namespace gauger::sampler
