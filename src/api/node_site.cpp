#include "api/node_site.h"

#include <deque>

#include "api/digest.h"
#include "api/event_stream.h"
#include "base/text.h"
#include "compat/rest.h"
#include "wire/snapshot_json.h"

namespace gauger::api {
namespace {

class NodeSite final : public Site {
 public:
  NodeSite(Backend& backend, const Options& options)
      : backend_(backend), zone_(options.zone), more_metrics_(options.more_metrics) {}

  Role role() const override { return Role::kAgent; }
  http::Capacity capacity() const override { return {}; }

  std::optional<std::size_t> lane_of(Route route, const http::Request& request) const override {
    const bool reads_ledger =
        route == Route::kBooks || route == Route::kProcess || request.path.starts_with(compat::kRestProcessPrefix);
    return reads_ledger ? std::optional<std::size_t>(0) : std::nullopt;
  }

  std::string metrics() override {
    const auto snapshot = backend_.snapshot();
    std::string page = views::metrics_page(*snapshot, backend_.totals());
    if (more_metrics_) page += more_metrics_(*snapshot);
    return page;
  }

  std::optional<std::string> ailment() override {
    if (backend_.is_alive()) return std::nullopt;
    return "sampling has stopped";
  }

  std::string ps_json(const std::string& node) override { return wire::snapshot_json(*snapshot_of(node)); }
  std::string snapshot_json(const std::string& node) override { return wire::whole_snapshot_json(*snapshot_of(node)); }

  std::vector<ProcessSummary> process(const std::string& node, int pid) override {
    if (!node.empty()) snapshot_of(node);
    return backend_.process(pid);
  }

  ClusterDigest digest(bool /*only_troubled*/) override {
    const auto snapshot = backend_.snapshot();
    const Presence presence{snapshot->node, snapshot->time, !backend_.is_alive()};
    return {snapshot->time, snapshot->simulated, {as_heard(digest_of(*snapshot), presence)}};
  }

  Stream events(const std::string& node, std::optional<EventId> after) override {
    const engine::EventLog& log = backend_.events();
    return [&log, name = snapshot_of(node)->node, place = after.value_or(log.last())]() mutable {
      std::string text;
      for (const Event& event : log.after(place)) {
        place = event.id;
        text += frame_of(event, name);
      }
      return text;
    };
  }

  std::vector<NodeEvent> latest_events(std::size_t count) override {
    const std::string node = backend_.snapshot()->node;
    const engine::EventLog& log = backend_.events();
    std::deque<NodeEvent> latest;
    for (auto few = log.after(0); !few.empty(); few = log.after(few.back().id)) {
      for (const Event& event : few) {
        if (event.kind != kMissedEvents) latest.push_front({node, event});
      }
      if (latest.size() > count) latest.resize(count);
    }
    return {latest.begin(), latest.end()};
  }

  std::string read_books(const std::function<std::string(ledger::Ledger&)>& read) override {
    return read(*backend_.open_books());
  }

  http::Response answer_own(Route /*route*/, const http::Request& request) override {
    return compat::answer_rest(backend_, request.path, zone_);
  }

 private:
  std::shared_ptr<const Snapshot> snapshot_of(const std::string& node) {
    auto snapshot = backend_.snapshot();
    if (node.empty() || node == snapshot->node) return snapshot;
    throw NotFound("this agent watches " + quote(snapshot->node) + " alone; ask a hub for " + quote(node));
  }

  Backend& backend_;
  settings::Zone zone_;
  std::function<std::string(const Snapshot&)> more_metrics_;
};

}  // namespace

std::unique_ptr<Site> node_site(Backend& backend, const Options& options) {
  return std::make_unique<NodeSite>(backend, options);
}

}  // namespace gauger::api
