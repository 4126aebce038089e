#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "model/finding_rules.h"
#include "model/policy.h"
#include "model/prices.h"
#include "settings/zone.h"

namespace gauger::settings {

// Where `--send` delivers to. docs/sending.md explains each.
struct Sending {
  std::string smtp_url;
  std::string smtp_user;
  // Mail may cross a network without TLS. A password never does.
  bool mails_in_clear = false;
  std::string mail_from;
  std::vector<std::string> mail_to;
  std::string alertmanager_url;
  std::string webhook_url;

  // An owner's address is the one given for the name, else the name at this domain.
  std::string notice_domain;
  std::map<std::string, std::string, std::less<>> notice_addresses;
  // Under a week, so that a weekly run which comes a little early is not skipped.
  Duration notice_gap = std::chrono::days{6};

  int attempts = 4;
  // Before the second attempt; it doubles for each later one.
  Duration backoff = std::chrono::seconds{2};
  Duration timeout = std::chrono::seconds{30};
};

// docs/settings.md explains each. What is empty was not set.
struct Settings {
  // The file that was read.
  std::filesystem::path file;

  std::filesystem::path ledger;
  // The ledger was named for this one command, and not in settings that an agent shares.
  bool ledger_is_chosen = false;
  std::filesystem::path socket;
  std::vector<std::string> listen;
  std::filesystem::path token_file;
  std::filesystem::path tls_certificate_file;
  std::filesystem::path tls_key_file;
  std::filesystem::path tls_authority_file;

  Duration interval = std::chrono::seconds{1};
  std::string node_name;
  std::string cluster;
  bool slurm = true;
  Duration slurm_poll_interval = std::chrono::seconds{2};
  int shards_per_gpu = 0;
  std::filesystem::path proc_root = "/proc";
  std::filesystem::path sys_root = "/sys";
  // Nothing if it was not set, and empty if it is off.
  std::optional<std::filesystem::path> kernel_log;

  bool kubernetes = false;
  std::filesystem::path kubeconfig;
  std::filesystem::path kubelet_root = "/var/lib/kubelet";
  // The keys of the labels that say who pays. They are the Namespace's, unless a pod's own are to be believed.
  std::string user_label = "gauger/user";
  std::string account_label = "gauger/account";
  bool trusts_pod_labels = false;
  // Where the device plugin keeps each soft-sliced container's folder.
  std::filesystem::path hami_root = "/usr/local/hami-vnpu-core";
  // The address at which an agent serves HAMi's metrics.
  std::string hami_metrics;

  // What an agent tells the cluster of a failed device.
  bool node_condition = false;
  bool node_taint = false;
  bool slurm_drain = false;

  HealthRules health;
  PolicyLimits limits;

  // A counters file, or `default`: the agent's /metrics then has dcgm-exporter's series too.
  std::string dcgm_counters;
  std::string dcgm_host_label = "Hostname";
  // The /dcgm/ routes need no token on any address.
  bool dcgm_open_routes = false;

  Zone timezone{""};
  PriceList prices;
  FindingRules findings;

  // Where an agent ships to. It sends this token, and a hub asks for it.
  std::string hub;
  std::filesystem::path ship_token_file;
  Duration ship_interval = std::chrono::minutes{1};
  Duration snapshot_interval = std::chrono::seconds{15};
  // The token may cross a network without TLS.
  bool ships_in_clear = false;

  Sending sending;
  std::filesystem::path smtp_password_file;
  std::filesystem::path alertmanager_token_file;
  std::filesystem::path webhook_url_file;
  std::filesystem::path webhook_token_file;
  std::filesystem::path send_authority_file;
};

// The values of each flag that was given, by its name without the leading dashes.
using Flags = std::map<std::string, std::vector<std::string>, std::less<>>;
using Environment = std::map<std::string, std::string, std::less<>>;

// This process's variables, but for the empty ones.
Environment current_environment();

// Flags win over variables, and variables over the file. Flags that are no setting are passed over.
// Throws UsageError for a flag, and an Error that names the variable, or the file and line, for the rest.
Settings load(const Flags& flags, const Environment& environment);

// Throws unless the file holds one token. The message never shows it.
std::string read_token(const std::filesystem::path& file);

}  // namespace gauger::settings
