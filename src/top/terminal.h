#pragma once

#include "top/line.h"
#include "top/view.h"

namespace gauger::top {

// Throws an Error unless standard input and output are a terminal.
void require_terminal();

// The whole screen, through ncurses. It is given back as it was at the end, on Ctrl-Z, and on a fatal signal.
// A process has one.
class Terminal {
 public:
  // Throws an Error if TERM is unknown, or cannot move its cursor.
  Terminal();
  ~Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;

  Size size() const;
  void paint(const Lines& lines) const;
  // Returns at a key, a change of size or `wake`. Nothing if the terminal is gone or a signal asks us to end.
  std::optional<std::vector<Key>> wait(Duration at_most);
  // Called from any thread.
  static void wake();

 private:
  bool has_colour_ = false;
};

}  // namespace gauger::top
