#include "capi/boundary.h"
#include "capi/rows.h"
#include "capi/session.h"

using namespace gauger;
using namespace gauger::capi;

struct gauger_history {  // NOLINT(readability-identifier-naming)
  explicit gauger_history(std::vector<ProcessSummary> taken) : model(std::move(taken)) {
    for (const ProcessSummary& stay : model) {
      stays.push_back(stay_row(stay, xid_times.emplace_back(stay.xid_times.begin(), stay.xid_times.end()), owners));
    }
  }

  std::vector<ProcessSummary> model;
  Owners owners;
  std::deque<std::vector<double>> xid_times;
  std::vector<gauger_stay> stays;
};

int gauger_history_take(gauger_session* session, int32_t pid, gauger_history** history) {
  return guarded([&] {
    needed(history, "history") = nullptr;
    if (pid <= 0) throw UsageError(std::to_string(pid) + " is not a PID");
    const auto feed = Session::behind(session).feed();
    std::vector<ProcessSummary> stays;
    do_deafly([&] { stays = feed->process(pid); });
    if (stays.empty()) throw NotFound("process " + std::to_string(pid) + " has not been seen on any device");
    *history = new gauger_history(std::move(stays));
  });
}

void gauger_history_free(gauger_history* history) { delete history; }

int gauger_get_stays(const gauger_history* history, const char* uuid, gauger_stay* stays, size_t capacity,
                     size_t* count) {
  return guarded([&] {
    const auto wanted = [&](const gauger_stay& stay) {
      return uuid == nullptr || std::strcmp(uuid, stay.device_uuid) == 0;
    };
    copy_out(needed(history, "history").stays, wanted, stays, capacity, count);
  });
}
