#pragma once

#include <memory>
#include <string>

#include "model/sample.h"

namespace gauger::devices {

// What to hand to dlopen. An empty name leaves that vendor out.
struct Libraries {
  std::string nvml = "libnvidia-ml.so.1";
  std::string dcmi = "libdcmi.so";
};

// Reads every vendor's devices on threads of its own, so a driver call that hangs never blocks the caller.
// A stuck thread is neither joined nor replaced, and the destructor does not wait for it.
class Monitor {
 public:
  Monitor(const Libraries& libraries, const Clock& clock);
  ~Monitor();

  // Asks for new readings and waits for them, `patience` of real time at most. A device that has not answered keeps
  // its last readings and their `read_at`; one that is still busy with an earlier request is not waited for.
  Sample sample(Duration patience);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace gauger::devices
