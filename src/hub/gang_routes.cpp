#include "hub/gang_routes.h"

#include "gang/gang_json.h"
#include "gang/words.h"
#include "ledger/sql.h"

namespace gauger::hub {

std::string answer_about_gangs(const gang::Watcher* watcher, std::string_view path) {
  if (watcher == nullptr) throw NotFound("this hub watches no gangs; start it as `gauger hub --kubernetes`");
  const auto survey = watcher->survey();
  const kube::WatchStatus status = watcher->status();
  if (survey) return gang::gangs_answer(path, *survey, status);
  throw ledger::TryAgain("the hub has not listed the cluster yet" +
                         (status.problem.empty() ? "" : ": " + status.problem));
}

// Anybody may read these, so they name no gang.
void add_gang_series(const gang::Watcher* watcher, views::Exposition& page) {
  if (watcher == nullptr) return;
  const auto survey = watcher->survey();
  const kube::WatchStatus status = watcher->status();
  const bool is_current = survey && status.problem.empty();
  const auto watch = page.about({});
  watch.add({"gauger_gang_watch_up", "Whether the hub's view of the cluster's gangs is current."}, is_current ? 1 : 0);
  watch.add({"gauger_gang_watch_errors_total", "Lists and watches that failed, and objects that could not be read."},
            static_cast<double>(status.errors));
  if (!is_current) return;
  for (const std::string_view state : gang::words_for(gang::GangStatus::State{})) {
    double gangs = 0;
    double held = 0;
    double awaited = 0;
    for (const gang::GangStatus& one : survey->gangs) {
      if (word_of(one.state) != state) continue;
      gangs += 1;
      held += static_cast<double>(held_devices(one));
      awaited += static_cast<double>(awaited_devices(one));
    }
    const auto subject = page.about(views::Labels().add("state", state));
    subject.add({"gauger_gangs", "Gangs, by their state."}, gangs);
    subject.add({"gauger_gang_held_devices", "The devices of their pods that have nodes."}, held);
    subject.add({"gauger_gang_awaited_devices", "The devices of their pods that wait for nodes."}, awaited);
  }
}

}  // namespace gauger::hub
