#include <cmath>

#include "sim/host/made_up.h"

namespace gauger::sim {
namespace {

constexpr Duration kRememberedFor = std::chrono::minutes{10};

// Empty for a vNPU that is not among `devices`: it has no UUID but the one that gauger gives it.
std::string uuid_at(const Scenario& scenario, const Place& place, const std::vector<DeviceInfo>& devices) {
  const Device& device = scenario.devices[place.device];
  if (!place.slice) return device.uuid;
  const Slice& slice = device.slices[*place.slice];
  if (!slice.uuid.empty()) return slice.uuid;
  const auto found = std::ranges::find_if(devices, [&](const DeviceInfo& info) {
    return info.parent_uuid == device.uuid && info.instance == slice.instance && info.profile == slice.profile;
  });
  return found == devices.end() ? "" : found->uuid;
}

Allocation allocation_of(const Scene& scene, const Job& job, const Occurrence& run,
                         const std::vector<DeviceInfo>& devices) {
  const Scenario& scenario = *scene.scenario;
  const std::string id = std::to_string(job.id + run.number);
  const Seconds start = to_seconds(scene.start + run.from);
  const bool over = run.over_at(scene.time);
  Allocation allocation{
      .run = {.key = slurm_run_key(scenario.cluster, id, start),
              .owner = {.cluster = scenario.cluster, .user = job.user, .account = job.account, .job = id},
              .job_name = job.name,
              .partition = job.partition,
              .qos = job.qos,
              .state = over ? job.final_state : "RUNNING",
              .submitted = start,
              .finished = over},
      .start = start};
  if (over) allocation.end = to_seconds(scene.start + *run.until);
  for (const auto& grant : job.grants) {
    std::string uuid = uuid_at(scenario, grant.place, devices);
    if (!uuid.empty()) allocation.grants.push_back({std::move(uuid), std::llround(grant.share * kWhole)});
  }
  return allocation;
}

class MadeUpJobs final : public Scheduler {
 public:
  explicit MadeUpJobs(std::shared_ptr<Stage> stage) : stage_(std::move(stage)) {}

  Schedule schedule(const std::vector<DeviceInfo>& devices, Duration /*patience*/) override {
    const Scene scene = stage_->scene();
    Schedule schedule{.cluster = scene.scenario->cluster,
                      .node = scene.scenario->node,
                      .status = {"slurm", CollectorStatus::State::kWorking, "simulated"}};
    for (const Job& job : scene.scenario->jobs) {
      const auto latest = job.window.latest(scene.time);
      for (std::int64_t number = latest ? latest->number : -1; number >= 0; --number) {
        const Occurrence run = job.window.occurrence(number);
        if (run.over_at(scene.time - kRememberedFor)) break;
        schedule.allocations.push_back(allocation_of(scene, job, run, devices));
      }
    }
    return schedule;
  }

 private:
  std::shared_ptr<Stage> stage_;
};

}  // namespace

std::unique_ptr<Scheduler> made_up_jobs(std::shared_ptr<Stage> stage) {
  return std::make_unique<MadeUpJobs>(std::move(stage));
}

}  // namespace gauger::sim
