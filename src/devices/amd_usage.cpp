#include "devices/amd_usage.h"

#include <algorithm>

#include "base/known_sum.h"
#include "devices/sysfs.h"

namespace gauger::devices::amd {
namespace {

// As in `12 KiB`.
std::optional<std::uint64_t> parse_bytes(std::string_view text) {
  auto words = split(text, ' ');
  words.resize(2);
  const auto count = parse_number<std::uint64_t>(words[0]);
  const int shift = words[1] == "MiB" ? 20 : words[1] == "KiB" ? 10 : 0;
  if (!count || (shift == 0 && !words[1].empty()) || *count > std::uint64_t{INT64_MAX} >> shift) return std::nullopt;
  return *count << shift;
}

// `drm-memory-` is the older name.
std::optional<std::uint64_t> bytes_in(std::string_view text, const std::string& region) {
  const auto resident = parse_bytes(value_in(text, "drm-resident-" + region, ':'));
  return resident ? resident : parse_bytes(value_in(text, "drm-memory-" + region, ':'));
}

// The part of `elapsed` in which an engine worked for a client. Unknown if the client shows no time on any engine.
Figure load_of(std::string_view name, const Fdinfo& now, const Fdinfo* before, Duration elapsed) {
  if (now.engines.empty() || before == nullptr || elapsed <= Duration::zero()) return std::nullopt;
  const auto engine = now.engines.find(name);
  if (engine == now.engines.end()) return 0;
  const auto earlier = before->engines.find(name);
  const auto rise =
      engine->second.busy_nanoseconds - (earlier == before->engines.end() ? 0 : earlier->second.busy_nanoseconds);
  return static_cast<double>(rise) / 1e9 / in_seconds(elapsed) / static_cast<double>(engine->second.capacity);
}

// A count may step back for a while, and the kernel asks that the larger be kept.
void keep_larger_counts(Fdinfo& now, const Fdinfo& before) {
  for (const auto& [name, earlier] : before.engines) {
    auto& busy = now.engines.try_emplace(name, earlier).first->second.busy_nanoseconds;
    busy = std::max(busy, earlier.busy_nanoseconds);
  }
}

Figure at_most_one(Figure ratio) { return ratio > 1 ? 1 : ratio; }

// Returns whether any process computes here through /dev/kfd.
bool add_kfd_memory(const Doors& doors, const KfdProcesses& kfd, std::map<int, ProcessReading>& processes) {
  bool any = false;
  for (const auto& [pid, bytes_by_gpu] : kfd) {
    std::uint64_t bytes = 0;
    for (const auto& [gpu_id, part] : bytes_by_gpu) bytes += std::ranges::count(doors.gpu_ids, gpu_id) > 0 ? part : 0;
    if (bytes == 0) continue;
    // Newer kernels count the same memory in fdinfo too.
    auto& known = processes.try_emplace(pid, ProcessReading{.pid = pid}).first->second.memory_bytes;
    known = std::max(known.value_or(0), bytes);
    any = true;
  }
  return any;
}

// A program opens every card to see what there is, and ROCm keeps them all open.
bool only_looks(int pid, const Fdinfo& info, const Doors& doors, const KfdProcesses& kfd) {
  if (!info.engines.empty()) return false;
  if (const auto process = kfd.find(pid); process != kfd.end()) {
    return std::ranges::any_of(doors.gpu_ids, [&](unsigned id) { return process->second.contains(id); });
  }
  return info.vram_bytes == 0U && !(doors.counts_gtt && info.gtt_bytes > 0U);
}

}  // namespace

Fdinfo parse_fdinfo(std::string_view text) {
  constexpr std::string_view kEngine = "drm-engine-";
  Fdinfo info{.driver = std::string(value_in(text, "drm-driver", ':')),
              .bus_id = std::string(value_in(text, "drm-pdev", ':')),
              .client = parse_number<std::uint64_t>(value_in(text, "drm-client-id", ':')),
              .vram_bytes = bytes_in(text, "vram"),
              .gtt_bytes = bytes_in(text, "gtt")};
  for (const auto line : split(text, '\n')) {
    const auto colon = line.find(':');
    if (!line.starts_with(kEngine) || colon == std::string_view::npos || !line.ends_with(" ns")) continue;
    const std::string name(line.substr(kEngine.size(), colon - kEngine.size()));
    const auto busy = parse_number<std::uint64_t>(split(trim(line.substr(colon + 1)), ' ').front());
    const auto capacity = parse_number<std::uint64_t>(value_in(text, "drm-engine-capacity-" + name, ':'));
    if (busy > 0U) info.engines[name] = {*busy, std::max<std::uint64_t>(capacity.value_or(1), 1)};
  }
  return info;
}

// A client that several processes have open is the parent's, which has the lowest PID. But one of a display was
// opened by the login manager for a younger process.
Usage::Clients Usage::read_clients(const Doors& doors, const Roll& roll) const {
  Clients clients;
  for (const auto& [pid, descriptor, device] : roll.open_files) {
    if (device != doors.display && device != doors.render) continue;
    const auto text = read_attribute(proc_root_ / std::to_string(pid) / "fdinfo" / std::to_string(descriptor));
    Fdinfo info = parse_fdinfo(text.value_or(""));
    // The descriptor may have been closed, and its number used for another file.
    if (info.driver != "amdgpu" || (!info.bus_id.empty() && info.bus_id != doors.bus_id)) continue;
    const std::pair key(info.client.value_or(0), info.client ? 0 : pid);
    const auto [place, is_new] = clients.try_emplace(key, Client{pid, std::move(info)});
    int& owner = place->second.pid;
    if (!is_new && !roll.kfd.contains(owner) && (device == doors.display || roll.kfd.contains(pid))) owner = pid;
  }
  return clients;
}

void Usage::read(const Doors& doors, const Roll& roll, Duration uptime, DeviceSample& card) {
  Clients clients = read_clients(doors, roll);
  const Duration elapsed = uptime - read_at_.value_or(uptime);
  Telemetry& telemetry = card.telemetry;
  std::map<int, ProcessReading> processes;
  for (auto& [key, client] : clients) {
    auto& [pid, info] = client;
    const auto found = before_.find(key);
    const Fdinfo* before = found == before_.end() ? nullptr : &found->second.info;
    if (before != nullptr) keep_larger_counts(info, *before);
    if (only_looks(pid, info, doors, roll.kfd)) continue;
    card.warming_up = card.warming_up || (!read_at_ && !info.engines.empty());

    ProcessReading& process = processes.try_emplace(pid, ProcessReading{.pid = pid}).first->second;
    add_known(process.memory_bytes, info.vram_bytes);
    if (doors.counts_gtt) add_known(process.memory_bytes, info.gtt_bytes);
    add_known(process.utilization_ratio,
              std::max(load_of("gfx", info, before, elapsed), load_of("compute", info, before, elapsed)));
    add_known(telemetry.encoder_ratio, load_of("enc", info, before, elapsed));
    add_known(telemetry.decoder_ratio, load_of("dec", info, before, elapsed));
  }
  telemetry.encoder_ratio = at_most_one(telemetry.encoder_ratio);
  telemetry.decoder_ratio = at_most_one(telemetry.decoder_ratio);

  // ROCm's work shows on no engine, so beside it the others' figures would have all of the card's use put down to them.
  const bool has_unseen_work = add_kfd_memory(doors, roll.kfd, processes);
  card.processes.emplace();
  for (auto& [pid, process] : processes) {
    process.utilization_ratio = has_unseen_work ? std::nullopt : at_most_one(process.utilization_ratio);
    card.processes->push_back(process);
  }
  before_ = std::move(clients);
  read_at_ = uptime;
}

}  // namespace gauger::devices::amd
