#pragma once

#include "compat/exporter_kubelet.h"
#include "compat/exporter_series.h"
#include "http/address.h"

// dcgm-exporter's command line, which follows Go's rules.
namespace gauger::compat {

// However long `--collect-interval` is, so that a hung device's values are soon withdrawn.
inline constexpr Duration kLongestExporterInterval = std::chrono::seconds{5};

struct ExporterOptions {
  bool wants_help = false;
  bool wants_version = false;
  http::Address address{.port = 9400};
  bool wants_systemd_socket = false;
  std::filesystem::path web_config_file;
  SeriesOptions series{.counters_file = kDefaultCountersFile};
  KubernetesOptions kubernetes;
  // For settings::load and modes::open_feed.
  settings::Flags own;
  // One for each flag or variable that is not served.
  std::vector<std::string> warnings;
};

// Flags win over variables. Throws UsageError for a bad value of a flag that is served.
ExporterOptions read_exporter_options(std::span<const std::string_view> words,
                                      const settings::Environment& environment);

std::string exporter_help();

}  // namespace gauger::compat
