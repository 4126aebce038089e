#pragma once

#include "model/snapshot.h"

namespace gauger::engine {

// Measures what this process takes of the machine. It goes by real time, whatever clock the engine has.
class OwnCost {
 public:
  OwnCost();

  // Sets the memory and the CPU figures.
  void measure(EngineStatus& status);

 private:
  struct Mark {
    std::chrono::steady_clock::time_point time;
    std::chrono::duration<double> cpu;
  };
  static Mark mark();

  // The share of a core is taken since the older.
  Mark older_;
  Mark newer_;
};

}  // namespace gauger::engine
