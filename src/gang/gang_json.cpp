#include "gang/gang_json.h"

#include "gang/read_parts.h"
#include "gang/words.h"
#include "wire/codec.h"

namespace gauger::gang {
namespace {

using kube::items_at;
using kube::text_at;
using kube::value_at;
using wire::Encoder;
using wire::Json;

// Json's own insertion looks through all the keys before.
void append_member(Json& object, std::string key, Json value) {
  object.get_ref<Json::object_t&>().emplace_back(std::move(key), std::move(value));
}

const char* mode_of(const Rules& rules) { return rules.is_strict ? "Strict" : "NonStrict"; }

Json rules_json(const Rules& rules) {
  Json roles = Json::object();
  for (const auto& [role, min] : rules.min_by_role) append_member(roles, role, min);
  return {{"min", rules.min},
          {"total", rules.total},
          {"min_by_role", std::move(roles)},
          {"mode", mode_of(rules)},
          {"wait_seconds", in_seconds(rules.wait)},
          {"match_policy", word_of(rules.policy)},
          {"group", rules.group},
          {"topology_key", Encoder::of(rules.topology_key)},
          {"unsupported", Encoder::of(rules.unsupported)}};
}

Rules rules_from(const Json& json) {
  return {.min = json.at("min").get<std::int64_t>(),
          .total = json.at("total").get<std::int64_t>(),
          .min_by_role = json.at("min_by_role").get<std::map<std::string, std::int64_t>>(),
          .is_strict = json.at("mode") != "NonStrict",
          .wait = Duration{std::llround(json.at("wait_seconds").get<double>() * 1000)},
          .policy = named<Rules::Policy>(text_at(json, "match_policy")).value_or(Rules::Policy{}),
          .group = texts_at(json, "group"),
          .topology_key = text_at(json, "topology_key"),
          .unsupported = text_at(json, "unsupported")};
}

Json gang_json(const GangStatus& gang) {
  Json members = Json::array();
  for (const MemberStatus& member : gang.members) {
    members.push_back({{"name", member.name},
                       {"uid", member.uid},
                       {"state", word_of(member.state)},
                       {"node", Encoder::of(member.node)},
                       {"devices", member.devices},
                       {"holds_devices", member.holds_devices}});
  }
  return {{"namespace", gang.namespace_name},
          {"name", gang.name},
          {"dialect", word_of(gang.dialect)},
          {"pod_group_uid", Encoder::of(gang.pod_group_uid)},
          {"created", gang.created > 0 ? Encoder::of(to_instant(gang.created)) : Json()},
          {"state", word_of(gang.state)},
          {"reason", Encoder::of(gang.reason)},
          {"problem", Encoder::of(gang.problem)},
          {"held_devices", held_devices(gang)},
          {"awaited_devices", awaited_devices(gang)},
          {"once_satisfied", gang.is_once_satisfied},
          {"placed_by_gauger", gang.is_ours},
          {"rules", gang.rules ? rules_json(*gang.rules) : Json()},
          {"members", std::move(members)}};
}

GangStatus gang_from(const Json& json) {
  GangStatus gang{.namespace_name = json.at("namespace").get<std::string>(),
                  .name = json.at("name").get<std::string>(),
                  .dialect = named<Dialect>(text_at(json, "dialect")).value_or(Dialect{}),
                  .pod_group_uid = text_at(json, "pod_group_uid"),
                  .created = kube::time_at(json, "created").value_or(0),
                  .is_once_satisfied = value_at(json, "once_satisfied") == true,
                  .state = named<GangStatus::State>(text_at(json, "state")).value_or(GangStatus::State{}),
                  .is_ours = value_at(json, "placed_by_gauger") == true,
                  .reason = text_at(json, "reason"),
                  .problem = text_at(json, "problem")};
  if (const Json& rules = value_at(json, "rules"); !rules.is_null()) gang.rules = rules_from(rules);
  for (const Json& member : items_at(json, "members")) {
    gang.members.push_back({text_at(member, "name"), text_at(member, "uid"),
                            named<MemberStatus::State>(text_at(member, "state")).value_or(MemberStatus::State{}),
                            text_at(member, "node"), member.at("devices").get<std::int64_t>(),
                            value_at(member, "holds_devices") == true});
  }
  return gang;
}

// Koordinator's set for a child, beside `children`.
const char* koordinator_set_of(const MemberStatus& member) {
  using enum MemberStatus::State;
  if (member.state == kHeld || member.state == kReleased) return "waitingForBindChildren";
  return member.node.empty() ? "pendingChildren" : "boundChildren";
}

Json koordinator_summary(const GangStatus& gang) {
  const Rules rules = gang.rules.value_or(Rules{.min = 0, .total = 0, .wait = {}, .group = {gang.id()}});
  Json summary{{"name", gang.id()},
               {"waitTime", std::chrono::nanoseconds{rules.wait}.count()},
               {"createTime", Encoder::of(to_instant(gang.created))},
               {"mode", mode_of(rules)},
               {"gangMatchPolicy", word_of(rules.policy)},
               {"minRequiredNumber", rules.min},
               {"totalChildrenNum", rules.total},
               {"gangGroup", rules.group},
               {"children", Json::object()},
               {"pendingChildren", Json::object()},
               {"waitingForBindChildren", Json::object()},
               {"boundChildren", Json::object()},
               {"onceResourceSatisfied", gang.is_once_satisfied},
               {"gangGroupInfo",
                {{"Initialized", gang.rules.has_value()},
                 {"GangGroupId", join(rules.group, ",")},
                 {"GangGroup", rules.group},
                 {"OnceResourceSatisfied", gang.is_once_satisfied}}},
               {"gangFrom", gang.pod_group_uid.empty() ? "GangFromPodAnnotation" : "GangFromPodGroupCrd"},
               {"hasGangInit", gang.rules.has_value()}};
  for (const MemberStatus& member : gang.members) {
    for (const char* set : {"children", koordinator_set_of(member)}) {
      append_member(summary[set], gang.namespace_name + "/" + member.name, Json::object());
    }
  }
  return summary;
}

}  // namespace

std::int64_t held_devices(const GangStatus& gang) {
  std::int64_t count = 0;
  for (const MemberStatus& member : gang.members) count += member.holds_devices ? member.devices : 0;
  return count;
}

std::int64_t awaited_devices(const GangStatus& gang) {
  std::int64_t count = 0;
  for (const MemberStatus& member : gang.members)
    count += member.state < MemberStatus::State::kBound ? member.devices : 0;
  return count;
}

// A cluster's gangs are written one by one, as a tree of them all would take several times the text's memory.
std::string gangs_json(const Survey& survey, const kube::WatchStatus& status) {
  std::string text = R"({"time":)" + wire::dump(Encoder::of(survey.time)) + R"(,"problem":)" +
                     wire::dump(Encoder::of(status.problem)) + R"(,"notice":)" +
                     wire::dump(Encoder::of(status.notice)) + R"(,"gangs":[)";
  for (const GangStatus& gang : survey.gangs)
    text.append(text.ends_with('[') ? "" : ",") += wire::dump(gang_json(gang));
  return text + "]}\n";
}

Sighting sighting_from(std::string_view json) {
  try {
    const Json whole = kube::parse_json(json);
    Sighting sighting{{wire::time_from(whole.at("time").get<std::string>())},
                      {.listed = true, .problem = text_at(whole, "problem"), .notice = text_at(whole, "notice")}};
    for (const Json& gang : whole.at("gangs")) sighting.survey.gangs.push_back(gang_from(gang));
    return sighting;
  } catch (const std::exception& error) {
    throw Error("the answer is not a list of gangs: " + wire::cause_of(error));
  }
}

std::string koordinator_gangs_json(const Survey& survey) {
  std::string text = "{";
  for (const GangStatus& gang : survey.gangs) {
    if (gang.dialect == Dialect::kController) continue;
    text.append(text.size() == 1 ? "" : ",") += wire::dump(gang.id()) + ":" + wire::dump(koordinator_summary(gang));
  }
  return text + "}\n";
}

std::string koordinator_gang_json(const Survey& survey, std::string_view id) {
  const auto gang = std::ranges::find(survey.gangs, id, &GangStatus::id);
  if (gang == survey.gangs.end() || gang->dialect == Dialect::kController)
    throw NotFound("there is no gang " + quote(id));
  return wire::dump(koordinator_summary(*gang)) + "\n";
}

std::string gangs_answer(std::string_view path, const Survey& survey, const kube::WatchStatus& status) {
  if (path == kGangsRoute) return gangs_json(survey, status);
  if (path == kKoordinatorGangsRoute) return koordinator_gangs_json(survey);
  return koordinator_gang_json(survey, path.substr(std::min(path.size(), kKoordinatorGangRoute.size())));
}

}  // namespace gauger::gang
