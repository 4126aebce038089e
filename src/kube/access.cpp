#include "kube/access.h"

#include <curl/curl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"
#include "http/address.h"
#include "kube/kubeconfig.h"
#include "kube/limits.h"

namespace gauger::kube {
namespace {

bool is_pem(std::string_view text) { return text.find("-----BEGIN ") != std::string_view::npos; }

bool is_there(const std::filesystem::path& file) {
  std::error_code fault;
  // One that is out of our reach is there, so that reading it says why.
  return std::filesystem::exists(file, fault) || fault;
}

Access access_by_variable(const std::string& list) {
  std::vector<std::filesystem::path> files;
  for (const std::string_view file : split(list, ':')) {
    if (!file.empty() && is_there(file)) files.emplace_back(file);
  }
  if (files.empty()) throw Error("KUBECONFIG is " + quote(list) + ", but there is no such file");
  return read_kubeconfig(files);
}

Access access_as_pod(const std::string& host, const std::string& port, const std::filesystem::path& folder) {
  Access access;
  const bool needs_brackets = host.find(':') != std::string::npos && !host.starts_with('[');
  try {
    access.server = ServerUrl::parse("https://" + (needs_brackets ? "[" + host + "]" : host) + ":" + port);
  } catch (const Error& error) {
    throw Error(std::string("KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT: ") + error.what());
  }
  access.authority = Pem::in_file(folder / "ca.crt");
  access.token_file = folder / "token";
  access.login.token = token_in(access.token_file);
  return access;
}

}  // namespace

Pem Pem::in_file(const std::filesystem::path& file) {
  if (!is_pem(read_file(file, kMaxCredentialBytes))) {
    throw Error(printable(file.string()) + " is not PEM: it has no line that starts with -----BEGIN");
  }
  Pem pem;
  pem.file_ = file;
  return pem;
}

Pem Pem::in_memory(std::string_view text) {
  if (!is_pem(text)) throw Error("it is not PEM: it has no line that starts with -----BEGIN");
  Pem pem;
  pem.memory_ = std::make_shared<Descriptor>(::memfd_create("pem", MFD_CLOEXEC));
  if (!*pem.memory_ || ::write(pem.memory_->get(), text.data(), text.size()) != std::ssize(text)) {
    throw system_failure("cannot keep a certificate in memory");
  }
  pem.file_ = "/proc/self/fd/" + std::to_string(pem.memory_->get());
  return pem;
}

ServerUrl ServerUrl::parse(const std::string& text) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> url(curl_url(), curl_url_cleanup);
  const CURLUcode code = curl_url_set(url.get(), CURLUPART_URL, text.c_str(), CURLU_DEFAULT_SCHEME);
  if (code != CURLUE_OK) throw Error(std::string("it is not a URL like https://HOST:6443: ") + curl_url_strerror(code));
  const auto part = [&](CURLUPart which) {
    char* value = nullptr;
    curl_url_get(url.get(), which, &value, CURLU_DEFAULT_PORT);
    const std::unique_ptr<char, void (*)(void*)> owner(value, curl_free);
    return std::string(value != nullptr ? value : "");
  };
  const std::string scheme = part(CURLUPART_SCHEME);
  if (scheme != "https" && scheme != "http") throw Error("it must begin with https:// or http://");
  if (text.find_first_of("@?#") != std::string::npos) throw Error("it may hold no '@', '?' or '#'");
  const std::string path = part(CURLUPART_PATH);
  return {.is_tls = scheme == "https",
          .host = part(CURLUPART_HOST),
          .port = part(CURLUPART_PORT),
          .prefix = path.substr(0, path.find_last_not_of('/') + 1)};
}

bool ServerUrl::is_loopback() const { return http::is_this_machine(host); }

Access find_access(const std::filesystem::path& kubeconfig, const settings::Environment& environment,
                   const std::filesystem::path& account_folder) {
  const auto variable = [&](std::string_view name, const char* otherwise = "") {
    const auto found = environment.find(name);
    return found == environment.end() ? std::string(otherwise) : found->second;
  };
  if (!kubeconfig.empty()) return read_kubeconfig({kubeconfig});
  if (const std::string list = variable("KUBECONFIG"); !list.empty()) return access_by_variable(list);

  const std::string host = variable("KUBERNETES_SERVICE_HOST");
  if (!host.empty() && is_there(account_folder / "token")) {
    return access_as_pod(host, variable("KUBERNETES_SERVICE_PORT", "443"), account_folder);
  }
  const std::filesystem::path home = variable("HOME");
  if (!home.empty() && is_there(home / ".kube/config")) return read_kubeconfig({home / ".kube/config"});
  if (!host.empty()) {
    throw Error("this pod has no token in " + account_folder.string() + "; set automountServiceAccountToken: true");
  }
  throw Error("cannot find a cluster: this is no pod, and there is no ~/.kube/config; give --kubeconfig or KUBECONFIG");
}

std::string checked_token(std::string_view text) {
  const std::string_view token = trim(text);
  if (token.empty()) throw Error("the token is empty");
  if (!std::ranges::all_of(token, [](char letter) { return letter > ' ' && letter <= '~'; })) {
    throw Error("a token must be one word of plain ASCII, with no byte-order mark");
  }
  return std::string(token);
}

std::string token_in(const std::filesystem::path& file) {
  const std::string text = read_file(file, kMaxCredentialBytes);
  try {
    return checked_token(text);
  } catch (const Error& error) {
    throw Error(printable(file.string()) + ": " + error.what());
  }
}

}  // namespace gauger::kube
