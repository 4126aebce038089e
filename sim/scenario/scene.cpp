#include "sim/scenario/scene.h"

namespace gauger::sim {
namespace {

// Above the kernel's largest, so a made-up PID is never a real one.
constexpr int kFirstMadeUpPid = 5'000'000;
constexpr int kGenerations = 500'000;
// Of one link, both ways together, at full load.
constexpr double kBusyNvlinkBytesPerSecond = 10e9;

std::optional<Life> life_of_copy(const Scene& scene, const Process& process, int copy) {
  const Device& device = scene.scenario->devices[process.place.device];
  if (process.place.slice && !device.slices[*process.place.slice].window.at(scene.time)) return std::nullopt;
  const Job* job = process.within_job ? &scene.scenario->jobs[*process.within_job] : nullptr;
  const auto run = job ? job->window.at(scene.time) : Occurrence{};
  const auto spell = run ? process.window.at(scene.time - run->from) : std::nullopt;
  if (!spell) return std::nullopt;

  Duration born = run->from + spell->from;
  std::int64_t generation = run->number + spell->number;
  if (process.lifetime) {
    // The copies take turns to be replaced.
    const Duration head_start = *process.lifetime * copy / process.copies;
    const auto replacements = (scene.time - born + head_start) / *process.lifetime;
    if (replacements > 0) born += replacements * *process.lifetime - head_start;
    generation += replacements;
  }
  const int made_up_pid =
      kFirstMadeUpPid + static_cast<int>(generation % kGenerations) * kMostProcesses + process.first_slot + copy;
  return Life{.process = &process,
              .pid = process.pid.value_or(made_up_pid),
              .born = born,
              .job = job ? std::to_string(job->id + run->number) : process.job,
              .load = process.load.at(scene.time - born),
              .memory_bytes = static_cast<std::uint64_t>(process.memory.at(scene.time - born))};
}

template <class Visit>
void each_life(const Scene& scene, const Device& device, const Slice* slice, Visit visit) {
  for (const std::size_t place : device.processes) {
    const Process& process = scene.scenario->processes[place];
    if (slice && (!process.place.slice || &device.slices[*process.place.slice] != slice)) continue;
    for (int copy = 0; copy < process.copies; ++copy) {
      if (auto life = life_of_copy(scene, process, copy)) visit(*life);
    }
  }
}

}  // namespace

std::vector<const Device*> Scene::devices(Vendor vendor) const {
  std::vector<const Device*> present;
  for (const Device& each : scenario->devices) {
    if (each.vendor == vendor && each.window.at(time)) present.push_back(&each);
  }
  return present;
}

const Device* Scene::device(std::string_view uuid) const {
  const auto found = std::ranges::find(scenario->devices, uuid, &Device::uuid);
  return found != scenario->devices.end() && found->window.at(time) ? &*found : nullptr;
}

std::vector<const Slice*> Scene::slices(const Device& device) const {
  std::vector<const Slice*> present;
  for (const Slice& slice : device.slices) {
    if (slice.window.at(time)) present.push_back(&slice);
  }
  return present;
}

std::vector<Life> Scene::lives(const Device& device, const Slice* slice) const {
  std::vector<Life> living;
  each_life(*this, device, slice, [&](Life& life) { living.push_back(std::move(life)); });
  return living;
}

std::optional<Life> Scene::life_of(int pid) const {
  if (pid < kFirstMadeUpPid || scenario->processes.empty()) return std::nullopt;
  const int slot = (pid - kFirstMadeUpPid) % kMostProcesses;
  const Process& process = *std::prev(std::ranges::upper_bound(scenario->processes, slot, {}, &Process::first_slot));
  if (slot >= process.first_slot + process.copies) return std::nullopt;
  auto life = life_of_copy(*this, process, slot - process.first_slot);
  return life && life->pid == pid ? life : std::nullopt;
}

double Scene::load(const Device& device, const Slice* slice) const {
  double sum = slice ? 0 : device.load.at(time);
  each_life(*this, device, slice, [&](const Life& life) {
    const auto& part = life.process->place.slice;
    sum += part && !slice ? life.load * device.slices[*part].units / device.units : life.load;
  });
  return std::min(sum, 1.0);
}

std::uint64_t Scene::memory_used(const Device& device, const Slice* slice) const {
  auto sum = static_cast<std::uint64_t>(slice ? 0 : device.memory_used.at(time));
  each_life(*this, device, slice, [&](const Life& life) { sum += life.memory_bytes; });
  return std::min(sum, slice ? slice->memory_bytes : device.memory_bytes - device.reserved_bytes);
}

double Scene::watts(const Device& device) const {
  return device.idle_watts + (device.busy_watts - device.idle_watts) * load(device, nullptr);
}

double Scene::celsius(const Device& device) const {
  return device.idle_celsius + (device.busy_celsius - device.idle_celsius) * load(device, nullptr);
}

Telemetry Scene::with_counters(const Device& device, Telemetry usual) const {
  for (const Counter& counter : device.counters) usual.*counter.reading = counter.curve.at(time);
  // An error is counted for life too.
  if (!device.counter(&Telemetry::ecc_single_lifetime)) usual.ecc_single_lifetime = usual.ecc_single_volatile;
  if (!device.counter(&Telemetry::ecc_double_lifetime)) usual.ecc_double_lifetime = usual.ecc_double_volatile;
  return usual;
}

double Scene::nvlink_bytes_per_second(const Device& device) const {
  if (const Curve* set = device.counter(&Telemetry::nvlink_bytes_per_second)) return set->at(time);
  if (device.gpu.nvlinks.empty() || !slices(device).empty()) return 0;
  return load(device, nullptr) * kBusyNvlinkBytesPerSecond * static_cast<double>(device.gpu.nvlinks.size());
}

bool Scene::aims_at(const Fault& fault, Vendor vendor, const Device* device, std::string_view call) const {
  return fault.vendor.value_or(vendor) == vendor && (!fault.device || &scenario->devices[*fault.device] == device) &&
         call.starts_with(fault.call);
}

const Fault* Scene::fault(Fault::Kind kind, Vendor vendor, const Device* device, std::string_view call) const {
  for (const Fault& each : scenario->faults) {
    if (each.kind == kind && aims_at(each, vendor, device, call) && each.window.at(time)) return &each;
  }
  return nullptr;
}

}  // namespace gauger::sim
