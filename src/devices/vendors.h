#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "devices/driver.h"
#include "devices/monitor.h"

namespace gauger::devices {

struct Vendor {
  // The collector's name.
  std::string name;
  // Each device gets a thread of its own if so. Otherwise one thread makes all of the vendor's calls.
  bool thread_safe = false;
  // Called on the vendor's thread, and again later if it gives null, which it explains in `failure`.
  std::function<std::unique_ptr<Driver>(Survey& failure)> open;
};

std::vector<Vendor> vendors_in(const Libraries& libraries);

}  // namespace gauger::devices
