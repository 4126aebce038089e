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
    {"annotations", annotations, 500},
    {"cgroup_files", cgroup_files, 500},
    {"cgroup_path", cgroup_path, 500},
    {"counters_file", counters_file, 500},
    {"csv", csv, 500},
    {"driver_files", driver_files, 500},
    {"duration", duration, 500},
    {"event_stream", event_stream, 500},
    {"gres_conf", gres_conf, 500},
    {"grpc_frame", grpc_frame, 500},
    {"hami_devices", hami_devices, 500},
    {"hami_region", hami_region, 500},
    {"hostlist", hostlist, 500},
    {"kubernetes_object", kubernetes_object, 500},
    {"node_files", node_files, 500},
    {"process_files", process_files, 500},
    {"quantity", quantity, 500},
    {"sacct", sacct, 500},
    {"samples_file", samples_file, 500},
    {"shipment", shipment, 500},
    {"slurm_output", slurm_output, 500},
    {"snapshot", snapshot, 500},
    {"text", text, 500},
    {"timestamp", timestamp, 500},
    {"url", url, 500},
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
