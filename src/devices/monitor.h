#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "model/sample.h"

namespace gauger::devices {

// What to hand to dlopen, and where else to read. An empty name leaves that source out.
struct Libraries {
  std::string nvml = "libnvidia-ml.so.1";
  std::string dcmi = "libdcmi.so";
  // AMD's devices are read from files, with no library.
  std::filesystem::path sys_root;
  std::filesystem::path proc_root;
  // /dev/kmsg, or a file in its format.
  std::filesystem::path kernel_log;
};

class KernelLog;
class XidMerger;

// Reads every vendor's devices on threads of its own, so a driver call that hangs never blocks the caller.
// A stuck thread is neither joined nor replaced, and the destructor does not wait for it.
class Monitor {
 public:
  Monitor(const Libraries& libraries, const Clock& clock);
  ~Monitor();

  // Asks for new readings and waits for them, `patience` of real time at most. A device that has not answered keeps
  // its last readings and their `read_at`; one that is still busy with an earlier request is not waited for.
  // Called from one thread at a time.
  Sample sample(Duration patience);

 private:
  struct State;
  std::shared_ptr<State> state_;
  std::unique_ptr<KernelLog> kernel_log_;
  std::unique_ptr<XidMerger> xids_;
};

}  // namespace gauger::devices
