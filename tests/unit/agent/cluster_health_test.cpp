// What a real cluster cannot be made to do on cue. tests/system/test_cluster_health.py has the rest.
#include <gmock/gmock.h>

#include "agent/failure_events.h"
#include "agent/health_outlets.h"
#include "base/text.h"

namespace gauger::agent {
namespace {

using namespace std::chrono_literals;
using Verdict = Diagnosis::Verdict;

Device device_in(Health health, const std::string& rule = "") {
  Device device{.info = {.uuid = "GPU-a", .vendor = "nvidia"}, .readings = {.health = health}};
  if (!rule.empty()) device.incidents = {{.rule = rule, .severity = Health::kFailure}};
  return device;
}

Diagnosis diagnosis_of(std::vector<Device> devices, Duration time = 0s) {
  return diagnose({.time = Instant{time}, .node = "n1", .devices = std::move(devices)});
}

TEST(Diagnosis, ANodeIsWellOnlyIfEveryDeviceIsSeenToWork) {
  Device warming = device_in(Health::kHealthy);
  warming.warming_up = true;
  EXPECT_EQ(diagnosis_of({device_in(Health::kHealthy), device_in(Health::kWarning)}).verdict, Verdict::kWell);
  EXPECT_EQ(diagnosis_of({device_in(Health::kHealthy), device_in(Health::kUnknown)}).verdict, Verdict::kInDoubt);
  EXPECT_EQ(diagnosis_of({warming}).verdict, Verdict::kInDoubt);
  EXPECT_EQ(diagnosis_of({}).verdict, Verdict::kInDoubt);

  Snapshot snapshot{.devices = {device_in(Health::kHealthy)},
                    .collectors = {{"hub", CollectorStatus::State::kFailing}}};
  EXPECT_EQ(diagnose(snapshot).verdict, Verdict::kWell);
  snapshot.collectors[0].name = "dcmi";
  EXPECT_EQ(diagnose(snapshot).verdict, Verdict::kInDoubt);
}

TEST(Diagnosis, OnlyALongSilenceIsAFailure) {
  const Device silent = device_in(Health::kUnknown, "silent");
  EXPECT_EQ(diagnosis_of({silent}, 29s).verdict, Verdict::kInDoubt);
  EXPECT_EQ(diagnosis_of({silent}, 30s).verdict, Verdict::kFailed);
  EXPECT_EQ(diagnosis_of({device_in(Health::kFailure, "lost")}).verdict, Verdict::kFailed);
}

TEST(Diagnosis, ItNamesThePodsOnSlicesAndIgnoresChangingEvidence) {
  Device board = device_in(Health::kFailure, "lost");
  Device slice{.info = {.uuid = "MIG-a", .parent_uuid = "GPU-a"}};
  board.tenants = {{.run = {.owner = {.namespace_name = "z", .pod = "p", .pod_uid = "1"}}},
                   {.run = {.owner = {.job = "7"}}}};
  slice.tenants = {board.tenants[0], {.run = {.owner = {.pod_uid = "2"}}}};
  const Diagnosis before = diagnosis_of({board, slice});
  EXPECT_EQ(pods_of(before.failures.at(0)), "pods on it: 2, z/p");
  board.incidents[0].evidence = "for longer";
  EXPECT_EQ(diagnosis_of({board, slice}), before);
}

// It follows the API server's rules for a node's version and an Event's name.
struct OneNodeApi : kube::Api {
  wire::Json call(const kube::Request& request, const std::stop_token& /*stop*/) override {
    if (request.method == kube::Request::Method::kGet) {
      wire::Json read = node;
      if (after_read) std::exchange(after_read, nullptr)();
      return read;
    }
    auto body = wire::Json::parse(request.body);
    if (request.method == kube::Request::Method::kPost) {
      if (!events.try_emplace(body["metadata"]["name"], body["note"]).second) throw kube::Refusal(kConflict, "exists");
      return body;
    }
    const wire::Json::json_pointer version("/metadata/resourceVersion");
    if (body.contains(version) && body[version] != node[version]) throw kube::Refusal(kConflict, "has changed");
    node.merge_patch(body);
    return node;
  }
  void stream(const kube::Request& /*request*/, const std::function<void(std::string_view)>& /*take*/,
              const std::stop_token& /*stop*/) override {
    throw Error("nothing is watched");
  }

  wire::Json node{{"metadata", {{"name", "n1"}, {"uid", "u"}, {"resourceVersion", "1"}}}};
  std::function<void()> after_read;
  std::map<std::string, std::string> events;
};

TEST(NodeTaint, OneThatIsAddedMeanwhileIsNotLost) {
  const auto api = std::make_shared<OneNodeApi>();
  const auto outlet = node_taint(api);
  const auto add_meanwhile = [&](const std::string& key) {
    api->after_read = [&api, key] {
      api->node["spec"]["taints"].push_back({{"key", key}, {"effect", "NoExecute"}});
      api->node["metadata"]["resourceVersion"] = key;
    };
  };
  const auto keys = [&] {
    std::vector<std::string> found;
    for (const wire::Json& taint : api->node["spec"]["taints"]) found.push_back(taint["key"]);
    return join(found, " ");
  };
  add_meanwhile("first");
  outlet->tell(diagnosis_of({device_in(Health::kFailure, "lost")}), {});
  EXPECT_EQ(keys(), "first gauger/device-failure");
  add_meanwhile("second");
  outlet->tell(diagnosis_of({device_in(Health::kHealthy)}), {});
  EXPECT_EQ(keys(), "first second");
}

TEST(FailureEvents, AnIncidentThatFailsTwiceIsToldTwiceButDoubtEndsNothing) {
  OneNodeApi api;
  FailureEvents events;
  Instant now{};
  for (const Health health :
       {Health::kFailure, Health::kUnknown, Health::kFailure, Health::kWarning, Health::kFailure}) {
    events.note(diagnosis_of({device_in(health, health == Health::kFailure ? "alarm" : "")}), now += 1s);
  }
  events.send(api, api.node, {});
  EXPECT_EQ(api.events.size(), 3U);
}

TEST(FailureEvents, TheQueueAndTheNotesAreBounded) {
  Device board = device_in(Health::kFailure, "lost");
  for (std::size_t number = 0; number < FailureEvents::kMostWaiting + 5; ++number) {
    board.tenants.push_back({.run = {.owner = {.namespace_name = "ns", .pod = std::to_string(number)}}});
  }
  OneNodeApi api;
  FailureEvents events;
  events.note(diagnosis_of({board}), {});
  events.send(api, api.node, {});
  EXPECT_EQ(api.events.size(), FailureEvents::kMostWaiting);

  std::string wide;
  while (wide.size() < 2000) wide += "é";
  EXPECT_EQ(note_of(wide, false), wide.substr(0, 1020) + "...");
}

}  // namespace
}  // namespace gauger::agent
