#include "owners/slurm_thread.h"

#include <condition_variable>
#include <thread>

namespace gauger::owners {
namespace {

// Enough for a poll that is under way to finish, so that no command is left behind as a rule.
constexpr Duration kPatienceAtExit{200};

class Poller final : public Scheduler {
 public:
  explicit Poller(std::unique_ptr<SlurmNode> node) : shared_(std::make_shared<Shared>()) {
    shared_->node = std::move(node);
    thread_ = std::thread([shared = shared_] { run(*shared); });
  }

  ~Poller() override {
    std::unique_lock lock(shared_->mutex);
    shared_->stopping = true;
    shared_->changed.notify_all();
    const bool idle = shared_->changed.wait_for(lock, kPatienceAtExit, [&] { return !shared_->polling; });
    lock.unlock();
    if (idle) {
      thread_.join();
    } else {
      thread_.detach();
    }
  }

  Schedule schedule(const std::vector<DeviceInfo>& devices, Duration patience) override {
    SlurmNode& node = *shared_->node;
    node.look_at_cgroups();
    if (node.has_news()) {
      std::unique_lock lock(shared_->mutex);
      shared_->changed.notify_all();
      shared_->changed.wait_for(lock, patience, [&] { return !node.has_news(); });
    }
    return node.schedule(devices);
  }

 private:
  struct Shared {
    std::unique_ptr<SlurmNode> node;
    std::mutex mutex;
    std::condition_variable changed;
    bool polling = false;
    bool stopping = false;
  };

  static void run(Shared& shared) {
    std::unique_lock lock(shared.mutex);
    while (!shared.stopping) {
      shared.polling = true;
      lock.unlock();
      const Duration pause = shared.node->poll();
      lock.lock();
      shared.polling = false;
      shared.changed.notify_all();
      shared.changed.wait_for(lock, pause, [&] { return shared.stopping || shared.node->has_news(); });
    }
  }

  std::shared_ptr<Shared> shared_;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<Scheduler> poll_in_background(std::unique_ptr<SlurmNode> node) {
  return std::make_unique<Poller>(std::move(node));
}

}  // namespace gauger::owners
