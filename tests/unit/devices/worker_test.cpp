#include "devices/worker.h"

#include <gtest/gtest.h>

#include <csignal>
#include <future>

namespace gauger::devices {
namespace {

TEST(Worker, BlocksSignalsButThoseOfAFault) {
  const auto mask = std::make_shared<std::promise<sigset_t>>();
  auto answer = mask->get_future();
  Worker worker;
  worker.post([mask] {
    sigset_t blocked;
    ::pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
    mask->set_value(blocked);
  });
  const sigset_t blocked = answer.get();
  EXPECT_EQ(::sigismember(&blocked, SIGTERM), 1);
  EXPECT_EQ(::sigismember(&blocked, SIGSEGV), 0);
}

}  // namespace
}  // namespace gauger::devices
