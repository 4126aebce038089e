// How the planner's time grows from 500 nodes to 5,000, with ten times the pods. The fleet is mixed and partly taken,
// and the gangs ask for more than is free, so that it both places and explains. Usage: planner_scale

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>
#include <random>

#include "gang/dispatcher.h"

namespace gauger::bench {
namespace {

constexpr double kTargetRatio = 15;
constexpr int kPodsForEachNode = 4;
constexpr int kRounds = 21;
constexpr auto kGpu = "nvidia.com/gpu";

struct Timing {
  double seconds = 0;
  std::size_t placed = 0;
};

void add_nodes(gang::Dispatcher& dispatcher, int count, std::minstd_rand& random) {
  for (int i = 0; i < count; ++i) {
    const std::string name = "node-" + std::to_string(i);
    gang::Node node{name, {{"model", i % 3 == 0 ? "h100" : "a100"}}, {{"cpu", 96'000}, {"pods", 110}, {kGpu, 8}}};
    if (i % 20 == 0) node.taints = {{"repair", "", "NoSchedule"}};
    dispatcher.set(node);
    const auto taken = static_cast<std::int64_t>(random() % 4);
    dispatcher.set(gang::Pod{.uid = name, .namespace_name = "busy", .needs = {{{kGpu, taken}}}, .node = name});
  }
}

void add_gangs(gang::Dispatcher& dispatcher, int pods, std::minstd_rand& random) {
  for (int made = 0; made < pods;) {
    const std::int64_t size = std::int64_t{1} << random() % 5;
    const std::int64_t gpus = std::int64_t{1} << random() % 4;
    gang::Pod pod{.namespace_name = "ml",
                  .membership = {{.gang = "gang-" + std::to_string(made), .rules = {{.min = size, .total = size}}}},
                  .needs = {{{"cpu", gpus * 8000}, {kGpu, gpus}}},
                  .scheduler_name = std::string(gang::kSchedulerName)};
    if (random() % 3 == 0) pod.needs.affinities = {{{.labels = {{"model", gang::Requirement::Test::kIn, {"h100"}}}}}};
    for (int i = 0; i < size; ++i) {
      pod.uid = pod.name = "pod-" + std::to_string(made++);
      dispatcher.set(pod);
    }
  }
}

Timing plan_for(int nodes) {
  std::minstd_rand random(nodes);
  gang::Dispatcher dispatcher;
  add_nodes(dispatcher, nodes, random);
  add_gangs(dispatcher, nodes * kPodsForEachNode, random);
  const std::clock_t start = std::clock();
  const auto releases = dispatcher.plan(to_instant(0));
  Timing timing{static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC};
  for (const gang::Release& release : releases) timing.placed += release.placements.size();
  return timing;
}

// The sizes take turns, so that a slow spell of the machine falls on both.
double race(std::array<int, 2> sizes) {
  std::array<std::vector<Timing>, 2> timings;
  for (int turn = 0; turn < 2 * kRounds; ++turn) timings[turn % 2].push_back(plan_for(sizes[turn % 2]));
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    std::ranges::sort(timings[i], {}, &Timing::seconds);
    const Timing& median = timings[i][kRounds / 2];
    std::printf("%5d nodes: %zu of %d pods placed, and the rest explained, in %.1f ms of CPU\n", sizes[i],
                median.placed, sizes[i] * kPodsForEachNode, median.seconds * 1000);
  }
  return timings[1][kRounds / 2].seconds / timings[0][kRounds / 2].seconds;
}

}  // namespace
}  // namespace gauger::bench

int main() {
  using namespace gauger::bench;
  const double ratio = race({500, 5000});
  std::printf("%.1f times as long; the target is at most %.0f\n", ratio, kTargetRatio);
  return ratio <= kTargetRatio ? 0 : 1;
}
