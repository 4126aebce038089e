#include "profile/sampler.h"

#include <poll.h>
#include <unistd.h>

#include <atomic>

#include "base/environment.h"
#include "base/error.h"
#include "base/host_name.h"
#include "profile/collectors.h"
#include "profile/exit_watch.h"
#include "profile/pace.h"

namespace gauger::profile {
namespace {

using Occasion = Collectors::Occasion;

// Their places among the descriptors that are waited for. Whichever else can be read ends the run.
enum Place : std::size_t { kBell, kRequests, kFirstEnd };

// The one system call of a tick that is the sampler's own. Returns whether any descriptor has news.
bool wait_until(double deadline, std::vector<pollfd>& descriptors) {
  using std::chrono::nanoseconds;
  const nanoseconds left = std::max(steady_time(deadline) - std::chrono::steady_clock::now(), nanoseconds::zero());
  const timespec timeout{left.count() / std::nano::den, left.count() % std::nano::den};
  const int count = ::ppoll(descriptors.data(), descriptors.size(), &timeout, nullptr);
  if (count < 0 && errno != EINTR) throw system_failure("the sampler cannot wait for its next tick");
  return count > 0;
}

}  // namespace

std::string node_name() {
  const std::string_view name = environment_variable("SLURMD_NODENAME");
  return name.empty() ? short_host_name() : std::string(name);
}

struct Sampler::State {
  Sink& sink;
  Duration interval;
  Bell bell;
  std::atomic<std::int64_t> marks_asked = 0;
  std::atomic<std::chrono::microseconds> reaped_cpu{};
  std::function<std::int64_t(std::string_view)> count_marks;
  std::atomic<bool> is_stopped = false;
  std::optional<ExitWatch> watched;
  // They wait for the description, which comes first.
  std::vector<std::string> early_notes;
  bool is_described = false;
  std::optional<Collectors> collectors;
  Row row;

  void note(const std::string& text) {
    if (is_described) return sink.note(text);
    early_notes.push_back(text);
  }

  void take_row(Occasion occasion) {
    // Before the readings, so that each request that it answers is older than they are.
    if (occasion != Occasion::kTick) row.marks = marks_asked;
    collectors->read(occasion, reaped_cpu, row);
    sink.add(row);
  }

  // False at their end.
  bool take_requests(int requests) {
    std::array<char, 4096> bytes;
    const ssize_t count = ::read(requests, bytes.data(), bytes.size());
    if (count > 0) marks_asked += count_marks ? count_marks({bytes.data(), static_cast<std::size_t>(count)}) : count;
    return count > 0 || (count < 0 && (errno == EINTR || errno == EAGAIN));
  }

  // False if it is the end.
  bool take_news(const std::vector<pollfd>& descriptors) {
    if (descriptors[kBell].revents != 0) bell.clear();
    if (descriptors[kRequests].revents != 0 && !take_requests(descriptors[kRequests].fd)) return false;
    return std::ranges::none_of(std::span(descriptors).subspan(kFirstEnd), &pollfd::revents);
  }
};

Sampler::Sampler(const Plan& plan, Sink& sink, const Plugins& plugins) : state_(new State{sink, plan.interval}) {
  if (plan.pid != ::getpid()) state_->watched.emplace(plan.pid, plan.proc_root);
  state_->collectors.emplace(plan, plugins, std::bind_front(&State::note, state_.get()));
  sink.describe(state_->collectors->description());
  state_->is_described = true;
  for (const std::string& text : state_->early_notes) sink.note(text);
}

Sampler::~Sampler() = default;

void Sampler::run(int requests, const std::vector<int>& ends,
                  const std::function<std::int64_t(std::string_view)>& count_marks) {
  State& state = *state_;
  state.count_marks = count_marks;
  std::vector<pollfd> descriptors{{state.bell.descriptor(), POLLIN}, {requests, POLLIN}};
  if (state.watched) descriptors.push_back({state.watched->descriptor(), POLLIN});
  for (const int end : ends) descriptors.push_back({end, POLLIN});

  state.take_row(Occasion::kFirst);
  Deadlines deadlines(state.row.monotonic + in_seconds(state.interval), state.interval);
  for (bool goes_on = true; goes_on;) {
    const bool has_news = wait_until(deadlines.next(), descriptors);
    goes_on = (!has_news || state.take_news(descriptors)) && !state.is_stopped;
    // A late row meets the newest deadline. Those before it are missed, and never made up for.
    const std::int64_t passed = deadlines.pass(monotonic_now());
    if (passed > 0) {
      ++state.row.ticks;
      state.row.missed += passed - 1;
    }
    if (!goes_on) {
      state.take_row(Occasion::kLast);
    } else if (state.marks_asked > state.row.marks) {
      state.take_row(Occasion::kMark);
    } else if (passed > 0) {
      state.take_row(Occasion::kTick);
    }
  }
}

void Sampler::tell_reaped(std::chrono::microseconds cpu) { state_->reaped_cpu = cpu; }

void Sampler::mark() {
  ++state_->marks_asked;
  state_->bell.ring();
}

void Sampler::stop() {
  state_->is_stopped = true;
  state_->bell.ring();
}

}  // namespace gauger::profile
