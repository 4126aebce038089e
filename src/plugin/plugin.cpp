#include "plugin/plugin.h"

#include "base/sleep.h"
#include "base/text.h"
#include "devices/worker.h"
#include "plugin/admission.h"
#include "plugin/chip_watch.h"
#include "plugin/registrar.h"

namespace gauger::plugin {
namespace {

using namespace std::chrono_literals;

// The scheduler gives a node up when its request has gone unanswered for a minute.
constexpr Duration kHandshakePeriod = 30s;
constexpr Duration kHandshakeRetry = 5s;
constexpr Duration kShortestGrace = 100ms;

std::string variable_or(const settings::Environment& environment, std::string_view name, const std::string& usual) {
  const auto found = environment.find(name);
  return found == environment.end() ? usual : found->second;
}

Duration grace_in(const settings::Environment& environment) {
  try {
    return std::max(kShortestGrace, parse_duration(variable_or(environment, "HAMI_RESYNC_INTERVAL", "5m")));
  } catch (const UsageError& error) {
    throw Error(std::string("HAMI_RESYNC_INTERVAL: ") + error.what());
  }
}

Layout prepared_layout(const Config& config, const settings::Settings& settings,
                       const settings::Environment& environment) {
  Layout layout = layout_under(settings.hami_root, variable_or(environment, "HOOK_PATH", ""));
  if (config.slices_softly) {
    install(layout, variable_or(environment, "HAMI_VNPU_ASSETS_PATH", "/usr/local/hami-vnpu-core-assets"));
  }
  return layout;
}

}  // namespace

class Plugin::Parts {
 public:
  Parts(const Options& options, const Config& config, const settings::Settings& settings,
        const settings::Environment& environment)
      : grace_(grace_in(environment)),
        step_(std::min<Duration>(settings.interval, 1s)),
        time_offset_(options.report_time_offset),
        cluster_(kube::connect(settings.kubeconfig, environment), settings.node_name),
        layout_(prepared_layout(config, settings, environment)),
        chips_(options.library, config, {settings.interval, options.idle_vnpu_interval}),
        registrar_(settings.kubelet_root, std::bind_front(&Parts::serve, this),
                   std::bind_front(&devices::Worker::post, &admissions_)) {}

  void tend() {
    const auto offer = chips_.offer();
    if (!offer) return;
    if (!sweeper_.joinable()) {
      log_line("offering " + count_of(std::ssize(offer->chips), "chip") + " with " + count_of(offer->slots, "slot") +
               " each as " + offer->model.resource + (offer->slices_softly ? ", with soft slicing" : ""));
      sweeper_ = std::jthread([this](const std::stop_token& stop) { keep_sweeping(stop); });
    }
    registrar_.tend(*offer);
    // The scheduler would otherwise send pods that the kubelet must refuse.
    if (registrar_.has_been_ready() && !announcer_.joinable()) {
      announcer_ = std::jthread([this](const std::stop_token& stop) { keep_announcing(stop); });
    }
  }

  void withdraw() { registrar_.withdraw(); }

 private:
  std::vector<kubelet::Grant> serve(const std::vector<std::size_t>& counts) const {
    try {
      return admit(counts, cluster_, *chips_.offer(), layout_);
    } catch (const std::exception& error) {
      log_line(std::string("refused to allocate: ") + error.what());
      throw;
    }
  }

  void keep_announcing(const std::stop_token& stop) const {
    Complaint complaint;
    std::vector<Chip> last_tried;
    Duration due{};
    do {
      const Offer offer = *chips_.offer();
      if (system_clock().uptime() < due && offer.chips == last_tried) continue;
      last_tried = offer.chips;
      const bool is_done = complaint.attempt("annotate the node", [&] {
        cluster_.annotate_node(node_annotations(offer, system_clock().now() + time_offset_), stop);
      });
      due = system_clock().uptime() + (is_done ? kHandshakePeriod : kHandshakeRetry);
    } while (sleep_for(step_, stop));
  }

  void keep_sweeping(const std::stop_token& stop) const {
    const auto list_pods = [&] {
      // A node that is misnamed has no pods either.
      cluster_.lock(stop);
      return cluster_.pods(stop);
    };
    Complaint complaint;
    do {
      complaint.attempt("remove old folders",
                        [&] { remove_stale_folders(layout_, system_clock().now(), grace_, list_pods); });
    } while (sleep_for(grace_, stop));
  }

  const Duration grace_;
  const Duration step_;
  const Duration time_offset_;
  const Cluster cluster_;
  const Layout layout_;
  ChipWatch chips_;
  devices::Worker admissions_;
  Registrar registrar_;
  std::jthread sweeper_;
  std::jthread announcer_;
};

Plugin::Plugin(const Options& options, const settings::Settings& settings, const settings::Environment& environment) {
  const Config config = read_config(options.config_file, options.node_config_file, settings.node_name);
  for (const std::string& warning : config.warnings) log_line("warning: " + warning);
  parts_ = std::make_unique<Parts>(options, config, settings, environment);
}

Plugin::~Plugin() = default;

void Plugin::tend() { parts_->tend(); }

void Plugin::withdraw() { parts_->withdraw(); }

}  // namespace gauger::plugin
