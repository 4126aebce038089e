#pragma once

#include "model/snapshot.h"

namespace gauger::compat {

// What one line of a metric is about.
struct Entity {
  const Device* board = nullptr;
  // The board itself, or a slice of it.
  const Device* own = nullptr;
  // The board's `gpu` label.
  int id = 0;

  bool is_slice() const { return own != board; }
};

// The value of `--devices`.
class DeviceChoice {
 public:
  // MIG instances where there are any, and else whole devices.
  DeviceChoice() = default;
  // `f`, `g`, `g:0,1`, `i`, `i:0,2-4`, or a `g` and an `i` joined by `+`. Throws UsageError.
  explicit DeviceChoice(std::string_view text);

  std::vector<Entity> choose(const Snapshot& snapshot) const;

 private:
  // Each from its first number to its last.
  using Ranges = std::vector<std::pair<int, int>>;

  bool is_flexible_ = true;
  Ranges boards_;
  // Instances are numbered across the node, from 0.
  Ranges instances_;
};

// Each board once.
std::vector<Entity> boards_of(const std::vector<Entity>& entities);

}  // namespace gauger::compat
