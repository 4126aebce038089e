#include <gmock/gmock.h>

#include "base/manual_clock.h"
#include "kube/fields.h"
#include "scheduler/conditions.h"
#include "scheduler/errands.h"
#include "scheduler/events.h"
#include "scheduler/lease.h"
#include "scheduler/pod_group_status.h"

namespace gauger::scheduler {
namespace {

using namespace std::chrono_literals;
using Method = kube::Request::Method;
using Result = Attempt::Result;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using wire::Json;

constexpr Seconds kBegin = 1'800'000'000;

class FakeApi : public kube::Api {
 public:
  Json call(const kube::Request& request, const std::stop_token&) override {
    EXPECT_TRUE(request.timeout) << request.path;
    asked.push_back(std::string(name_of(request.method)) + " " + request.path);
    const Json body = request.body.empty() ? Json() : Json::parse(request.body);
    if (!body.is_null()) bodies.push_back(body);
    return answer(request.method, body);
  }
  void stream(const kube::Request&, const std::function<void(std::string_view)>&, const std::stop_token&) override {
    FAIL() << "nothing here watches";
  }

  std::function<Json(Method, const Json&)> answer = [](Method, const Json&) { return Json::object(); };
  std::vector<std::string> asked;
  std::vector<Json> bodies;
};

class SchedulerTest : public testing::Test {
 protected:
  static gang::Pod member(const std::string& name, std::int64_t min = 3) {
    return {.uid = name,
            .namespace_name = "ml",
            .name = name,
            .created = kBegin,
            .membership = gang::Membership{.gang = name.substr(0, 1), .rules = gang::Rules{.min = min, .total = min}},
            .needs = {{{"nvidia.com/gpu", 1}}},
            .scheduler_name = "gauger"};
  }
  static auto shared(const gang::Pod& pod) { return std::make_shared<const gang::Pod>(pod); }

  ManualClock clock_{to_instant(kBegin)};
  FakeApi api_;
  const Caller caller_{api_, 1s};
  Counts counts_;
};

// Two candidates, and a server that keeps one object under optimistic locking.
class LeaseTest : public SchedulerTest {
 protected:
  LeaseTest() {
    api_.answer = [this](Method method, const Json& body) {
      if (is_down_) throw Error("no answer");
      if (method != Method::kPost && stored_.is_null()) throw kube::Refusal(404, "not found");
      if (method == Method::kGet) return stored_;
      const char* version = "metadata.resourceVersion";
      if (kube::text_at(body, version) != kube::text_at(stored_, version)) throw kube::Refusal(409, "conflict");
      stored_ = body;
      stored_["metadata"]["resourceVersion"] = std::to_string(++version_);
      if (loses_answers_) throw Error("no answer");
      return stored_;
    };
  }

  Json stored_;
  int version_ = 0;
  bool is_down_ = false;
  bool loses_answers_ = false;
  const Options a_options_{.identity = "a"};
  const Options b_options_{.identity = "b"};
  Lease a_{api_, a_options_, clock_};
  Lease b_{api_, b_options_, clock_};
};

TEST_F(LeaseTest, OneThatRenewsKeepsIt) {
  for (int turn = 0; turn < 30; ++turn, clock_.advance(a_.pause())) {
    a_.turn({});
    b_.turn({});
    ASSERT_EQ(a_.tenure(), 1);
    ASSERT_EQ(b_.tenure(), 0);
  }
  EXPECT_EQ(b_.holder(), "a");
}

TEST_F(LeaseTest, ASilentLeaderStopsWellBeforeAnotherTakesOverWhateverTheWallClockSays) {
  a_.turn({});
  clock_.step(24h);
  b_.turn({});
  clock_.advance(10s);
  EXPECT_EQ(a_.tenure(), 0);
  clock_.advance(4999ms);
  b_.turn({});
  EXPECT_EQ(b_.tenure(), 0);
  clock_.advance(1ms);
  b_.turn({});
  a_.turn({});
  EXPECT_EQ(b_.tenure(), 1);
  EXPECT_EQ(a_.tenure(), 0);
  EXPECT_EQ(stored_["spec"]["leaseTransitions"], 1);
}

TEST_F(LeaseTest, ABreakBeginsANewTenureButALostAnswerDoesNot) {
  a_.turn({});
  loses_answers_ = true;
  EXPECT_THROW(a_.turn({}), Error);
  loses_answers_ = false;
  a_.turn({});
  EXPECT_EQ(a_.tenure(), 1);

  is_down_ = true;
  clock_.advance(11s);
  EXPECT_THROW(a_.turn({}), Error);
  is_down_ = false;
  a_.turn({});
  EXPECT_EQ(a_.tenure(), 2);
}

TEST_F(LeaseTest, OneThatIsGivenUpIsTakenAtOnce) {
  a_.turn({});
  b_.turn({});
  b_.give_up();
  EXPECT_EQ(stored_["spec"]["holderIdentity"], "a");
  a_.give_up();
  b_.turn({});
  EXPECT_EQ(a_.tenure(), 0);
  EXPECT_EQ(b_.tenure(), 1);
}

TEST_F(LeaseTest, DeletingItMakesNoSecondLeader) {
  a_.turn({});
  b_.turn({});
  stored_ = nullptr;
  b_.turn({});
  a_.turn({});
  EXPECT_EQ(b_.tenure(), 0);
  EXPECT_EQ(stored_["spec"]["holderIdentity"], "a");
}

class PlacingTest : public SchedulerTest {
 protected:
  // A `status` of 0 is no answer.
  Result outcome(int status, const Json& pod, bool is_retry = false) {
    api_.asked.clear();
    api_.answer = [&](Method method, const Json&) {
      if (method == Method::kGet && pod.is_null()) throw kube::Refusal(404, "not found");
      if (method != Method::kGet && status == 0) throw Error("no answer");
      if (method != Method::kGet && status >= 300) throw kube::Refusal(status, "no");
      return pod;
    };
    return place(caller_, placement_, "a0,a1", is_retry).result;
  }

  gang::Release::Placement placement_{shared(member("a0")), "n0"};
  const Json waiting_ = Json::parse(R"({"metadata": {"uid": "a0"}})");
  const Json bound_ = Json::parse(R"({"metadata": {"uid": "a0"}, "spec": {"nodeName": "n0"}})");
};

TEST_F(PlacingTest, OnlyARefusalOfThePodIsDefinite) {
  for (const int status : {400, 403, 404, 409, 422}) EXPECT_EQ(outcome(status, waiting_), Result::kRefused) << status;
  for (const int status : {0, 401, 408, 429, 500, 504})
    EXPECT_EQ(outcome(status, waiting_), Result::kInDoubt) << status;
  EXPECT_EQ(outcome(409, bound_), Result::kPlaced);
}

TEST_F(PlacingTest, ARetryReadsThePodFirst) {
  const std::string read = "GET /api/v1/namespaces/ml/pods/a0";
  EXPECT_EQ(outcome(201, bound_, true), Result::kPlaced);
  EXPECT_THAT(api_.asked, ElementsAre(read));
  EXPECT_EQ(outcome(201, nullptr, true), Result::kRefused);
  EXPECT_EQ(outcome(201, Json::parse(R"({"metadata": {"uid": "its successor"}})"), true), Result::kRefused);
  EXPECT_THAT(api_.asked, ElementsAre(read));
  EXPECT_EQ(outcome(201, waiting_, true), Result::kPlaced);
  EXPECT_THAT(api_.asked, ElementsAre(read, "POST /api/v1/namespaces/ml/pods/a0/binding"));
  EXPECT_EQ(api_.bodies.back()["metadata"],
            Json::parse(R"({"name": "a0", "uid": "a0", "annotations": {"gauger/released-with": "a0,a1"}})"));
}

class ErrandsTest : public SchedulerTest {
 protected:
  ErrandsTest() {
    dispatcher_.set(gang::Node{"n0", {}, {{"pods", 110}, {"nvidia.com/gpu", 4}}});
    add({"a0", "a1", "a2"});
  }

  void add(std::initializer_list<const char*> names) {
    for (const char* name : names) dispatcher_.set(member(name));
    plan();
  }
  std::size_t plan() {
    errands_.pardon(clock_.uptime());
    auto releases = dispatcher_.plan(clock_.now());
    for (gang::Release& release : releases) errands_.add(std::move(release));
    return releases.size();
  }
  // The names of the pods whose requests go out.
  std::vector<std::string> send(std::size_t most = 100, bool may_begin = true) {
    std::vector<std::string> names;
    while (names.size() < most) {
      const auto errand = errands_.next(clock_.uptime(), may_begin);
      if (!errand) break;
      sent_.insert_or_assign(names.emplace_back(errand->placement->pod->name), *errand);
    }
    return names;
  }
  void answer(const std::string& name, Result result) {
    errands_.settle(sent_.at(name), {result, "no"}, clock_.uptime());
  }

  gang::Dispatcher dispatcher_;
  std::map<std::string, Errands::Errand> sent_;
  // Placed, and planned.
  std::vector<std::pair<std::size_t, std::size_t>> finished_;
  Errands errands_{dispatcher_, counts_,
                   [this](const auto& placed, std::size_t planned) { finished_.emplace_back(placed.size(), planned); }};
};

TEST_F(ErrandsTest, ACallInDoubtKeepsItsRoomAndIsRetriedEverMoreSlowly) {
  ASSERT_THAT(send(), ElementsAre("a0", "a1", "a2"));
  answer("a0", Result::kPlaced);
  answer("a1", Result::kPlaced);
  dispatcher_.set(member("b0", 2));
  dispatcher_.set(member("b1", 2));
  for (const Duration pause : {200ms, 400ms, 800ms}) {
    answer("a2", Result::kInDoubt);
    EXPECT_EQ(plan(), 0);
    clock_.advance(pause - 1ms);
    EXPECT_THAT(send(), IsEmpty());
    clock_.advance(1ms);
    ASSERT_THAT(send(), ElementsAre("a2"));
  }
  answer("a2", Result::kPlaced);
  EXPECT_THAT(finished_, ElementsAre(std::pair(3, 3)));
  EXPECT_TRUE(errands_.empty());
}

TEST_F(ErrandsTest, ARefusalBeforeAnyBindingStopsTheRestAndFreesTheRoom) {
  send(1);
  answer("a0", Result::kRefused);
  EXPECT_EQ(plan(), 0);
  EXPECT_THAT(dispatcher_.verdicts().front().reason, HasSubstr("pod a0 could not be given its node: no"));
  add({"b0", "b1", "b2"});
  EXPECT_THAT(send(), ElementsAre("b0", "b1", "b2"));
  EXPECT_THAT(finished_, IsEmpty());
}

TEST_F(ErrandsTest, APodThatWasRefusedIsTriedAloneAfterAGrowingPause) {
  send();
  for (const char* name : {"a0", "a1", "a2"}) answer(name, Result::kRefused);
  for (const char* name : {"a0", "a1"}) dispatcher_.remove_pod(name);
  add({"a3", "a4"});
  for (const Duration pause : {2s, 4s}) {
    clock_.advance(pause - 1ms);
    EXPECT_EQ(plan(), 0);
    clock_.advance(1ms);
    EXPECT_EQ(plan(), 1);
    ASSERT_THAT(send(), ElementsAre("a2"));
    answer("a2", pause == 2s ? Result::kRefused : Result::kPlaced);
  }
  EXPECT_THAT(send(), ElementsAre("a3", "a4"));
}

TEST_F(ErrandsTest, OnceAPodIsBoundTheRestFollowDespiteARefusalOrAShutdown) {
  EXPECT_THAT(send(100, false), IsEmpty());
  send(2);
  answer("a0", Result::kRefused);
  EXPECT_THAT(send(), IsEmpty());
  answer("a1", Result::kPlaced);
  ASSERT_THAT(send(100, false), ElementsAre("a2"));
  answer("a2", Result::kPlaced);
  EXPECT_THAT(finished_, ElementsAre(std::pair(2, 3)));
}

TEST_F(ErrandsTest, AMemberBeyondTheMinimumWaitsForItsGangsReleaseAndFallsWithIt) {
  add({"a3"});
  ASSERT_THAT(send(), ElementsAre("a0", "a1", "a2"));
  for (const char* name : {"a0", "a1", "a2"}) answer(name, Result::kRefused);
  EXPECT_EQ(plan(), 0);
  EXPECT_TRUE(errands_.empty());
}

TEST_F(ErrandsTest, NothingIsSentForAReleaseThatHasLostAPod) {
  dispatcher_.remove_pod("a1");
  EXPECT_THAT(send(), IsEmpty());
  add({"b0", "b1", "b2"});
  EXPECT_THAT(send(), ElementsAre("b0", "b1", "b2"));
}

class WritingTest : public SchedulerTest {
 protected:
  Picture waiting(const std::string& reason, bool lacks_room = true, int pods = 1) const {
    Picture picture{{{"ml/a", {}, reason, lacks_room}}};
    for (int i = 0; i < pods; ++i) picture.verdicts[0].pods.push_back(shared(member("a" + std::to_string(i))));
    return picture;
  }
  // How many writes are sent while that is wanted for so long.
  std::size_t writes(Scribe& scribe, std::vector<Write> wanted, Duration length) {
    api_.bodies.clear();
    scribe.want(std::move(wanted));
    for (const Duration end = clock_.uptime() + length; clock_.uptime() < end; clock_.advance(250ms)) {
      while (scribe.write_next(caller_)) continue;
    }
    return api_.bodies.size();
  }
  const Json& condition() const { return api_.bodies.at(0).at("status").at("conditions").at(0); }

  const Options options_{.identity = "me"};
  Scribe events_{"an Event", counts_.events, clock_, 30min};
  Scribe conditions_{"a condition", counts_.conditions, clock_};
};

TEST_F(WritingTest, AFewPodsHearOfEachKindOfReasonOnceUntilItsEventFades) {
  const auto told = [&](const std::string& reason, Duration length = 1min) {
    return writes(events_, events_of(waiting(reason, true, 100), options_), length);
  };
  EXPECT_EQ(told("has 2 of the 4 pods that it needs to start", 1500ms), 0);
  EXPECT_EQ(told("needs 8 GPUs on each of 4 nodes; 3 nodes fit, 9 lack GPUs"), 8);
  EXPECT_EQ(told("needs 8 GPUs on each of 4 nodes; no node fits, 1 lacks GPUs"), 0);
  EXPECT_EQ(told("needs 8 GPUs on each of 4 nodes; 3 nodes fit, 2 are tainted"), 8);
  EXPECT_EQ(told("needs 8 GPUs on each of 4 nodes; 2 nodes fit, 9 lack GPUs"), 0);
  EXPECT_EQ(told("needs 8 GPUs on each of 4 nodes; 2 nodes fit, 9 lack GPUs", 30min), 8);
}

TEST_F(WritingTest, APodThatIsPinnedAndThenBoundIsReleasedOnce) {
  gang::Pod pod = member("a0");
  EXPECT_EQ(events_of_release({{shared(pod), "n", "", "ml/a"}}, 1, options_).size(), 1);
  EXPECT_EQ(events_of_release({{shared(pod), "n", "n.example", "ml/a"}}, 1, options_).size(), 1);
  pod.pinned_node = "n";
  EXPECT_THAT(events_of_release({{shared(pod), "n", "", "ml/a"}}, 1, options_), IsEmpty());
}

TEST_F(WritingTest, AConditionsReasonChangesAtOnceAndItsNumbersLater) {
  api_.answer = [](Method, const Json&) {
    return Json::parse(R"({"metadata": {"uid": "a0", "resourceVersion": "7"}, "status": {"conditions": [
        {"type": "PodScheduled", "status": "False", "lastTransitionTime": "then"}]}})");
  };
  ASSERT_EQ(writes(conditions_, conditions_of(waiting("1 of 3", false)), 3s), 1);
  EXPECT_EQ(condition()["reason"], "NotEligible");
  ASSERT_EQ(writes(conditions_, conditions_of(waiting("2 fit")), 3s), 1);
  EXPECT_EQ(condition()["reason"], "Unschedulable");
  EXPECT_EQ(condition()["lastTransitionTime"], "then");
  EXPECT_EQ(api_.bodies[0]["metadata"]["resourceVersion"], "7");
  EXPECT_EQ(writes(conditions_, conditions_of(waiting("1 fits")), 5s), 0);
  EXPECT_EQ(writes(conditions_, conditions_of(waiting("1 fits")), 10min), 1);
}

TEST_F(WritingTest, ABoundPodIsNeverCalledUnscheduled) {
  api_.answer = [](Method, const Json&) { return Json::parse(R"({"metadata":{"uid":"a0"},"spec":{"nodeName":"n"}})"); };
  EXPECT_EQ(writes(conditions_, conditions_of(waiting("2 fit")), 1min), 0);
  EXPECT_EQ(api_.asked.size(), 1);
}

TEST_F(WritingTest, AWriteThatFailsIsRetriedEverMoreSlowly) {
  api_.answer = [](Method, const Json&) -> Json { throw kube::Refusal(403, "no"); };
  // At 2, 3, 5, 9, 17 and 33 seconds.
  EXPECT_EQ(writes(events_, events_of(waiting("2 fit"), options_), 1min), 6);
  EXPECT_EQ(counts_.events.failed, 6);
}

TEST(PodGroupStatus, PhasesFollowEachDialectsRules) {
  using enum gang::Dialect;
  struct Row {
    gang::Dialect dialect;
    std::int64_t pods, bound, running, succeeded, failed;
    const char* phase;
  };
  for (const Row& row : {Row{kOldSig, 1, 0, 0, 0, 0, "Pending"}, Row{kOldSig, 2, 0, 0, 0, 0, "PreScheduling"},
                         Row{kOldSig, 2, 1, 0, 0, 0, "Scheduling"}, Row{kOldSig, 2, 2, 1, 0, 0, "Scheduled"},
                         Row{kOldSig, 2, 2, 1, 1, 0, "Running"}, Row{kOldSig, 2, 2, 1, 0, 1, "Failed"},
                         Row{kOldSig, 3, 3, 0, 2, 1, "Finished"}, Row{kSig, 1, 1, 0, 0, 0, "Pending"},
                         Row{kSig, 2, 0, 0, 0, 0, "Scheduling"}, Row{kSig, 2, 2, 2, 0, 0, "Running"}}) {
    const Progress progress{.dialect = row.dialect,
                            .min = 2,
                            .pods = row.pods,
                            .bound = row.bound,
                            .running = row.running,
                            .succeeded = row.succeeded,
                            .failed = row.failed};
    const Json status = status_changes(progress, nullptr, {});
    EXPECT_EQ(status.at("phase"), row.phase);
    EXPECT_EQ(status.contains("scheduled"), row.dialect == kOldSig && row.bound > 0);
    EXPECT_THAT(status_changes(progress, {{"status", status}}, to_instant(kBegin)), IsEmpty());
  }
  EXPECT_THAT(status_changes({.min = 2}, Json::parse(R"({"status": {"phase": "Failed"}})"), {}), IsEmpty());
}

TEST(PodGroupStatus, ConditionsKeepOthersAndTheNativeOneStaysTrue) {
  using State = gang::GangStatus::State;
  Progress progress{.dialect = gang::Dialect::kVolcano, .state = State::kWaiting, .reason = "why", .lacks_room = true};
  Json group =
      Json::parse(R"({"apiVersion": "scheduling.k8s.io/v1alpha2", "status": {"conditions": [{"type": "A"}]}})");
  const Json volcano{{"status", status_changes(progress, group, {})}};
  EXPECT_EQ(volcano["status"]["phase"], "Inqueue");
  EXPECT_EQ(condition_in(volcano, "Unschedulable")["reason"], "NotEnoughResources");
  EXPECT_FALSE(condition_in(volcano, "A").is_null());
  EXPECT_THAT(status_changes(progress, volcano, to_instant(kBegin)), IsEmpty());

  progress.dialect = gang::Dialect::kNative;
  group["status"] = status_changes(progress, group, {});
  EXPECT_EQ(condition_in(group, "PodGroupScheduled")["status"], "False");
  progress.state = State::kWhole;
  group["status"] = status_changes(progress, group, {});
  EXPECT_EQ(condition_in(group, "PodGroupScheduled")["status"], "True");
  progress.state = State::kPartial;
  EXPECT_THAT(status_changes(progress, group, {}), IsEmpty());
}

}  // namespace
}  // namespace gauger::scheduler
