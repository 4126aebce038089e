#include "owners/pod_book.h"

#include <gmock/gmock.h>

#include "base/manual_clock.h"
#include "owners/device_ids.h"

namespace gauger::owners {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Kind = kube::Container::Kind;
using Limits = decltype(kube::Container::limits);

constexpr Seconds kBound = 1'800'000'000;
constexpr std::uint64_t kGibibyte = 1 << 30;
constexpr auto kAscendKey = "hami.io/Ascend910B3-devices-allocated";
constexpr auto kNvidiaKey = "hami.io/vgpu-devices-allocated";
constexpr auto kKoordinatorKey = "scheduling.koordinator.sh/device-allocated";

Limits ascend(std::int64_t count, std::int64_t mib = 0, std::int64_t core = 0) {
  return {
      {"huawei.com/Ascend910B3", count}, {"huawei.com/Ascend910B3-memory", mib}, {"huawei.com/Ascend910B3-core", core}};
}

kube::Pod pod_with(Limits limits, kube::Names annotations = {}, const std::string& uid = "u1") {
  return {.uid = uid,
          .namespace_name = "ml",
          .name = "train",
          .annotations = std::move(annotations),
          .containers = {{.name = "main", .limits = std::move(limits)}},
          .phase = "Pending",
          .bound = kBound};
}

kube::Pod gpu_pod(const std::string& uid = "u1") { return pod_with({{"nvidia.com/gpu", 1}}, {}, uid); }

class Pods : public testing::Test {
 protected:
  Pods() {
    book_.list({});
    book_.names().list({});
  }

  std::vector<Allocation> allocations() {
    doubts_.clear();
    return book_.allocations({devices_, memory_}, doubts_);
  }

  std::vector<Grant> grants_of(const std::string& uid) {
    for (const Allocation& one : allocations()) {
      if (one.run.owner.pod_uid == uid) return one.grants;
    }
    ADD_FAILURE() << uid << " is not in the book";
    return {};
  }

  // Of a pod that no earlier call has had.
  std::vector<Grant> grants_for(kube::Pod pod) {
    pod.uid = "fresh" + std::to_string(++made_);
    book_.change(pod);
    return grants_of(pod.uid);
  }

  void kubelet_says(const std::vector<std::string>& ids, const ReplicaCounts& replicas = {}) {
    std::vector<kubelet::Assignment> given;
    given.reserve(ids.size());
    for (const std::string& id : ids) given.push_back({"ml", "train", "main", "nvidia.com/gpu", id});
    book_.take_answer(book_.question_for_kubelet(), kubelet_portions(given, replicas, {}));
  }

  void pass(Duration length) {
    for (; length > 0s; length -= 1s) {
      clock_.advance(1s);
      allocations();
    }
  }

  std::vector<DeviceInfo> devices_{{.uuid = "GPU-a", .index = 0, .vendor = "nvidia", .model = "A100", .minor = 1},
                                   {.uuid = "GPU-b", .index = 1, .vendor = "nvidia", .model = "A100", .minor = 0},
                                   {.uuid = "A", .index = 0, .vendor = "ascend", .model = "910B3", .minor = 4},
                                   {.uuid = "B", .index = 1, .vendor = "ascend", .model = "910B3", .minor = 5}};
  // B has never told its own.
  std::map<std::string, std::uint64_t> memory_{{"GPU-a", 80 * kGibibyte}, {"A", 64 * kGibibyte}};
  ManualClock clock_{to_instant(kBound)};
  PodBook book_{"lab", {}, clock_};
  std::vector<PodBook::Doubt> doubts_;
  int made_ = 0;
};

TEST_F(Pods, ShareIsTheLargerOfMemoryAndCores) {
  EXPECT_THAT(grants_for(pod_with(ascend(1, 16384, 10), {{kAscendKey, "A,Ascend910B3,16384,10:;"}})),
              ElementsAre(Grant{"A", 250'000}));
  EXPECT_THAT(grants_for(pod_with(ascend(1, 16384, 60), {{kAscendKey, "B,Ascend910B3,16384,60:;;;"}})),
              ElementsAre(Grant{"B", 600'000}));
  // Rounded up to a template.
  EXPECT_THAT(grants_for(pod_with(ascend(1, 20000), {{kAscendKey, "B,Ascend910B3,32768,0:;"}})),
              ElementsAre(Grant{"B", 500'000}));
  const Limits nvidia{{"nvidia.com/gpu", 1}, {"nvidia.com/gpumem", 10240}};
  EXPECT_THAT(grants_for(pod_with(nvidia, {{kNvidiaKey, "GPU-a[1g.10gb-0],NVIDIA,10240,0:;"}})),
              ElementsAre(Grant{"GPU-a", 125'000}));
}

TEST_F(Pods, AnAnnotationCannotLowerWhatTheResourcesAsk) {
  const kube::Names tiny{{kAscendKey, "A,Ascend910B3,1,0:;"}};
  EXPECT_THAT(grants_for(pod_with(ascend(1, 32768), tiny)), ElementsAre(Grant{"A", 500'000}));
  EXPECT_THAT(grants_for(pod_with(ascend(1, 1, 40), tiny)), ElementsAre(Grant{"A", 400'000}));
  EXPECT_THAT(grants_for(pod_with(ascend(1), tiny)), ElementsAre(Grant{"A", kWhole}));
  const Limits percent{{"nvidia.com/gpu", 1}, {"nvidia.com/gpumem-percentage", 70}};
  EXPECT_THAT(grants_for(pod_with(percent, {{kNvidiaKey, "GPU-a,NVIDIA,1,0:;"}})),
              ElementsAre(Grant{"GPU-a", 700'000}));

  const kube::Names koordinator{
      {kKoordinatorKey, R"({"gpu":[{"minor":0,"resources":{"koordinator.sh/gpu-core":"1"}}]})"}};
  EXPECT_THAT(grants_for(pod_with({{"nvidia.com/gpu", 1}}, koordinator)), ElementsAre(Grant{"GPU-b", kWhole}));
  EXPECT_THAT(grants_for(pod_with({{"koordinator.sh/gpu-memory", 20 * kGibibyte}}, koordinator)),
              ElementsAre(Grant{"GPU-b", 250'000}));
  EXPECT_THAT(doubts_, IsEmpty());
}

TEST_F(Pods, NorChangeWhatAnOrdinaryPluginGave) {
  book_.change(pod_with({{"nvidia.com/gpu", 1}, {"nvidia.com/gpumem", 1}}, {{kNvidiaKey, "GPU-a,NVIDIA,1,0:;"}}));
  kubelet_says({"GPU-b"});
  EXPECT_THAT(grants_of("u1"), ElementsAre(Grant{"GPU-b", kWhole}));
  EXPECT_THAT(doubts_.at(0).reason, HasSubstr("another plugin"));

  book_.change(pod_with({{"nvidia.com/gpu", 1}}, {{kNvidiaKey, "GPU-none,NVIDIA,1,0:;"}}, "u2"));
  kubelet_says({"GPU-b"});
  EXPECT_THAT(grants_of("u2"), ElementsAre(Grant{"GPU-b", kWhole}));
}

TEST_F(Pods, AnAnnotationThatDoesNotFitIsNamedAndNotBilled) {
  const std::vector<std::pair<kube::Pod, std::string>> cases{
      {pod_with(ascend(2), {{kAscendKey, "A,Ascend910B3,65536,0:;"}}), "as many devices"},
      {pod_with(ascend(1), {{kAscendKey, "A,Ascend910B3,-5,0:;"}}), "is not like"},
      {pod_with(ascend(1, (std::int64_t{1} << 42) + 1), {{kAscendKey, "A,Ascend910B3,5,0:;"}}), "more than 2^42"},
      {pod_with(ascend(1), {{kAscendKey, "C,Ascend910B3,5,0:;"}}), "does not have"},
      {pod_with({{"nvidia.com/gpu", 2}}, {{kKoordinatorKey, R"({"gpu":[{"minor":0}]})"}}), "as many devices"},
      {pod_with({{"nvidia.com/gpu", 1}}, {{kKoordinatorKey, "[1"}}), "JSON"},
      {pod_with({{"nvidia.com/gpu", 1}}, {{kKoordinatorKey, std::string(100'000, '[')}}), "too deeply"}};
  for (const auto& [pod, reason] : cases) {
    EXPECT_THAT(grants_for(pod), IsEmpty());
    ASSERT_EQ(std::ssize(doubts_), made_);
    EXPECT_THAT(doubts_.back().reason, HasSubstr(reason));
  }
}

TEST_F(Pods, HamisSlotsNameNoDevice) {
  book_.change(gpu_pod());
  kubelet_says({"GPU-a-3"});
  EXPECT_THAT(grants_of("u1"), IsEmpty());
  ASSERT_EQ(doubts_.size(), 1);
  EXPECT_THAT(doubts_[0].reason, HasSubstr("no annotation"));
}

TEST_F(Pods, SidecarsAddUpAndInitContainersDoNot) {
  kube::Pod pod = pod_with({}, {{kAscendKey, "A,x,16384,0:;A,x,8192,0:;;A,x,16384,0:B,x,16384,0:;"}});
  pod.containers = {{"warm", Kind::kInit, {}, ascend(1, 16384)},
                    {"side", Kind::kSidecar, {}, ascend(1, 8192)},
                    {"plain", Kind::kRegular},
                    {"main", Kind::kRegular, {}, ascend(2, 16384)}};
  EXPECT_THAT(grants_for(pod), ElementsAre(Grant{"A", 375'000}, Grant{"B", 250'000}));
  EXPECT_EQ(allocations()[0].run.owner.container, "warm,side,main");

  pod.containers = {{"fetch", Kind::kInit}, {"main", Kind::kRegular, {}, ascend(1, 16384)}};
  for (const auto* text : {";A,x,16384,0:;", "A,x,16384,0:;"}) {
    pod.annotations[kAscendKey] = text;
    EXPECT_THAT(grants_for(pod), ElementsAre(Grant{"A", 250'000})) << text;
  }
}

TEST_F(Pods, AReplicaIsAnEqualPartAlsoOfAFailedDevice) {
  const ReplicaCounts counts = count_replicas({"GPU-a::0", "GPU-a::1", "GPU-a::1", "GPU-a::2", "GPU-a::3", "other"});
  book_.change(gpu_pod());
  kubelet_says({"GPU-a::1", "GPU-b::0", "GPU-b::2"}, counts);
  EXPECT_THAT(grants_of("u1"), ElementsAre(Grant{"GPU-a", 250'000}, Grant{"GPU-b", 500'000}));
}

TEST_F(Pods, PluginsIdsNameOurDevices) {
  devices_.push_back({.uuid = "MIG-c", .parent_uuid = "GPU-b", .vendor = "nvidia", .minor = 0, .instance = 3});
  devices_.push_back({.uuid = "amd", .vendor = "amd", .pci_bus_id = "0000:C1:00.0"});
  const auto named = [&](std::string_view resource, std::string_view id) {
    const DeviceInfo* device = device_named(resource, id, devices_).device;
    return device != nullptr ? device->uuid : "";
  };
  EXPECT_EQ(named("nvidia.com/gpu", "1"), "GPU-b");
  EXPECT_EQ(named("nvidia.com/gpu", "nvidia1/vgpu2"), "GPU-a");
  EXPECT_EQ(named("nvidia.com/gpu", "nvidia0/gi3"), "MIG-c");
  EXPECT_EQ(named("amd.com/gpu", "0000:c1:00.0"), "amd");
  EXPECT_EQ(named("intel.com/sriov", "0000:c1:00.0"), "");
  EXPECT_EQ(named("huawei.com/Ascend910", "Ascend910-5"), "B");
  EXPECT_EQ(named("rdma/hca", "1"), "");
}

TEST_F(Pods, ANamesakeDoesNotInheritWhatTheKubeletStillSays) {
  book_.change(gpu_pod());
  kubelet_says({"GPU-a"});
  book_.remove(gpu_pod());
  book_.change(gpu_pod("u2"));
  kubelet_says({"GPU-a"});
  EXPECT_THAT(grants_of("u2"), IsEmpty());
  kubelet_says({"GPU-b"});
  EXPECT_THAT(grants_of("u1"), ElementsAre(Grant{"GPU-a"}));
  EXPECT_THAT(grants_of("u2"), ElementsAre(Grant{"GPU-b"}));

  // It may well get the same device.
  book_.remove(gpu_pod("u2"));
  kube::Pod third = gpu_pod("u3");
  third.is_admitted = true;
  book_.change(third);
  kubelet_says({"GPU-b"});
  EXPECT_THAT(grants_of("u3"), ElementsAre(Grant{"GPU-b"}));

  // The kubelet has heard of a fourth before we have.
  kubelet_says({"GPU-a"});
  EXPECT_THAT(grants_of("u3"), ElementsAre(Grant{"GPU-b"}));
}

TEST_F(Pods, OneThatVanishedEndsWhenItWasLastSeen) {
  book_.change(gpu_pod());
  kubelet_says({"GPU-a"});
  book_.note_contact(false);
  pass(100s);
  kubelet_says({"GPU-a"});
  pass(50s);
  kubelet_says({});
  EXPECT_EQ(allocations().at(0).end, std::nullopt);
  book_.list({});
  EXPECT_EQ(allocations().at(0).end, kBound + 100);
  EXPECT_EQ(allocations().at(0).run.state, "Deleted");
}

TEST_F(Pods, AnEndedOneIsShownForAWhileAndNeverBeginsAgain) {
  kube::Pod pod = pod_with(ascend(1), {{kAscendKey, "A,x,65536,0:;"}});
  book_.change(pod);
  pass(30s);
  pod.phase = "Failed";
  book_.change(pod);
  // However long one tick takes.
  clock_.advance(1h);
  EXPECT_EQ(allocations().at(0).end, kBound + 30);
  pass(PodBook::kShownAfterEnd);
  book_.change(pod);
  book_.list({pod});
  book_.remove(pod);
  EXPECT_THAT(allocations(), IsEmpty());

  // To a new agent its end is unknown, so the books stay as they are.
  EXPECT_THAT(grants_for(pod), IsEmpty());
  pod.finished = kBound + 20;
  EXPECT_THAT(grants_for(pod), ElementsAre(Grant{"A"}));
}

TEST_F(Pods, AnEndedOneWaitsForItsJobsName) {
  kube::Pod pod = gpu_pod();
  pod.controller = {"batch/v1", "Job", "nightly-29", "j1"};
  book_.change(pod);
  book_.remove(pod);
  pass(60s);
  book_.names().next_question()->top = {"batch/v1", "CronJob", "nightly", "c1"};
  EXPECT_EQ(allocations().at(0).run.job_name, "CronJob/nightly");
  pass(PodBook::kShownAfterEnd + 1s);
  EXPECT_THAT(allocations(), IsEmpty());
  EXPECT_FALSE(book_.names().has_questions());
}

TEST_F(Pods, OnlyAStaticPodsHashStandsForItsUid) {
  const auto hash_of = [&](const std::string& hash, const std::string& kind) {
    kube::Pod pod = pod_with({}, {{"kubernetes.io/config.hash", hash}});
    pod.controller = {"v1", kind, "n1", "n"};
    grants_for(pod);
    return allocations().back().cgroup_uid;
  };
  EXPECT_EQ(hash_of("9d1c0b7a", "Node"), "9d1c0b7a");
  EXPECT_EQ(hash_of("9d1c0b7a", "Job"), "");
  EXPECT_EQ(hash_of("3f2a9c10-5b7e", "Node"), "");
}

}  // namespace
}  // namespace gauger::owners
