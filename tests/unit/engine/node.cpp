#include "unit/engine/node.h"

#include <gtest/gtest.h>

#include "engine/source.h"

namespace gauger {

void PrintTo(const Amounts& amounts, std::ostream* out) {
  for (const auto& column : kAmountColumns) {
    *out << column.name << '=' << static_cast<std::int64_t>(amounts.*column.member) << ' ';
  }
  *out << "peak=" << ::testing::PrintToString(amounts.peak_memory_bytes);
}

}  // namespace gauger

namespace gauger::test {

Run job_run(const std::string& id, const std::string& user, Seconds submitted) {
  return {.key = slurm_run_key("lab", id, submitted),
          .owner = {.cluster = "lab", .user = user, .account = user + "-lab", .job = id},
          .partition = "batch",
          .state = "RUNNING",
          .submitted = submitted};
}

Node::Node(Seconds interval)
    : seen{.time = to_instant(kStart),
           .tolerance = engine::tolerance_for(std::chrono::seconds{interval}),
           .cluster = "lab",
           .node = "n1",
           .schedule = {.status = {.name = "slurm"}}},
      interval_(interval),
      bookkeeper_(std::chrono::seconds{interval}, 0) {}

DeviceSample& Node::add_device(const std::string& uuid, std::string_view model) {
  last_physical_ = uuid;
  return seen.sample.devices.emplace_back(
      DeviceSample{.info = {.uuid = uuid, .vendor = "nvidia", .model = std::string(model)},
                   .readings = {.health = Health::kHealthy, .utilization_ratio = 0},
                   .processes = std::vector<ProcessReading>{}});
}

DeviceSample& Node::add_slice(const std::string& uuid, Share fraction) {
  DeviceSample slice = device(last_physical_);
  slice.info.uuid = uuid;
  slice.info.parent_uuid = last_physical_;
  slice.info.fraction = fraction;
  return seen.sample.devices.emplace_back(std::move(slice));
}

DeviceSample& Node::device(const std::string& uuid) {
  return *std::ranges::find(seen.sample.devices, uuid, [](const DeviceSample& one) { return one.info.uuid; });
}

void Node::set_utilization(const std::string& uuid, std::optional<double> ratio) {
  device(uuid).readings.utilization_ratio = ratio;
}

void Node::start_process(const std::string& uuid, ProcessReading reading, std::optional<ProcessIdentity> identity) {
  device(uuid).processes->push_back(reading);
  if (!identity) return;
  identity->started = seen.time;
  identity->start_ticks = seen.uptime.count();
  seen.identities[reading.pid] = *identity;
}

void Node::end_process(int pid) {
  seen.identities.erase(pid);
  for (DeviceSample& one : seen.sample.devices) {
    if (one.processes) std::erase_if(*one.processes, [&](const ProcessReading& process) { return process.pid == pid; });
  }
}

Allocation& Node::start_job(const std::string& id, const std::string& user, std::vector<Grant> grants,
                            std::optional<Seconds> start) {
  const Seconds from = start.value_or(now());
  return seen.schedule.allocations.emplace_back(
      Allocation{.run = job_run(id, user, from), .start = from, .grants = std::move(grants)});
}

void Node::end_job(const std::string& id, std::optional<Seconds> end) {
  for (Allocation& job : seen.schedule.allocations) {
    if (job.run.owner.job != id || job.end) continue;
    job.end = end.value_or(now());
    job.run.state = "COMPLETED";
    job.run.finished = true;
  }
}

void Node::pause(Seconds length) {
  seen.time += std::chrono::seconds{length};
  seen.uptime += std::chrono::seconds{length};
}

const Snapshot& Node::tick() {
  for (DeviceSample& one : seen.sample.devices) {
    if (!hung.contains(one.info.uuid)) one.read_at = seen.uptime;
  }
  latest_ = std::make_shared<Snapshot>(engine::attribute(seen, latest_.get()));
  for (const engine::Booking& booking : bookkeeper_.record(latest_)) booked += booking.amounts;
  return *latest_;
}

void Node::run_for(Seconds length) {
  if (!latest_) tick();
  for (; length > 0; length -= interval_) {
    pause(std::min(length, interval_));
    tick();
  }
}

void Node::restart(Seconds booked_until) {
  bookkeeper_ = {std::chrono::seconds{interval_}, booked_until};
  latest_.reset();
}

}  // namespace gauger::test
