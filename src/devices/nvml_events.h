#pragma once

#include "devices/nvml_context.h"
#include "devices/worker.h"

namespace gauger::devices::nvml {

// Waits for one GPU's XIDs and puts them on the context's queue. Each GPU has its own event set and thread, as one
// lost GPU can fail the wait for a whole set.
class XidListener {
 public:
  XidListener(std::shared_ptr<Context> context, Device gpu, std::string uuid);
  // The thread frees its set and ends when its wait next returns.
  ~XidListener();
  XidListener(const XidListener&) = delete;
  XidListener& operator=(const XidListener&) = delete;

  // Starts listening if it is not, unless it has failed lately.
  void tend(const Moment& now);
  // The GPU has been away, and its registration may have gone with it.
  void renew();

  bool listening() const;
  // It has registered or failed to, or is no longer worth waiting for.
  bool settled(Duration now) const;

 private:
  struct Post;

  std::shared_ptr<Post> post_;
  Worker worker_;
  std::optional<Duration> started_at_;
};

}  // namespace gauger::devices::nvml
