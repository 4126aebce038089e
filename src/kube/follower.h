#pragma once

#include <mutex>
#include <random>

#include "kube/listing.h"
#include "kube/watch.h"

namespace gauger::kube {

// Keeps a mirror up to date: it lists, watches from there, resumes, and lists again after a gap.
class Follower {
 public:
  // It must not outlive the references.
  Follower(Api& api, Selection selection, Mirror& mirror, const Clock& clock = system_clock());

  // One watch until it ends, after a list if one is due. Returns how long to pause before the next. Never throws.
  Duration turn(const std::stop_token& stop);
  // Any thread may call this one.
  WatchStatus status() const;

 private:
  void list(const std::stop_token& stop);
  void watch(const std::stop_token& stop);
  void take(std::string_view bytes);
  void apply(const wire::Json& event);
  void report(std::string problem);
  Duration next_pause();
  std::int64_t random_between(std::int64_t least, std::int64_t most);

  Api& api_;
  const Selection selection_;
  const Fields event_fields_;
  Mirror& mirror_;
  const Clock& clock_;
  std::minstd_rand random_{std::random_device{}()};

  std::string path_;
  // Where to resume. Empty when a list is due.
  std::string version_;
  // The start of an event whose end has not come.
  std::string line_;
  // When the server agreed to this turn's watch.
  std::optional<Duration> opened_;
  bool has_advanced_ = false;
  Duration back_off_{};

  mutable std::mutex mutex_;
  WatchStatus status_;
  // The uptime at which the problem is over, if the watch that has been resumed stays open.
  std::optional<Duration> caught_up_;
};

// Has a Follower keep the mirror up to date, on a thread of its own.
std::unique_ptr<Watch> keep_mirror(std::shared_ptr<Api> api, Selection selection, std::unique_ptr<Mirror> mirror);

}  // namespace gauger::kube
