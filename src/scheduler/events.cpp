#include "scheduler/events.h"

#include <ranges>

#include "base/log.h"
#include "base/text.h"
#include "gang/cluster.h"

namespace gauger::scheduler {
namespace {

constexpr std::size_t kMostPodsTold = 8;
// Every gang is partial for a moment while it is bound.
constexpr Duration kPartialSettling = std::chrono::seconds{5};

struct Event {
  std::string namespace_name;
  std::string pod;
  std::string uid;
  const char* type;
  const char* reason;
  std::string note;
};

Write write_of(std::string key, std::string gist, Duration settling, Event event, const Options& options) {
  auto send = [event = std::move(event), &options](const Caller& caller, Instant now) {
    if (options.is_dry_run) {
      log_line("would tell the pod " + event.namespace_name + "/" + event.pod + ": " + event.reason + ": " +
               event.note);
      return false;
    }
    const wire::Json regarding{{"apiVersion", "v1"},
                               {"kind", "Pod"},
                               {"namespace", event.namespace_name},
                               {"name", event.pod},
                               {"uid", event.uid}};
    caller.send(kube::Request::Method::kPost, path_of("/apis/events.k8s.io/v1", event.namespace_name, "events"),
                {{"apiVersion", "events.k8s.io/v1"},
                 {"kind", "Event"},
                 {"metadata", {{"name", "gauger." + random_word()}}},
                 {"eventTime", micro_time_text(now)},
                 {"type", event.type},
                 {"reason", event.reason},
                 {"action", "Scheduling"},
                 {"reportingController", "gauger-scheduler"},
                 {"reportingInstance", options.identity},
                 {"regarding", regarding},
                 {"note", shortened(event.note)}});
    return true;
  };
  return {.key = std::move(key), .gist = std::move(gist), .settling = settling, .send = std::move(send)};
}

// What sentences have in common that differ only in their numbers, in the grammar of those, and in others' names.
std::string kind_of(std::string_view sentence) {
  constexpr auto kByNumber = std::to_array<std::string_view>({"no", "is", "are", "has", "have", "do", "does"});
  std::string kind;
  for (std::string_view word : split(sentence, ' ')) {
    if (word.find_first_of("0123456789/") != std::string_view::npos || std::ranges::count(kByNumber, word) > 0)
      continue;
    kind += word.substr(0, word.find_last_not_of("s,;") + 1);
  }
  return kind;
}

void add_waits(std::vector<Write>& writes, const Picture& picture, const Options& options) {
  // By gang, and then by name.
  std::map<std::string_view, std::map<std::string_view, std::pair<const gang::Pod*, const gang::Verdict*>>> told;
  for (const gang::Verdict& verdict : picture.verdicts) {
    for (const auto& pod : verdict.pods) {
      auto& pods = told[verdict.gang.empty() ? pod->uid : verdict.gang];
      pods.emplace(pod->name, std::pair(pod.get(), &verdict));
      if (pods.size() > kMostPodsTold) pods.erase(std::prev(pods.end()));
    }
  }
  for (const auto& pods : std::views::values(told)) {
    for (const auto& [pod, verdict] : std::views::values(pods)) {
      writes.push_back(write_of(
          pod->uid + " waits " + kind_of(verdict->reason), "", kSettling,
          {pod->namespace_name, pod->name, pod->uid, "Warning", "FailedScheduling", verdict->reason}, options));
    }
  }
}

void add_troubles(std::vector<Write>& writes, const gang::GangStatus& gang, const Options& options) {
  const auto warn = [&](const gang::MemberStatus& member, const char* reason, const std::string& gist,
                        Duration settling, const std::string& note) {
    writes.push_back(write_of(member.uid + " " + reason, gist, settling,
                              {gang.namespace_name, member.name, member.uid, "Warning", reason, note}, options));
  };
  if (!gang.problem.empty()) {
    warn(gang.members.front(), "MalformedGang", gang.problem, kSettling, "the gang " + gang.id() + ": " + gang.problem);
  }
  if (gang.state != gang::GangStatus::State::kPartial) return;
  const auto holder = std::ranges::find_if(gang.members, &gang::MemberStatus::holds_devices);
  const std::int64_t holders = std::ranges::count_if(gang.members, &gang::MemberStatus::holds_devices);
  if (holders == 0) return;
  warn(*holder, "PartialGang", std::to_string(holders), kPartialSettling,
       "the gang " + gang.id() + " is partial, with " + count_of(holders, "pod") + " on nodes: " + gang.reason);
}

// "2 pods of the gang team/a: a-0 bound to gpu1, a-1 bound to gpu2".
std::string release_text(const std::vector<gang::Release::Placement>& placements) {
  const gang::Release::Placement& first = placements.front();
  std::vector<std::string> parts;
  for (const auto& [pod, node, hostname, gang] : placements | std::views::take(kMostPodsTold)) {
    parts.push_back(pod->name + (hostname.empty() ? " bound to " : " pinned to ") + node);
  }
  if (parts.size() < placements.size())
    parts.push_back("and " + std::to_string(placements.size() - parts.size()) + " more");
  const std::string whose = first.gang.empty() ? "in " + first.pod->namespace_name : "of the gang " + first.gang;
  return count_of(std::ssize(placements), "pod") + " " + whose + ": " + join(parts, ", ");
}

}  // namespace

std::vector<Write> events_of(const Picture& picture, const Options& options) {
  std::vector<Write> writes;
  add_waits(writes, picture, options);
  for (const gang::GangStatus& gang : picture.gangs) {
    if (gang.is_ours && gang.state != gang::GangStatus::State::kEnded) add_troubles(writes, gang, options);
  }
  return writes;
}

std::vector<Write> events_of_release(const std::vector<gang::Release::Placement>& placed, std::size_t planned,
                                     const Options& options) {
  std::map<std::string, std::vector<gang::Release::Placement>> by_gang;
  for (const gang::Release::Placement& placement : placed) {
    // One that is bound after it was pinned has been told then.
    if (!gang::is_pinned_for_us(*placement.pod)) by_gang[placement.gang].push_back(placement);
  }
  const std::size_t refused = planned - placed.size();
  const std::string lack = refused == 0 ? "" : "; " + std::to_string(refused) + " more could not be placed";
  std::vector<Write> writes;
  for (auto& placements : std::views::values(by_gang)) {
    std::ranges::sort(placements, {}, [](const auto& one) -> const std::string& { return one.pod->name; });
    const gang::Pod& pod = *placements.front().pod;
    const std::string note = "released " + release_text(placements) + lack;
    writes.push_back(
        write_of("", "", {}, {pod.namespace_name, pod.name, pod.uid, "Normal", "Released", note}, options));
  }
  return writes;
}

}  // namespace gauger::scheduler
