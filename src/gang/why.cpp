#include "gang/why.h"

#include <algorithm>
#include <functional>

#include "base/text.h"

namespace gauger::gang {
namespace {

std::string device_noun(const Resources& requests) {
  const bool is_npu = std::ranges::any_of(requests, [](const auto& request) {
    return is_device(request.first) && (request.first.starts_with("huawei.com/") || request.first.ends_with("/npu"));
  });
  return is_npu ? "NPU" : "GPU";
}

// "8 GPUs", "4 CPUs".
std::string amount_of(const Resources& requests) {
  if (const std::int64_t devices = devices_in(requests); devices > 0) return count_of(devices, device_noun(requests));
  const std::int64_t thousandths = requests.contains("cpu") ? requests.find("cpu")->second : 0;
  if (thousandths == 0) return "room";
  if (thousandths % 1000 == 0) return count_of(thousandths / 1000, "CPU");
  const std::string decimals = std::to_string(1000 + thousandths % 1000);
  return std::to_string(thousandths / 1000) + "." + decimals.substr(1, decimals.find_last_not_of('0')) + " CPUs";
}

// A node may have GPUs to spare that are not of the kind asked for, unless that is the usual one.
std::string devices_lacked(const Resources& requests) {
  for (const auto& [name, amount] : requests) {
    if (amount > 0 && is_device(name) && name != "nvidia.com/gpu") return name;
  }
  return "GPUs";
}

std::string other_resources(const Resources& requests) {
  std::vector<std::string_view> names;
  for (const auto& [name, amount] : requests) {
    if (amount > 0 && name != "cpu" && name != "memory" && !is_device(name)) names.push_back(name);
  }
  return join(names, " or ");
}

// ", 9 lack GPUs, 2 are tainted".
std::string misfits(const Prospects& prospects, const Resources& requests) {
  struct Words {
    Fit fit;
    std::string_view of_one;
    std::string_view of_many;
    std::string what;
  };
  const std::array<Words, 10> all{{{Fit::kLacksDevices, "lacks", "lack", devices_lacked(requests)},
                                   {Fit::kLacksCpu, "lacks", "lack", "CPU"},
                                   {Fit::kLacksMemory, "lacks", "lack", "memory"},
                                   {Fit::kLacksOther, "lacks", "lack", other_resources(requests)},
                                   {Fit::kFull, "has", "have", "no room for more pods"},
                                   {Fit::kPortTaken, "has", "have", "its host port taken"},
                                   {Fit::kFailedDevice, "has", "have", "a failed device"},
                                   {Fit::kTainted, "is", "are", "tainted"},
                                   {Fit::kCordoned, "is", "are", "cordoned"},
                                   {Fit::kUnmatched, "does", "do", "not match its selector, affinity or volumes"}}};
  std::string text;
  for (const auto& [fit, of_one, of_many, what] : all) {
    const std::int64_t count = prospects.tally[static_cast<std::size_t>(fit)];
    if (count > 0) text += ", " + std::to_string(count) + " " + std::string(count == 1 ? of_one : of_many) + " " + what;
  }
  return text;
}

std::string fitting_nodes(std::int64_t count) {
  return count == 0 ? "no node fits" : count_of(count, "node") + (count == 1 ? " fits" : " fit");
}

std::int64_t pods_needed(const Party& party) {
  std::int64_t by_roles = 0;
  for (const auto& [role, count] : party.quorum_by_role) by_roles += count;
  return std::max(party.quorum, by_roles);
}

std::string why_party_waits(const Party& party, Fleet& fleet, Fleet& bare) {
  Trial trial(fleet, std::span(&party, 1));
  trial.seat_what_fits();
  const std::int64_t seated = std::ssize(trial.seats());
  // Of a mixed gang, the largest pod that is left over tells most.
  std::vector<bool> is_seated(party.wishes.size());
  for (const Trial::Seat& seat : trial.seats()) is_seated[seat.wish] = true;
  const auto left = std::ranges::find(is_seated, false) - is_seated.begin();
  const Wish& wish = party.wishes[std::min<std::size_t>(left, party.wishes.size() - 1)];
  const Resources& requests = wish.needs->requests;

  const std::int64_t needed = pods_needed(party);
  const std::string within = party.topology_key.empty() ? "" : " of one " + party.topology_key;
  std::string text = "needs ";
  if (!party.is_uniform && needed > 1) {
    const Prospects& rest = fleet.prospects(wish.needs);
    text += "nodes" + within + " for " + count_of(needed, "pod") + "; there is room for " + std::to_string(seated) +
            ", and then " + wish.pod->name + " needs " + amount_of(requests) + ": ";
    return text + fitting_nodes(std::ssize(rest.fitting)) + misfits(rest, requests);
  }

  const Prospects& if_empty = bare.prospects(wish.needs);
  const bool is_one_a_node = if_empty.room > 0 && if_empty.room == std::ssize(if_empty.fitting);
  text += amount_of(requests);
  text += needed == 1     ? " on one node" + within
          : is_one_a_node ? " on each of " + count_of(needed, "node") + within
                          : " for each of " + count_of(needed, "pod") + (within.empty() ? "" : " on nodes" + within);
  trial.lifted([&] {
    const Prospects& now = fleet.prospects(wish.needs);
    text += "; " + fitting_nodes(std::ssize(now.fitting));
    if (!is_one_a_node && now.room > 0 && now.room < needed) text += " " + std::to_string(now.room) + " of them";
    text += misfits(now, requests);
    if (std::ranges::all_of(now.tally, std::logical_not{})) text += ", as the cluster has none";
    if (seated >= std::min(now.room, needed)) return;
    if (!within.empty() && fleet.domains(party.topology_key).empty()) {
      text += "; no node has the label " + party.topology_key;
      return;
    }
    const std::string limit = within.empty() ? "pods' anti-affinity leaves" : "the best " + party.topology_key + " has";
    text += "; " + limit + " room for " + std::to_string(seated);
  });
  return text;
}

}  // namespace

std::string why_not(const Unit& unit, Fleet& fleet, Fleet& bare) {
  std::int64_t pods = 0;
  for (const Party& party : unit.parties) {
    pods += pods_needed(party);
    if (Trial(fleet, std::span(&party, 1)).seat_quorums()) continue;
    const std::string subject = unit.parties.size() == 1 ? "" : "its group waits, as " + party.gang + " ";
    return subject + why_party_waits(party, fleet, bare);
  }
  return "its group needs nodes for " + count_of(pods, "pod") + "; each of its " +
         count_of(std::ssize(unit.parties), "gang") + " would fit alone, but not all together";
}

}  // namespace gauger::gang
