#include "devices/nvml_processes.h"

#include <algorithm>
#include <map>

namespace gauger::devices::nvml {
namespace {

constexpr unsigned kFirstCapacity = 64;
constexpr unsigned kMostEntries = 65'536;
constexpr int kMostAttempts = 5;
// The driver samples at least once a second, so this holds a sample of every process that is at work.
constexpr Duration kUtilizationWindow = std::chrono::seconds{2};

struct Entry {
  ProcessReading reading;
  bool mps_client = false;
};

using Entries = std::map<unsigned, Entry>;

// Calls `fill(count)`, which makes room for `count` entries and asks the driver, until the list fits. A list can grow
// between two calls, hence the slack. On success `count` is its length.
template <class Fill>
int fetch(unsigned& count, Fill fill) {
  for (int attempt = 0; attempt < kMostAttempts && count <= kMostEntries; ++attempt) {
    const unsigned capacity = count;
    const int code = fill(count);
    if (code == kSuccess && count <= capacity) return code;
    if (code != kSuccess && code != kInsufficientSize) return code;
    count = 2 * std::min(std::max(count, capacity), kMostEntries);
  }
  return kInsufficientSize;
}

template <class Info>
int merge_version(Visit& visit, const Function<Device, unsigned*, Info*>& function, std::size_t stride, Device device,
                  bool mps, Entries& entries) {
  if (!function) return kFunctionNotFound;
  std::vector<char> buffer;
  unsigned count = kFirstCapacity;
  const int code = fetch(count, [&](unsigned& capacity) {
    // Room for the longest layout, so that a driver which we have misjudged still writes within bounds.
    buffer.assign(capacity * kEarlyR535ProcessInfoSize, 0);
    return visit.ask(function, device, &capacity, reinterpret_cast<Info*>(buffer.data()));
  });
  for (unsigned i = 0; code == kSuccess && i < count; ++i) {
    ProcessInfoV1 info{};
    std::memcpy(&info, &buffer[i * stride], sizeof info);
    Entry& entry = entries[info.pid];
    entry.reading.pid = static_cast<int>(info.pid);
    entry.mps_client = entry.mps_client || mps;
    // Each list gives the process's whole memory.
    if (info.used_gpu_memory != kValueNotAvailable) {
      entry.reading.memory_bytes =
          std::max<std::uint64_t>(entry.reading.memory_bytes.value_or(0), info.used_gpu_memory);
    }
  }
  return code;
}

int merge_list(Visit& visit, const ProcessList& list, Device device, Entries& entries) {
  const Api& api = visit.api();
  const bool mps = &list == &api.mps;
  const std::size_t stride = api.early_r535 ? kEarlyR535ProcessInfoSize : sizeof(ProcessInfo);
  int code = merge_version(visit, list.v3, stride, device, mps, entries);
  if (is_unavailable(code)) code = merge_version(visit, list.v2, sizeof(ProcessInfo), device, mps, entries);
  if (is_unavailable(code)) code = merge_version(visit, list.v1, sizeof(ProcessInfoV1), device, mps, entries);
  return code;
}

std::optional<Entries> list_processes(Visit& visit, Device device) {
  const Api& api = visit.api();
  Entries entries;
  if (!visit.ok(merge_list(visit, api.compute, device, entries))) return std::nullopt;
  for (const ProcessList* list : {&api.graphics, &api.mps}) {
    const int code = merge_list(visit, *list, device, entries);
    if (!visit.ok(code) && !is_unavailable(code) && code != kNoPermission) return std::nullopt;
  }
  return entries;
}

int fetch_utilization(Visit& visit, Device gpu, std::vector<ProcessUtilizationSample>& samples) {
  const std::chrono::microseconds since = (visit.now().wall - kUtilizationWindow).time_since_epoch();
  const auto ask = [&](ProcessUtilizationSample* buffer, unsigned& count) {
    return visit.ask(visit.api().process_utilization, gpu, buffer, &count, std::max<std::int64_t>(since.count(), 0));
  };
  unsigned count = 0;
  int code = ask(nullptr, count);
  if ((code != kSuccess && code != kInsufficientSize) || count == 0) return code;
  count = std::min(count, kMostEntries) + kFirstCapacity;
  code = fetch(count, [&](unsigned& capacity) {
    samples.assign(capacity, {});
    return ask(samples.data(), capacity);
  });
  samples.resize(code == kSuccess ? count : 0);
  return code;
}

void add_utilization(Visit& visit, Device gpu, Entries& entries) {
  std::vector<ProcessUtilizationSample> samples;
  const int code = fetch_utilization(visit, gpu, samples);
  if (!visit.ok(code) && code != kNotFound) return;
  for (auto& [pid, entry] : entries) {
    // An idle process has no sample. Nor may a busy MPS client, whose work is charged to the server.
    if (!entry.mps_client) entry.reading.utilization_ratio = entry.reading.memory_busy_ratio = 0;
  }
  std::ranges::sort(samples, {}, &ProcessUtilizationSample::time_stamp);
  for (const auto& sample : samples) {
    const auto found = entries.find(sample.pid);
    if (found == entries.end()) continue;
    found->second.reading.utilization_ratio = ratio_of_percent(sample.sm_util);
    found->second.reading.memory_busy_ratio = ratio_of_percent(sample.mem_util);
  }
}

std::optional<std::vector<ProcessReading>> readings_of(const std::optional<Entries>& entries) {
  if (!entries) return std::nullopt;
  std::vector<ProcessReading> readings;
  readings.reserve(entries->size());
  for (const auto& [pid, entry] : *entries) readings.push_back(entry.reading);
  return readings;
}

}  // namespace

std::optional<std::vector<ProcessReading>> processes_of_gpu(Visit& visit, Device gpu) {
  auto entries = list_processes(visit, gpu);
  if (entries && !entries->empty()) add_utilization(visit, gpu, *entries);
  return readings_of(entries);
}

std::optional<std::vector<ProcessReading>> processes_of_slice(Visit& visit, Device slice) {
  return readings_of(list_processes(visit, slice));
}

}  // namespace gauger::devices::nvml
