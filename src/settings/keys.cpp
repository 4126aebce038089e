#include "settings/keys.h"

#include <array>

#include "base/duration_range.h"
#include "base/error.h"
#include "base/text.h"
#include "settings/mail_address.h"

namespace gauger::settings {
namespace {

constexpr std::size_t kLongestName = 253;
constexpr int kMostShards = 10'000;
constexpr int kHighestLimit = 1'000'000;
constexpr int kHighestXid = 999;
constexpr std::size_t kMostRecipients = 100;
constexpr int kMostAttempts = 10;

Duration period_of(const std::string& text, Duration shortest, Duration longest = std::chrono::hours{1}) {
  return parse_duration_between(text, shortest, longest);
}

std::string name_of(const std::string& text) {
  if (text.size() > kLongestName) throw UsageError(quote(text) + " is longer than " + count_of(kLongestName, "byte"));
  return valid_utf8(trim(text));
}

Duration quiet_of(const std::string& text) { return period_of(text, Duration{10}, std::chrono::days{365}); }

int whole_number_of(std::string_view text, int least, int most) {
  const auto number = parse_number<int>(text);
  if (number && *number >= least && *number <= most) return *number;
  throw UsageError(quote(text) + " is not a whole number from " + std::to_string(least) + " to " +
                   std::to_string(most));
}

int limit_of(const std::string& text) { return whole_number_of(text, 0, kHighestLimit); }

bool is_first_of(std::string_view word, const std::string& first, const std::string& second) {
  if (word != first && word != second) throw UsageError(quote(word) + " is neither " + first + " nor " + second);
  return word == first;
}

bool is_on(const std::string& text) {
  const std::string word = to_lower(text);
  return word == "true" || (word != "false" && is_first_of(word, "on", "off"));
}

void read_owner_labels(Settings& settings, const std::string& text) {
  settings.trusts_pod_labels = is_first_of(to_lower(text), "pod", "namespace");
}

void read_slurm(Settings& settings, const std::string& text) {
  settings.slurm = is_first_of(to_lower(text), "auto", "off");
}

void read_shards(Settings& settings, const std::string& text) {
  settings.shards_per_gpu = whole_number_of(text, 1, kMostShards);
}

void read_kernel_log(Settings& settings, const std::string& text) {
  if (text.empty()) throw UsageError("the path is empty; `off` reads no log");
  settings.kernel_log = to_lower(text) == "off" ? "" : text;
}

void read_xid_classes(Settings& settings, const std::vector<std::string>& entries) {
  settings.health.xid_classes.clear();
  for (const std::string& entry : entries) {
    const auto parts = split(entry, '=');
    const auto* name = std::ranges::find(kXidClassNames, to_lower(trim(parts.back())));
    if (parts.size() != 2 || name == kXidClassNames.end()) {
      throw UsageError(quote(entry) + " is not like 109=warning; the classes are " + join(kXidClassNames, ", "));
    }
    const int code = whole_number_of(trim(parts.front()), 0, kHighestXid);
    settings.health.xid_classes[code] = static_cast<XidClass>(name - kXidClassNames.begin());
  }
}

void read_host_label(Settings& settings, const std::string& text) {
  is_first_of(text, "Hostname", "hostname");
  settings.dcgm_host_label = text;
}

void read_dcgm_routes(Settings& settings, const std::string& text) {
  settings.dcgm_open_routes = is_first_of(to_lower(text), "open", "guarded");
}

void read_ship_tls(Settings& settings, const std::string& text) {
  settings.ships_in_clear = is_first_of(to_lower(text), "optional", "required");
}

void read_smtp_tls(Settings& settings, const std::string& text) {
  settings.sending.mails_in_clear = is_first_of(to_lower(text), "optional", "required");
}

std::string mail_address_of(std::string_view text) {
  if (is_mail_address(trim(text))) return std::string(trim(text));
  throw UsageError(quote(text) +
                   " is not a mail address; write one alone and in ASCII, like ops@example.org, with at most 64 bytes "
                   "before the @ and 189 after it");
}

void read_mail_to(Settings& settings, const std::vector<std::string>& entries) {
  auto& addresses = settings.sending.mail_to;
  addresses.clear();
  for (const std::string& entry : entries) {
    const std::string address = mail_address_of(entry);
    if (std::ranges::count(addresses, to_lower(address), to_lower) == 0) addresses.push_back(address);
    if (addresses.size() > kMostRecipients) {
      throw UsageError("there may be " + count_of(kMostRecipients, "recipient") + " at most; use a mailing list");
    }
  }
}

void read_notice_domain(Settings& settings, const std::string& text) {
  if (!is_mail_domain(text)) throw UsageError(quote(text) + " is not a domain; write it like example.org");
  settings.sending.notice_domain = text;
}

void read_notice_addresses(Settings& settings, const std::vector<std::string>& entries) {
  settings.sending.notice_addresses.clear();
  for (const std::string_view entry : entries) {
    const auto sign = entry.find('=');
    if (sign == std::string_view::npos) throw UsageError(quote(entry) + " is not like u1=one@example.org, or u1=off");
    const auto address = trim(entry.substr(sign + 1));
    settings.sending.notice_addresses[std::string(trim(entry.substr(0, sign)))] =
        to_lower(address) == "off" ? "" : mail_address_of(address);
  }
}

void read_notice_gap(Settings& settings, const std::string& text) {
  settings.sending.notice_gap = period_of(text, std::chrono::seconds{1}, std::chrono::days{365});
}

void read_send_attempts(Settings& settings, const std::string& text) {
  settings.sending.attempts = whole_number_of(text, 1, kMostAttempts);
}

void read_send_backoff(Settings& settings, const std::string& text) {
  settings.sending.backoff = period_of(text, Duration{1}, std::chrono::minutes{5});
}

using Text = const std::string&;

constexpr auto kKeys = std::to_array<Key>({
    {"ledger", &Settings::ledger},
    {"socket", &Settings::socket},
    {"listen", &Settings::listen},
    {"token_file", &Settings::token_file},
    {"tls_certificate_file", &Settings::tls_certificate_file},
    {"tls_key_file", &Settings::tls_key_file},
    {"tls_authority_file", &Settings::tls_authority_file},
    {"interval", +[](Settings& into, Text text) { into.interval = period_of(text, Duration{10}); }},
    {"node_name", +[](Settings& into, Text text) { into.node_name = name_of(text); }},
    {"cluster", +[](Settings& into, Text text) { into.cluster = name_of(text); }},
    {"slurm", &read_slurm},
    {"slurm_poll_interval",
     +[](Settings& into, Text text) { into.slurm_poll_interval = period_of(text, Duration{100}); }},
    {"shards_per_gpu", &read_shards},
    {"proc_root", &Settings::proc_root},
    {"sys_root", &Settings::sys_root},
    {"kubernetes", +[](Settings& into, Text text) { into.kubernetes = is_on(text); }},
    {"kubeconfig", &Settings::kubeconfig},
    {"kubelet_root", &Settings::kubelet_root},
    {"user_label", +[](Settings& into, Text text) { into.user_label = name_of(text); }},
    {"account_label", +[](Settings& into, Text text) { into.account_label = name_of(text); }},
    {"owner_labels", &read_owner_labels},
    {"hami_root", &Settings::hami_root},
    {"hami_metrics", +[](Settings& into, Text text) { into.hami_metrics = trim(text); }},
    {"node_condition", +[](Settings& into, Text text) { into.node_condition = is_on(text); }},
    {"node_taint", +[](Settings& into, Text text) { into.node_taint = is_on(text); }},
    {"slurm_drain", +[](Settings& into, Text text) { into.slurm_drain = is_on(text); }},
    {"timezone", +[](Settings& into, Text text) { into.timezone = Zone(text); }},
    {"currency", +[](Settings& into, Text text) { into.prices.currency = name_of(text); }},
    {"kernel_log", &read_kernel_log, "off"},
    {"xid_classes", &read_xid_classes},
    {"xid_warning_quiet", +[](Settings& into, Text text) { into.health.xid_warning_quiet = quiet_of(text); }},
    {"xid_failure_quiet", +[](Settings& into, Text text) { into.health.xid_failure_quiet = quiet_of(text); }},
    {"max_retired_pages", +[](Settings& into, Text text) { into.limits.retired_pages = limit_of(text); }},
    {"max_temperature", +[](Settings& into, Text text) { into.limits.temperature_celsius = limit_of(text); }},
    {"max_power", +[](Settings& into, Text text) { into.limits.power_watts = limit_of(text); }},
    {"dcgm_counters", +[](Settings& into, Text text) { into.dcgm_counters = text; }, "default"},
    {"dcgm_host_label", &read_host_label},
    {"dcgm_routes", &read_dcgm_routes},
    {"hub", +[](Settings& into, Text text) { into.hub = trim(text); }},
    {"ship_token_file", &Settings::ship_token_file},
    {"ship_interval", +[](Settings& into, Text text) { into.ship_interval = period_of(text, Duration{100}); }},
    {"snapshot_interval", +[](Settings& into, Text text) { into.snapshot_interval = period_of(text, Duration{100}); }},
    {"ship_tls", &read_ship_tls},
    {"smtp_url", +[](Settings& into, Text text) { into.sending.smtp_url = trim(text); }},
    {"smtp_user", +[](Settings& into, Text text) { into.sending.smtp_user = name_of(text); }},
    {"smtp_password_file", &Settings::smtp_password_file},
    {"smtp_tls", &read_smtp_tls},
    {"mail_from", +[](Settings& into, Text text) { into.sending.mail_from = mail_address_of(text); }},
    {"mail_to", &read_mail_to},
    {"alertmanager_url", +[](Settings& into, Text text) { into.sending.alertmanager_url = trim(text); }},
    {"alertmanager_token_file", &Settings::alertmanager_token_file},
    {"webhook_url", +[](Settings& into, Text text) { into.sending.webhook_url = trim(text); }},
    {"webhook_url_file", &Settings::webhook_url_file},
    {"webhook_token_file", &Settings::webhook_token_file},
    {"send_authority_file", &Settings::send_authority_file},
    {"send_attempts", &read_send_attempts},
    {"send_backoff", &read_send_backoff},
    {"send_timeout", +[](Settings& into, Text text) { into.sending.timeout = period_of(text, Duration{100}); }},
    {"notice_domain", &read_notice_domain},
    {"notice_addresses", &read_notice_addresses},
    {"notice_gap", &read_notice_gap},
});

}  // namespace

bool Key::takes_as_path(std::string_view value) const {
  if (value.empty() || value.find("://") != std::string_view::npos) return false;
  return word_for_no_path.empty() ? std::holds_alternative<Path>(target) : to_lower(value) != word_for_no_path;
}

void Key::assign(Settings& settings, const std::vector<std::string>& values) const {
  if (const auto* list = std::get_if<List>(&target)) {
    settings.*(*list) = values;
  } else if (const auto* read_list = std::get_if<ListReader>(&target)) {
    (*read_list)(settings, values);
  } else if (const auto* path = std::get_if<Path>(&target)) {
    // An unset shell variable would otherwise send a script's work to the default place.
    if (values.back().empty()) throw UsageError("the path is empty");
    settings.*(*path) = values.back();
  } else {
    std::get<Reader>(target)(settings, values.back());
  }
}

std::span<const Key> keys() { return kKeys; }

}  // namespace gauger::settings
