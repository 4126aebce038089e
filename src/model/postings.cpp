#include "model/postings.h"

#include <iterator>

namespace gauger {
namespace {

template <class Map>
void overlay(Map& earlier, Map& later) {
  later.merge(earlier);
  earlier.swap(later);
}

template <class Record>
void append(std::vector<Record>& earlier, std::vector<Record>& later, std::size_t most = SIZE_MAX) {
  earlier.insert(earlier.end(), std::make_move_iterator(later.begin()), std::make_move_iterator(later.end()));
  if (earlier.size() > most) earlier.erase(earlier.begin(), earlier.end() - static_cast<std::ptrdiff_t>(most));
}

}  // namespace

void Postings::absorb(Postings&& later) {
  node = later.node;
  simulated = simulated || later.simulated;
  booked_until = std::max(booked_until, later.booked_until);
  overlay(runs, later.runs);
  overlay(ended_runs, later.ended_runs);
  overlay(devices, later.devices);
  for (auto& [key, span] : later.spans) {
    Span& kept = spans[key];
    span.buckets.merge(kept.buckets);
    kept = std::move(span);
  }
  append(settlements, later.settlements);
  append(events, later.events, kMostRecords);
  append(processes, later.processes, kMostRecords);
}

}  // namespace gauger
