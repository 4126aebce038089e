#include "hub/gang_recorder.h"

#include "base/log.h"
#include "base/sleep.h"
#include "ledger/gang_store.h"
#include "model/conduct.h"

namespace gauger::hub {
namespace {

// Surveys come about once a second.
constexpr Duration kLongestSurveyGap = std::chrono::seconds{5};
constexpr Duration kBetweenGangWrites = std::chrono::seconds{10};

void extend(std::vector<Interval>& times, Interval time) {
  if (times.empty() || times.back().to != time.from) times.push_back(time);
  times.back().to = time.to;
}

void prepend(std::vector<Interval>& times, const std::vector<Interval>& earlier) {
  times.insert(times.begin(), earlier.begin(), earlier.end());
  times = joined(std::move(times));
}

// It may have come and gone between two surveys.
bool has_been_bound(const gang::MemberStatus& member) {
  using enum gang::MemberStatus::State;
  return member.holds_devices || (!member.node.empty() && (member.state == kSucceeded || member.state == kFailed));
}

}  // namespace

void GangJournal::note(const gang::Survey& survey) {
  const Interval passed{to_seconds(surveyed_.value_or(survey.time)), to_seconds(survey.time)};
  if (!passed.empty() && survey.time - *surveyed_ <= kLongestSurveyGap) {
    extend(history_.tracked, passed);
    for (const auto& [run, id] : short_runs_) {
      extend(history_.shortfalls.try_emplace(run, Shortfalls{id}).first->second.times, passed);
    }
  }
  surveyed_ = survey.time;

  short_runs_.clear();
  const auto named_before = std::exchange(named_runs_, {});
  for (const gang::GangStatus& status : survey.gangs) {
    for (const gang::MemberStatus& member : status.members) {
      if (!has_been_bound(member)) continue;
      const std::string run = "pod/" + member.uid;
      if (status.state == gang::GangStatus::State::kPartial && member.holds_devices) short_runs_[run] = status.id();
      if (status.dialect == gang::Dialect::kController) continue;
      named_runs_.insert(run);
      if (!named_before.contains(run)) history_.gang_names.emplace(run, status.name);
    }
  }
}

void GangJournal::put_back(GangHistory history) {
  prepend(history_.tracked, history.tracked);
  history_.shortfalls.merge(history.shortfalls);
  for (const auto& [run, earlier] : history.shortfalls) prepend(history_.shortfalls.at(run).times, earlier.times);
  history_.gang_names.merge(history.gang_names);
}

GangRecorder::GangRecorder(std::filesystem::path ledger)
    : stores_(std::move(ledger)), thread_([this](const std::stop_token& stop) {
        while (sleep_for(kBetweenGangWrites, stop)) write();
        write();
      }) {}

void GangRecorder::note(const gang::Survey& survey) {
  const std::lock_guard lock(mutex_);
  journal_.note(survey);
}

void GangRecorder::write() {
  std::unique_lock lock(mutex_);
  GangHistory history = journal_.take();
  lock.unlock();
  if (history.tracked.empty() && history.gang_names.empty()) return;
  try {
    stores_.use([&](ledger::Ledger& books) { ledger::store_gangs(books, history); });
    if (std::exchange(is_failing_, false)) log_line("gangs are recorded again");
  } catch (const std::exception& error) {
    if (!std::exchange(is_failing_, true)) log_line(std::string("cannot record gangs for now: ") + error.what());
    lock.lock();
    journal_.put_back(std::move(history));
  }
}

}  // namespace gauger::hub
