#include "notify/report_sender.h"

#include <set>

#include "base/log.h"
#include "base/text.h"
#include "notify/report_forms.h"
#include "report/summary.h"

namespace gauger::notify {
namespace {

// Half a day, so that a daily report on the last week is a new one each day.
constexpr Seconds kLongestDrift = 12 * kHour;
constexpr std::string_view kAlertmanager = "alertmanager";
constexpr std::string_view kWebhook = "webhook";
constexpr std::string_view kRelay = "relay";

// What makes a report another, beside its window.
std::string topic_of(const ledger::Query& query) {
  std::set<std::string> terms;
  for (const Field field : query.by) terms.emplace(to_string(field));
  for (const ledger::Filter& filter : query.where) {
    for (const std::string& value : filter.values) terms.insert(std::string(to_string(filter.field)) + "=" + value);
  }
  return "report " + digest_of(join(terms, std::string_view("\0", 1)));
}

// As `--last 7d` does.
bool slides(const report::Request& request) {
  return request.query.to == request.now &&
         report::read_window(request.parameters, request.query.zone, request.now + 1).to != request.now;
}

// As far as it has come: a month that is over is another report than a part of it.
Interval asked_window(const report::Request& request) {
  return {request.query.from.value_or(0), std::min(request.query.to.value_or(request.now), request.now)};
}

// Those of the same report, the latest first. A window that reaches the present has moved a little since.
std::vector<ledger::Delivery> earlier_deliveries(ledger::Ledger& ledger, const report::Request& request) {
  const Interval window = asked_window(request);
  const bool is_moving = slides(request) || request.query.to.value_or(kEndOfTime) > request.now;
  const Seconds drift = is_moving ? std::min(window.length() / 2, kLongestDrift) : 0;
  auto deliveries = ledger::deliveries_of(ledger, topic_of(request.query), {window.to - drift, window.to + drift + 1});
  std::erase_if(deliveries, [&](const ledger::Delivery& one) {
    return one.window.from != window.from && one.window.length() != window.length();
  });
  return deliveries;
}

}  // namespace

ReportSender::ReportSender(const settings::Settings& settings)
    : settings_(settings), alertmanager_(alertmanager_of(settings)), webhook_(webhook_of(settings)) {
  if (!settings.sending.mail_to.empty()) relay_.emplace(settings);
  if (relay_ || alertmanager_ || webhook_) return;
  throw Error(
      "there is nowhere to send the report; set mail_to with smtp_url and mail_from, or alertmanager_url, or "
      "webhook_url, in the settings file or as GAUGER_* variables");
}

std::vector<Parcel> ReportSender::addressed_parcels() const {
  std::vector<Parcel> parcels;
  const auto add = [&](std::string_view server, const std::string& destination, const std::string& name) {
    parcels.push_back({{.destination = destination}, "the report to " + name, std::string(server)});
  };
  for (const std::string& address : settings_.sending.mail_to) add(kRelay, address, address);
  if (const auto& hook = alertmanager_) {
    add(kAlertmanager, "alertmanager " + digest_of(hook->url.text), "Alertmanager at " + hook->url.place);
  }
  if (const auto& hook = webhook_) {
    add(kWebhook, "webhook " + digest_of(hook->url.text), "the webhook at " + hook->url.place);
  }
  return parcels;
}

bool ReportSender::send(ledger::Ledger& ledger, report::Request request, const Orders& orders) const {
  const settings::Zone& zone = request.query.zone;
  const auto earlier = orders.again ? std::vector<ledger::Delivery>{} : earlier_deliveries(ledger, request);
  std::optional<Interval> first_window;
  std::vector<Parcel> parcels;
  bool all_have_it = true;
  for (Parcel& parcel : addressed_parcels()) {
    const auto last = std::ranges::find(earlier, parcel.record.destination, &ledger::Delivery::destination);
    if (last != earlier.end()) {
      if (!first_window || last->window.to > first_window->to) first_window = last->window;
      if (last->progress != ledger::Delivery::Progress::kBegun) {
        all_have_it &= explain_skip(parcel.name, *last, zone);
        continue;
      }
      parcel.record.idempotency_key = last->idempotency_key;
    }
    parcels.push_back(std::move(parcel));
  }
  if (parcels.empty()) return all_have_it;

  // A destination that comes late gets the window that the others got.
  const Interval window = first_window.value_or(asked_window(request));
  if (slides(request)) {
    request.query.from = window.from;
    request.query.to = window.to;
  }
  const Summary summary = report::summary_of(ledger, request);
  if (!summary.report.window) throw Error("the ledger is empty; give a window to send a report all the same");
  log_line("the report is of " + describe_window(*summary.report.window, zone));
  const Seconds now = to_seconds(system_clock().now());
  const Mail mail = relay_ ? report_mail(summary, zone, settings_) : Mail{};
  const wire::Json alerts = alertmanager_ ? report_alerts(summary, zone, settings_, now) : wire::Json{};
  const wire::Json event = webhook_ ? report_event(summary, zone, settings_) : wire::Json{};

  if (orders.show) {
    std::string_view shown;
    for (const Parcel& parcel : parcels) {
      log_line("would send " + parcel.name);
      if (std::exchange(shown, parcel.server) == parcel.server) continue;
      orders.show(shown == kRelay ? preview_of(mail) : wire::dump(shown == kWebhook ? event : alerts, 2) + "\n");
    }
    return all_have_it;
  }

  for (Parcel& parcel : parcels) {
    parcel.record.topic = topic_of(request.query);
    parcel.record.window = window;
    parcel.send = [&, server = parcel.server, to = parcel.record.destination](const std::string& key,
                                                                              const std::function<void()>& hand_over) {
      if (server == kRelay) relay_->send(to, message_of(mail, now, key), hand_over);
      if (server == kAlertmanager) alertmanager_->post(wire::dump(alerts), key, settings_);
      if (server == kWebhook) webhook_->post(wire::dump(event), key, settings_);
    };
  }
  return deliver(ledger, std::move(parcels), settings_.sending) && all_have_it;
}

}  // namespace gauger::notify
