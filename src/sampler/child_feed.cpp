#include <sys/wait.h>

#include "sampler/child.h"
#include "sampler/feed.h"
#include "sampler/speech.h"
#include "sampler/suspects.h"

namespace gauger::sampler {
namespace {

constexpr Duration kEndPatience{3000};

Invocation invocation_of(const Launch& launch) {
  Invocation invocation = launch.program;
  std::ranges::move(words_of(launch.flags), std::back_inserter(invocation.arguments));
  invocation.timeout = kEndPatience;
  return invocation;
}

class ChildFeed final : public Feed, Child::Listener {
 public:
  ChildFeed(const Launch& launch, LiveProfile& profile)
      : profile_(profile),
        watched_memory_(launch.flags.plan.proc_root / std::to_string(launch.flags.plan.pid) / "statm"),
        suspects_(suspects_in(launch.flags.plan)),
        speech_(profile.sink(0)),
        child_(invocation_of(launch), launch.flags.reaped.has_value(), *this) {}

  std::optional<std::int64_t> request() override { return child_.request(); }

 private:
  void on_output(std::string_view line) override { speech_.hear(line); }
  void on_complaint(std::string_view line) override { speech_.hear_complaint(line); }

  void on_end(std::optional<int> status, bool was_asked) override {
    const bool was_killed = status && WIFSIGNALED(*status);
    const bool has_failed = status.value_or(0) != 0;
    std::string cause = "the sampler ended";
    if (was_killed) {
      cause = "the sampler was killed by signal " + std::to_string(WTERMSIG(*status));
    } else if (has_failed) {
      cause += " with status " + std::to_string(WEXITSTATUS(*status));
    }
    const std::string& complaint = speech_.complaint();
    // The sampler's own failures come with a line.
    const bool has_crashed =
        was_killed ? std::ranges::count(kCrashSignals, WTERMSIG(*status)) > 0 : has_failed && complaint.empty();
    const std::string suspects = has_crashed ? suspects_ : "";
    if (!speech_.is_ready()) {
      profile_.end(0, complaint.empty() || was_killed ? cause + " before its first row" + suspects : complaint);
    } else if (has_failed || (!was_asked && is_watched_alive())) {
      if (has_failed && !was_killed && !complaint.empty()) cause += " (" + complaint + ")";
      profile_.end(0, cause + ", so the time after its last row is missing" + suspects);
    } else {
      profile_.end(0);
    }
  }

  // A zombie has no memory.
  bool is_watched_alive() const {
    const auto sizes = try_read_file(watched_memory_, 4096);
    return sizes && !sizes->starts_with("0 ");
  }

  LiveProfile& profile_;
  std::filesystem::path watched_memory_;
  std::string suspects_;
  Speech speech_;
  Child child_;
};

}  // namespace

std::unique_ptr<Feed> open_child_feed(const Launch& launch, LiveProfile& profile) {
  return std::make_unique<ChildFeed>(launch, profile);
}

}  // namespace gauger::sampler
