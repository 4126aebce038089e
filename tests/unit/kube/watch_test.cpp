#include "kube/watch.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <future>
#include <set>

#include "base/manual_clock.h"
#include "base/sleep.h"

#include "kube/controllers.h"
#include "kube/follower.h"
#include "kube/limits.h"
#include "kube/quantity.h"
#include "kube/reading.h"
#include "kube/refusals.h"
#include "support/errors.h"

namespace gauger::kube {
namespace {

using namespace std::chrono_literals;
using test::error_of;
using testing::AllOf;
using testing::ElementsAre;
using testing::Ge;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Le;

constexpr Seconds kNewYear = 1'767'225'600;

// Gives its answers in turn. A watch that has none left waits for its stop.
class ScriptedApi : public Api {
 public:
  void will_answer(std::string text) {
    steps_.emplace_back([text = std::move(text)] { return text; });
  }
  template <class Failure>
  void will_throw(const Failure& failure) {
    steps_.emplace_back([failure]() -> std::string { throw Failure(failure); });
  }
  void will_refuse(int status) { will_throw(Refusal(status, "refused with " + std::to_string(status))); }

  wire::Json call(const Request& request, const std::stop_token&) override {
    return parse_json(next(request), *request.fields);
  }

  void stream(const Request& request, const std::function<void(std::string_view)>& take,
              const std::stop_token& stop) override {
    if (steps_.empty() && !sleep_for(1h, stop)) return;
    const std::string text = next(request);
    take({});
    for (std::size_t at = 0; at < text.size(); at += piece) take(std::string_view(text).substr(at, piece));
    clock.advance(length);
  }

  // Since the last look.
  std::vector<std::string> asked() { return std::exchange(asked_, {}); }

  std::size_t piece = 7;
  // Of each watch.
  Duration length{};
  ManualClock clock{to_instant(kNewYear)};

 private:
  std::string next(const Request& request) {
    std::string line = request.path;
    for (const auto& [name, value] : request.parameters) {
      if (name == "timeoutSeconds") {
        EXPECT_THAT(std::stoi(value), AllOf(Ge(300), Le(600)));
      } else {
        line.append(" ").append(name).append("=").append(value);
      }
    }
    asked_.push_back(line);
    if (steps_.empty()) throw Error("the script has ended");
    const auto step = std::move(steps_.front());
    steps_.pop_front();
    return step();
  }

  std::deque<std::function<std::string()>> steps_;
  std::vector<std::string> asked_;
};

std::string object(const std::string& name, const std::string& version = "1") {
  return R"({"metadata": {"name": ")" + name + R"(", "uid": ")" + name + R"(", "resourceVersion": ")" + version +
         "\"}}";
}

std::string page(const std::string& items, const std::string& version = "10", const std::string& next = "") {
  return R"({"metadata": {"resourceVersion": ")" + version + R"(", "continue": ")" + next + R"("}, "items": [)" +
         items + "]}";
}

std::string event(const std::string& type, const std::string& content) {
  return R"({"type": ")" + type + R"(", "object": )" + content + "}\n";
}

std::string watch_from(const std::string& version) {
  return "/things watch=1 resourceVersion=" + version + " allowWatchBookmarks=true";
}

const std::string kList = "/things limit=8";

class Following : public testing::Test, public Mirror {
 protected:
  void begin_list() override { names = "listed"; }
  bool add(const wire::Json& json) override {
    if (!text_at(json, "metadata.name").empty()) names += " " + text_at(json, "metadata.name");
    return !text_at(json, "metadata.name").empty();
  }
  void end_list() override { told.push_back(names); }
  bool change(const wire::Json& json, bool is_deleted) override {
    const std::string name = text_at(json, "metadata.name");
    if (name == "poison") throw std::runtime_error("the observer failed");
    if (!name.empty()) told.push_back((is_deleted ? "deleted " : "changed ") + name);
    return !name.empty();
  }

  Duration turn() { return follower.turn({}); }

  // Leaves it at version 11.
  void settle() {
    api.will_answer(page(object("a")));
    api.will_answer(event("BOOKMARK", object("", "11")));
    turn();
    api.asked();
    told.clear();
  }

  void expect_a_new_list() {
    api.asked();
    api.will_answer(page(object("b"), "20"));
    api.will_answer(event("BOOKMARK", object("", "21")));
    turn();
    EXPECT_THAT(api.asked(), ElementsAre(kList, watch_from("20")));
    EXPECT_EQ(told.back(), "listed b");
    EXPECT_EQ(follower.status().problem, "");
  }

  ScriptedApi api;
  std::string names;
  std::vector<std::string> told;
  Follower follower{api, {.paths = {"/things"}, .fields = namespace_fields({}), .page_size = 8}, *this, api.clock};
};

TEST_F(Following, ListsEveryPageThenWatchesAndResumesFromTheLastVersion) {
  api.will_answer(page(object("a"), "10", "more"));
  api.will_answer(page(object("b")));
  api.will_answer(event("ADDED", object("c", "11")) + event("MODIFIED", object("a", "12")) +
                  event("DELETED", object("b", "13")) + event("BOOKMARK", object("", "opaque")) + R"({"type": "ADD)");
  api.will_answer(event("ADDED", object("d", "15")));
  EXPECT_FALSE(follower.status().listed);
  EXPECT_EQ(turn(), 0s);
  EXPECT_EQ(turn(), 0s);

  EXPECT_THAT(api.asked(), ElementsAre(kList, "/things continue=more limit=8", watch_from("10"), watch_from("opaque")));
  EXPECT_THAT(told, ElementsAre("listed a b", "changed c", "changed a", "deleted b", "changed d"));
  EXPECT_TRUE(follower.status().listed);
  EXPECT_EQ(follower.status().errors, 0);
}

TEST_F(Following, TellsNothingOfAListThatBrokeOffOrExpired) {
  api.will_answer(page(object("a"), "10", "more"));
  api.will_throw(Error("no answer"));
  turn();
  EXPECT_FALSE(follower.status().listed);
  EXPECT_EQ(follower.status().problem, "no answer");

  api.will_answer(page(object("stale"), "10", "more"));
  api.will_refuse(410);
  api.will_answer(page(object("fresh")));
  api.will_answer("");
  turn();
  EXPECT_THAT(told, ElementsAre("listed fresh"));
}

TEST_F(Following, TakesNoOtherAnswerForAnEmptyList) {
  for (const char* answer : {"{}", "[]", "7", R"({"items": {}})"}) {
    api.will_answer(answer);
    turn();
    EXPECT_THAT(follower.status().problem, HasSubstr("is not a list"));
  }
  EXPECT_THAT(told, IsEmpty());
  api.will_answer(R"({"metadata": {"resourceVersion": "3"}, "items": null})");
  api.will_answer("");
  turn();
  EXPECT_THAT(told, ElementsAre("listed"));
}

TEST_F(Following, AsksForFewerObjectsWhereAPageIsTooLong) {
  api.will_throw(TooLong("too long"));
  api.will_throw(TooLong("too long"));
  api.will_answer(page(object("a")));
  api.will_answer("");
  turn();
  EXPECT_THAT(api.asked(), ElementsAre(kList, "/things limit=4", "/things limit=2", watch_from("10")));
}

TEST_F(Following, ListsAgainWhenItsVersionIsTooOldOrTooNew) {
  settle();
  for (const int status : {410, 504}) {
    api.will_answer(event("ERROR", R"({"code": )" + std::to_string(status) + R"(, "message": "not that version"})"));
    turn();
    EXPECT_THAT(follower.status().problem, HasSubstr("not that version"));
    expect_a_new_list();
    api.will_refuse(status);
    turn();
    expect_a_new_list();
  }
}

TEST_F(Following, ResumesAfterAnOutageWithPausesThatGrowAndAreForgotten) {
  settle();
  std::set<Duration> pauses;
  for (const Duration most : {1s, 2s, 4s, 8s, 16s, 30s, 30s, 30s, 30s, 30s, 30s}) {
    api.will_throw(Error("no answer"));
    const Duration pause = turn();
    EXPECT_THAT(pause, AllOf(Ge(most / 2), Le(most)));
    pauses.insert(pause);
  }
  EXPECT_GT(pauses.size(), 6) << "no jitter";
  EXPECT_EQ(follower.status().errors, 11);
  EXPECT_THAT(api.asked(), testing::Each(watch_from("11")));

  api.length = 5min;
  api.will_answer("");
  EXPECT_EQ(turn(), 0s);
  EXPECT_EQ(follower.status().problem, "");
  api.will_refuse(403);
  EXPECT_LE(turn(), 1s);
  EXPECT_THAT(told, IsEmpty());
}

TEST_F(Following, DoesNotSpinOnWatchesThatEndAtOnce) {
  settle();
  for (const Duration least : {500ms, 1000ms, 2000ms}) {
    api.will_answer(event("BOOKMARK", object("", "11")));
    EXPECT_GE(turn(), least);
    EXPECT_THAT(follower.status().problem, HasSubstr("ended as soon as it began"));
  }
}

TEST_F(Following, IsNotUpToDateJustBecauseTheServerHasAgreedToResume) {
  settle();
  api.will_throw(Error("no answer"));
  turn();
  api.will_answer(event("DELETED", object("a", "12")));
  turn();
  EXPECT_EQ(follower.status().problem, "no answer");
  api.clock.advance(2s);
  EXPECT_EQ(follower.status().problem, "");
}

TEST_F(Following, WaitsAsLongAsTheServerAsks) {
  settle();
  api.will_throw(Postponement(429, "busy", 90s));
  EXPECT_GE(turn(), 90s);
  api.will_answer(event("ERROR", R"({"code": 429, "details": {"retryAfterSeconds": 20}})"));
  EXPECT_GE(turn(), 20s);
  EXPECT_THAT(api.asked(), ElementsAre(watch_from("11"), watch_from("11")));
}

TEST_F(Following, AnOddObjectCostsOnlyItself) {
  api.will_answer(page("7, null, " + object("a") + R"(, {"metadata": []})"));
  api.will_answer(event("ADDED", "{}") + "\r\n" + event("ADDED", object("b", "11")));
  turn();
  EXPECT_THAT(told, ElementsAre("listed a", "changed b"));
  EXPECT_EQ(follower.status().errors, 4);
  EXPECT_EQ(follower.status().problem, "");
}

TEST_F(Following, AListMakesUpForAnEventThatCannotBeUsed) {
  settle();
  api.piece = 1 << 16;
  for (const auto& [text, cause] : http::Pairs{{"<html>\n", "not JSON"},
                                               {event("NEW", object("a")), "its type is 'NEW'"},
                                               {event("ADDED", object("poison")), "the observer failed"},
                                               {std::string(kMaxEventBytes + 1, ' '), "longer than the limit"}}) {
    api.will_answer(text);
    turn();
    EXPECT_THAT(follower.status().problem, HasSubstr(cause));
    expect_a_new_list();
  }
}

TEST(Watching, SlicesAreInTheNewestVersionThatIsServedOrAreNone) {
  const auto first_list = [](const std::shared_ptr<ScriptedApi>& api) {
    std::promise<std::vector<ResourceSlice>> listed;
    const auto watch = watch_resource_slices(api, "n", {.listed = [&](auto all) { listed.set_value(std::move(all)); }});
    return listed.get_future().get();
  };
  const auto api = std::make_shared<ScriptedApi>();
  for (int refusals = 0; refusals < 5; ++refusals) api->will_refuse(404);
  api->will_answer(page(R"({"metadata": {"name": "s"}, "spec": {"driver": "d.io", "pool": {"name": "p"}, "devices": [
      {"name": "old", "basic": {"attributes": {"uuid": {"string": "GPU-0"}}}},
      {"name": "new", "attributes": {"other.io/uuid": {"string": "x"}, "d.io/uuid": {"string": "GPU-1"}}},
      {"name": "nameless", "attributes": {"index": {"int": 2}}}]}})"));

  EXPECT_THAT(first_list(api), IsEmpty());
  api->asked();
  EXPECT_THAT(first_list(api), ElementsAre(ResourceSlice{"s", "d.io", "p", {{"old", "GPU-0"}, {"new", "GPU-1"}}}));
  EXPECT_THAT(api->asked(), ElementsAre(HasSubstr("/v1/"), HasSubstr("/v1beta2/"), HasSubstr("/v1beta1/")));
}

TEST(Asking, NamesStayNames) {
  ScriptedApi api;
  api.will_answer(page(object("a")));
  EXPECT_EQ(list_pods(api, "n,a=b").at(0).uid, "a");
  EXPECT_THAT(api.asked(), ElementsAre(R"(/api/v1/pods fieldSelector=spec.nodeName=n\,a\=b limit=150)"));
  EXPECT_THROW(list_pods(api, ""), UsageError);
  EXPECT_EQ(escaped("b?c"), "b%3Fc");
  for (const char* name : {"b/log", "..", ""}) EXPECT_FALSE(is_name(name)) << name;
}

std::string owned(const std::string& uid, const Controller& by) {
  return R"({"metadata": {"uid": ")" + uid + R"(", "ownerReferences": [{"controller": true, "apiVersion": ")" +
         by.api_version + R"(", "kind": ")" + by.kind + R"(", "name": ")" + by.name + R"(", "uid": ")" + by.uid +
         "\"}]}}";
}

TEST(Controllers, AreFollowedThroughCustomKindsToTheTop) {
  const Controller job{"batch/v1", "Job", "j", "1"};
  const Controller study{"x.io/v1", "Study", "s", "2"};
  ScriptedApi api;
  api.will_answer(owned("1", study));
  api.will_answer(R"({"resources": [{"name": "studies/status", "kind": "Study", "namespaced": true},
                                    {"name": "studies", "kind": "Study", "namespaced": true}]})");
  api.will_answer(object("2"));
  EXPECT_EQ(top_controller(api, "ns", job, {}), study);
  EXPECT_THAT(api.asked(), ElementsAre("/apis/batch/v1/namespaces/ns/jobs/j", "/apis/x.io/v1",
                                       "/apis/x.io/v1/namespaces/ns/studies/s"));
}

TEST(Controllers, AreFollowedOnlySoFar) {
  const auto job = [](int step) { return Controller{"batch/v1", "Job", "j", std::to_string(step)}; };
  ScriptedApi api;
  for (int step = 0; step <= kMaxControllerSteps; ++step) api.will_answer(owned(job(step).uid, job(step + 1)));
  EXPECT_EQ(top_controller(api, "ns", job(0), {}), job(kMaxControllerSteps));
}

TEST(Controllers, EndAtOneThatIsGoneForbiddenReplacedOrInALoop) {
  const Controller set{"apps/v1", "ReplicaSet", "r", "1"};
  const Controller deployment{"apps/v1", "Deployment", "d", "2"};
  ScriptedApi api;
  api.will_refuse(404);
  api.will_refuse(403);
  api.will_answer(owned("another", deployment));
  for (int cases = 0; cases < 3; ++cases) EXPECT_EQ(top_controller(api, "ns", set, {}), set);

  api.will_answer(owned("1", deployment));
  api.will_answer(owned("2", set));
  EXPECT_EQ(top_controller(api, "ns", set, {}), deployment);
  EXPECT_EQ(top_controller(api, "ns", {"a/b/c", "X", "x", "3"}, {}).name, "x");
  EXPECT_EQ(top_controller(api, "ns", {"batch/v1", "Job", "x/status", "3"}, {}).name, "x/status");

  for (const int status : {401, 429, 503}) {
    api.will_refuse(status);
    EXPECT_THROW(top_controller(api, "ns", set, {}), Refusal);
  }
}

Pod read_pod(const std::string& text) {
  const LabelFilter labels = [](std::string_view key) { return key == "team"; };
  Pod pod = pod_of(parse_json(text, pod_fields(labels)), labels).value();
  EXPECT_EQ(pod, pod_of(parse_json(text), labels)) << "a field that is read is not among those that are kept";
  return pod;
}

TEST(Reading, KeepsWhatIsUsedOfAPod) {
  const Pod pod = read_pod(R"({"metadata": {"uid": "u", "namespace": "ns", "name": "p", "resourceVersion": "9",
      "creationTimestamp": "2026-01-01T00:00:00Z", "deletionTimestamp": "2026-01-01T01:00:00Z",
      "labels": {"app": "x", "team": "vision"},
      "annotations": {"hami.io/vgpu-node": "n", "huawei.com/x": "y", "note": "z", "kubernetes.io/config.hash": "h",
                      "scheduling.koordinator.sh/device-allocated": "{}"},
      "ownerReferences": [{"kind": "ConfigMap", "name": "c"},
                          {"apiVersion": "batch/v1", "kind": "Job", "name": "j", "uid": "ju", "controller": true}]},
    "spec": {"resourceClaims": [{"name": "gpu"}], "ephemeralContainers": [{"name": "debug"}],
      "containers": [{"name": "main", "resources": {"limits": {"cpu": "500m", "x.io/gpu": "2", "x.io/memory": "32k",
                                                                "x.io/vast": "1e30"}}}],
      "initContainers": [{"name": "fetch"}, {"name": "proxy", "restartPolicy": "Always"}]},
    "status": {"phase": "Running",
      "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": "2026-01-01T00:09:00Z"},
                     {"type": "PodScheduled", "status": "True", "lastTransitionTime": "2026-01-01T00:00:07Z"}],
      "initContainerStatuses": [{"name": "proxy", "containerID": "cri-o://p1",
                                 "lastState": {"terminated": {"containerID": "cri-o://p1"}}}],
      "containerStatuses": [{"name": "main", "containerID": "containerd://m2", "state": {"running": {}},
                             "lastState": {"terminated": {"containerID": "containerd://m1"}}}]}})");
  using Kind = Container::Kind;
  const Pod expected{.uid = "u",
                     .namespace_name = "ns",
                     .name = "p",
                     .version = "9",
                     .labels = {{"team", "vision"}},
                     .annotations = {{"hami.io/vgpu-node", "n"},
                                     {"huawei.com/x", "y"},
                                     {"kubernetes.io/config.hash", "h"},
                                     {"scheduling.koordinator.sh/device-allocated", "{}"}},
                     .controller = Controller{"batch/v1", "Job", "j", "ju"},
                     .containers = {{"fetch", Kind::kInit},
                                    {"proxy", Kind::kSidecar, {"p1"}},
                                    {"main",
                                     Kind::kRegular,
                                     {"m2", "m1"},
                                     {{"x.io/gpu", 2}, {"x.io/memory", 32'000}, {"x.io/vast", INT64_MAX}}},
                                    {"debug", Kind::kEphemeral}},
                     .has_resource_claims = true,
                     .phase = "Running",
                     .created = kNewYear,
                     .bound = kNewYear + 7,
                     .is_being_deleted = true};
  EXPECT_EQ(pod, expected);
}

TEST(Reading, APodHasFinishedOnlyWhenAllItsContainersSayWhen) {
  const auto finished = [](const std::string& state) {
    return read_pod(R"({"metadata": {"uid": "u"}, "status": {"containerStatuses": [{"state": )" + state + R"(}],
        "initContainerStatuses": [{"state": {"terminated": {"finishedAt": "2026-01-01T00:00:05Z"}}}]}})")
        .finished;
  };
  EXPECT_EQ(finished(R"({"terminated": {"finishedAt": "2026-01-01T00:01:00Z"}})"), kNewYear + 60);
  for (const char* state : {R"({"running": {}})", R"({"waiting": {}})", R"({"terminated": {"finishedAt": null}})",
                            R"({"terminated": {"finishedAt": "1970-01-01T00:00:00Z"}})"}) {
    EXPECT_EQ(finished(state), std::nullopt) << state;
  }
}

TEST(Reading, AMemberOfTheWrongTypeIsMissing) {
  EXPECT_EQ(read_pod(R"({"metadata": {"uid": "u", "name": 7, "labels": {"team": []}, "annotations": "x",
      "creationTimestamp": "soon", "ownerReferences": [null]}, "spec": {"containers": null}, "status": [1]})"),
            Pod{.uid = "u"});
}

TEST(Reading, QuantitiesAreWholeNumbersRoundedUp) {
  for (const auto& [text, value] : std::map<std::string, std::int64_t>{{"0", 0},
                                                                       {"+3", 3},
                                                                       {"1.1k", 1100},
                                                                       {"1.5Gi", 1'610'612'736},
                                                                       {"2000m", 2},
                                                                       {"1n", 1},
                                                                       {"12e3", 12'000},
                                                                       {"1E+2", 100},
                                                                       {"1E", 1'000'000'000'000'000'000}}) {
    EXPECT_EQ(whole_quantity(text), value) << text;
  }
  for (const char* text : {"", "k", "-1", "1K", "1ki", "1 ", "1.2.3", "1e", "8Ei", "1e100", "99999999999999999999"}) {
    EXPECT_EQ(whole_quantity(text), std::nullopt) << text;
  }
}

TEST(Parsing, DropsWhatIsNotWantedAtAnyDepthAndLimitsTheRest) {
  const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_EQ(wire::dump(parse_json(R"({"a": [{"b": 1, "c": {"b": 2}}, {"c": 3}, 4], "d": )" + nested(100'000) +
                                      R"(, "e": {"managedFields": [{}], "f": true}})",
                                  {"a.b", "e"})),
            R"({"a":[{"b":1},{},4],"e":{"f":true}})");
  EXPECT_TRUE(parse_json(nested(kMaxNesting)).is_array());
  EXPECT_THAT(error_of([&] { parse_json(nested(kMaxNesting + 1)); }), HasSubstr("deeper than the limit of 64"));
  EXPECT_THAT(error_of([&] { parse_json("{} {}"); }), HasSubstr("not JSON"));
}

}  // namespace
}  // namespace gauger::kube
