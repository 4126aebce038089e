#include <unistd.h>

#include "base/scanning.h"
#include "base/text.h"
#include "profile/kernel_table.h"
#include "profile/system_collectors.h"

namespace gauger::profile {
namespace {

constexpr std::size_t kMostCpus = 8192;

struct CpuLine {
  // Nothing for the sum of all.
  std::optional<std::size_t> cpu;
  // In clock ticks.
  std::uint64_t busy;
  std::uint64_t waiting;
};

// The next of the lines with which /proc/stat begins.
std::optional<CpuLine> take_cpu_line(std::string_view& text) {
  enum Field { kUser, kNice, kSystem, kIdle, kIoWait, kIrq, kSoftIrq, kFields };
  if (!text.starts_with("cpu")) return std::nullopt;
  std::string_view line = take_line(text);
  const auto cpu = parse_number<std::size_t>(take_word(line).substr(3));
  std::array<std::uint64_t, kFields> times{};
  if (cpu >= kMostCpus || !take_numbers(line, times)) return std::nullopt;
  // A guest's time is in the user time already, and what the hypervisor stole was of no use to this node.
  return CpuLine{cpu, times[kUser] + times[kNice] + times[kSystem] + times[kIrq] + times[kSoftIrq], times[kIoWait]};
}

std::vector<std::size_t> cpus_in(std::string_view text) {
  std::vector<std::size_t> cpus;
  while (const auto line = take_cpu_line(text)) {
    if (line->cpu) cpus.push_back(*line->cpu);
  }
  return cpus;
}

std::optional<std::uint64_t> bytes_in(std::string_view meminfo, std::string_view key) {
  while (!meminfo.empty()) {
    std::string_view line = take_line(meminfo);
    if (take_word(line) != key) continue;
    const auto kibibytes = parse_number<std::uint64_t>(take_word(line));
    return kibibytes ? std::optional(*kibibytes * 1024) : std::nullopt;
  }
  return std::nullopt;
}

// From 0. The kernel's own I/O wait can fall.
class RisingTicks {
 public:
  std::uint64_t operator()(std::uint64_t ticks) {
    if (!first_) first_ = ticks;
    highest_ = std::max(highest_, ticks);
    return highest_ - *first_;
  }

 private:
  std::optional<std::uint64_t> first_;
  std::uint64_t highest_ = 0;
};

class SystemCpu final : public Collector {
 public:
  SystemCpu(const Plan& plan, const Notify& notify) : stat_(plan.proc_root / "stat") {
    if (!stat_.defect().empty()) notify("the node's CPU is unknown: " + stat_.defect());
  }

  void describe(Description& description) override {
    const auto add = [&](const std::string& name) {
      description.columns.push_back({"system." + name, Column::Kind::kCounter});
      counters_.emplace_back();
    };
    add("cpu_seconds");
    add("io_wait_seconds");
    for (const std::size_t cpu : cpus_in(stat_.read())) {
      if (cpu >= column_of_cpu_.size()) column_of_cpu_.resize(cpu + 1);
      if (column_of_cpu_[cpu]) continue;
      column_of_cpu_[cpu] = counters_.size();
      add("cpu" + std::to_string(cpu) + ".cpu_seconds");
    }
  }

  void read(const Tick& /*tick*/, std::span<double> values) override {
    const auto set = [&](std::size_t column, std::uint64_t ticks) {
      values[column] = static_cast<double>(counters_[column](ticks)) / ticks_per_second_;
    };
    std::string_view text = stat_.read();
    while (const auto line = take_cpu_line(text)) {
      if (!line->cpu) {
        set(0, line->busy);
        set(1, line->waiting);
      } else if (*line->cpu < column_of_cpu_.size() && column_of_cpu_[*line->cpu]) {
        set(*column_of_cpu_[*line->cpu], line->busy);
      }
    }
  }

 private:
  KernelTable stat_;
  double ticks_per_second_ = static_cast<double>(::sysconf(_SC_CLK_TCK));
  std::vector<RisingTicks> counters_;
  // A CPU that was offline at the start has none.
  std::vector<std::optional<std::size_t>> column_of_cpu_;
};

class SystemMemory final : public Collector {
 public:
  SystemMemory(const Plan& plan, const Notify& notify) : meminfo_(plan.proc_root / "meminfo") {
    if (!meminfo_.defect().empty()) notify("the node's memory is unknown: " + meminfo_.defect());
  }

  void describe(Description& description) override { description.columns.push_back({"system.memory_bytes"}); }

  void read(const Tick& /*tick*/, std::span<double> values) override {
    const std::string_view text = meminfo_.read();
    const auto total = bytes_in(text, "MemTotal:");
    const auto available = bytes_in(text, "MemAvailable:");
    if (total && available && *total >= *available) values[0] = static_cast<double>(*total - *available);
  }

 private:
  KernelTable meminfo_;
};

}  // namespace

void describe_system(const Plan& plan, Description& description) {
  const auto listed = std::ssize(cpus_in(KernelTable(plan.proc_root / "stat").read()));
  description.system_cpus = static_cast<int>(listed > 0 ? listed : ::sysconf(_SC_NPROCESSORS_ONLN));
  if (!plan.has(Level::kSystem)) return;
  description.levels[Level::kSystem] = {static_cast<double>(description.system_cpus),
                                        bytes_in(KernelTable(plan.proc_root / "meminfo").read(), "MemTotal:")};
}

std::unique_ptr<Collector> open_system_cpu(const Plan& plan, const Notify& notify) {
  return std::make_unique<SystemCpu>(plan, notify);
}

std::unique_ptr<Collector> open_system_memory(const Plan& plan, const Notify& notify) {
  return std::make_unique<SystemMemory>(plan, notify);
}

}  // namespace gauger::profile
