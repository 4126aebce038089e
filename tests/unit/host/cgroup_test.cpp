#include "host/cgroup.h"

#include <gtest/gtest.h>

#include <array>

namespace gauger::host {
namespace {

// Spells out <U> (a pod's UID), <U_> (as systemd writes it), <V> (another), <H> (a hash), <C> and <N> (containers).
std::string spelt(std::string text) {
  const std::array<std::pair<std::string, std::string>, 6> ids{{{"<U>", "3f2a9c10-5b7e-4d21-9a66-0c1d2e3f4a5b"},
                                                                {"<U_>", "3f2a9c10_5b7e_4d21_9a66_0c1d2e3f4a5b"},
                                                                {"<V>", "00000000-1111-2222-3333-444444444444"},
                                                                {"<H>", "9d1c0b7a55e24f0e8a3b6c7d8e9f0a1b"},
                                                                {"<C>", std::string(64, 'c')},
                                                                {"<N>", std::string(64, 'a')}}};
  for (const auto& [mark, id] : ids) {
    for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark)) text.replace(at, mark.size(), id);
  }
  return text;
}

std::string described(const Placement& place) {
  std::string text;
  if (!place.slurm_job.empty()) text += " job " + place.slurm_job;
  if (place.step_daemon) text += " daemon";
  if (!place.pod_uid.empty()) text += " pod " + place.pod_uid;
  if (!place.container_id.empty()) text += " in " + place.container_id;
  if (place.rootless_uid) text += " of " + std::to_string(*place.rootless_uid);
  return text.erase(0, 1);
}

struct Case {
  std::string path;
  std::string expected;
};

void check(std::initializer_list<Case> cases, const std::string& own_container = "") {
  for (const auto& [path, expected] : cases) {
    for (const auto* form : {"0::", "7:pids:/\n6:cpu,cpuacct:"}) {
      EXPECT_EQ(described(parse_cgroups(spelt(form + path + "\n"), spelt(own_container))), spelt(expected)) << path;
    }
  }
}

TEST(Cgroup, FindsPods) {
  const std::string both = "pod <U> in <C>";
  const std::string kind =
      "/kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-besteffort.slice/"
      "kubelet-kubepods-besteffort-pod<U_>.slice/cri-containerd-<C>.scope";
  check({
      {"/kubepods/burstable/pod<U>/<C>", both},
      {"/kubepods/pod<U>/<C>", both},
      {"/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod<U_>.slice/cri-containerd-<C>.scope", both},
      {"/kubepods.slice/kubepods-pod<U_>.slice/docker-<C>.scope", both},
      {"/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod<U>.slice/docker-<C>.scope", both},
      {"/kubepods.slice/kubepods-besteffort.slice/kubepods-besteffort-pod<U_>.slice/crio-<C>.scope", both},
      {"/kubepods.slice/kubepods-pod<U_>.slice/crio-<C>.scope/container", both},
      {"/kubepods/burstable/pod<U>/crio-<C>", both},
      {"/kubepods.slice/kubepods-pod<U_>.slice/crio-conmon-<C>.scope", "pod <U>"},
      {"/system.slice/containerd.service/kubepods-besteffort-pod<U_>.slice:cri-containerd:<C>", both},
      {"/kubepods/pod<H>/<C>", "pod <H> in <C>"},
      {"/docker/<N>/kubepods/besteffort/pod<U>/<C>", both},
      {"/docker/<N>" + kind, both},
      {"/machine.slice/libpod-<N>.scope/container" + kind, both},
      {"/../../../burstable/pod<U>/<C>", both},
  });
}

TEST(Cgroup, FindsContainers) {
  check({
      {"/docker/<N>/system.slice/containerd.service", "in <N>"},
      {"/../crio-<C>.scope", "in <C>"},
      {"/docker/<C>", "in <C>"},
      {"/system.slice/docker-<C>.scope", "in <C>"},
      {"/machine.slice/libpod-<C>.scope", "in <C>"},
      {"/machine.slice/libpod-<C>.scope/container", "in <C>"},
      {"/user.slice/user-1000.slice/user@1000.service/user.slice/libpod-<C>.scope", "in <C> of 1000"},
      {"/user.slice/user-1000.slice/user@1000.service/user.slice/libpod/<C>", "in <C> of 1000"},
      {"/machine.slice/libpod-conmon-<C>.scope", ""},
      {"/", ""},
      {"/system.slice/sshd.service", ""},
      {"/docker/<C>0", ""},
      {"/kubepods/podcast", ""},
  });
}

TEST(Cgroup, FindsSlurmJobs) {
  check({
      {"/slurm/uid_1000/job_12/step_0", "job 12"},
      {"/slurm/uid_1000/job_12/step_batch/task_0", "job 12"},
      {"/slurm_n1/uid_0/job_12/step_extern", "job 12"},
      {"/parent/slurm_n1/uid_0/job_12/step_interactive", "job 12"},
      {"/system.slice/slurmstepd.scope/job_12/step_0/user/task_3", "job 12"},
      {"/system.slice/slurmstepd.scope/job_12/step_0/user/task_special", "job 12"},
      {"/system.slice/slurmstepd.scope/job_12/step_0/slurm", "job 12 daemon"},
      {"/hpc.slice/n1_slurmstepd.scope/job_12/step_0/user/task_0", "job 12"},
      {"/system.slice/slurmstepd.scope/sEKNKTV3WPV500/step_0/user/task_0", "job sEKNKTV3WPV500"},
      {"/system.slice/slurmstepd.scope/system", ""},
      {"/slurm/uid_1000/job_x", ""},
      {"/ci/job_12", ""},
  });
}

TEST(Cgroup, BelievesNothingThatATenantCanName) {
  const std::string delegated = "/user.slice/user-1000.slice/user@1000.service";
  const std::string job = "/system.slice/slurmstepd.scope/job_12/step_0/user/task_0";
  check({
      {delegated + "/slurm/uid_1001/job_7/step_0", ""},
      {delegated + "/slurmstepd.scope/job_7", ""},
      {delegated + "/kubepods/pod<U>/<C>", "in <C> of 1000"},
      {delegated + "/user@0.service/libpod-<C>.scope", "in <C> of 1000"},
      {job + "/slurmstepd.scope/job_7/step_0/slurm", "job 12"},
      {job + "/kubepods/pod<U>/<C>", "job 12"},
      {"/kubepods/pod<U>/<C>/kubepods/pod<V>/<N>", "pod <U> in <C>"},
      {"/kubepods/pod<U>/<C>" + job, "pod <U> in <C>"},
      {"/docker/<C>" + job, "in <C>"},
      {"/docker/<C>/pod<U>/<N>", "in <C>"},
      {"/docker/<C>/docker/<N>", "in <C>"},
      {"/docker/<C>" + delegated + "/libpod-<N>.scope", "in <C>"},
      {"/lxc.payload.guest" + job, ""},
      {"/machine.slice/machine-guest.scope/kubepods/pod<U>/<C>", ""},
  });
}

TEST(Cgroup, LooksInsideOurOwnContainer) {
  check({{"/docker/<N>/slurm/uid_0/job_3/step_0", "job 3"},
         {"/kubepods/pod<U>/<N>/system.slice/slurmstepd.scope/job_3/step_0/user/task_0", "job 3"},
         {"/kubepods/pod<U>/<N>", "pod <U> in <N>"},
         {"/docker/<C>/slurm/uid_0/job_3/step_0", "in <C>"}},
        "<N>");
}

TEST(Cgroup, TakesTheHierarchyThatSaysMost) {
  const std::string hybrid = spelt(
      "9:name=systemd:/user.slice/user-7.slice/user@7.service/libpod-<C>.scope\n"
      "6:freezer:/slurm_n1/uid_7/job_4/step_extern\n4:memory:/\n0::/\n");
  EXPECT_EQ(described(parse_cgroups(hybrid)), "job 4");
  for (const auto* broken : {"", "\n", ":", "::", "0:", "/slurm/uid_0/job_3"}) {
    EXPECT_EQ(parse_cgroups(broken), Placement{});
  }
}

}  // namespace
}  // namespace gauger::host
