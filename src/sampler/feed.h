#pragma once

#include <memory>

#include "base/subprocess.h"
#include "sampler/flags.h"
#include "sampler/live_profile.h"

namespace gauger::sampler {

// What runs a monitor's samplers. Destroying it takes their last rows and ends them.
class Feed {
 public:
  virtual ~Feed() = default;
  // Called once, when the samplers have described themselves or had their time.
  virtual void prepare() {}
  // Asks each sampler for a row. Gives the `marks` that an answer will have, or nothing if none will come. For one
  // thread at a time.
  virtual std::optional<std::int64_t> request() = 0;
};

// A sampler's command line, in two parts.
struct Launch {
  Invocation program;
  Flags flags;
};

// Each starts its samplers, or throws an Error.
std::unique_ptr<Feed> open_thread_feed(const profile::Plan& plan, LiveProfile& profile);
std::unique_ptr<Feed> open_child_feed(const Launch& launch, LiveProfile& profile);
struct Allocation;
std::unique_ptr<Feed> open_slurm_feed(const Launch& launch, const Allocation& allocation, LiveProfile& profile);

}  // namespace gauger::sampler
