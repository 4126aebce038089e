#include "sim/host/made_up.h"

namespace gauger::sim {
namespace {

// Far from the ids that real accounts usually have.
unsigned uid_of(const std::string& user) {
  return user == "root" ? 0 : 1'000'000'000 + digest_of(user) % 1'000'000'000;
}

class MadeUpProcesses final : public ProcessTable {
 public:
  MadeUpProcesses(std::shared_ptr<Stage> stage, std::unique_ptr<ProcessTable> host)
      : stage_(std::move(stage)), host_(std::move(host)) {}

  std::optional<ProcessIdentity> identify(int host_pid) override {
    const Scene scene = stage_->scene();
    const auto life = scene.life_of(host_pid);
    if (!life) {
      const auto& processes = scene.scenario->processes;
      const auto real = std::ranges::find(processes, host_pid, &Process::pid);
      return real != processes.end() && !real->invisible && host_ ? host_->identify(host_pid) : std::nullopt;
    }
    const Process& process = *life->process;
    if (process.invisible) return std::nullopt;
    const Instant started = scene.start + life->born;
    return ProcessIdentity{.name = process.name,
                           .start_ticks = static_cast<std::uint64_t>(started.time_since_epoch().count() / 10),
                           .started = started,
                           .uid = uid_of(process.user),
                           .user = process.user,
                           .pod_uid = process.pod_uid,
                           .container_id = process.container_id,
                           .slurm_job = life->job,
                           .helper = process.helper};
  }

  void end_tick() override {
    if (host_) host_->end_tick();
  }

  std::string blindness() override {
    const Scene scene = stage_->scene();
    const auto& processes = scene.scenario->processes;
    if (std::ranges::any_of(processes, &Process::invisible)) {
      return "the scenario hides processes, as a foreign PID namespace does; on a real machine, run gauger in the "
             "host's PID namespace (docker run --pid=host, or hostPID: true)";
    }
    const bool any_real =
        std::ranges::any_of(processes, [](const Process& process) { return process.pid.has_value(); });
    return any_real && host_ ? host_->blindness() : "";
  }

 private:
  std::shared_ptr<Stage> stage_;
  std::unique_ptr<ProcessTable> host_;
};

}  // namespace

std::unique_ptr<ProcessTable> made_up_processes(std::shared_ptr<Stage> stage, std::unique_ptr<ProcessTable> host) {
  return std::make_unique<MadeUpProcesses>(std::move(stage), std::move(host));
}

}  // namespace gauger::sim
