#include "gang/watcher.h"

#include <thread>

#include "base/log.h"
#include "base/sleep.h"
#include "gang/mirror.h"

namespace gauger::gang {
namespace {

constexpr Duration kSurveyEvery = std::chrono::seconds{1};
constexpr Duration kLookForListsEvery = std::chrono::milliseconds{100};

class ThreadWatcher final : public Watcher {
 public:
  ThreadWatcher(std::shared_ptr<kube::Api> api, const Clock& clock, std::function<void(const Survey&)> on_survey)
      : clock_(clock),
        on_survey_(std::move(on_survey)),
        mirror_(mirror_cluster(std::move(api), dispatcher_, dispatcher_mutex_, [this] { has_news_ = true; })),
        thread_([this](const std::stop_token& stop) {
          while (sleep_for(survey() ? kSurveyEvery : kLookForListsEvery, stop)) look();
        }) {}

  std::shared_ptr<const Survey> survey() const override {
    const std::scoped_lock lock(survey_mutex_);
    return survey_;
  }

  kube::WatchStatus status() const override { return mirror_->status(); }

 private:
  void look() {
    const kube::WatchStatus watch = status();
    log_news_in(watch);
    const auto last = survey();
    // One that may be behind the cluster keeps its time.
    if (!watch.listed || (last && !watch.problem.empty())) return;
    const Instant now = clock_.now();
    auto changed = changed_gangs(now);
    if (!changed) changed = last->gangs;
    const auto next = std::make_shared<const Survey>(Survey{now, *std::move(changed)});
    {
      const std::scoped_lock lock(survey_mutex_);
      survey_ = next;
    }
    try {
      if (on_survey_ && watch.problem.empty()) on_survey_(*next);
    } catch (const std::exception& error) {
      log_line(error.what());
    }
  }

  // The words of a problem change with each try, so only its start and its end are news.
  void log_news_in(const kube::WatchStatus& watch) {
    if (watch.problem.empty() != logged_.problem.empty()) {
      log_line(watch.problem.empty() ? "gangs are watched again" : "gangs cannot be watched: " + watch.problem);
    }
    if (watch.listed && !watch.notice.empty() && (!logged_.listed || watch.notice != logged_.notice))
      log_line(watch.notice);
    logged_ = watch;
  }

  std::optional<std::vector<GangStatus>> changed_gangs(Instant now) {
    const std::scoped_lock lock(dispatcher_mutex_);
    const bool is_due = dispatcher_.is_due(now);
    if (is_due) dispatcher_.plan(now);
    if (!std::exchange(has_news_, false) && !is_due) return std::nullopt;
    return dispatcher_.gangs();
  }

  const Clock& clock_;
  const std::function<void(const Survey&)> on_survey_;
  kube::WatchStatus logged_;

  std::mutex dispatcher_mutex_;
  Dispatcher dispatcher_{{.is_watching = true}};
  bool has_news_ = true;

  mutable std::mutex survey_mutex_;
  std::shared_ptr<const Survey> survey_;

  std::unique_ptr<kube::Watch> mirror_;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<Watcher> watch_gangs(std::shared_ptr<kube::Api> api, const Clock& clock,
                                     std::function<void(const Survey&)> on_survey) {
  return std::make_unique<ThreadWatcher>(std::move(api), clock, std::move(on_survey));
}

Sighting survey_once(kube::Api& api, const Clock& clock) {
  Dispatcher dispatcher({.is_watching = true});
  std::string notice = read_cluster(api, dispatcher);
  const Instant now = clock.now();
  dispatcher.plan(now);
  return {{now, dispatcher.gangs()}, {.listed = true, .notice = std::move(notice)}};
}

}  // namespace gauger::gang
