#include "sampler/program.h"

namespace gauger::sampler {

int run(const std::vector<std::string>& /*words*/, const profile::Plugins& /*plugins*/) { return 1; }

}  // namespace gauger::sampler
