#include "sampler/monitor.h"

#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "base/file.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace gauger::sampler {
namespace {

using profile::monotonic_now;
using profile::Recording;
using Notes = std::vector<std::string>;

MonitorOptions options_for(MonitorKind kind, Duration interval = profile::kLongestInterval) {
  return {.kind = kind,
          .plan = {.pid = ::getpid(), .interval = interval, .collectors = {{"cpu"}, {"memory"}}},
          .sampler = GAUGER_SAMPLER};
}

Recording copy_of(const Monitor& monitor) {
  Recording copy;
  monitor.read([&](const profile::Profile& nodes) { copy = nodes.at(0); });
  return copy;
}

int sampler_of(const Monitor& monitor) { return copy_of(monitor).description().sampler_pid; }

// The limit only ends a test that has already failed.
bool comes_true(const std::function<bool()>& condition) {
  for (int looks = 0; looks < 6000; ++looks) {
    if (condition()) return true;
    std::this_thread::sleep_for(Duration{5});
  }
  return false;
}

int status_of(int pid) {
  int status = -1;
  if (!comes_true([&] { return ::waitpid(pid, &status, WNOHANG) != 0; })) ::kill(pid, SIGKILL);
  return status;
}

// Not even as a zombie.
bool is_gone(int pid) { return ::kill(pid, 0) != 0; }

int start_sleeper() {
  const int pid = ::fork();
  if (pid == 0) {
    ::sleep(60);
    ::_exit(0);
  }
  return pid;
}

class EachMonitor : public testing::TestWithParam<MonitorKind> {};
INSTANTIATE_TEST_SUITE_P(Local, EachMonitor, testing::Values(MonitorKind::kThread, MonitorKind::kNativeChild));

TEST_P(EachMonitor, AMarkIsARowOfItsOwnAndStopTakesTheLast) {
  Monitor monitor(options_for(GetParam()));
  EXPECT_EQ(copy_of(monitor).rows().size(), 1);
  for (std::size_t marks = 1; marks <= 20; ++marks) {
    const double before = monotonic_now();
    const double marked = monitor.mark();
    const auto rows = copy_of(monitor).rows();
    ASSERT_EQ(rows.size(), 1 + marks);
    EXPECT_EQ(rows.back().monotonic, marked);
    EXPECT_GE(marked, before);
  }
  EXPECT_TRUE(monitor.is_running());
  const double before = monotonic_now();
  monitor.stop();
  monitor.stop();
  EXPECT_FALSE(monitor.is_running());
  EXPECT_GE(copy_of(monitor).rows().back().monotonic, before);
  EXPECT_GT(monitor.mark(), copy_of(monitor).rows().back().monotonic);
  EXPECT_EQ(copy_of(monitor).notes(), Notes{});
}

TEST_P(EachMonitor, ManyThreadsMarkWhileOneReads) {
  Monitor monitor(options_for(GetParam()));
  monitor.read([&](const profile::Profile& nodes) {
    std::array<std::jthread, 4> threads;
    for (auto& thread : threads) {
      thread = std::jthread([&] {
        for (int marks = 0; marks < 50; ++marks) monitor.mark();
      });
    }
    for (auto& thread : threads) thread.join();
    EXPECT_EQ(nodes[0].rows().size(), 1);
  });
  EXPECT_EQ(copy_of(monitor).rows().back().marks, 200);
  EXPECT_EQ(copy_of(monitor).notes(), Notes{});
}

TEST_P(EachMonitor, AForkNeitherAsksNorEndsNorHangs) {
  std::optional<Monitor> monitor(options_for(GetParam(), Duration{10}));
  const std::jthread reader([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) monitor->read([](const auto&) { std::this_thread::sleep_for(Duration{1}); });
  });
  for (int forks = 0; forks < 20; ++forks) {
    const int fork = ::fork();
    if (fork == 0) {
      monitor->mark();
      monitor->stop();
      bool is_right = !monitor->is_running();
      monitor->read([&](const profile::Profile& nodes) { is_right &= !nodes[0].rows().empty(); });
      monitor.reset();
      ::_exit(is_right ? 0 : 1);
    }
    ASSERT_EQ(status_of(fork), 0);
  }
  EXPECT_TRUE(monitor->is_running());
}

TEST_P(EachMonitor, ItEndsQuietlyWithTheWatchedProcess) {
  auto options = options_for(GetParam(), Duration{20});
  options.plan.pid = start_sleeper();
  const Monitor monitor(options);
  ::kill(options.plan.pid, SIGKILL);
  EXPECT_TRUE(comes_true([&] { return !monitor.is_running(); }));
  EXPECT_EQ(copy_of(monitor).notes(), Notes{});

  status_of(options.plan.pid);
  const std::string in_thread = test::error_of([&] { Monitor({.kind = MonitorKind::kThread, .plan = options.plan}); });
  EXPECT_NE(in_thread.find(std::to_string(options.plan.pid)), std::string::npos);
  EXPECT_EQ(test::error_of([&] { Monitor{options}; }), in_thread);
}

TEST_P(EachMonitor, APythonCollectorIsLeftOutWithANote) {
  auto options = options_for(GetParam());
  options.plan.collectors.push_back({.name = "queue", .python = "lab:Queue"});
  const Recording node = copy_of(Monitor(options));
  EXPECT_EQ(node.description().own_collectors, Notes{});
  EXPECT_EQ(node.notes(), Notes{"the collector 'queue' is left out: it is in Python, which the monitor " +
                                std::string(to_string(GetParam())) + " does not run; use subprocess_python"});
}

TEST_P(EachMonitor, ItsThreadsTakeNoSignal) {
  const Monitor monitor(options_for(GetParam()));
  sigset_t one;
  ::sigemptyset(&one);
  ::sigaddset(&one, SIGUSR1);
  ::pthread_sigmask(SIG_BLOCK, &one, nullptr);
  ::kill(::getpid(), SIGUSR1);
  EXPECT_EQ(::sigwaitinfo(&one, nullptr), SIGUSR1);
  ::pthread_sigmask(SIG_UNBLOCK, &one, nullptr);
}

TEST(MonitorChild, IsInASessionOfItsOwnAndInNoFigure) {
  Monitor other(options_for(MonitorKind::kDefault));
  Monitor monitor(options_for(MonitorKind::kDefault));
  EXPECT_EQ(monitor.kind(), MonitorKind::kNativeChild);
  const Recording node = copy_of(monitor);
  const auto& columns = node.description().columns;
  const auto count = std::ranges::find(columns, "process.count", &profile::Column::name) - columns.begin();
  EXPECT_EQ(node.rows()[0].values.at(count), 1);
  const int sampler = sampler_of(monitor);
  EXPECT_EQ(::getsid(sampler), sampler);
  monitor.stop();
  EXPECT_TRUE(is_gone(sampler));
}

TEST(MonitorChild, HoldsNoDescriptorOfOurs) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe2(ends.data(), O_NONBLOCK), 0);
  const Descriptor reading{ends[0]};
  const Monitor monitor(options_for(MonitorKind::kNativeChild));
  ::close(ends[1]);
  char byte = 0;
  EXPECT_EQ(::read(reading.get(), &byte, 1), 0);
}

TEST(MonitorChild, OneThatIsKilledLeavesANoteAndNoZombie) {
  for (const auto& [number, how] : {std::pair{SIGKILL, "was killed by signal 9"}, {SIGTERM, "ended"}}) {
    Monitor monitor(options_for(MonitorKind::kNativeChild));
    const int sampler = sampler_of(monitor);
    ::kill(sampler, number);
    EXPECT_TRUE(comes_true([&] { return monitor.mark() > 0 && !monitor.is_running(); }));
    EXPECT_TRUE(is_gone(sampler));
    EXPECT_EQ(copy_of(monitor).notes(),
              Notes{"the sampler " + std::string(how) + ", so the time after its last row is missing"});
  }
}

TEST(MonitorChild, OneThatIsFrozenIsWaitedForOnceAndThenKilled) {
  Monitor monitor(options_for(MonitorKind::kNativeChild));
  const int sampler = sampler_of(monitor);
  ::kill(sampler, SIGSTOP);
  ::waitpid(sampler, nullptr, WUNTRACED);
  // More than its input holds.
  for (int marks = 0; marks < 5000; ++marks) monitor.mark();
  monitor.stop();
  EXPECT_TRUE(is_gone(sampler));
  EXPECT_EQ(copy_of(monitor).notes().at(0),
            "a sampler did not answer within 2s, so a span may start or end between its rows");
}

TEST(MonitorChild, TheHostMayIgnoreSigchldOrReapEverything) {
  const auto tells_of_an_end = [](const Monitor& monitor) {
    return std::ranges::any_of(copy_of(monitor).notes(),
                               [](const auto& note) { return note.starts_with("the sampler"); });
  };
  for (const auto handler : {SIG_IGN, +[](int) { ::waitpid(-1, nullptr, WNOHANG); }}) {
    const auto before = std::signal(SIGCHLD, handler);
    Monitor stopped(options_for(MonitorKind::kNativeChild));
    stopped.stop();
    EXPECT_EQ(copy_of(stopped).rows().size(), 2);
    EXPECT_FALSE(tells_of_an_end(stopped));

    const Monitor killed(options_for(MonitorKind::kNativeChild));
    ::kill(sampler_of(killed), SIGKILL);
    EXPECT_TRUE(comes_true([&] { return !killed.is_running(); }));
    EXPECT_TRUE(tells_of_an_end(killed));
    std::signal(SIGCHLD, before);
  }
}

TEST(MonitorChild, EndsWhenItsHostIsKilledThoughAForkLivesOn) {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe2(ends.data(), O_CLOEXEC), 0);
  const Descriptor reading{ends[0]};
  // It watches us, who go on.
  const auto options = options_for(MonitorKind::kNativeChild);
  const int host = ::fork();
  if (host == 0) {
    const Monitor monitor(options);
    const std::array pids{sampler_of(monitor), start_sleeper()};
    if (::write(ends[1], pids.data(), sizeof pids) > 0) ::raise(SIGKILL);
  }
  ::close(ends[1]);
  std::array<int, 2> pids{};
  ASSERT_EQ(::read(reading.get(), pids.data(), sizeof pids), sizeof pids);
  EXPECT_EQ(status_of(host), SIGKILL);
  EXPECT_NE(status_of(pids[0]), -1);
  ::kill(pids[1], SIGKILL);
  EXPECT_EQ(status_of(pids[1]), SIGKILL);
  ::prctl(PR_SET_CHILD_SUBREAPER, 0);
}

MonitorOptions options_with_script(const test::Scratch& scratch, const std::string& script) {
  auto options = options_for(MonitorKind::kNativeChild);
  options.sampler = scratch.write("sampler", "#!/bin/sh\n" + script);
  std::filesystem::permissions(options.sampler, std::filesystem::perms::owner_all);
  return options;
}

TEST(MonitorChild, AFailureToStartIsOneLine) {
  const test::Scratch scratch;
  const auto failure_of = [&](const std::string& script) {
    return test::error_of([&] { Monitor{options_with_script(scratch, script)}; });
  };
  EXPECT_EQ(failure_of(R"(printf 'Traceback\n  line 1\nImportError: \033no\n\n' >&2; exit 1)"), "ImportError: \\x1bno");
  EXPECT_EQ(failure_of("printf 'no line end' >&2; exit 1"), "no line end");
  EXPECT_EQ(failure_of("exit 3"), "the sampler ended with status 3 before its first row");
  EXPECT_EQ(failure_of(R"(printf 'gauger-samples\t2\nready\n')"),
            "these samples are in format 2, and this gauger reads format 1; upgrade gauger");
  EXPECT_EQ(test::error_of([] { Monitor({.plan = {.pid = 1}, .sampler = "/none/sampler"}); }),
            "cannot run /none/sampler: No such file or directory");
}

TEST(MonitorChild, WhatElseItPrintsCostsNoRow) {
  const test::Scratch scratch;
  Monitor monitor(options_with_script(scratch, R"(
    head -c 9000000 /dev/zero >&2
    printf 'Welcome!\ngauger-samples\t1\nready\nrow\t1\t1\t0\t0\t0\n'
    read -r _
    printf 'Got 3\nrow\t2\t2\t0\t0\t1\n')"));
  EXPECT_EQ(monitor.mark(), 2);
  EXPECT_TRUE(copy_of(monitor).notes().at(0).starts_with("a line from the sampler was passed over: 'Got 3'"));
}

TEST(MonitorNames, AreJumpers) {
  for (const char* name : {"default", "thread", "subprocess_python", "native_c", "slurm_multinode"}) {
    EXPECT_EQ(to_string(monitor_named(name)), name);
  }
  EXPECT_EQ(monitor_named("native_c"), MonitorKind::kNativeChild);
  EXPECT_EQ(test::error_of([] { monitor_named("c"); }),
            "'c' is not a monitor; choose from default, thread, subprocess_python, native_c, slurm_multinode");
}

}  // namespace
}  // namespace gauger::sampler
