#include "devices/vendors.h"

#include "devices/amd.h"
#include "devices/dcmi.h"
#include "devices/library.h"
#include "devices/nvml.h"

namespace gauger::devices {
namespace {

auto from_library(std::vector<std::string> names, std::function<std::unique_ptr<Driver>(const Library&)> open) {
  return [names = std::move(names), open = std::move(open)](Survey& failure) -> std::unique_ptr<Driver> {
    const Library library(names);
    if (library) return open(library);
    if (library.defect().empty()) {
      failure.detail = names.front() + " was not found; if the driver is installed, add its folder to LD_LIBRARY_PATH";
    } else {
      failure.state = CollectorStatus::State::kFailing;
      failure.detail = library.defect() + "; check LD_LIBRARY_PATH, or install the driver again";
    }
    return nullptr;
  };
}

// Ascend's installer does not always tell the dynamic linker where it put the library.
std::vector<std::string> dcmi_places(const std::string& name) {
  if (name != Libraries{}.dcmi) return {name};
  return {name, "/usr/local/dcmi/" + name, "/usr/local/Ascend/driver/lib64/driver/" + name};
}

}  // namespace

std::vector<Vendor> vendors_in(const Libraries& libraries) {
  std::vector<Vendor> vendors;
  if (!libraries.nvml.empty()) vendors.push_back({"nvml", true, from_library({libraries.nvml}, nvml::open)});
  if (!libraries.dcmi.empty()) {
    const auto open = [root = libraries.sys_root](const Library& library) { return dcmi::open(library, root); };
    vendors.push_back({"dcmi", false, from_library(dcmi_places(libraries.dcmi), open)});
  }
  if (!libraries.sys_root.empty()) {
    vendors.push_back(
        {"amdgpu", true, [libraries](Survey&) { return amd::open(libraries.sys_root, libraries.proc_root); }});
  }
  return vendors;
}

}  // namespace gauger::devices
