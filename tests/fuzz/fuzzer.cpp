// One libFuzzer program for all targets. GAUGER_FUZZ_TARGET picks one; without it, they are listed.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "base/text.h"
#include "checks.h"
#include "targets.h"

namespace gauger::fuzz {
namespace {

struct Target {
  // Its seeds are in the folder of this name.
  std::string_view name;
  void (*run)(std::string_view input);
  // About a second's worth.
  int brief_runs;
};

constexpr auto kTargets = std::to_array<Target>({
    {"annotations", annotations, 300},
    {"cgroup_files", cgroup_files, 1000},
    {"cgroup_path", cgroup_path, 1500},
    {"counters_file", counters_file, 1500},
    {"csv", csv, 300},
    {"driver_files", driver_files, 1500},
    {"duration", duration, 2000},
    {"event_stream", event_stream, 500},
    {"gres_conf", gres_conf, 700},
    {"grpc_frame", grpc_frame, 1000},
    {"hami_devices", hami_devices, 2000},
    {"hami_region", hami_region, 1500},
    {"hostlist", hostlist, 1500},
    {"kubernetes_object", kubernetes_object, 300},
    {"node_files", node_files, 400},
    {"process_files", process_files, 2000},
    {"quantity", quantity, 4000},
    {"sacct", sacct, 400},
    {"samples_file", samples_file, 250},
    {"shipment", shipment, 200},
    {"slurm_output", slurm_output, 1500},
    {"snapshot", snapshot, 400},
    {"text", text, 400},
    {"timestamp", timestamp, 2000},
    {"url", url, 1500},
});

const Target& chosen_target() {
  static const Target& chosen = []() -> const Target& {
    const char* const name = std::getenv("GAUGER_FUZZ_TARGET");
    const auto* const found = std::ranges::find(kTargets, name != nullptr ? name : "", &Target::name);
    if (found != kTargets.end()) return *found;
    if (name != nullptr) std::cerr << "there is no target " << quote(name) << '\n';
    for (const Target& target : kTargets) std::cout << target.name << ' ' << target.brief_runs << '\n';
    std::exit(name != nullptr ? 2 : 0);
  }();
  return chosen;
}

}  // namespace
}  // namespace gauger::fuzz

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  gauger::fuzz::chosen_target();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gauger::fuzz;
  unless_refused([&] { chosen_target().run({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
