#include "census_rig.h"

#include <grp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "base/error.h"
#include "profile/census_files.h"

namespace gauger::profile::rig {
namespace {

// A puppet's ends of its pipes.
int cues = -1;
int answers = -1;
int life = -1;

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw system_failure("cannot make a pipe");
    out = Descriptor(ends[0]);
    in = Descriptor(ends[1]);
  }
  Descriptor out;
  Descriptor in;
};

void send(int pipe, double message) {
  if (::write(pipe, &message, sizeof message) != sizeof message) throw system_failure("cannot give a cue");
}

double receive(int pipe) {
  double message = 0;
  if (::read(pipe, &message, sizeof message) != sizeof message) throw Error("the other side has ended");
  return message;
}

double seconds_of(timeval time) { return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6; }

// Opened each time, as a test may have moved to a PID namespace, which has another.
census::Proc proc() { return {"/proc", 0}; }

}  // namespace

Puppet::Puppet(const Action& script, const Action& prepare) {
  Pipe cue_pipe;
  Pipe answer_pipe;
  Pipe life_pipe;
  pid_ = start([&] {
    cue_pipe.in = {};
    life_pipe.in = {};
    cues = cue_pipe.out.get();
    answers = answer_pipe.in.get();
    life = life_pipe.out.get();
    prepare();
    hold();
    script();
  });
  cues_ = std::move(cue_pipe.in);
  answers_ = std::move(answer_pipe.out);
  life_ = std::move(life_pipe.in);
  answer_pipe.in = {};
  receive(answers_.get());
  await_sleep(pid_);
  cpu_at_start_ = cpu_of(pid_);
}

Puppet::~Puppet() {
  if (is_reaped_) return;
  ::kill(pid_, SIGKILL);
  await(pid_);
}

void Puppet::cue() { send(cues_.get(), 0); }

double Puppet::go() {
  cue();
  const double message = receive(answers_.get());
  await_sleep(pid_);
  return message;
}

void Puppet::finish() {
  cue();
  await_zombie(pid_);
}

double Puppet::reap() {
  rusage usage{};
  is_reaped_ = ::wait4(pid_, nullptr, 0, &usage) == pid_;
  return seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime) - cpu_at_start_;
}

void hold(double message) {
  send(answers, message);
  receive(cues);
}

void linger() {
  receive(life);
  ::_exit(0);
}

int start(const Action& child) {
  const int pid = ::fork();
  if (pid < 0) throw system_failure("cannot fork");
  if (pid > 0) return pid;
  try {
    child();
  } catch (const std::exception&) {
    ::_exit(1);
  }
  ::_exit(0);
}

void await(int pid) { ::waitpid(pid, nullptr, 0); }

void await_zombie(int pid) {
  siginfo_t end{};
  ::waitid(P_PID, static_cast<id_t>(pid), &end, WEXITED | WNOWAIT);
}

void burn(double seconds) {
  for (const double until = cpu_of(::getpid()) + seconds; cpu_of(::getpid()) < until;) {
  }
}

void write_to_disk(double bytes) {
  const Descriptor file(::open("/var/tmp", O_TMPFILE | O_WRONLY, 0600));
  const std::string block(static_cast<std::size_t>(bytes), 'x');
  if (::write(file.get(), block.data(), block.size()) < 0) throw system_failure("cannot write in /var/tmp");
}

void touch_memory(double bytes) {
  const auto size = static_cast<std::size_t>(bytes);
  std::memset(::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, size);
}

void run_program_with(std::vector<std::string> environment) {
  std::vector<char*> entries(environment.size() + 1);
  std::ranges::transform(environment, entries.begin(), [](std::string& entry) { return entry.data(); });
  // `cat` ends with the puppet.
  ::dup2(life, STDIN_FILENO);
  ::execle("/bin/cat", "cat", nullptr, entries.data());
  ::_exit(1);
}

void await_program(int pid) {
  wait_until([&] { return proc().family(pid).value().name == "cat"; });
  await_sleep(pid);
}

::testing::AssertionResult is_about(double seconds, double burned) {
  // What the processes take to start and end, which ASan's memory makes several times as much.
#ifdef GAUGER_SANITIZED
  constexpr double kOverhead = 0.2;
#else
  constexpr double kOverhead = 0.045;
#endif
  return ::testing::AssertionResult(seconds > burned - kRounding && seconds < burned + kOverhead) << seconds << " s";
}

double cpu_of(int pid) { return std::chrono::duration<double>(census::cpu_time_of(pid).value()).count(); }

void wait_until(const std::function<bool()>& condition) {
  for (const double deadline = monotonic_now() + 60; !condition();) {
    if (monotonic_now() > deadline) throw Error("waited in vain");
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
}

void await_sleep(int pid) {
  wait_until([&] {
    const auto before = census::cpu_time_of(pid);
    const std::string stat = proc().read(pid, "stat").value_or(") Z");
    const char state = stat.at(stat.rfind(')') + 2);
    // The state is set a moment before it leaves the CPU.
    const bool has_left = !proc().read(pid, "syscall").value_or("").starts_with("running");
    return ((state == 'S' && has_left) || state == 'Z') && census::cpu_time_of(pid) == before;
  });
}

bool counts_written_bytes() {
  const auto written = [] { return host::parse_io(read_file("/proc/self/io", 4096)).value().counts[1]; };
  const auto before = written();
  write_to_disk(4096);
  return written() > before;
}

void apart(const Action& body) {
  std::fflush(nullptr);
  const int pid = start([&] {
    EXPECT_NO_THROW(body());
    std::fflush(nullptr);
    ::_exit(::testing::Test::HasFailure() ? 1 : 0);
  });
  int status = 0;
  ::waitpid(pid, &status, 0);
  EXPECT_EQ(status, 0);
}

unsigned unused_uid() { return 3'000'000 + static_cast<unsigned>(::getpid()); }

void become(unsigned uid) {
  if (::setgroups(0, nullptr) != 0 || ::setgid(uid) != 0 || ::setuid(uid) != 0)
    throw system_failure("cannot change user");
  ::prctl(PR_SET_DUMPABLE, 1);
}

void without_root(const Action& body) {
  apart([&] {
    if (::geteuid() == 0) become(unused_uid());
    body();
  });
}

Watch::Watch(const Plan& plan)
    : census_(open_census(plan, [this](const std::string& note) { notes_ += note + '\n'; })) {
  census_->describe(description_);
  mark();
}

Watch& Watch::tell_reaped(double seconds) {
  reaped_cpu_ = std::chrono::floor<std::chrono::microseconds>(std::chrono::duration<double>(seconds));
  return *this;
}

Watch& Watch::tick(double seconds, bool is_mark) {
  now_ += seconds;
  std::vector<double> values(description_.columns.size(), kUnknown);
  census_->read({now_, is_mark, reaped_cpu_}, values);
  for (std::size_t each = 0; each < values.size(); ++each) {
    const Column& column = description_.columns[each];
    const double before = std::exchange(values_[column.name], values[each]);
    EXPECT_FALSE(column.kind == Column::Kind::kCounter && values[each] < before) << column.name;
  }
  return *this;
}

}  // namespace gauger::profile::rig
