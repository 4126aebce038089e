#include <cstring>
#include <unordered_map>

#include "base/text.h"
#include "sampler/child.h"
#include "sampler/remote_clock.h"
#include "sampler/speech.h"
#include "sampler/srun.h"
#include "sampler/suspects.h"

namespace gauger::sampler {
namespace {

using profile::Row;

// Rows asked for at the start, to compare the clocks by.
constexpr std::int64_t kProbes = 4;
constexpr Duration kBetweenProbes{25};
// srun may tell of a task's end before it passes on what the task said last.
constexpr double kLastWordsSeconds = 0.25;

// srun names a task's signal as strsignal does.
bool tells_of_crash(std::string_view how) {
  return std::ranges::any_of(kCrashSignals, [&](int signal) { return how.starts_with(::strsignal(signal)); });
}

struct Node {
  std::size_t index = 0;
  bool has_spoken = false;
  // When its last row arrived.
  double heard_at = 0;
};
using Nodes = std::unordered_map<std::string, Node>;

// One task's rows on their way to its node's recording. Which node that is, its description tells.
class Task final : public profile::Sink {
 public:
  Task(Nodes& nodes, const std::string& home, LiveProfile& profile) : nodes_(nodes), home_(home), profile_(profile) {}

  Speech& speech() { return speech_; }

  void describe(const profile::Description& description) override {
    const auto found = nodes_.find(description.node);
    if (found == nodes_.end() || std::exchange(found->second.has_spoken, true)) return;
    node_ = &found->second;
    if (description.node != home_) clock_.emplace();
    profile_.sink(node_->index).describe(description);
  }

  void add(const Row& row) override {
    if (node_ == nullptr) return;
    node_->heard_at = profile::monotonic_now();
    if (clock_) clock_->observe(row.monotonic, node_->heard_at);
    held_.push_back(row);
    if (row.marks >= kProbes) release();
  }

  void note(const std::string& text) override {
    if (node_ != nullptr) profile_.sink(node_->index).note(text);
  }

  void release() {
    const double wall = std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
    const double wall_ahead = wall - profile::monotonic_now();
    for (Row& row : held_) {
      if (clock_) {
        row.monotonic = clock_->place(row.monotonic);
        row.time = row.monotonic + wall_ahead;
      }
      profile_.sink(node_->index).add(row);
    }
    held_.clear();
  }

 private:
  Nodes& nodes_;
  const std::string& home_;
  LiveProfile& profile_;
  Speech speech_{*this};
  Node* node_ = nullptr;
  // Nothing on our own node.
  std::optional<RemoteClock> clock_;
  std::vector<Row> held_;
};

class SlurmFeed final : public Feed, Child::Listener {
 public:
  SlurmFeed(const Launch& launch, Allocation allocation, LiveProfile& profile)
      : allocation_(std::move(allocation)), suspects_(suspects_in(launch.flags.plan)), profile_(profile) {
    for (const std::string& name : allocation_.nodes) {
      nodes_[name].index = tasks_.size();
      tasks_.emplace_back(nodes_, allocation_.home, profile);
    }
    srun_.emplace(srun_invocation(launch, allocation_), launch.flags.reaped.has_value(), static_cast<Listener&>(*this));
  }

  void prepare() override {
    for (std::int64_t probe = 0; probe < kProbes && profile_.is_running(); ++probe) {
      std::this_thread::sleep_for(kBetweenProbes);
      srun_->request();
    }
  }

  ~SlurmFeed() override {
    asked_to_end_at_ = profile::monotonic_now();
    srun_.reset();
  }

  std::optional<std::int64_t> request() override { return srun_->request(); }

 private:
  void on_output(std::string_view line) override {
    const auto labelled = parse_task_line(line);
    if (labelled && labelled->task < tasks_.size()) tasks_[labelled->task].speech().hear(labelled->text);
  }

  void on_complaint(std::string_view line) override {
    // From then on it tells of our own signals.
    if (std::isfinite(asked_to_end_at_)) return;
    if (const auto labelled = parse_task_line(line)) {
      if (labelled->task < tasks_.size()) tasks_[labelled->task].speech().hear_complaint(labelled->text);
    } else if (const auto ends = parse_task_ends(line)) {
      ends_.emplace_back(profile::monotonic_now(), *ends);
    } else if (complaint_.empty() && line.find("error: ") != std::string_view::npos) {
      complaint_ = printable(trim(line));
    }
  }

  void on_look() override { settle_ends(profile::monotonic_now() - kLastWordsSeconds); }

  // Those that srun told of before `time`.
  void settle_ends(double time) {
    for (; !ends_.empty() && ends_.front().first <= time; ends_.pop_front()) {
      const auto& [names, numbers, how] = ends_.front().second;
      for (std::size_t i = 0; i < names.size(); ++i) {
        if (!nodes_.contains(names[i]) || numbers[i] >= tasks_.size()) continue;
        Task& task = tasks_[numbers[i]];
        task.release();
        const std::string& complaint = task.speech().complaint();
        end(names[i], how.starts_with("Exited") && !complaint.empty() ? complaint : how,
            tells_of_crash(how) ? suspects_ : "");
      }
    }
  }

  void on_end(std::optional<int> /*status*/, bool /*was_asked*/) override {
    settle_ends(profile::monotonic_now());
    for (Task& task : tasks_) task.release();
    for (const std::string& name : allocation_.nodes) {
      const Node& node = nodes_.at(name);
      if (node.heard_at >= asked_to_end_at_) profile_.end(node.index);
      end(name, complaint_);
    }
  }

  void end(const std::string& name, const std::string& why, const std::string& suspects = "") {
    const Node& node = nodes_.at(name);
    if (node.has_spoken) {
      const std::string how = why.empty() ? "fell silent" : "ended early (" + why + ")";
      profile_.end(node.index, "the sampler " + how + ", so the time after its last row is missing" + suspects);
    } else {
      profile_.end(node.index,
                   why.empty() ? "the sampler never spoke" : "the sampler did not start: " + why + suspects);
    }
  }

  Allocation allocation_;
  std::string suspects_;
  LiveProfile& profile_;
  Nodes nodes_;
  std::deque<Task> tasks_;
  // With when each was told.
  std::deque<std::pair<double, TaskEnds>> ends_;
  // srun's own first.
  std::string complaint_;
  std::atomic<double> asked_to_end_at_ = std::numeric_limits<double>::infinity();
  std::optional<Child> srun_;
};

}  // namespace

std::unique_ptr<Feed> open_slurm_feed(const Launch& launch, const Allocation& allocation, LiveProfile& profile) {
  auto feed = std::make_unique<SlurmFeed>(launch, allocation, profile);
  if (!allocation.has_us) {
    profile.sink(0).note("this process is on none of the job's nodes, so the figures are of the job's processes alone");
  }
  return feed;
}

}  // namespace gauger::sampler
