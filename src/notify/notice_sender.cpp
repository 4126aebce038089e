#include "notify/notice_sender.h"

#include <fmt/format.h>

#include <map>

#include "base/log.h"
#include "base/text.h"
#include "notify/mail.h"
#include "report/findings.h"
#include "settings/mail_address.h"
#include "views/figures.h"

namespace gauger::notify {
namespace {

constexpr std::size_t kMostFindingsTold = 20;
constexpr std::string_view kNamespaceMark = "namespace/";
const std::string kNoticeTopic = "notice";

using OwnFindings = std::vector<const Finding*>;

// By the user or, for a pod without one, its namespace. Those with neither are under an empty name.
std::map<std::string, OwnFindings> by_owner(const FindingList& list) {
  std::map<std::string, OwnFindings> owners;
  for (const Finding& finding : list.findings) {
    if (!finding.is_owners_doing()) continue;
    const Owner& owner = finding.run.owner;
    const bool is_namespaces = owner.user.empty() && !owner.namespace_name.empty();
    owners[is_namespaces ? std::string(kNamespaceMark) + owner.namespace_name : owner.user].push_back(&finding);
  }
  return owners;
}

std::string work_of(const Run& run) {
  const std::string name = run.job_name.empty() ? "" : " " + quote(run.job_name);
  if (!run.owner.job.empty()) return "Job " + printable(run.job_alias.empty() ? run.owner.job : run.job_alias) + name;
  return run.owner.pod.empty() ? "Your processes" + name : "Pod " + printable(run.owner.pod) + name;
}

std::string entry_of(const Finding& finding, const std::string& currency, const settings::Zone& zone) {
  const std::string cost =
      finding.cost() ? ", worth " + views::decimal(finding.cost()) + " " + printable(currency) : "";
  const std::string nodes = finding.nodes.empty()       ? ""
                            : finding.nodes.size() == 1 ? " on " + printable(finding.nodes.front())
                                                        : " on " + count_of(std::ssize(finding.nodes), "node");
  return fmt::format("* {}{}: {} ({} GPU-hours{})\n  From {} to {}{}.\n  {}\n  {}\n\n", work_of(finding.run), nodes,
                     to_lower(finding.title().substr(0, 1)) + std::string(finding.title().substr(1)),
                     views::decimal(finding.hours()), trim(cost), zone.format_local(finding.time.from),
                     zone.format_local(finding.time.to), finding.ongoing ? ", and still so" : "",
                     printable(finding.evidence), printable(finding.advice));
}

Mail notice_of(const std::string& owner, const OwnFindings& findings, const FindingList& list,
               const settings::Zone& zone, const settings::Settings& settings) {
  const std::string place = settings.cluster.empty() ? "" : " on " + printable(settings.cluster);
  std::string text = list.simulated ? std::string(views::kSimulatedBanner) + "\n" : "";
  text += fmt::format(
      "Hello {},\n\nSome of your GPU use{} may not have gone as you meant it to.\n"
      "Here is what was measured, in case it helps.\nPeriod: {} ({})\n\n",
      printable(owner), place, describe_window(list.window.value(), zone), zone.name());
  const std::size_t told = std::min(findings.size(), kMostFindingsTold);
  for (std::size_t i = 0; i < told; ++i) text += entry_of(*findings[i], list.currency, zone);
  if (const auto rest = static_cast<std::int64_t>(findings.size() - told); rest > 0) {
    text += "Left out: " + count_of(rest, "smaller finding") + ".\n\n";
  }
  text +=
      "Nothing has been stopped or changed. If this use is as you meant it, please tell\n"
      "the cluster's operators, who can exempt it.\n\nThank you.\n";
  const std::string subject = "Your GPU use" + place + ": " + count_of(std::ssize(findings), "thing") + " worth a look";
  return {.from = settings.sending.mail_from, .subject = subject_line(subject, list.simulated), .text = text};
}

// By destination.
std::map<std::string, ledger::Delivery> notices_since(ledger::Ledger& ledger, Seconds time) {
  std::map<std::string, ledger::Delivery> recent;
  for (const ledger::Delivery& notice : ledger::deliveries_of(ledger, kNoticeTopic, {0, 1})) {
    if (notice.progress != ledger::Delivery::Progress::kBegun && notice.changed > time) {
      recent.emplace(notice.destination, notice);
    }
  }
  return recent;
}

}  // namespace

NoticeSender::NoticeSender(const settings::Settings& settings, bool is_dry_run) : settings_(settings) {
  if (settings.sending.notice_domain.empty() && settings.sending.notice_addresses.empty()) {
    throw Error(
        "notices are off, as no owner has an address; set notice_domain or notice_addresses, with smtp_url and "
        "mail_from, in the settings file or as GAUGER_* variables");
  }
  if (is_dry_run && settings.sending.smtp_url.empty()) {
    log_line("a real run will need smtp_url and mail_from");
  } else {
    relay_.emplace(settings);
  }
}

std::optional<std::string> NoticeSender::address_of(const std::string& owner) const {
  const settings::Sending& sending = settings_.sending;
  std::string reason = "notice_addresses has no address for that name";
  if (const auto given = sending.notice_addresses.find(owner); given != sending.notice_addresses.end()) {
    if (!given->second.empty()) return given->second;
    reason = "it is off in notice_addresses";
  } else if (!sending.notice_domain.empty() && !owner.starts_with(kNamespaceMark)) {
    if (settings::is_plain_mailbox(owner)) return owner + "@" + sending.notice_domain;
    reason = "that name cannot be part of an address; give it one in notice_addresses";
  }
  log_line("skipped the notice to " + quote(owner) + ": " + reason);
  return std::nullopt;
}

bool NoticeSender::send(ledger::Ledger& ledger, const report::Request& request, const Orders& orders) const {
  const settings::Zone& zone = request.query.zone;
  const FindingList list = report::findings_of(ledger, request);
  const auto owners = by_owner(list);
  if (owners.empty()) log_line("no owner has a finding, so there is no notice to send");

  const Duration gap = settings_.sending.notice_gap;
  const auto recent = notices_since(ledger, orders.again ? kEndOfTime : to_seconds(system_clock().now() - gap));
  std::vector<Parcel> parcels;
  bool none_failed = true;
  for (const auto& [owner, findings] : owners) {
    if (owner.empty()) {
      log_line("skipped " + count_of(std::ssize(findings), "finding") + " with no known owner");
      continue;
    }
    const auto address = address_of(owner);
    if (!address) continue;
    Parcel parcel{{.topic = kNoticeTopic, .destination = printable(owner)},
                  "the notice to " + quote(owner) + " at " + *address};
    if (const auto last = recent.find(parcel.record.destination); last != recent.end()) {
      none_failed &= explain_skip(parcel.name, last->second, zone, ", and notice_gap is " + format_duration(gap));
      continue;
    }
    Mail mail = notice_of(owner, findings, list, zone, settings_);
    mail.to = {*address};
    if (orders.show) {
      log_line("would send " + parcel.name);
      orders.show(preview_of(mail) + "\n");
      continue;
    }
    parcel.send = [this, mail = std::move(mail)](const std::string& key, const std::function<void()>& hand_over) {
      relay_->send(mail.to.front(), message_of(mail, to_seconds(system_clock().now()), key), hand_over);
    };
    parcels.push_back(std::move(parcel));
  }
  return deliver(ledger, std::move(parcels), settings_.sending) && none_failed;
}

}  // namespace gauger::notify
