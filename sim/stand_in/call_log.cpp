#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "base/log.h"
#include "sim/stand_in/stand_in.h"

namespace gauger::sim {
namespace {

int open_log() {
  const char* file = std::getenv("GAUGER_CALL_LOG");
  if (file == nullptr || *file == '\0') return -1;
  const int descriptor = ::open(file, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (descriptor < 0) {
    log_line("cannot open GAUGER_CALL_LOG, so calls are not counted: " + std::generic_category().message(errno));
  }
  return descriptor;
}

}  // namespace

void log_call(const char* function) {
  // Never closed, as threads may still call when the program exits.
  static const int kLog = open_log();
  if (kLog < 0) return;
  const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
  ::dprintf(kLog, "%.6f %d %s\n", now.count(), ::gettid(), function);
}

}  // namespace gauger::sim
