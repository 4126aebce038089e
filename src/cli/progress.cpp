#include "cli/progress.h"

#include <unistd.h>

#include <cstdio>

#include "base/log.h"
#include "views/figures.h"

namespace gauger::cli {
namespace {

constexpr Duration kQuietStart{1000};
constexpr Duration kBetweenRedraws{200};
constexpr Duration kBetweenLines{5000};
constexpr const char* kWipe = "\r\x1b[K";

}  // namespace

ProgressLine::ProgressLine()
    : on_terminal_(::isatty(STDERR_FILENO) != 0), due_(system_clock().uptime() + kQuietStart) {}

ProgressLine::~ProgressLine() {
  if (is_drawn_) std::fputs(kWipe, stderr);
}

void ProgressLine::show(const std::string& done, std::optional<double> fraction) {
  const Duration now = system_clock().uptime();
  if (now < due_) return;
  due_ = now + (on_terminal_ ? kBetweenRedraws : kBetweenLines);
  const std::string line = fraction ? done + " (" + views::percent(fraction) + ")" : done;
  if (on_terminal_) {
    std::fputs((kWipe + line).c_str(), stderr);
    is_drawn_ = true;
  } else {
    log_line(line);
  }
}

}  // namespace gauger::cli
