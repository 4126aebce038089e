#pragma once

#include <set>

#include "gang/objects.h"

namespace gauger::gang {

using PodPointer = std::shared_ptr<const Pod>;

struct Gang {
  std::string namespace_name;
  std::string name;
  // By UID.
  std::map<std::string, PodPointer> members;
  // Tells gangs of one second apart.
  std::uint64_t arrival = 0;

  // The rest follows from its members and its PodGroup alone, whatever order they came in.
  Dialect dialect = Dialect::kKoordinator;
  std::string pod_group_uid;
  Seconds created = 0;
  // Nothing until it is initialised. `group` is sorted, and has the gang itself.
  std::optional<Rules> rules;
  std::string problem;

  std::string id() const { return namespace_name + "/" + name; }
};

// Which pods are of which gang, and by what rules.
class Cache {
 public:
  // With `groups_by_controller`, the pods of one controller that ask for devices are a gang unless they declare one.
  explicit Cache(bool groups_by_controller) : groups_by_controller_(groups_by_controller) {}

  // Empty if it is of no gang.
  std::string gang_of(const Pod& pod) const;

  void add(const PodPointer& pod);
  void remove(const Pod& pod);
  void set(PodGroup group);
  void remove_pod_group(Dialect dialect, const std::string& namespace_name, const std::string& name);
  void touch(const std::string& id) { changed_.insert(id); }

  bool has_changes() const { return !changed_.empty(); }
  bool has_changed(const std::string& id) const { return changed_.contains(id); }
  // Brings the gangs up to date, and returns the ids of those that have changed or gone.
  std::set<std::string> settle();

  const std::map<std::string, Gang>& gangs() const { return gangs_; }
  // Null if there is none.
  const Gang* find(const std::string& id) const;
  // The gang, those that it starts with, and theirs in turn. Some may not exist.
  std::set<std::string> group_of(const Gang& gang) const;

 private:
  Gang& reach(const std::string& namespace_name, const std::string& name);
  void touch_users_of(const std::string& definition);
  const PodGroup* definition_of(const Gang& gang, const Pod* eldest) const;
  void derive(Gang& gang) const;

  bool groups_by_controller_;
  std::map<std::string, Gang> gangs_;
  // By `NAMESPACE/NAME`.
  std::map<std::string, std::map<Dialect, PodGroup>> pod_groups_;
  std::set<std::string> changed_;
  std::uint64_t arrivals_ = 0;
};

}  // namespace gauger::gang
