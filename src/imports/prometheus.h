#pragma once

#include "imports/prometheus_books.h"

namespace gauger::imports::prometheus {

struct Request {
  http::Peer server;
  Interval window;
  // Names from kDialectNames. With none, the server's series decide.
  std::vector<std::string> dialects;
  // Label matchers, as in `cluster="north",job=~"gpu.*"`.
  std::string selector;
  // Two samples further apart than this have a gap between them.
  Seconds max_gap = 5 * kMinute;
  Naming naming;
};

struct Coverage {
  // Those that had samples.
  std::vector<std::string> dialects;
  std::int64_t series = 0;
  std::int64_t samples = 0;
  std::int64_t queries = 0;
  std::int64_t runs = 0;
  // From the first sample to the end of the last.
  Interval found{kEndOfTime, 0};
  Hours hours;
  std::vector<std::string> passed_over;
  std::vector<std::string> warnings;
};

struct Reading {
  ScrapedHistory history;
  Coverage coverage;
};

// Is told how many samples have been read, and what part of the window.
using Progress = std::function<void(std::int64_t, double)>;

// Reads a window's raw samples, chunk by chunk. Throws if there are none.
Reading read(const Request& request, const Progress& progress);

}  // namespace gauger::imports::prometheus
