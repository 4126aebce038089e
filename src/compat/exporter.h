#pragma once

#include "compat/exporter_series.h"
#include "compat/exporter_web.h"
#include "engine/source.h"

namespace gauger::compat {

// dcgm-exporter's three routes. They answer from the snapshot that `refresh` last took, and so never wait for it.
class Exporter final : public http::Service {
 public:
  struct Pace {
    // The time between calls of `refresh`.
    Duration period;
    // The source is an agent that a restart of this process would not mend.
    bool is_remote = false;
  };

  // What else /health tells of. It never waits.
  using Troubles = std::function<std::vector<std::string>()>;

  // Throws an Error if the counters file cannot be used. `clock` outlives it.
  Exporter(SeriesOptions options, const WebConfig& web, Pace pace, const Clock& clock, Troubles more = nullptr);

  // Looks at the counters file and takes the newest snapshot. A failure is logged once, and /metrics tells of it.
  void refresh(engine::Source& source);

  bool is_slow(const http::Request& request) const override;
  http::Response answer(const http::Request& request) override;

 private:
  struct Latest {
    std::shared_ptr<const Snapshot> snapshot;
    // The uptime at which it was new, or else that of our start.
    Duration taken{};
    // Why the last refresh failed.
    std::string failure;
  };

  Latest latest() const;
  // Empty while the readings are fresh.
  std::string why_stale(const Latest& latest) const;
  http::Response metrics();
  http::Response health() const;

  const Pace pace_;
  const Clock& clock_;
  const Troubles more_troubles_;
  const bool reads_job_files_;
  const bool refuses_all_;
  Passwords passwords_;
  Series series_;
  mutable std::mutex mutex_;
  Latest latest_;
};

}  // namespace gauger::compat
