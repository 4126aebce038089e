#include "sampler/monitor.h"

#include <unistd.h>

#include <array>

#include "base/error.h"
#include "base/signals_blocked.h"
#include "base/text.h"
#include "sampler/child.h"
#include "sampler/requests.h"
#include "sampler/srun.h"

namespace gauger::sampler {
namespace {

// In the order of MonitorKind.
constexpr std::array<std::string_view, 5> kNames{"default", "thread", "subprocess_python", "native_c",
                                                 "slurm_multinode"};
constexpr Duration kMarkPatience{2000};
// A driver, or a collector's imports, may take this long to load.
constexpr Duration kStartPatience{60'000};
// For the other nodes, once one has spoken.
constexpr Duration kLatePatience{10'000};
constexpr Duration kFirstRowPatience{20'000};

// `-m gauger.sampler` without the current folder on the path, where a `gauger` or a `json.py` would shadow the real
// one. Python has a flag for that only from 3.11.
constexpr const char* kPythonSampler =
    "import sys; sys.path[:] = filter(None, sys.path); import runpy; "
    "runpy.run_module('gauger.sampler', run_name='__main__', alter_sys=True)";

bool is_in_python(const profile::CollectorChoice& collector) { return !collector.python.empty(); }
bool needs_python(const profile::Plan& plan) { return std::ranges::any_of(plan.collectors, is_in_python); }

MonitorKind kind_for(const MonitorOptions& options) {
  if (options.kind != MonitorKind::kDefault) return options.kind;
  return needs_python(options.plan) ? MonitorKind::kPythonChild : MonitorKind::kNativeChild;
}

void leave_out_python(profile::Plan& plan, MonitorKind kind, profile::Sink& sink) {
  for (const auto& collector : plan.collectors) {
    if (!is_in_python(collector)) continue;
    sink.note("the collector " + quote(collector.name) + " is left out: it is in Python, which the monitor " +
              std::string(to_string(kind)) + " does not run; use subprocess_python");
  }
  std::erase_if(plan.collectors, is_in_python);
}

Launch launch_of(const MonitorOptions& options, MonitorKind kind, const profile::Plan& plan) {
  Launch launch{.program = {.arguments = {options.sampler}, .environment = options.environment},
                .flags = {.plan = plan, .as_table = true, .takes_requests = true}};
  if (plan.pid == ::getpid()) launch.flags.reaped = reaped_cpu();
  if (kind == MonitorKind::kPythonChild || needs_python(plan)) {
    launch.program.arguments = {options.python, "-c", kPythonSampler};
  }
  return launch;
}

}  // namespace

MonitorKind monitor_named(std::string_view name) {
  const auto* const found = std::ranges::find(kNames, name);
  if (found == kNames.end()) throw UsageError(quote(name) + " is not a monitor; choose from " + join(kNames, ", "));
  return static_cast<MonitorKind>(found - kNames.begin());
}

std::string_view to_string(MonitorKind kind) { return kNames.at(static_cast<std::size_t>(kind)); }

struct Monitor::State {
  State(MonitorKind its_kind, const std::vector<std::string>& nodes) : kind(its_kind), profile(nodes) {}

  // A fork has none of the threads, and the samplers are not its own to ask or to end.
  bool is_in_fork() const { return ::getpid() != owner; }

  const int owner = ::getpid();
  const MonitorKind kind;
  LiveProfile profile;
  std::mutex stopping;
  // Guards `feed`, which is null once stopped.
  std::mutex asking;
  std::unique_ptr<Feed> feed;
};

Monitor::Monitor(const MonitorOptions& options) {
  const MonitorKind kind = kind_for(options);
  const Allocation allocation = kind == MonitorKind::kSlurm ? find_allocation() : Allocation{.nodes = {""}};
  state_ = std::make_unique<State>(kind, allocation.nodes);
  LiveProfile& profile = state_->profile;

  profile::Plan plan = options.plan;
  std::ranges::copy(Child::running(), std::back_inserter(plan.ignored));
  if (kind == MonitorKind::kThread || kind == MonitorKind::kNativeChild) leave_out_python(plan, kind, profile.sink(0));
  {
    const SignalsBlocked blocked;
    if (kind == MonitorKind::kThread) {
      state_->feed = open_thread_feed(plan, profile);
    } else if (kind == MonitorKind::kSlurm) {
      state_->feed = open_slurm_feed(launch_of(options, kind, plan), allocation, profile);
    } else {
      state_->feed = open_child_feed(launch_of(options, kind, plan), profile);
    }
  }
  profile.await_descriptions(kStartPatience, kLatePatience);
  state_->feed->prepare();
  if (profile.await_rows(kFirstRowPatience)) return;
  throw Error(profile.is_running() ? "no sampler gave a first row in time" : profile.cause());
}

Monitor::~Monitor() {
  if (state_->is_in_fork()) std::ignore = state_.release();
}

MonitorKind Monitor::kind() const { return state_->kind; }

double Monitor::mark() {
  if (state_->is_in_fork()) return profile::monotonic_now();
  std::unique_lock lock(state_->asking);
  const auto count = state_->feed ? state_->feed->request() : std::nullopt;
  lock.unlock();
  const auto answered_at = count ? state_->profile.await_marks(*count, kMarkPatience) : std::nullopt;
  return answered_at ? *answered_at : profile::monotonic_now();
}

bool Monitor::is_running() const { return !state_->is_in_fork() && state_->profile.is_running(); }

void Monitor::stop() {
  if (state_->is_in_fork()) return;
  const std::lock_guard stopping(state_->stopping);
  std::unique_lock lock(state_->asking);
  const auto ending = std::move(state_->feed);
  lock.unlock();
}

void Monitor::read(const std::function<void(const profile::Profile&)>& reader) const {
  state_->is_in_fork() ? reader(state_->profile.as_forked()) : state_->profile.read(reader);
}

}  // namespace gauger::sampler
