#pragma once

#include "gang/unit.h"

namespace gauger::gang {

// The units that have a pod waiting, in the order that they are tried.
class Queue {
 public:
  // Makes anew those that the cluster's changes bear on.
  void refresh(Cluster& cluster);
  const std::map<Unit::Order, Unit>& units() const { return units_; }

 private:
  void replace(const std::string& id, std::optional<Unit> unit);
  void note_group(const std::string& id, std::set<std::string> group);

  std::map<Unit::Order, Unit> units_;
  std::unordered_map<std::string, Unit::Order> orders_;
  // For each gang, the others of its group, and those of whose groups it is.
  std::map<std::string, std::set<std::string>> awaited_;
  std::map<std::string, std::set<std::string>> awaiting_;
};

}  // namespace gauger::gang
