#include "health/herald.h"

#include "base/text.h"
#include "health/rules.h"

namespace gauger::health {
namespace {

constexpr std::size_t kMostNames = 3;

// "alice (job 12)", "pod ml/train-0".
std::string name_of(const Owner& owner) {
  std::string work;
  if (!owner.pod.empty()) {
    work = "pod " + (owner.namespace_name.empty() ? "" : owner.namespace_name + "/") + owner.pod;
  } else if (!owner.job.empty()) {
    work = "job " + owner.job;
  } else if (!owner.pod_uid.empty()) {
    work = "pod " + owner.pod_uid;
  } else if (!owner.container_id.empty()) {
    work = "container " + owner.container_id.substr(0, 12);
  }
  if (owner.user.empty()) return work.empty() ? "an unknown owner" : work;
  return work.empty() ? owner.user : owner.user + " (" + work + ")";
}

std::string held_by(const std::vector<Holder>& holders) {
  if (holders.empty()) return "; held by nobody";
  std::vector<std::string> names;
  for (const Holder& holder : std::span(holders).first(std::min(holders.size(), kMostNames))) {
    names.push_back(name_of(holder.owner));
  }
  const std::size_t more = holders.size() - names.size();
  return "; held by " + printable(join(names, ", ")) + (more > 0 ? " and " + std::to_string(more) + " more" : "");
}

}  // namespace

const Event& Herald::violation(Violation violation, std::string_view what, Blame blame, std::optional<Instant> time) {
  Event& event = tell(kViolationEvent, what, blame, time.value_or(now_));
  event.violation = std::move(violation);
  return event;
}

void Herald::opened(const Incident& incident, Blame blame) {
  const std::string what = std::string(to_string(incident.severity)) + ": " + incident.evidence;
  tell_of(incident, kIncidentOpened, what, blame, incident.last_seen);
}

void Herald::cleared(const Incident& incident, std::string_view why) {
  const std::string name = incident.rule == kXidRule ? "XID " + std::to_string(*incident.code) : incident.rule;
  const std::string what = name + " " + std::string(to_string(incident.severity)) + " cleared";
  tell_of(incident, kIncidentCleared, why.empty() ? what : what + ": " + std::string(why), {}, now_);
}

void Herald::tell_of(const Incident& incident, std::string_view kind, std::string_view what, Blame blame,
                     Instant time) {
  Event& event = tell(kind, what, blame, time);
  event.rule = incident.rule;
  event.code = incident.code;
  event.severity = incident.severity;
}

Event& Herald::tell(std::string_view kind, std::string_view what, Blame blame, Instant time) {
  const auto [entry, is_new] = named_.try_emplace({blame.who, blame.instance});
  Named& named = entry->second;
  if (is_new && blame.who != Blame::Who::kUnknown) {
    const auto since = blame.who == Blame::Who::kAlsoJustLeft ? std::optional(earliest_) : std::nullopt;
    named.holders = std::make_shared<const std::vector<Holder>>(roster_.holders(since, blame.instance));
    named.text = held_by(*named.holders);
  }
  Event event{.time = time, .kind = std::string(kind), .device_uuid = device_.uuid, .device_index = device_.index};
  event.message = device_.vendor + " device " + std::to_string(device_.index) + ": " + std::string(what) + named.text;
  event.holders = named.holders;
  return events_.emplace_back(std::move(event));
}

}  // namespace gauger::health
