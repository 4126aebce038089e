#include "profile/plots.h"

namespace gauger::profile {
namespace {

constexpr double kPerMebibyte = 1.0 / (1 << 20);

Plot built_in_plot(std::string key, std::string subset, Plot::Type type, std::string title, std::string label) {
  Plot plot{std::move(key), std::move(subset), type, std::move(title), std::move(label)};
  if (plot.label == "%") plot.limits = {0, 100};
  if (plot.label == "MiB/s") plot.scale = kPerMebibyte;
  return plot;
}

// Of the column that has the name of its key.
Plot single(const std::string& key, std::string subset, const std::string& title, std::string label) {
  Plot plot = built_in_plot(key, std::move(subset), Plot::Type::kSingle, title, std::move(label));
  plot.lines = {{key, title}};
  return plot;
}

Plot summary(std::string key, std::string subset, const std::string& stem, std::string title, std::string label) {
  Plot plot =
      built_in_plot(std::move(key), std::move(subset), Plot::Type::kSummary, std::move(title), std::move(label));
  plot.lines = {{stem + "_min", "lowest"}, {stem + "_avg", "mean"}, {stem + "_max", "highest"}};
  return plot;
}

Plot multi(std::string key, std::string subset, const std::string& stem, std::string title, std::string label) {
  Plot plot = built_in_plot(std::move(key), std::move(subset), Plot::Type::kMulti, std::move(title), std::move(label));
  plot.prefix = stem + "_";
  return plot;
}

}  // namespace

std::vector<Plot> built_in_plots() {
  return {summary("cpu_summary", "cpu", "cpu_util", "CPU use", "%"),
          multi("cpu", "cpu_all", "cpu_util", "CPU use by core", "%"),
          single("memory", "mem", "Memory", "GiB"),
          single("pss", "mem", "Memory with shared pages divided (PSS)", "GiB"),
          single("io_read", "io", "Read from storage", "MiB/s"),
          single("io_write", "io", "Written to storage", "MiB/s"),
          single("io_read_count", "io", "Reads", "per second"),
          single("io_write_count", "io", "Writes", "per second"),
          summary("gpu_util_summary", "gpu", "gpu_util", "GPU use", "%"),
          summary("gpu_band_summary", "gpu", "gpu_band", "GPU memory activity", "%"),
          summary("gpu_mem_summary", "gpu", "gpu_mem", "GPU memory", "GiB"),
          multi("gpu_util", "gpu_all", "gpu_util", "GPU use by device", "%"),
          multi("gpu_band", "gpu_all", "gpu_band", "GPU memory activity by device", "%"),
          multi("gpu_mem", "gpu_all", "gpu_mem", "GPU memory by device", "GiB"),
          multi("gpu_power", "gpu_all", "gpu_power", "GPU power by device", "W"),
          single("net_bytes_recv", "network", "Received from the network", "MiB/s"),
          single("net_bytes_sent", "network", "Sent to the network", "MiB/s"),
          single("net_packets_recv", "network", "Packets received", "per second"),
          single("net_packets_sent", "network", "Packets sent", "per second")};
}

}  // namespace gauger::profile
