#pragma once

#include <string>
#include <string_view>

namespace gauger::owners {

// `scontrol --details show job` of Slurm 22.05.8, with <NAMES> where the tests fill in their own.
inline constexpr std::string_view kRecordedJob = R"(JobId=<ID> JobName=<TEXT>
   UserId=root(0) GroupId=root(0) MCS_label=N/A
   Priority=4294901757 Nice=0 Account=<TEXT> QOS=normal
   JobState=RUNNING Reason=None Dependency=(null)
   Requeue=1 Restarts=0 BatchFlag=1 Reboot=0 ExitCode=0:0
   DerivedExitCode=0:0
   RunTime=00:00:04 TimeLimit=365-00:00:00 TimeMin=N/A
   SubmitTime=<SUBMIT><MARK> EligibleTime=1798201837<MARK>
   AccrueTime=1798201837<MARK>
   StartTime=1798201837<MARK> EndTime=1829737837<MARK> Deadline=N/A
   SuspendTime=None SecsPreSuspend=0 LastSchedEval=1798201837<MARK> Scheduler=Backfill
   Partition=gpu AllocNode:Sid=localhost:4785
   ReqNodeList=(null) ExcNodeList=(null)
   NodeList=n[1-3]
   BatchHost=n1
   NumNodes=3 NumCPUs=3 NumTasks=3 CPUs/Task=1 ReqB:S:C:T=0:0:*:*
   TRES=cpu=3,node=3,billing=3,gres/gpu=3,gres/gpu:a100=1,gres/gpu:v100=2
   Socks/Node=* NtasksPerN:B:S:C=0:0:*:* CoreSpec=*
   JOB_GRES=gpu:a100:1,gpu:v100:2
     Nodes=n1 CPU_IDs=1 Mem=0 GRES=<GRES>
     Nodes=n[2-3] CPU_IDs=2-3,6 Mem=0 GRES=gpu:v100:1(IDX:2)
   MinCPUsNode=1 MinMemoryNode=0 MinTmpDiskNode=0
   Features=(null) DelayBoot=00:00:00
   OverSubscribe=OK Contiguous=0 Licenses=(null) Network=(null)
   Command=<TEXT>
   WorkDir=/home/user1
   Comment=<TEXT>
   StdErr=/dev/null
   StdIn=/dev/null
   StdOut=/dev/null
   Power=
   TresPerNode=gres:gpu:1

)";

inline std::string replaced(std::string text, std::string_view what, std::string_view with) {
  for (auto at = text.find(what); at != std::string::npos; at = text.find(what, at + with.size())) {
    text.replace(at, what.size(), with);
  }
  return text;
}

inline std::string job_record(std::string_view id, std::int64_t submit, std::string_view gres, std::string_view mark) {
  const std::string timed =
      replaced(replaced(std::string(kRecordedJob), "<MARK>", mark), "<SUBMIT>", std::to_string(submit));
  return replaced(replaced(timed, "<ID>", id), "<GRES>", gres);
}

}  // namespace gauger::owners
