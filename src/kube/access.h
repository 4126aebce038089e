#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "base/file.h"
#include "base/subprocess.h"
#include "settings/settings.h"

namespace gauger::kube {

// Certificates or a key, as a file that libcurl reads for each connection. Empty if there is none.
class Pem {
 public:
  Pem() = default;
  // Both throw unless it is PEM.
  static Pem in_file(const std::filesystem::path& file);
  // The file exists in memory only. Not every TLS library under libcurl takes the bytes themselves.
  static Pem in_memory(std::string_view text);

  const std::filesystem::path& file() const { return file_; }
  bool empty() const { return file_.empty(); }

 private:
  std::filesystem::path file_;
  std::shared_ptr<Descriptor> memory_;
};

struct ServerUrl {
  // Throws an Error that does not quote the text, which may hold a password.
  static ServerUrl parse(const std::string& text);

  bool is_tls = true;
  // An IPv6 address is in brackets.
  std::string host;
  std::string port;
  // What comes before `/api`, without a slash at its end.
  std::string prefix;

  std::string place() const { return host + ":" + port; }
  bool is_loopback() const;
};

// What proves who we are.
struct Login {
  std::string token;
  Pem certificate;
  Pem key;
  std::string username;
  std::string password;
};

// A program that prints an ExecCredential.
struct Exec {
  Invocation invocation;
  std::string api_version;
  std::string install_hint;
};

// Where the API server is, and how to get in.
struct Access {
  ServerUrl server;
  // The name in its certificate, if that is not its host's.
  std::string tls_name;
  // In place of the system's authorities.
  Pem authority;
  bool trusts_anyone = false;
  std::string proxy;

  Login login;
  // Its token wins over the login's.
  std::filesystem::path token_file;
  std::optional<Exec> exec;
  // Whole header lines.
  std::vector<std::string> impersonation;
};

// In the order that `connect` gives.
Access find_access(const std::filesystem::path& kubeconfig, const settings::Environment& environment,
                   const std::filesystem::path& account_folder = "/var/run/secrets/kubernetes.io/serviceaccount");

// Without the space around it. Throws unless it can be sent; the message never shows it.
std::string checked_token(std::string_view text);
std::string token_in(const std::filesystem::path& file);

}  // namespace gauger::kube
