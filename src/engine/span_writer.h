#pragma once

#include <map>

#include "model/postings.h"

namespace gauger::engine {

// What one run, or the fleet, did with one device through a stretch of time. Shares and use are of the physical device.
struct Stretch {
  SpanKind kind = SpanKind::kHeld;
  std::string run_key;
  std::string device_uuid;
  Interval time;
  Share share = 0;
  Share granted = 0;
  std::string source;
  std::optional<Share> use;
  bool estimated = false;
  bool without_process = false;
  bool throttled = false;
  std::optional<Int128> energy_millijoules;
  std::optional<std::int64_t> memory_bytes;
};

// What falls in `part` of the energy of `time`. Adjacent parts add up to the whole.
std::optional<Int128> energy_within(std::optional<Int128> energy, Interval time, Interval part);

// Gathers stretches into spans and quarter-hour buckets.
class SpanWriter {
 public:
  // Returns what the stretch added to the books.
  Amounts write(const Stretch& stretch, std::map<SpanKey, Span>& spans);

  // Whether the run held a share of the device right up to the start of this stretch.
  bool follows_on(const Stretch& stretch) const;

  // Forgets the spans that did not reach `time`.
  void close_before(Seconds time);

 private:
  struct OpenSpan {
    Interval time;
    Share share = 0;
    Share granted = 0;
    std::string source;
    // Of the present bucket.
    Amounts amounts;
    Use use;

    void add(const Stretch& piece);
  };

  // By their key without its start.
  std::map<SpanKey, OpenSpan> open_;
};

}  // namespace gauger::engine
