#include "plugin/admission.h"

#include <gmock/gmock.h>

#include "plugin/waiting_pod.h"
#include "support/errors.h"

namespace gauger::plugin {
namespace {

using test::error_of;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Variables = std::map<std::string, std::string>;

struct Limits {
  std::int64_t chips = 1;
  std::int64_t memory = 0;
  std::int64_t cores = 0;
};

kube::Pod pod_with(const std::string& lists, const std::vector<Limits>& containers, bool soft = false) {
  kube::Pod pod{.uid = "uid", .namespace_name = "ns", .name = "pod", .phase = "Pending"};
  pod.annotations = {{"hami.io/W-devices-to-allocate", lists},
                     {"hami.io/W-devices-allocated", lists},
                     {"hami.io/vgpu-node", "node"},
                     {"hami.io/bind-time", "1"},
                     {"huawei.com/vnpu-mode", soft ? "hami-core" : ""},
                     {kBindPhase, "allocating"}};
  for (const auto& [chips, memory, cores] : containers) {
    pod.containers.push_back({.name = "c" + std::to_string(pod.containers.size()),
                              .limits = {{"h/W", chips}, {"h/W-memory", memory}, {"h/W-core", cores}}});
  }
  return pod;
}

class Allocating : public testing::Test {
 protected:
  Variables variables(const std::string& lists, Limits limits, bool soft = false) const {
    const auto count = static_cast<std::size_t>(limits.chips);
    return allocate(pod_with(lists, {limits}, soft), {count}, offer, layout).grants.at(0).variables;
  }
  std::string refusal(const kube::Pod& pod, std::size_t count = 1) const {
    return error_of([&] { allocate(pod, {count}, offer, layout); });
  }

  Offer offer{.model = {"310P3", "W", "h/W", "h/W-memory", "h/W-core", 21527, 1, 8, {{"s", 3072}, {"l", 12288}}},
              .slices_softly = true,
              .chips = {{"A", 7, true}, {"B", 2, true}}};
  Layout layout = layout_under("/hami/core/", "");
};

TEST_F(Allocating, AHardSliceIsRoundedUpToATemplateOrToTheChip) {
  const Variables whole{{"ASCEND_VISIBLE_DEVICES", "7"}};
  EXPECT_EQ(variables("A,W,3072,0:;", {.memory = 1}).at("ASCEND_VNPU_SPECS"), "s");
  EXPECT_EQ(variables("A,W,3072,0:;", {.memory = 3072}).at("ASCEND_VNPU_SPECS"), "s");
  EXPECT_EQ(variables("A,W,12288,0:;", {.memory = 3073}).at("ASCEND_VNPU_SPECS"), "l");
  EXPECT_EQ(variables("A,W,21527,0:;", {.memory = 12289}), whole);
  EXPECT_EQ(variables("A,W,21527,0:;", {.memory = 24576}), whole);
  EXPECT_EQ(variables("A,W,21527,0:;;;", {}), whole);
}

TEST_F(Allocating, TakesWhatAnyOfHamisSchedulersMakesOfASoftSlice) {
  EXPECT_EQ(variables("A,W,1000,0:;", {.memory = 1000}, true).at("NPU_MEM_QUOTA"), "1000");
  EXPECT_EQ(variables("A,W,3072,0:;", {.memory = 1000}, true).at("NPU_MEM_QUOTA"), "3072");
  EXPECT_EQ(variables("A,W,21527,100:;", {}, true).at("NPU_PRIORITY"), "100");
  offer.model.core_resource.clear();
  EXPECT_FALSE(variables("A,W,1000,0:;", {1, 1000, 30}, true).contains("NPU_PRIORITY"));
  offer.model.memory_factor = 1024;
  EXPECT_EQ(variables("A,W,2048,30:;", {1, 2, 30}, true).at("NPU_MEM_QUOTA"), "2048");
}

TEST_F(Allocating, RefusesAnnotationsThatTheSchedulerWouldNotHaveWritten) {
  const std::vector<std::pair<kube::Pod, const char*>> cases{
      {pod_with("A,W,21527,0:;", {{1, 3072}}), "assigned 21527 MiB, but its limits come to 3072"},
      {pod_with("A,W,1,0:;", {{1, 3072}}), "assigned 1 MiB"},
      // A soft slice whose mode has been taken off, which would get the whole chip.
      {pod_with("A,W,13000,0:;", {{1, 13000}}), "its limits come to 21527"},
      // A quota of 0 is none.
      {pod_with("A,W,0,0:;", {{1, 1000}}, true), "assigned 0 MiB"},
      {pod_with("A,W,3072,10:;", {{1, 1000, 10}}, true), "its limits come to 1000"},
      {pod_with("A,W,1000,100:;", {{1, 1000, 10}}, true), "100% of the cores, but its limit is 10"},
      {pod_with("A,W,1000,100:;", {{1, 1000}}, true), "100% of the cores, but its limit is 0"},
      {pod_with("A,W,21527,0:B,W,21527,0:;", {{}}), "assigned 2 chips, its limit is 1"},
      {pod_with("A,W,21527,0:;", {{2}}), "its limit is 2, and the kubelet asks for 1"},
      {pod_with("A,W,21527,0:;", {{0}, {}}), "container c0: it is assigned 1 chip, its limit is 0"},
      {pod_with("A,W,21527,0:;B,W,21527,0:;", {{}, {0}}), "a container that asks for none"},
      {pod_with(";A,W,21527,0:;", {{}}), "more lists than it has containers"},
      {pod_with("Z,W,21527,0:;", {{}}), "offers no 'W' with the UUID 'Z'"},
      {pod_with("A,NVIDIA,21527,0:;", {{}}), "offers no 'NVIDIA'"},
      {pod_with("A,W,-1,0:;", {{}}), "hami.io/W-devices-to-allocate: 'A,W,-1,0' is not like"},
      {pod_with(";;", {{}}), "has no chip left"}};
  for (const auto& [pod, cause] : cases) EXPECT_THAT(refusal(pod), HasSubstr(cause));
  EXPECT_THAT(refusal(pod_with("A,W,21527,0:A,W,21527,0:;", {{2}}), 2), HasSubstr("assigned A twice"));
  EXPECT_THAT(refusal(pod_with("A,W,3072,0:B,W,3072,0:;", {{2, 3072}}), 2), HasSubstr("several hard slices"));

  kube::Pod underbilled = pod_with("A,W,21527,0:;", {{}});
  for (const char* billed : {"", "A,W,3072,0:;", "B,W,21527,0:;"}) {
    underbilled.annotations["hami.io/W-devices-allocated"] = billed;
    EXPECT_THAT(refusal(underbilled), HasSubstr("hami.io/W-devices-allocated differ"));
  }
  offer.slices_softly = false;
  EXPECT_THAT(refusal(pod_with("A,W,21527,0:;", {{}}, true)), HasSubstr("hami-vnpu-core off"));
}

TEST_F(Allocating, OnlyAPodThatStillLacksItsChipsHereIsWaiting) {
  std::vector<kube::Pod> pods(7, pod_with("A,W,21527,0:;", {{}}));
  pods[0].phase = "Failed";
  pods[1].annotations[kBindPhase] = "failed";
  pods[2].annotations["hami.io/vgpu-node"] = "another";
  pods[3].annotations.erase("hami.io/bind-time");
  pods[4].annotations["hami.io/W-devices-to-allocate"] = ";;";
  pods[5].containers[0].limits.clear();
  pods[6].annotations[kBindPhase] = "success";
  EXPECT_EQ(&waiting_pod(pods, std::nullopt, offer.model, "node"), &pods[6]);
  for (const char* lock : {"time,ns,pod", "time,other,pod"}) {
    EXPECT_THAT(error_of([&] { waiting_pod(pods, lock, offer.model, "node"); }), HasSubstr("is not waiting here"));
  }
  EXPECT_THAT(error_of([&] { waiting_pod(pods, "a,b", offer.model, "node"); }), HasSubstr("TIME,NAMESPACE,POD"));
}

// One node with one pod, where things go wrong between two requests.
struct RacingApi : kube::Api {
  wire::Json call(const kube::Request& request, const std::stop_token&) override {
    const bool is_of_node = request.path == "/api/v1/nodes/node";
    if (request.method == kube::Request::Method::kGet) {
      if (!is_of_node) return wire::Json::parse(kPods);
      return {{"metadata", {{"resourceVersion", std::to_string(version)}, {"annotations", {{kLock, lock}}}}}};
    }
    const wire::Json metadata = wire::Json::parse(request.body).at("metadata");
    if (!is_of_node) {
      EXPECT_EQ(metadata.at("uid"), "uid");
      phases.push_back(metadata.at("annotations").at(kBindPhase));
      if (refuses_pods) throw kube::Refusal(403, "forbidden");
      return {};
    }
    if (!rivals.empty()) {
      lock = rivals.back();
      rivals.pop_back();
      ++version;
    }
    if (metadata.at("resourceVersion") != std::to_string(version)) throw kube::Refusal(409, "conflict");
    EXPECT_TRUE(metadata.at("annotations").at(kLock).is_null());
    lock.clear();
    return {};
  }
  void stream(const kube::Request&, const std::function<void(std::string_view)>&, const std::stop_token&) override {}

  static constexpr const char* kLock = "hami.io/mutex.lock";
  static constexpr const char* kPods = R"({"metadata": {"resourceVersion": "1"}, "items": [{
    "metadata": {"uid": "uid", "namespace": "ns", "name": "pod", "annotations": {
      "hami.io/W-devices-to-allocate": "A,W,21527,0:;", "hami.io/W-devices-allocated": "A,W,21527,0:;"}},
    "spec": {"containers": [{"name": "c", "resources": {"limits": {"h/W": "1"}}}]}, "status": {"phase": "Pending"}}]})";
  std::string lock = "time,ns,pod";
  int version = 1;
  // Before each patch of the node, somebody else writes the last of these as its lock.
  std::vector<std::string> rivals;
  bool refuses_pods = false;
  std::vector<std::string> phases;
};

class Admitting : public Allocating {
 protected:
  std::size_t grants() const { return admit({1}, Cluster(api, "node"), offer, layout).size(); }
  std::shared_ptr<RacingApi> api = std::make_shared<RacingApi>();
};

TEST_F(Admitting, ReleasesTheLockThroughConflicts) {
  api->rivals.assign(3, api->lock);
  EXPECT_EQ(grants(), 1U);
  EXPECT_THAT(api->lock, IsEmpty());
}

TEST_F(Admitting, LeavesALockThatAnotherPodHasTaken) {
  api->rivals = {"later,ns,next"};
  EXPECT_EQ(grants(), 1U);
  EXPECT_EQ(api->lock, "later,ns,next");
}

TEST_F(Admitting, ALockThatCannotBeReleasedDoesNotFailThePod) {
  api->rivals.assign(1000, api->lock);
  EXPECT_EQ(grants(), 1U);
  EXPECT_THAT(api->phases, ElementsAre("success"));
  EXPECT_EQ(api->lock, "time,ns,pod");
}

TEST_F(Admitting, GrantsNothingThatItCouldNotRecord) {
  api->refuses_pods = true;
  EXPECT_EQ(error_of([&] { grants(); }), "pod ns/pod: forbidden");
  EXPECT_THAT(api->phases, ElementsAre("success", "failed"));
  EXPECT_THAT(api->lock, IsEmpty());
}

}  // namespace
}  // namespace gauger::plugin
