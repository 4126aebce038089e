#pragma once

#include <functional>
#include <stop_token>

#include "engine/source.h"
#include "model/process_summary.h"

namespace gauger::engine {

using Listener = std::function<void(const Event&)>;

// A node that is being watched, in this process or by an agent. `snapshot` gives the newest and reads no driver.
// It is called from any thread, and throws an Error if its agent cannot be reached.
class Feed : public Source {
 public:
  // The stays on each device of the last process that had this PID, running or ended; none if it was never seen.
  virtual std::vector<ProcessSummary> process(int pid) = 0;

  // Calls `hear` on this thread with each event after the id `after`, in order, until `stop` is asked for. With 0 it
  // begins at the oldest that is kept. A listener that falls behind holds up nobody, and hears what it has missed.
  virtual void listen(EventId after, const Listener& hear, const std::stop_token& stop) = 0;
};

}  // namespace gauger::engine
