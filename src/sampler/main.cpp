#include <cstdlib>

#include "sampler/program.h"

int main(int count, char** words) {
  // Without waiting for a thread that is stuck in a driver or in a user's collector.
  std::_Exit(gauger::sampler::run({words + 1, words + count}));
}
