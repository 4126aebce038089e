#include <random>

#include "unit/gang/playground.h"

namespace gauger::gang {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using Check = Requirement::Test;

class Placing : public Playground {
 protected:
  // The node that it gets, if any. It is then taken away again.
  std::string node_for(Pod pod) {
    add(pod);
    round();
    pod = pods_.at(pod.uid);
    remove(pod.uid);
    return pod.node;
  }

  std::set<std::string> nodes_of(const std::string& name) {
    std::set<std::string> nodes;
    for (const MemberStatus& one : gang(name).members) nodes.insert(one.node);
    return nodes;
  }
};

TEST_F(Placing, TheTightestNodeIsChosen) {
  add_nodes({8, 2, 4, 0});
  EXPECT_EQ(node_for(lone("p", 2)), "n1");
  EXPECT_EQ(node_for(lone("p", 3)), "n2");
  EXPECT_EQ(node_for(lone("p", 0)), "n3");
}

TEST_F(Placing, TheSentenceCountsTheNodes) {
  for (int i = 0; i < 14; ++i) {
    Node node = node_with("n" + std::to_string(i), 8);
    if (i >= 12) node.taints = {{"repair", "", "NoSchedule"}};
    add(node);
    if (i < 9) add_running("busy" + std::to_string(i), node.name);
  }
  add_gang("a", 4, at_least(4), 8);
  add_gang("b", 50, at_least(50), 2);
  round();
  EXPECT_EQ(gang("a").reason, "needs 8 GPUs on each of 4 nodes; 3 nodes fit, 9 lack GPUs, 2 are tainted");
  EXPECT_THAT(gang("b").reason, HasSubstr("needs 2 GPUs for each of 50 pods; 12 nodes fit 39 of them, 2 are tainted"));
}

TEST_F(Placing, OddSentencesAreTrue) {
  Pod small = lone("small", 0);
  small.needs.requests["cpu"] = 40'500;
  add(small);
  Rules racked = at_least(2);
  racked.topology_key = "rack";
  add_gang("a", 2, racked);
  define("empty", at_least(0));
  round();
  EXPECT_THAT(reason_of("small"), HasSubstr("needs 40.5 CPUs on one node; no node fits, as the cluster has none"));
  EXPECT_THAT(gang("a").reason, HasSubstr("1 GPU for each of 2 pods"));
  EXPECT_EQ(gang("empty").reason, "has no pods");
  add_nodes({8});
  restart({.is_watching = true});
  round();
  EXPECT_THAT(gang("a").reason, EndsWith("no node has the label rack; it would not fit even if all other work ended"));
}

TEST_F(Placing, TaintsCordonsAndFailedDevicesKeepPodsOff) {
  Node node = node_with("n0", 1);
  node.taints = {{"soft", "", "PreferNoSchedule"}, {"team", "5", "NoExecute"}};
  add(node);
  Pod pod = lone("p");
  for (const auto& [toleration, fits] :
       std::vector<std::pair<Toleration, bool>>{{{"team", "", "5"}, true},
                                                {{"", "Exists"}, true},
                                                {{"team", "Gt", "4"}, true},
                                                {{"team", "Equal", "6"}, false},
                                                {{"team", "Exists", "", "NoSchedule"}, false}}) {
    pod.needs.tolerations = {toleration};
    EXPECT_EQ(node_for(pod) == "n0", fits) << toleration.test;
  }
  node.taints.clear();
  node.is_cordoned = true;
  add(node);
  EXPECT_EQ(node_for(lone("p")), "");
  node.is_cordoned = false;
  node.has_failed_device = true;
  add(node);
  EXPECT_EQ(node_for(lone("p")), "");
  EXPECT_EQ(node_for(lone("p", 0)), "n0");
}

TEST_F(Placing, AVolumeKeepsItsPodNearAndAnUnboundClaimIsNamed) {
  add_nodes({1, 8});
  Pod pod = lone("p");
  pod.claims = {"data"};
  dispatcher_->set(VolumeClaim{"ml", "data"});
  add(pod);
  EXPECT_THAT(round(), IsEmpty());
  EXPECT_EQ(reason_of("p"), "pod p has the claim data in spec.volumes, which is not bound");
  dispatcher_->set(Volume{"disk", NodeTerms{{.fields = {{"metadata.name", Check::kIn, {"n1"}}}}}});
  dispatcher_->set(VolumeClaim{"ml", "data", "disk"});
  round();
  EXPECT_EQ(pods_.at("p").node, "n1");
}

TEST_F(Placing, PortsAndAversionsSpreadAGang) {
  add_nodes({8, 8});
  for (const std::string name : {"ports", "averse"}) {
    for (const auto* number : {"-0", "-1", "-2"}) {
      Pod pod = member(name + number, at_least(3));
      pod.labels = {{"app", name}};
      if (name == "ports") pod.needs.ports = {{8080}};
      if (name == "averse")
        pod.needs.aversions = {{{{"app", Check::kIn, {name}}}, {"ml"}, std::string(kHostnameLabel)}};
      add(pod);
    }
  }
  EXPECT_THAT(round(), IsEmpty());
  EXPECT_THAT(gang("averse").reason, HasSubstr("anti-affinity leaves room for 2"));
  add_nodes({8});
  round();
  EXPECT_THAT(nodes_of("ports"), ElementsAre("n0", "n1", "n2"));
  EXPECT_THAT(nodes_of("averse"), ElementsAre("n0", "n1", "n2"));

  // The aversions of running pods bind others too.
  Pod newcomer = lone("p");
  newcomer.labels = {{"app", "averse"}};
  EXPECT_EQ(node_for(newcomer), "");
  newcomer.namespace_name = "other";
  EXPECT_NE(node_for(newcomer), "");
}

TEST_F(Placing, AGangStaysWithinOneRack) {
  for (const auto* name : {"a1", "b1", "b2", "c1", "c2", "c3"})
    add(node_with(name, 8, {{"rack", std::string(name, 1)}}));
  add(node_with("unracked", 64));
  Rules rules = at_least(2);
  rules.topology_key = "rack";
  add_gang("pair", 2, rules, 8);
  round();
  EXPECT_THAT(nodes_of("pair"), ElementsAre("b1", "b2"));
  add(member("pair-2", rules, 8));
  rules.min = 4;
  add_gang("four", 4, rules, 8);
  EXPECT_THAT(round(), IsEmpty());
  EXPECT_THAT(gang("four").reason, HasSubstr("the best rack has room for 3"));
}

TEST_F(Placing, EachRoleHasItsOwnMinimum) {
  add_nodes({2});
  define("a", {.min = 2, .total = 2, .min_by_role = {{"chief", 1}}});
  add_gang("a", 2, std::nullopt);
  EXPECT_THAT(round(), IsEmpty());
  EXPECT_THAT(gang("a").reason, HasSubstr("0 of the 1 chief pod"));
  Pod chief = member("a-chief", std::nullopt);
  chief.membership = {.dialect = Dialect::kSig, .gang = "a", .role = "chief"};
  add(chief);
  EXPECT_THAT(round(), ElementsAre("a-0", "a-chief"));
}

TEST_F(Placing, RoomIsLeftForANomineeOfNoLowerPriority) {
  add_nodes({1});
  Pod nominee = lone("nominee");
  nominee.scheduler_name = "default-scheduler";
  nominee.nominated_node = "n0";
  add(nominee);
  Pod pod = lone("p");
  EXPECT_EQ(node_for(pod), "");
  pod.priority = 1;
  EXPECT_EQ(node_for(pod), "n0");
}

TEST_F(Placing, AWatcherShowsAHalfStartedJobAndReleasesNothing) {
  restart({.is_watching = true});
  add_nodes({3});
  for (int i = 0; i < 6; ++i) {
    Pod pod = lone("task" + std::to_string(i));
    pod.scheduler_name = "default-scheduler";
    pod.controller = "Job/train";
    pod.node = i < 3 ? "n0" : "";
    add(pod);
  }
  EXPECT_THAT(round(), IsEmpty());
  EXPECT_EQ(gang("Job/train").state, GangStatus::State::kPartial);
  EXPECT_THAT(gang("Job/train").reason, HasSubstr("each of 3 pods; no node fits, 1 lacks GPUs"));
  add_nodes({3});
  EXPECT_THAT(round(), IsEmpty());
  EXPECT_THAT(gang("Job/train").reason, EndsWith("waits for the scheduler default-scheduler"));
  for (const auto* name : {"task3", "task4", "task5"}) remove(name);
  EXPECT_THAT(dispatcher_->gangs(), IsEmpty());
}

// Objects come, change and go at random, are told of twice, and the scheduler dies in the middle of releases.
class Chaos : public Playground, public testing::WithParamInterface<unsigned> {
 protected:
  int below(int bound) { return static_cast<int>(random_() % bound); }

  static Rules rules_of(int number) {
    Rules rules{
        .min = number % 4 + 1, .is_strict = number % 3 != 0, .policy = static_cast<Rules::Policy>(number / 2 % 3)};
    if (number < 2) rules.group = {"ml/g0", "ml/g1"};
    if (number == 5) rules.topology_key = "rack";
    return rules;
  }

  void change_something() {
    const int number = below(8);
    const std::string gang = "g" + std::to_string(number);
    const int what = below(12);
    if (what < 6) {
      const std::string name = gang + "-" + std::to_string(++made_);
      add(what == 0 ? lone(name, below(3))
                    : member(name, number < 6 ? std::optional(rules_of(number)) : std::nullopt, 1 + below(2)));
    } else if (what < 10 && !pods_.empty()) {
      Pod pod = std::next(pods_.begin(), below(static_cast<int>(pods_.size())))->second;
      if (what == 6 && !pod.node.empty()) pod.phase = below(2) == 0 ? Pod::Phase::kFailed : Pod::Phase::kSucceeded;
      what < 8 ? add(pod) : remove(pod.uid);
    } else if (what == 10 && number >= 6 && groups_.erase(gang) > 0) {
      dispatcher_->remove_pod_group(Dialect::kSig, "ml", gang);
    } else if (what == 10 && number >= 6) {
      dispatcher_->set(groups_[gang] = {Dialect::kSig, "ml", gang, "uid", kBegin, rules_of(number)});
    } else if (const std::string node = "n" + std::to_string(number % 5); nodes_.erase(node) > 0 && below(3) == 0) {
      dispatcher_->remove_node(node);
    } else {
      add(node_with(node, 2 + number % 5, {{"rack", std::to_string(number % 5 % 2)}}));
    }
    now_ += below(200);
  }

  void start_afresh() {
    std::vector<std::function<void()>> events;
    events.reserve(pods_.size() + nodes_.size() + groups_.size());
    for (const auto& one : pods_) events.emplace_back([&] { dispatcher_->set(one.second); });
    for (const auto& one : nodes_) events.emplace_back([&] { dispatcher_->set(one.second); });
    for (const auto& one : groups_) events.emplace_back([&] { dispatcher_->set(one.second); });
    std::ranges::shuffle(events, random_);
    dispatcher_.emplace();
    for (const auto& event : events) event();
  }

  void expect_quorum(const Release& release) {
    std::map<std::string, std::int64_t> counts;
    for (const auto& placement : release.placements) ++counts[placement.gang];
    counts.erase("");
    for (const auto& [id, count] : counts) {
      const Rules rules = rules_of(id.back() - '0');
      const auto started = [&](const std::string& of) {
        return std::ranges::count_if(pods_, [&](const auto& one) {
          const Pod& pod = one.second;
          return pod.membership && "ml/" + pod.membership->gang == of && !pod.node.empty() &&
                 pod.phase != Pod::Phase::kFailed;
        });
      };
      const bool has_mate = id < "ml/g2";
      const std::string mate = id == "ml/g0" ? "ml/g1" : "ml/g0";
      if (started(id) == 0 || rules.policy == Rules::Policy::kWaitingAndRunning) {
        EXPECT_GE(count + started(id), rules.min) << id;
      }
      if (has_mate && started(id) + started(mate) == 0) {
        EXPECT_TRUE(counts.contains(mate)) << id;
      }
    }
  }

  void expect_no_node_overfilled() {
    std::map<std::string, std::int64_t> taken;
    for (const auto& [uid, pod] : pods_) taken[pod.node] += pod.has_ended() ? 0 : pod.needs.requests.at(kGpu);
    for (const auto& [name, node] : nodes_) EXPECT_LE(taken[name], node.allocatable.at(kGpu)) << name;
  }

  // Without what is a round's own: who holds room, and the words for it.
  std::vector<GangStatus> cache() {
    auto gangs = dispatcher_->gangs();
    for (GangStatus& one : gangs) {
      one.reason.clear();
      for (MemberStatus& pod : one.members) {
        if (pod.state == MemberStatus::State::kHeld)
          pod = {pod.name, pod.uid, MemberStatus::State::kPending, "", pod.devices};
      }
    }
    return gangs;
  }

  std::mt19937 random_{GetParam()};
  std::map<std::string, PodGroup> groups_;
  int made_ = 0;
};

TEST_P(Chaos, KeepsItsPromises) {
  std::size_t bound = 0;
  for (int step = 0; step < 400 && !HasFailure(); ++step) {
    change_something();
    for (const Release& release : plan()) {
      expect_quorum(release);
      const bool dies = below(15) == 0;
      bind(release, dies ? 1 : SIZE_MAX);
      bound += release.placements.size();
      if (!dies) continue;
      start_afresh();
      break;
    }
    expect_no_node_overfilled();
  }
  EXPECT_GT(bound, 10);
  round();
  const auto grown = cache();

  // No hold has leaked if each node can be filled again.
  const auto kept = pods_;
  for (const auto& [uid, pod] : kept) remove(uid);
  for (const auto& [name, node] : nodes_) add(lone(name, node.allocatable.at(kGpu)));
  EXPECT_THAT(round(), SizeIs(nodes_.size()));

  pods_ = kept;
  start_afresh();
  EXPECT_EQ(cache(), grown);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Chaos, testing::Range(1U, 31U));

}  // namespace
}  // namespace gauger::gang
