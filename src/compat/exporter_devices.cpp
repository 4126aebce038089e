#include "compat/exporter_devices.h"

#include <limits>

#include "base/error.h"
#include "base/text.h"
#include "compat/device_ids.h"

namespace gauger::compat {
namespace {

bool holds(const std::vector<std::pair<int, int>>& ranges, int number) {
  return std::ranges::any_of(ranges,
                             [&](const auto& range) { return range.first <= number && number <= range.second; });
}

}  // namespace

DeviceChoice::DeviceChoice(std::string_view text) : is_flexible_(text == "f") {
  if (is_flexible_) return;
  const auto refusal = [&] { return UsageError(quote(text) + " is not like f, g, g:0,1, i, i:0,2-4 or g+i"); };
  for (const std::string_view part : split(text, '+')) {
    const auto halves = split(part, ':');
    if (halves.size() > 2 || (halves[0] != "g" && halves[0] != "i")) throw refusal();
    Ranges& ranges = halves[0] == "g" ? boards_ : instances_;
    if (halves.size() == 1) {
      ranges.emplace_back(0, std::numeric_limits<int>::max());
      continue;
    }
    for (const std::string_view range : split(halves[1], ',')) {
      const auto ends = split(range, '-');
      const auto first = parse_number<int>(trim(ends.front()));
      const auto last = parse_number<int>(trim(ends.back()));
      if (ends.size() > 2 || !first || last < first) throw refusal();
      ranges.emplace_back(*first, *last);
    }
  }
}

std::vector<Entity> DeviceChoice::choose(const Snapshot& snapshot) const {
  std::vector<Entity> chosen;
  int instance_number = 0;
  for (const auto family : families_of(std::span(snapshot.devices))) {
    const Device& board = family.front();
    const int id = device_id(snapshot, board.info);
    // An Ascend chip with vNPUs keeps readings that they lack.
    const bool has_mig = family.size() > 1 && board.info.vendor == "nvidia";
    if (is_flexible_ ? !has_mig : holds(boards_, id)) chosen.push_back({&board, &board, id});
    for (std::size_t at = 1; at < family.size(); ++at) {
      const Device& slice = family[at];
      // The compute instances of one GPU instance share its readings.
      const auto is_twin = [&](const Device& other) { return other.info.instance == slice.info.instance; };
      if (std::ranges::any_of(family.subspan(1, at - 1), is_twin)) continue;
      if (is_flexible_ ? has_mig : holds(instances_, instance_number)) chosen.push_back({&board, &slice, id});
      ++instance_number;
    }
  }
  return chosen;
}

std::vector<Entity> boards_of(const std::vector<Entity>& entities) {
  std::vector<Entity> boards;
  for (const Entity& entity : entities) {
    if (boards.empty() || boards.back().board != entity.board)
      boards.push_back({entity.board, entity.board, entity.id});
  }
  return boards;
}

}  // namespace gauger::compat
