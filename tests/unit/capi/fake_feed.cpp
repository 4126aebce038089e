#include "fake_feed.h"

#include "base/error.h"

namespace gauger::capi {
namespace {

FakeNode* node = nullptr;

class FakeFeed final : public engine::Feed {
 public:
  FakeFeed() {
    node->change([] { ++node->feeds; });
  }
  ~FakeFeed() override {
    node->change([] { --node->feeds; });
  }

  std::shared_ptr<const Snapshot> snapshot() override {
    const std::lock_guard lock(node->mutex);
    if (node->gone) throw Error("the agent has gone");
    node->snapshot.engine.last_event = std::ssize(node->events);
    return std::make_shared<Snapshot>(node->snapshot);
  }

  std::vector<ProcessSummary> process(int pid) override {
    auto stays = node->stays;
    std::erase_if(stays, [&](const ProcessSummary& stay) { return stay.pid != pid; });
    return stays;
  }

  void listen(EventId after, const engine::Listener& hear, const std::stop_token& stop) override {
    while (true) {
      std::unique_lock lock(node->mutex);
      node->changed.wait(lock, stop, [&] { return node->gone || std::ssize(node->events) > after; });
      if (stop.stop_requested()) return;
      if (node->gone) throw Error("the agent has gone");
      const Event event = node->events.at(after++);
      lock.unlock();
      hear(event);
    }
  }
};

}  // namespace

std::unique_ptr<engine::Feed> open_feed(const Opening& opening) {
  node->opening = opening;
  if (node->on_open) node->on_open();
  return std::make_unique<FakeFeed>();
}

FakeNode::FakeNode() { node = this; }

FakeNode::~FakeNode() {
  EXPECT_TRUE(comes_true([&] { return feeds == 0; }));
}

gauger_session* FakeNode::open() {
  gauger_session* session = nullptr;
  EXPECT_EQ(gauger_open(nullptr, &session), GAUGER_OK) << gauger_last_error();
  return session;
}

void FakeNode::raise(Condition condition, std::int64_t value) {
  add({.kind = std::string(kViolationEvent), .device_uuid = "A", .violation = Violation{condition, value}});
}

void FakeNode::add(Event event) {
  change([&] {
    event.id = std::ssize(events) + 1;
    events.push_back(std::move(event));
  });
}

void FakeNode::go_away() {
  change([&] { gone = true; });
}

void FakeNode::change(const std::function<void()>& action) {
  const std::lock_guard lock(mutex);
  action();
  changed.notify_all();
}

bool FakeNode::comes_true(const std::function<bool()>& condition) {
  std::unique_lock lock(mutex);
  return changed.wait_for(lock, std::chrono::minutes{1}, condition);
}

}  // namespace gauger::capi
