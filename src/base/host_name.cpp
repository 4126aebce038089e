#include "base/host_name.h"

#include <unistd.h>

#include <array>
#include <climits>

#include "base/text.h"

namespace gauger {

std::string short_host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  ::gethostname(name.data(), name.size() - 1);
  return std::string(split(name.data(), '.').front());
}

}  // namespace gauger
