#include "cli/demo_cluster.h"

#include <fmt/format.h>

#include <array>
#include <random>

namespace gauger::cli {
namespace {

constexpr int kDevicesOfANode = 8;
constexpr Seconds kClusterCycle = kClusterHistory + kDay;

struct Rack {
  std::string_view partition;
  int nodes;
  int gibibytes;
  std::string_view device;
};

constexpr auto kRacks =
    std::to_array<Rack>({{"h100", 6, 80, "model: NVIDIA H100 80GB HBM3, idle_watts: 70, busy_watts: 690"},
                         {"a100", 4, 80, "model: NVIDIA A100-SXM4-80GB, idle_watts: 60, busy_watts: 400"},
                         {"l40s", 1, 45, "model: NVIDIA L40S, idle_watts: 34, busy_watts: 340"},
                         {"npu", 1, 64, "vendor: ascend, model: 910B3, idle_watts: 90, busy_watts: 360"}});

enum class Course { kSteady, kFails, kHangs, kNeverStarts, kUsesHalf };

struct Work {
  std::string_view user;
  std::string_view account;
  std::string_view name;
  // It takes the lanes of this many devices.
  int devices;
  int hours;
  double load;
  double memory_ratio;
  Course course = Course::kSteady;
};

constexpr auto kWorks = std::to_array<Work>({
    {"language", "foundation", "pretrain-7b", 16, 70, 0.94, 0.92},
    {"language", "foundation", "long-context", 16, 30, 0.88, 0.95},
    {"multimodal", "foundation", "video-tokenizer", 16, 20, 0.77, 0.8, Course::kFails},
    {"multimodal", "foundation", "caption-model", 8, 40, 0.86, 0.85},
    {"vision", "research", "train-vit", 8, 30, 0.91, 0.88},
    {"alignment", "foundation", "reward-model", 8, 18, 0.68, 0.7},
    {"proteins", "science", "fold-batch", 8, 26, 0.83, 0.6},
    {"climate", "science", "downscaling", 8, 22, 0.85, 0.5, Course::kUsesHalf},
    {"speech", "research", "finetune-asr", 4, 20, 0.81, 0.68},
    {"speech", "research", "distil-tts", 4, 30, 0.8, 0.6, Course::kHangs},
    {"ranking", "product", "nightly-embeddings", 4, 9, 0.62, 0.48},
    {"climate", "science", "ensemble-forecast", 4, 16, 0.73, 0.75},
    {"search", "product", "train-reranker", 4, 14, 0.57, 0.66},
    {"robotics", "research", "policy-sweep", 2, 10, 0.74, 0.55},
    {"robotics", "research", "replay-buffer", 2, 24, 0.12, 0.7},
    {"serving", "product", "chat-inference", 2, 60, 0.46, 0.9},
    {"vision", "research", "eval-suite", 2, 5, 0.66, 0.6, Course::kFails},
    {"analytics", "product", "jupyter", 1, 30, 0.06, 0.1},
    {"proteins", "science", "interactive", 1, 14, 0, 0, Course::kNeverStarts},
    {"search", "product", "index-build", 1, 12, 0.7, 0.62},
    {"alignment", "foundation", "ablation", 1, 8, 0.87, 0.8},
});

// The cluster's devices in order, cut into lanes that each run one job after another.
constexpr std::array kLanes{16, 16, 8, 4, 4, 8, 8, 4, 2, 2, 4, 2, 1, 1, 2, 2, 1, 1, 1, 1, 4, 4};

// By node. The lost GPU is still lost when the history ends.
constexpr auto kFaults = std::to_array<std::pair<std::size_t, std::string_view>>(
    {{1, "{kind: throttled, device: '3', from: 13d20h, until: 14d8h, period: 15d}"},
     {5, "{kind: xid, code: 48, device: '6', from: 11d2h, period: 15d}"},
     {8, "{kind: lost, device: '7', from: 13d9h, until: 14d20h, period: 15d}"}});

struct DraftNode {
  std::string name;
  const Rack* rack;
  std::string jobs;
};

class JobWriter {
 public:
  explicit JobWriter(std::vector<DraftNode>& nodes) : nodes_(nodes) {}

  void fill_lane(int first_device, int devices) {
    std::vector<const Work*> works;
    for (const Work& work : kWorks) {
      if (work.devices == devices) works.push_back(&work);
    }
    for (Seconds from = ticks_below(4 * kHour); from < kClusterCycle - kHour;) {
      const Work& work = *works[dice_() % works.size()];
      const Seconds length = round_up(work.hours * kHour / 2, kClusterTick) + ticks_below(work.hours * kHour);
      const Seconds until = std::min(from + length, kClusterCycle);
      write(work, first_device, {from, until});
      // The queue runs dry now and then.
      from = until + ticks_below(dice_() % 4 == 0 ? 20 * kHour : 3 * kHour);
    }
  }

 private:
  Seconds ticks_below(Seconds most) { return round_down(static_cast<Seconds>(dice_()) % most, kClusterTick); }

  void write(const Work& work, int first_device, Interval time) {
    // A scenario adds one at each repeat.
    id_ += 10;
    const double load = work.load * (0.9 + static_cast<double>(dice_() % 15) / 100);
    const std::string_view state = work.course == Course::kFails   ? "FAILED"
                                   : work.course == Course::kHangs ? "TIMEOUT"
                                                                   : "COMPLETED";
    const int on_a_node = std::min(work.devices, kDevicesOfANode);
    for (int done = 0; done < work.devices; done += on_a_node) {
      DraftNode& node = nodes_.at((first_device + done) / kDevicesOfANode);
      std::string devices;
      std::string processes;
      for (int i = 0; i < on_a_node; ++i) {
        const int index = first_device % kDevicesOfANode + i;
        devices += fmt::format("{}'{}'", i > 0 ? ", " : "", index);
        if (work.course == Course::kNeverStarts || (work.course == Course::kUsesHalf && i >= on_a_node / 2)) continue;
        const double own = load * (0.96 + static_cast<double>(dice_() % 5) / 100);
        processes += fmt::format(
            "{}{{device: '{}', memory: {:.0f}GiB, load: {{0s: {:.2f}, 30m: {:.2f}, 5h: {:.2f}}}, cycle: 7h{}}}",
            i > 0 ? ", " : "", index, work.memory_ratio * node.rack->gibibytes, own * 0.6, own, own * 0.93,
            work.course == Course::kHangs ? ", until: 4h" : "");
      }
      node.jobs += fmt::format(
          "  - {{id: {}, user: {}, account: {}, name: {}, partition: {}, qos: normal, state: {}, from: {}, until: {},\n"
          "     period: {}, devices: [{}], processes: [{}]}}\n",
          id_, work.user, work.account, work.name, node.rack->partition, state, time.from, time.to, kClusterCycle,
          devices, processes);
    }
  }

  std::vector<DraftNode>& nodes_;
  // Seeded, so that the demo is the same each time.
  std::minstd_rand dice_{7};
  int id_ = 52'000;
};

}  // namespace

std::vector<DemoNode> demo_cluster(Seconds start) {
  std::vector<DraftNode> drafts;
  for (const Rack& rack : kRacks) {
    for (int i = 1; i <= rack.nodes; ++i) drafts.push_back({fmt::format("{}-{:02}", rack.partition, i), &rack});
  }
  JobWriter writer(drafts);
  int first_device = 0;
  for (const int devices : kLanes) {
    writer.fill_lane(first_device, devices);
    first_device += devices;
  }

  std::vector<DemoNode> nodes;
  for (const auto& [name, rack, jobs] : drafts) {
    std::string text = fmt::format("node: {}\ncluster: demo\nstart: {}\ndevices:\n", name, start);
    for (int i = 0; i < kDevicesOfANode; ++i) {
      text += fmt::format("  - {{{}, memory: {}GiB}}\n", rack->device, rack->gibibytes);
    }
    text.append("jobs:\n").append(jobs);
    for (const auto& [node, fault] : kFaults) {
      if (node == nodes.size()) text += fmt::format("faults: [{}]\n", fault);
    }
    nodes.push_back({name, std::move(text)});
  }
  return nodes;
}

}  // namespace gauger::cli
