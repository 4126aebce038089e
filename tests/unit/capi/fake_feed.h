#pragma once

#include <gtest/gtest.h>

#include <condition_variable>
#include <mutex>

#include "capi/open_feed.h"
#include "gauger/gauger.h"

namespace gauger::capi {

// The node behind every session that a test opens: this program defines open_feed.
class FakeNode : public testing::Test {
 public:
  FakeNode();
  ~FakeNode() override;

  gauger_session* open();
  void raise(Condition condition, std::int64_t value);
  void add(Event event);
  // Its feeds throw from now on.
  void go_away();
  // Both are under the lock. The wait ends a test that has already failed.
  void change(const std::function<void()>& action);
  bool comes_true(const std::function<bool()>& condition);

  std::mutex mutex;
  std::condition_variable_any changed;
  Snapshot snapshot;
  std::vector<ProcessSummary> stays;
  std::vector<Event> events;
  bool gone = false;
  int feeds = 0;
  Opening opening;
  std::function<void()> on_open;
};

}  // namespace gauger::capi
