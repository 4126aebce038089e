#include "kube/kubeconfig.h"

#include "base/text.h"
#include "kube/api.h"
#include "kube/kubeconfig_section.h"
#include "kube/limits.h"

namespace gauger::kube {
namespace {

// The `kind` (context, cluster or user) whose name `from` has under `key`.
Section section_named(const std::vector<Section>& tops, const std::string& kind, const Section& from,
                      const std::string& key) {
  const std::string name = from.text(key);
  if (name.empty()) from.refuse(key, "the context names none");
  for (const Section& top : tops) {
    std::optional<Section> found;
    for (const Section& entry : top.sections(kind + "s")) {
      if (entry.text("name") != name) continue;
      if (found) entry.refuse("name", "an earlier " + kind + " is also named " + quote(name));
      if (!entry.has(kind) && kind != "user") entry.refuse(kind, "it is missing or empty");
      found.emplace(entry.section(kind));
    }
    if (found) return *found;
  }
  from.refuse(key, "there is no " + kind + " named " + quote(name));
}

void read_cluster(const Section& cluster, Access& access) {
  const std::string server(trim(cluster.text("server")));
  if (server.empty()) cluster.refuse("server", "the cluster has none; write its URL, like https://HOST:6443");
  access.server = cluster.reading("server", [&] { return ServerUrl::parse(server); });

  access.tls_name = cluster.text("tls-server-name");
  if (access.tls_name.find_first_of("/@?#[] ") != std::string::npos || printable(access.tls_name) != access.tls_name) {
    cluster.refuse("tls-server-name", "write a host's name or address alone");
  }
  access.authority = cluster.pem("certificate-authority");
  access.trusts_anyone = cluster.flag("insecure-skip-tls-verify");
  if (access.trusts_anyone && !access.authority.empty()) {
    cluster.refuse("insecure-skip-tls-verify", "it cannot go with a certificate-authority; take one of them out");
  }

  std::string& proxy = access.proxy = cluster.text("proxy-url");
  if (proxy.starts_with("socks5://")) {
    // As with kubectl, the proxy looks the server's name up.
    proxy.insert(proxy.find(':'), "h");
  } else if (!proxy.empty() && !proxy.starts_with("http://") && !proxy.starts_with("https://")) {
    cluster.refuse("proxy-url", "it must begin with http://, https:// or socks5://");
  }
}

// What `provideClusterInfo` tells the command.
wire::Json cluster_info(const Section& cluster, const Access& access) {
  wire::Json info = wire::Json::object();
  for (const char* key : {"server", "tls-server-name", "proxy-url"}) {
    if (cluster.has(key)) info[key] = cluster.text(key);
  }
  if (access.trusts_anyone) info["insecure-skip-tls-verify"] = true;
  if (!access.authority.empty()) {
    const std::string pem = read_file(access.authority.file(), kMaxKubeconfigBytes);
    info["certificate-authority-data"] =
        YAML::EncodeBase64(reinterpret_cast<const unsigned char*>(pem.data()), pem.size());
  }
  for (const Section& entry : cluster.sections("extensions")) {
    if (entry.text("name") == "client.authentication.k8s.io/exec") info["config"] = entry.json("extension");
  }
  return info;
}

Exec read_exec(const Section& section, const Section& cluster, const Access& access) {
  Exec exec{.api_version = section.text("apiVersion"), .install_hint = section.text("installHint")};
  if (exec.api_version != "client.authentication.k8s.io/v1" &&
      exec.api_version != "client.authentication.k8s.io/v1beta1") {
    section.refuse("apiVersion", "write client.authentication.k8s.io/v1 or client.authentication.k8s.io/v1beta1");
  }
  if (section.text("interactiveMode") == "Always") {
    section.refuse("interactiveMode", "gauger has no terminal to give the command; use Never or IfAvailable");
  }
  const std::string command = section.text("command");
  if (command.empty()) section.refuse("command", "exec has none");
  auto& [arguments, environment, timeout] = exec.invocation;
  arguments = section.texts("args");
  arguments.insert(arguments.begin(),
                   command.find('/') == std::string::npos ? command : section.path("command").string());
  for (const Section& variable : section.sections("env")) {
    if (!variable.has("name")) variable.refuse("name", "this variable has none");
    environment.push_back(variable.text("name") + "=" + variable.text("value"));
  }
  wire::Json info{{"kind", "ExecCredential"}, {"apiVersion", exec.api_version}};
  info["spec"]["interactive"] = false;
  if (section.flag("provideClusterInfo")) info["spec"]["cluster"] = cluster_info(cluster, access);
  environment.push_back("KUBERNETES_EXEC_INFO=" + wire::dump(info));
  return exec;
}

std::vector<std::string> impersonation_of(const Section& user) {
  std::vector<std::string> lines;
  const auto add = [&](const std::string& key, const std::string& header, const std::string& value) {
    if (!user.has("as")) user.refuse(key, "it needs `as`, the user to act as");
    if (trim(value).empty() || printable(value) != value) user.refuse(key, "write one line of printable text");
    lines.push_back("Impersonate-" + header + ": " + value);
  };
  if (user.has("as")) add("as", "User", user.text("as"));
  if (user.has("as-uid")) add("as-uid", "Uid", user.text("as-uid"));
  for (const std::string& group : user.texts("as-groups")) add("as-groups", "Group", group);
  const Section extra = user.section("as-user-extra");
  for (const std::string& key : extra.keys()) {
    for (const std::string& value : extra.texts(key)) add("as-user-extra", "Extra-" + escaped(key), value);
  }
  return lines;
}

void read_user(const Section& user, const Section& cluster, Access& access) {
  if (user.has("auth-provider")) {
    user.refuse("auth-provider", "it is not supported; use the provider's `exec` plugin, or a service account's token");
  }
  Login& login = access.login;
  if (const std::string token = user.text("token"); !token.empty()) {
    login.token = user.reading("token", [&] { return checked_token(token); });
  }
  access.token_file = user.path("tokenFile");
  if (login.token.empty() && !access.token_file.empty()) {
    login.token = user.reading("tokenFile", [&] { return token_in(access.token_file); });
  }
  login.certificate = user.pem("client-certificate");
  login.key = user.pem("client-key");
  if (login.certificate.empty() != login.key.empty()) {
    user.refuse(login.key.empty() ? "client-key" : "client-certificate",
                "it is missing; a client certificate and its key go together");
  }
  login.username = user.text("username");
  login.password = user.text("password");
  if (!login.username.empty() && !login.token.empty()) user.refuse("username", "it cannot go with a token");
  access.impersonation = impersonation_of(user);

  const bool has_password = !login.token.empty() || !login.username.empty();
  // As with kubectl, a login that is written out wins.
  if (user.has("exec") && !has_password && login.key.empty()) {
    access.exec = read_exec(user.section("exec"), cluster, access);
  }
  const bool stays_here = access.server.is_loopback() && access.proxy.empty();
  if ((has_password || access.exec) && !access.server.is_tls && !stays_here) {
    cluster.refuse("server", "the user's login would cross the network in the clear; write https://");
  }
}

}  // namespace

Access read_kubeconfig(const std::vector<std::filesystem::path>& files) {
  std::vector<Section> tops;
  tops.reserve(files.size());
  for (const auto& file : files) tops.push_back(Section::of_file(file));
  const auto chooser = std::ranges::find_if(tops, [](const Section& top) { return top.has("current-context"); });
  if (chooser == tops.end()) {
    tops.at(0).refuse("current-context", "none is set; choose one with `kubectl config use-context NAME`");
  }
  const Section context = section_named(tops, "context", *chooser, "current-context");
  const Section cluster = section_named(tops, "cluster", context, "cluster");
  Access access;
  read_cluster(cluster, access);
  if (context.has("user")) read_user(section_named(tops, "user", context, "user"), cluster, access);
  return access;
}

}  // namespace gauger::kube
