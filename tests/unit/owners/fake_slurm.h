#pragma once

#include <map>

#include "base/error.h"
#include "base/text.h"
#include "owners/slurm_node.h"
#include "recorded.h"
#include "support/scratch.h"

namespace gauger::owners {

// A node `n1` with two GPUs: its files, and its commands' answers in the forms that Slurm 22.05 prints.
struct FakeSlurm {
  struct Job {
    std::string gres;
    std::string state = "RUNNING";
    Seconds submit = 900;
    Seconds start = 1000;
    std::string end = "NONE";
    int restarts = 0;
    std::string nodes = "n1";
  };

  FakeSlurm() { root.write("gres.conf", "Name=gpu File=/dev/nvidia[0-1]"); }

  SlurmOptions options(const std::string& node = "") const {
    return {.node = node, .proc_root = root.path() / "proc", .sys_root = root.path()};
  }
  SlurmInstallation installation() {
    return {[this] { return root.path(); }, [this](const Invocation& invocation) { return answer(invocation); }};
  }

  std::filesystem::path cgroup(const std::string& id) const {
    return root.path() / "fs/cgroup/freezer/slurm/uid_7" / ("job_" + id);
  }
  void start(const std::string& id, const Job& job) {
    jobs[id] = job;
    std::filesystem::create_directories(cgroup(id));
  }
  void remove_cgroup(const std::string& id) const { std::filesystem::remove(cgroup(id)); }

  std::string answer(const Invocation& invocation) {
    const auto& words = invocation.arguments;
    last = invocation;
    if (words.back() == "aliases") return asked += " aliases", aliases;
    if (away) throw Error(words[0] + " failed: Unable to contact slurm controller (connect failure)");
    if (words.back() == "config") return "ClusterName             = rig\nSLURM_VERSION           = 22.05.8\n";
    if (words[0] == "scontrol") {
      asked += " details";
      const Job& job = jobs.at(words.back());
      return job_record(words.back(), job.submit, job.gres, split(invocation.environment.back(), '%').back().substr(1));
    }
    const auto filter = split(words[words.size() - 2], '=');
    return replaced(words[0] == "sinfo" ? node_row(filter[1]) : job_rows(filter[0] == "--jobs" ? filter[1] : ""), "|",
                    split(words.back(), ':').back());
  }

  std::string node_row(std::string_view node) {
    asked += " node";
    std::vector<std::string> used;
    for (const auto& [id, job] : jobs) {
      if (job.state == "RUNNING" || job.state == "SUSPENDED") used.push_back(job.gres);
    }
    const auto cpus = std::ranges::count(jobs, "RUNNING", [](const auto& job) { return job.second.state; });
    return node == "n1" ? "gpu:2,shard:8|" + join(used, ",") + "|" + std::to_string(cpus) + "/0/0/8|0|\n" : "";
  }

  std::string job_rows(std::string_view only) {
    asked.append(" ").append(only.empty() ? "all" : only);
    if (!only.empty() && !jobs.contains(std::string(only)))
      throw Error("squeue failed: slurm_load_jobs error: Invalid job id specified");
    std::string rows;
    for (const auto& [id, job] : jobs) {
      if (only.empty() ? job.nodes != "n1" : id != only) continue;
      using std::to_string;
      rows +=
          join(std::vector<std::string>{id, id, "user1|vision|gpu|normal", job.state, to_string(job.submit),
                                        to_string(job.start), job.end, to_string(job.restarts), job.nodes, "train|\n"},
               "|");
    }
    return rows;
  }

  test::Scratch root;
  std::vector<DeviceInfo> devices{{.uuid = "B", .vendor = "nvidia", .minor = 1},
                                  {.uuid = "A", .index = 1, .vendor = "nvidia", .minor = 0}};
  std::map<std::string, Job> jobs;
  std::string aliases = "n1\n";
  bool away = false;
  std::string asked;
  Invocation last;
};

}  // namespace gauger::owners
