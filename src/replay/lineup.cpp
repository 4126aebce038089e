#include "replay/lineup.h"

#include <numeric>

namespace gauger::replay {
namespace {

constexpr auto kGangDialect = gang::Dialect::kSig;

gang::DispatchOptions dispatch_options(std::optional<Seconds> reserve_after) {
  if (!reserve_after) return {.reserve_after = std::nullopt};
  return {.reserve_after = std::chrono::seconds{*reserve_after}};
}

}  // namespace

Lineup::Lineup(const Nodes& nodes, const std::vector<Pod>& pods, std::optional<Seconds> reserve_after)
    : pods_(pods), dispatcher_(dispatch_options(reserve_after)), free_(gpus_in(nodes) * kRoomPerGpu) {
  tell_of_nodes(dispatcher_, nodes);
}

void Lineup::add_alone(PodId id, Seconds created) { add({created, id, false}, 1); }

void Lineup::add_gang(PodId first, std::size_t count, Seconds created) { add({created, first, true}, count); }

void Lineup::add(const Entry& entry, std::size_t count) {
  std::vector<Room> rooms(count);
  for (std::size_t i = 0; i < count; ++i) rooms[i] = pods_[entry.first + i].room();
  const auto line = lines_.try_emplace(rooms, Line{std::accumulate(rooms.begin(), rooms.end(), Room{0})}).first;
  line->second.untold.insert(entry);
  waiting_[entry.first] = {line, entry};
}

void Lineup::remove(PodId id) {
  if (!strike(id)) free_ += pods_[id].room();
  dispatcher_.remove_pod(uid_of(id));
}

bool Lineup::strike(PodId first) {
  const auto found = waiting_.find(first);
  if (found == waiting_.end()) return false;
  const auto& [line, entry] = found->second;
  auto& [room, told, untold] = line->second;
  if (entry.is_gang) dispatcher_.remove_pod_group(kGangDialect, "", uid_of(first));
  told.erase(entry);
  untold.erase(entry);
  if (told.empty() && untold.empty()) lines_.erase(line);
  waiting_.erase(found);
  return true;
}

void Lineup::tell_of(const Entry& entry, std::size_t count) {
  const std::string name = uid_of(entry.first);
  if (entry.is_gang) {
    const auto size = static_cast<std::int64_t>(count);
    // Its age is its id, or gangs of one second would be tried in the order in which they were told of.
    dispatcher_.set(gang::PodGroup{.dialect = kGangDialect,
                                   .name = name,
                                   .uid = name,
                                   .created = static_cast<Seconds>(entry.first),
                                   .rules = gang::Rules{.min = size, .total = size}});
  }
  for (PodId id = entry.first; id < entry.first + count; ++id) {
    gang::Pod pod = object_of(id, pods_[id]);
    pod.created = entry.created;
    if (entry.is_gang) pod.membership = gang::Membership{.dialect = kGangDialect, .gang = name};
    dispatcher_.set(std::move(pod));
  }
}

std::vector<Lineup::Placement> Lineup::place(Seconds now) {
  for (auto& [rooms, line] : lines_) {
    auto& [room, told, untold] = line;
    while (!untold.empty() && (std::ssize(told) <= free_ / room || *untold.begin() < *told.rbegin())) {
      tell_of(*untold.begin(), rooms.size());
      told.insert(untold.extract(untold.begin()));
    }
  }
  std::vector<Placement> placements;
  if (waiting_.empty()) return placements;
  for (gang::Release& release : dispatcher_.plan(to_instant(now), false)) {
    for (gang::Release::Placement& placement : release.placements) {
      const PodId id = id_of(*placement.pod);
      strike(id);
      free_ -= pods_[id].room();
      placements.push_back({id, std::move(placement.node)});
    }
  }
  return placements;
}

}  // namespace gauger::replay
