#include "gang/reading.h"

#include <condition_variable>
#include <thread>

#include "gang/gang_json.h"
#include "gang/mirror.h"
#include "kube/quantity.h"
#include "playground.h"

namespace gauger::gang {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using wire::Json;
using Match = Rules::Policy;
using Check = Requirement::Test;

Json parsed(const std::string& text) { return Json::parse(text); }

// Each goes through its fields, as it does from a server.
Pod read_pod(const Json& parts) {
  Json json = parsed(R"({"metadata": {"uid": "u", "namespace": "ml", "name": "p"}})");
  json.merge_patch(parts);
  return pod_of(kube::parse_json(json.dump(), pod_fields())).value();
}

Pod read_spec(const std::string& spec, const std::string& status = "{}") {
  return read_pod({{"spec", parsed(spec)}, {"status", parsed(status)}});
}

Json koordinators(const Labels& settings) {
  Json annotations = Json::object();
  for (const auto& [key, value] : settings) annotations["gang.scheduling.koordinator.sh/" + key] = value;
  return annotations;
}

Pod annotated_pod(const std::string& uid, Labels settings) {
  settings.emplace("name", "g");
  return read_pod({{"metadata", {{"uid", uid}, {"name", uid}, {"annotations", koordinators(settings)}}},
                   {"spec", {{"schedulerName", "gauger"}}}});
}

Membership declared_with(const std::string& key, const std::string& value) {
  Labels settings{{"min-available", "2"}};
  settings[key] = value;
  return annotated_pod("p", settings).membership.value();
}

std::vector<PodGroup> read_groups(Dialect dialect, const std::string& spec, const Json& annotations = {}) {
  const Json json{{"metadata",
                   {{"namespace", "ml"},
                    {"name", "g"},
                    {"uid", "gu"},
                    {"creationTimestamp", "2026-01-05T00:00:00Z"},
                    {"annotations", annotations}}},
                  {"spec", parsed(spec)}};
  return pod_groups_of(kube::parse_json(json.dump(), pod_group_fields()), dialect).value();
}

Rules rules_of(Dialect dialect, const std::string& spec) { return read_groups(dialect, spec).at(0).rules.value(); }

using ReadScenario = Playground;

TEST(GangName, CannotPassForAControllers) {
  EXPECT_EQ(annotated_pod("u", {{"name", "Job/train"}}).membership.value_or(Membership{}).gang, "Job%2Ftrain");
}

TEST_F(ReadScenario, 2AnAnnotatedPodHasTheDefaults) {
  add_nodes({8});
  add(annotated_pod("a", {{"min-available", "2"}}));
  EXPECT_THAT(round(), IsEmpty());
  EXPECT_EQ(gang("g").rules, (Rules{.min = 2, .total = 2, .is_strict = true, .wait = 600s, .group = {"ml/g"}}));
  EXPECT_EQ(gang("g").problem, "");
}

TEST_F(ReadScenario, 3BadValuesGiveTheDefaults) {
  add(annotated_pod("a", {{"min-available", "xxx"}}));
  EXPECT_EQ(gang("g").rules, std::nullopt);
  EXPECT_THAT(gang("g").problem, HasSubstr("min-available is 'xxx'"));
  add(annotated_pod(
      "b", {{"min-available", "2"}, {"total-number", "1"}, {"mode", "x"}, {"waiting-time", "y"}, {"groups", "a,b"}}));
  EXPECT_EQ(gang("g").rules, (Rules{.min = 2, .total = 2, .group = {"ml/g"}}));
  EXPECT_EQ(gang("g").members.size(), 2U);
}

TEST(ReadDialects, 5TheFirstDialectOfAPodDecides) {
  const std::vector<std::tuple<std::string, Dialect, std::string>> keys{
      {"/spec/schedulingGroup/podGroupName", Dialect::kNative, "0"},
      {"/spec/workloadRef/name", Dialect::kWorkload, "1.workers"},
      {"/metadata/labels/pod-group.scheduling.sigs.k8s.io", Dialect::kOldSig, "2"},
      {"/metadata/labels/scheduling.x-k8s.io~1pod-group", Dialect::kSig, "3"},
      {"/metadata/labels/pod-group.scheduling.sigs.k8s.io~1name", Dialect::kLightweight, "4"},
      {"/metadata/annotations/gang.scheduling.koordinator.sh~1name", Dialect::kKoordinator, "5"},
      {"/metadata/annotations/scheduling.k8s.io~1group-name", Dialect::kVolcano, "6"},
      {"/metadata/annotations/scheduling.volcano.sh~1group-name", Dialect::kVolcano, "7"},
      {"/metadata/annotations/pod-group-name", Dialect::kKai, "8"}};
  Json pod{{"metadata", {{"annotations", koordinators({{"min-available", "2"}})}}},
           {"spec", {{"workloadRef", {{"podGroup", "workers"}}}}}};
  for (const auto& [key, dialect, name] : keys) pod[Json::json_pointer(key)] = name.substr(0, 1);
  for (const auto& [key, dialect, name] : keys) {
    const Membership member = read_pod(pod).membership.value();
    EXPECT_EQ(std::tie(member.dialect, member.gang), std::tie(dialect, name));
    EXPECT_EQ(member.rules.has_value(), is_declared_on_pods(dialect)) << key;
    pod[Json::json_pointer(key)] = "";
  }
  EXPECT_EQ(read_pod(pod).membership, std::nullopt);
}

TEST(ReadDialects, RolesAndTopologyComeFromThePod) {
  const auto member = [](const std::string& metadata) { return read_pod({{"metadata", parsed(metadata)}}).membership; };
  EXPECT_EQ(member(R"({"annotations": {"scheduling.k8s.io/group-name": "g", "volcano.sh/task-spec": "ps"}})"),
            (Membership{.dialect = Dialect::kVolcano, .gang = "g", .role = "ps"}));
  EXPECT_EQ(
      member(R"({"annotations": {"scheduling.k8s.io/group-name": "g"}, "labels": {"volcano.sh/task-spec": "w"}})"),
      (Membership{.dialect = Dialect::kVolcano, .gang = "g", .role = "w"}));
  EXPECT_EQ(member(R"({"annotations": {"pod-group-name": "g", "gauger/topology-key": "rack"},
                       "labels": {"kai.scheduler/subgroup-name": "decode"}})"),
            (Membership{.dialect = Dialect::kKai, .gang = "g", .role = "decode", .topology_key = "rack"}));
}

TEST(ReadSettings, TheMinimumIsADecimalOf32BitsAndTheLabelWins) {
  for (const auto& [text, min] : std::map<std::string, int>{{"0", 0}, {"-3", -3}, {"+4", 4}, {"010", 10}}) {
    EXPECT_EQ(declared_with("min-available", text).rules.value().min, min);
  }
  for (const char* text : {"", "two", "2.0", " 2", "0x2", "+-2", "2147483648"}) {
    EXPECT_EQ(declared_with("min-available", text).rules, std::nullopt) << text;
    EXPECT_THAT(declared_with("min-available", text).problem, HasSubstr("koordinator.sh/min-available is"));
  }
  const Json metadata{{"annotations", koordinators({{"name", "g"}, {"min-available", "2"}, {"mode", "NonStrict"}})},
                      {"labels", {{"pod-group.scheduling.sigs.k8s.io/min-available", "5"}}}};
  EXPECT_EQ(read_pod({{"metadata", metadata}}).membership.value().rules,
            (Rules{.min = 5, .total = 5, .is_strict = false}));
}

TEST(ReadSettings, GoodValuesAreTaken) {
  const std::vector<std::tuple<std::string, std::string, Rules>> cases{
      {"total-number", "7", {.min = 2, .total = 7}},
      {"mode", "Strict", at_least(2)},
      {"mode", "NonStrict", {.min = 2, .total = 2, .is_strict = false}},
      {"match-policy", "once-satisfied", at_least(2)},
      {"match-policy", "only-waiting", {.min = 2, .total = 2, .policy = Match::kOnlyWaiting}},
      {"match-policy", "waiting-and-running", {.min = 2, .total = 2, .policy = Match::kWaitingAndRunning}},
      {"groups", R"(["ml/g", "other/h"])", {.min = 2, .total = 2, .group = {"ml/g", "other/h"}}},
      {"groups", "[]", at_least(2)},
      {"timeout", "true", at_least(2)}};
  for (const auto& [key, value, rules] : cases) {
    EXPECT_EQ(declared_with(key, value), (Membership{.gang = "g", .rules = rules})) << key << value;
  }
  const std::map<std::string, Duration> times{{"90s", 90s},        {"1h30m", 90min},    {"1.1h", 66min},
                                              {".5s", 500ms},      {"+2.m", 2min},      {"1ns", 1ms},
                                              {"1s1s1ms", 2001ms}, {"3000\u00b5s", 3ms}};
  for (const auto& [text, wait] : times)
    EXPECT_EQ(declared_with("waiting-time", text).rules.value().wait, wait) << text;
}

TEST(ReadSettings, ABadValueIsTheDefaultAndIsNamed) {
  const std::map<std::string, std::vector<std::string>> cases{
      {"total-number", {"x", "0", "1", "-5"}},
      {"mode", {"nonstrict", "NonStrict "}},
      {"waiting-time", {"90", "0", "0s", "-5s", "1d", "s", ".s", "1e3s", "1h 30m", "1.2.3s", "2562048h", "1m5"}},
      {"match-policy", {"Only-Waiting"}},
      {"groups", {"a,b", "[1]", "{}", R"(["ml/g")", std::string(100'000, '[') + std::string(100'000, ']')}}};
  for (const auto& [key, values] : cases) {
    for (const std::string& value : values) {
      const Membership member = declared_with(key, value);
      EXPECT_EQ(member.rules, at_least(2)) << key << quote(value);
      EXPECT_THAT(member.problem, HasSubstr(key + " is " + quote(value)));
    }
  }
  EXPECT_THAT(declared_with("groups", R"(["h"])").problem, HasSubstr("'h', which is not NAMESPACE/NAME"));
}

TEST(ReadPodGroups, KoordinatorsSettingsGoOnThePodGroup) {
  Json annotations = koordinators({{"total-number", "9"}, {"mode", "NonStrict"}, {"waiting-time", "5s"}});
  annotations["pod-group.scheduling.sigs.k8s.io/match-policy"] = "only-waiting";
  annotations["gauger/topology-key"] = "rack";
  const Rules rules{.min = 3, .total = 9, .is_strict = false, .policy = Match::kOnlyWaiting, .topology_key = "rack"};
  EXPECT_THAT(read_groups(Dialect::kOldSig, R"({"minMember": 3})", annotations),
              ElementsAre(PodGroup{Dialect::kOldSig, "ml", "g", "gu", 1767571200, rules}));
}

TEST(ReadPodGroups, TheTimeoutAndTheMinimumHaveEachDialectsDefault) {
  EXPECT_EQ(rules_of(Dialect::kOldSig, "{}"), at_least(0));
  EXPECT_EQ(rules_of(Dialect::kSig, "{}"), (Rules{.wait = 60s}));
  EXPECT_EQ(rules_of(Dialect::kVolcano, "{}"), at_least(0));
  EXPECT_EQ(rules_of(Dialect::kKai, "{}"), at_least(1));
  EXPECT_EQ(rules_of(Dialect::kSig, R"({"scheduleTimeoutSeconds": 5})").wait, 5s);
  const PodGroup zero = read_groups(Dialect::kOldSig, R"({"scheduleTimeoutSeconds": 0})").at(0);
  EXPECT_EQ(zero.rules.value().wait, 600s);
  EXPECT_THAT(zero.problem, HasSubstr("spec.scheduleTimeoutSeconds is '0'"));
  for (const std::string min : {R"("3")", "2.5", "[]", "99999999999"}) {
    const PodGroup group = read_groups(Dialect::kSig, R"({"minMember": )" + min + "}").at(0);
    EXPECT_EQ(group.rules, std::nullopt) << min;
    EXPECT_THAT(group.problem, HasSubstr("spec.minMember is"));
  }
}

TEST(ReadPodGroups, VolcanosTasksCountUnlessTheJobNeedsFewer) {
  EXPECT_EQ(rules_of(Dialect::kVolcano, R"({"minMember": 3, "minTaskMember": {"ps": 1, "w": 2}, "queue": "q",
                                           "networkTopology": {"mode": "soft"}})"),
            (Rules{.min = 3, .total = 3, .min_by_role = {{"ps", 1}, {"w", 2}}}));
  EXPECT_EQ(rules_of(Dialect::kVolcano, R"({"minMember": 2, "minTaskMember": {"ps": 1, "w": 2}})"), at_least(2));
}

TEST(ReadPodGroups, KaisLeavesCountAndItsRequiredLevelIsKept) {
  EXPECT_EQ(rules_of(Dialect::kKai, R"({"minMember": 4, "topologyConstraint": {"requiredTopologyLevel": "rack"},
      "subGroups": [{"name": "a", "minMember": 3, "parent": "all"}, {"name": "all", "minMember": 2},
                    {"name": "b", "minMember": 1, "parent": "all"}]})"),
            (Rules{.min = 4, .total = 4, .min_by_role = {{"a", 3}, {"b", 1}}, .topology_key = "rack"}));
  EXPECT_EQ(rules_of(Dialect::kKai, R"({"topologyConstraint": {"preferredTopologyLevel": "rack"}})"), at_least(1));
}

TEST(ReadPodGroups, OtherHardConstraintsAreNamed) {
  const std::vector<std::tuple<Dialect, std::string, std::string>> cases{
      {Dialect::kVolcano, R"({"networkTopology": {"highestTierAllowed": 1}})", "spec.networkTopology"},
      {Dialect::kVolcano, R"({"subGroupPolicy": [{"subGroupSize": 2}]})", "spec.subGroupPolicy"},
      {Dialect::kKai, R"({"minSubGroup": 1})", "spec.minSubGroup"},
      {Dialect::kKai, R"({"subGroups": [{"topologyConstraint": {"requiredTopologyLevel": "r"}}]})", "spec.subGroups"},
      {Dialect::kNative,
       R"({"schedulingPolicy": {"basic": {}}, "schedulingConstraints": {"topology": [{"key": "a"}, {"key": "b"}]}})",
       "spec.schedulingConstraints"}};
  for (const auto& [dialect, spec, field] : cases) EXPECT_THAT(rules_of(dialect, spec).unsupported, HasSubstr(field));
}

TEST(ReadPodGroups, ANativeOneIsAGangOrBasic) {
  EXPECT_EQ(rules_of(Dialect::kNative, R"({"schedulingPolicy": {"gang": {"minCount": 4}}, "disruptionMode": "Pod",
                                          "schedulingConstraints": {"topology": [{"key": "zone"}]}})"),
            (Rules{.min = 4, .total = 4, .topology_key = "zone"}));
  EXPECT_EQ(rules_of(Dialect::kNative, R"({"schedulingPolicy": {"basic": {}}})"), at_least(1));
  EXPECT_EQ(read_groups(Dialect::kNative, "{}").at(0).problem, "spec.schedulingPolicy.gang.minCount is missing");
}

TEST_F(ReadScenario, EachReplicaOfAWorkloadsGroupIsAGang) {
  add_nodes({8});
  for (const PodGroup& group : read_groups(Dialect::kWorkload, R"({"podGroups": [
           {"name": "lead", "policy": {"basic": {}}}, {"name": "work", "policy": {"gang": {"minCount": 2}}}]})")) {
    dispatcher_->set(group);
  }
  for (const auto& [uid, group, key] :
       {std::tuple{"l", "lead", ""}, {"a1", "work", "a"}, {"a2", "work", "a"}, {"b1", "work", "b"}}) {
    const Json reference{{"name", "g"}, {"podGroup", group}, {"podGroupReplicaKey", key}};
    add(read_pod({{"metadata", {{"uid", uid}, {"name", uid}}},
                  {"spec", {{"schedulerName", "gauger"}, {"workloadRef", reference}}}}));
  }
  EXPECT_THAT(round(), ElementsAre("a1", "a2", "l"));
  EXPECT_EQ(gang("g.work.b").rules.value().min, 2);
}

TEST(ReadRequests, SidecarsRunBesideLaterInitContainers) {
  const auto asking = [](int gpus, const char* restart = "Never") {
    return Json{{"restartPolicy", restart}, {"resources", {{"requests", {{kGpu, std::to_string(gpus)}}}}}};
  };
  const auto gpus = [&](const std::vector<Json>& init, const std::vector<Json>& containers) {
    return read_pod({{"spec", {{"initContainers", init}, {"containers", containers}}}}).needs.requests.at(kGpu);
  };
  EXPECT_EQ(gpus({asking(6), asking(2, "Always"), asking(5)}, {asking(1), asking(2)}), 7);
  EXPECT_EQ(gpus({asking(6), asking(2, "Always")}, {asking(1)}), 6);
  EXPECT_EQ(gpus({asking(1), asking(2, "Always")}, {asking(1), asking(2)}), 5);
}

TEST(ReadRequests, ThePodsOwnReplaceCpuAndMemoryAndOverheadIsAdded) {
  EXPECT_EQ(read_spec(R"({"resources": {"requests": {"cpu": "2.5"}}, "overhead": {"cpu": "250m", "memory": "1Ki"},
      "containers": [{"resources": {"requests": {"cpu": "1", "memory": "102400m", "nvidia.com/gpu": "1k", "x/y": "0"}}}]})")
                .needs.requests,
            (Resources{{"cpu", 2750}, {"memory", 103 + 1024}, {kGpu, 1000}}));
  EXPECT_EQ(kube::thousandths_quantity("100u"), 1);
  EXPECT_EQ(kube::thousandths_quantity("1Ki"), 1'024'000);
  EXPECT_EQ(kube::thousandths_quantity("1E"), std::nullopt);
}

TEST(ReadRequests, AResizeTakesTheLargestUnlessItIsInfeasible) {
  const std::string spec = R"({"containers": [{"name": "c", "resources": {"requests": {"cpu": "9", "memory": "1"}}}]})";
  const std::string statuses = R"("containerStatuses": [{"name": "other", "allocatedResources": {"cpu": "50"}},
      {"name": "c", "allocatedResources": {"cpu": "3", "memory": "2"},
       "resources": {"requests": {"cpu": "2", "memory": "4"}}}])";
  EXPECT_EQ(read_spec(spec, "{" + statuses + "}").needs.requests, (Resources{{"cpu", 9000}, {"memory", 4}}));
  const std::string infeasible = R"("conditions": [{"type": "PodResizePending", "reason": "Infeasible"}])";
  EXPECT_EQ(read_spec(spec, "{" + statuses + "," + infeasible + "}").needs.requests,
            (Resources{{"cpu", 3000}, {"memory", 4}}));
}

TEST(ReadRequests, OneThatCannotBeReadFillsItsNode) {
  for (const char* amount : {"1K", "-1", "2E", "1e30", "600P"}) {
    const Json container{{"resources", {{"requests", {{"memory", amount}}}}}};
    const Pod pod = read_pod({{"spec", {{"containers", std::vector<Json>(20, container)}}}});
    EXPECT_EQ(pod.needs.requests.at("memory"), kMostOfAResource) << amount;
    EXPECT_THAT(pod.unsupported, HasSubstr("resources.requests of 'memory'"));
  }
}

TEST(ReadNeeds, ConstraintsAreKept) {
  const Pod pod = read_spec(R"({"nodeSelector": {"a": "1"}, "tolerations": [{"operator": "Exists"}],
    "initContainers": [{"ports": [{"hostPort": 1}]}, {"restartPolicy": "Always", "ports": [{"hostPort": 2}]}],
    "containers": [{"ports": [{"containerPort": 3}, {"hostPort": 4, "protocol": "UDP", "hostIP": "10.0.0.1"}]}],
    "volumes": [{"name": "d", "persistentVolumeClaim": {"claimName": "data"}}, {"name": "t", "emptyDir": {}},
                {"name": "e", "ephemeral": {"volumeClaimTemplate": {}}}],
    "topologySpreadConstraints": [{"whenUnsatisfiable": "ScheduleAnyway"}],
    "affinity": {
      "nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [
        {"matchExpressions": [{"key": "b", "operator": "Gt", "values": ["2"]}]},
        {"matchFields": [{"key": "metadata.name", "operator": "NotIn", "values": ["n"]}]}]}},
      "podAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1}]},
      "podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [
        {"topologyKey": "none"},
        {"topologyKey": "own", "labelSelector": {"matchLabels": {"c": "3"},
                                                 "matchExpressions": [{"key": "d", "operator": "DoesNotExist"}]}},
        {"topologyKey": "listed", "labelSelector": {}, "namespaces": ["x"]},
        {"topologyKey": "all", "labelSelector": {}, "namespaces": ["x"], "namespaceSelector": {}}]}}})");
  const Needs needs{.affinities = {{{.labels = {{"a", Check::kIn, {"1"}}}}},
                                   {{.labels = {{"b", Check::kGreater, {"2"}}}},
                                    {.fields = {{"metadata.name", Check::kNotIn, {"n"}}}}}},
                    .tolerations = {{.test = "Exists"}},
                    .ports = {{2}, {4, "UDP", "10.0.0.1"}},
                    .aversions = {{{{"c", Check::kIn, {"3"}}, {"d", Check::kDoesNotExist}}, {"ml"}, "own"},
                                  {.namespaces = {"x"}, .topology_key = "listed"},
                                  {.topology_key = "all"}}};
  EXPECT_EQ(pod.needs, needs);
  EXPECT_THAT(pod.claims, ElementsAre("data", "p-e"));
  EXPECT_EQ(pod.unsupported, "");
}

TEST(ReadNeeds, WhatIsNotImplementedIsNamed) {
  const std::map<std::string, std::string> cases{
      {R"({"affinity": {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{}]}}})", "podAffinity"},
      {R"({"topologySpreadConstraints": [{"whenUnsatisfiable": "DoNotSchedule"}]})", "spec.topologySpreadConstraints"},
      {R"({"resourceClaims": [{"name": "gpu"}]})", "spec.resourceClaims"},
      {R"({"volumes": [{"name": "v", "iscsi": {"lun": 0}}]})", "spec.volumes with iscsi"}};
  for (const auto& [spec, field] : cases) EXPECT_THAT(read_spec(spec).unsupported, HasSubstr(field));
}

TEST(ReadObjects, APodsProgressIsKeptAndItsPinCountsOnceTheGateIsGone) {
  Json json = parsed(R"({"metadata": {"creationTimestamp": "2026-01-05T00:00:00Z", "labels": {"app": "x"},
      "deletionTimestamp": "2026-01-06T00:00:00Z", "annotations": {"gauger/pinned-to": "n1", "gauger/released-with": "a,b"},
      "ownerReferences": [{"kind": "Other", "name": "o"}, {"kind": "Job", "name": "j", "controller": true}]},
    "spec": {"priority": -7, "activeDeadlineSeconds": 60, "schedulerName": "s", "nodeName": "n2",
             "schedulingGates": [{"name": "theirs"}]},
    "status": {"phase": "Failed", "startTime": "2026-01-05T00:00:09Z", "nominatedNodeName": "n3",
               "conditions": [{"type": "PodScheduled", "status": "False", "reason": "R", "message": "M"}]}})");
  EXPECT_EQ(read_pod(json), (Pod{.uid = "u",
                                 .namespace_name = "ml",
                                 .name = "p",
                                 .created = 1767571200,
                                 .priority = -7,
                                 .labels = {{"app", "x"}},
                                 .controller = "Job/j",
                                 .lifetime = 60,
                                 .scheduler_name = "s",
                                 .gates = {"theirs"},
                                 .node = "n2",
                                 .nominated_node = "n3",
                                 .pinned_node = "n1",
                                 .released_with = {"a", "b"},
                                 .phase = Pod::Phase::kFailed,
                                 .started = 1767571209,
                                 .is_being_deleted = true,
                                 .unscheduled_reason = "R",
                                 .unscheduled_message = "M"}));
  json["spec"]["schedulingGates"][0]["name"] = kGate;
  EXPECT_EQ(read_pod(json).pinned_node, "");
  EXPECT_EQ(pod_of(parsed(R"({"metadata": {"resourceVersion": "5"}, "spec": {"containers": null}})")), std::nullopt);
}

TEST(ReadObjects, ANodeOffersWhatIsAllocatable) {
  const auto node = [](const std::string& type, const std::string& status) {
    Json json = parsed(R"({"metadata": {"name": "n", "labels": {"a": "1"}},
      "spec": {"unschedulable": true, "taints": [{"key": "k", "value": "v", "effect": "NoExecute"}]},
      "status": {"capacity": {"cpu": "8"}, "allocatable": {"cpu": "7500m", "pods": "110", "memory": "2E", "x/y": "?"}}})");
    json["status"]["conditions"].push_back({{"type", type}, {"status", status}});
    return node_of(kube::parse_json(json.dump(), node_fields())).value();
  };
  const Resources offered{{"cpu", 7500}, {"memory", kMostOfAResource}, {"pods", 110}};
  EXPECT_EQ(node("Ready", "True"), (Node{"n", {{"a", "1"}}, offered, {{"k", "v", "NoExecute"}}, true, false}));
  EXPECT_TRUE(node("GaugerDeviceFailure", "True").has_failed_device);
  EXPECT_TRUE(node("GaugerSimulatedDeviceFailure", "True").has_failed_device);
  EXPECT_FALSE(node("GaugerDeviceFailure", "Unknown").has_failed_device);
}

TEST(ReadObjects, AClaimHasItsVolumeOnceItIsBound) {
  const auto claim = [](const std::string& phase) {
    return claim_of(kube::parse_json(R"({"metadata": {"namespace": "ml", "name": "c"}, "status": {"phase": ")" + phase +
                                         R"("}, "spec": {"volumeName": "v", "accessModes": ["ReadWriteOncePod"]}})",
                                     claim_fields()));
  };
  EXPECT_EQ(claim("Bound"), (VolumeClaim{"ml", "c", "v", true}));
  EXPECT_EQ(claim("Pending"), (VolumeClaim{"ml", "c", "", true}));
  EXPECT_EQ(volume_of(kube::parse_json(R"({"metadata": {"name": "v"}, "spec": {"nodeAffinity": {"required": {
      "nodeSelectorTerms": [{"matchExpressions": [{"key": "zone", "operator": "Exists"}]}]}}}})",
                                       volume_fields())),
            (Volume{"v", NodeTerms{{.labels = {{"zone", Check::kExists}}}}}));
}

// A cluster with native PodGroups in one version. Its watches say nothing, and expire when its objects are replaced.
class ListingApi : public kube::Api {
 public:
  void replace(const std::string& pods, const std::string& groups) {
    const std::scoped_lock lock(mutex_);
    lists_["/api/v1/pods"] = pods;
    lists_["/apis/scheduling.k8s.io/v1alpha2/podgroups"] = groups;
    ++version_;
  }

  Json call(const kube::Request& request, const std::stop_token&) override {
    const std::scoped_lock lock(mutex_);
    if (!lists_.contains(request.path) && request.path.starts_with("/apis/")) throw kube::Refusal(404, "not found");
    const std::string head = R"({"metadata": {"resourceVersion": ")" + std::to_string(version_) + R"("}, "items": [)";
    return kube::parse_json(head + lists_[request.path] + "]}", *request.fields);
  }

  void stream(const kube::Request& request, const std::function<void(std::string_view)>& take,
              const std::stop_token& stop) override {
    take({});
    const auto is_current = [&] {
      return std::ranges::count(request.parameters,
                                http::Pairs::value_type{"resourceVersion", std::to_string(version_)}) > 0;
    };
    while (is_current() && !stop.stop_requested()) std::this_thread::sleep_for(5ms);
    throw kube::Refusal(410, "expired");
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::string> lists_;
  std::atomic<int> version_ = 0;
};

TEST(Mirror, ANewListRemovesWhatHasGone) {
  const auto api = std::make_shared<ListingApi>();
  const auto object = [](const std::string& name, const std::string& spec) {
    return R"({"metadata": {"namespace": "ml", "name": ")" + name + R"(", "uid": ")" + name + R"("}, "spec": )" + spec +
           "}";
  };
  const std::string member = R"({"schedulingGroup": {"podGroupName": "g"}})";
  const std::string group = R"({"schedulingPolicy": {"gang": {"minCount": 2}}})";
  api->replace(object("a", member) + "," + object("b", member), object("g", group) + "," + object("h", group));
  Dispatcher dispatcher;
  std::mutex mutex;
  std::condition_variable news;
  const auto watch = mirror_cluster(api, dispatcher, mutex, [&] { news.notify_all(); });
  const auto comes_to = [&](std::size_t gangs, std::size_t members) {
    std::unique_lock lock(mutex);
    return news.wait_for(lock, 2min, [&] {
      const auto all = dispatcher.gangs();
      return all.size() == gangs && all[0].members.size() == members && all[0].rules.has_value();
    });
  };
  ASSERT_TRUE(comes_to(2, 2));
  api->replace(object("b", member), object("g", group));
  ASSERT_TRUE(comes_to(1, 1));
  EXPECT_EQ(survey_once(*api, system_clock()).survey.gangs.at(0).members.at(0).name, "b");
}

TEST(GangJson, WhatIsWrittenIsReadBack) {
  const Rules rules{3, 4, {{"w", 2}}, false, 1500ms, Match::kOnlyWaiting, {"ml/g", "ml/h"}, "rack", "a field"};
  const std::vector<MemberStatus> members{{"a", "1", MemberStatus::State::kRunning, "n", 8, true},
                                          {"b", "2", MemberStatus::State::kGated, "", 4}};
  const Survey survey{to_instant(kBegin),
                      {{"ml", "g\"\x1b", Dialect::kKai, "gu", kBegin, rules, true, GangStatus::State::kPartial, members,
                        true, "why", "what"},
                       {"ml", "h"}}};
  const Sighting read = sighting_from(gangs_json(survey, {.problem = "behind", .notice = "blind"}));
  EXPECT_EQ(read.survey.gangs, survey.gangs);
  EXPECT_EQ(std::tie(read.survey.time, read.status.problem, read.status.notice),
            std::make_tuple(survey.time, "behind", "blind"));
  for (const char* other : {"", "{}", "<html>", R"({"time": "2026-01-05T00:00:00.000Z", "gangs": [1]})"}) {
    EXPECT_THROW(sighting_from(other), Error) << other;
  }
}

}  // namespace
}  // namespace gauger::gang
