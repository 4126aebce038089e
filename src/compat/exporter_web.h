#pragma once

#include <map>
#include <mutex>
#include <set>

#include "http/server.h"

// The web configuration file of Prometheus's exporter toolkit.
namespace gauger::compat {

struct WebConfig {
  http::Tls tls;
  // Each user's bcrypt hash.
  std::map<std::string, std::string> users;
  // The file lets in only clients that we cannot tell from others, so /metrics is refused to all.
  bool wants_client_certificates = false;
  std::vector<std::string> warnings;
};

// Throws an Error that names the file and the line. An unknown key is one, as it may be a misspelt guard.
WebConfig read_web_config(const std::filesystem::path& file);

// HTTP's basic authentication. It is called from any thread.
class Passwords {
 public:
  // Without users, all are let in.
  explicit Passwords(std::map<std::string, std::string> users) : users_(std::move(users)) {}

  // Whether `admits` would have to hash a password, which is slow on purpose.
  bool is_slow(const std::string& authorization) const;
  bool admits(const std::string& authorization);

 private:
  const std::map<std::string, std::string> users_;
  mutable std::mutex mutex_;
  // The digests of headers that were let in.
  std::set<std::string> admitted_;
};

}  // namespace gauger::compat
