#include "compat/exporter_web.h"

#include <crypt.h>
#include <fmt/core.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <yaml-cpp/yaml.h>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "yaml/limits.h"

namespace gauger::compat {
namespace {

constexpr std::size_t kLongestFile = 1 << 20;
constexpr std::size_t kMostAdmitted = 64;
constexpr std::size_t kBcryptLength = 60;
constexpr std::string_view kScheme = "basic ";

[[noreturn]] void refuse(const YAML::Node& node, const std::string& cause) {
  throw YAML::Exception(node.Mark(), cause);
}

YAML::Node as_map(const YAML::Node& node) {
  if (!node.IsMap() && !node.IsNull()) refuse(node, "write `key: value` here");
  return node;
}

void read_tls(const YAML::Node& section, const std::filesystem::path& folder, WebConfig& config) {
  for (const auto& entry : as_map(section)) {
    const std::string key = entry.first.Scalar();
    const std::string value = entry.second.Scalar();
    if (key == "cert_file") {
      config.tls.certificate_file = folder / value;
    } else if (key == "key_file") {
      config.tls.key_file = folder / value;
    } else if (key == "cert" || key == "key") {
      refuse(entry.first, "put it in a file, and name that with " + key + "_file");
    } else if (key == "client_auth_type") {
      // The others let in a client that shows no certificate.
      const bool is_open = value.empty() || value == "NoClientCert" || value == "RequestClientCert" ||
                           value == "VerifyClientCertIfGiven";
      if (!is_open) config.wants_client_certificates = true;
    } else if (key == "client_allowed_sans") {
      if (entry.second.size() > 0) config.wants_client_certificates = true;
    } else if (key == "client_ca" || key == "client_ca_file" || key == "min_version" || key == "max_version" ||
               key == "cipher_suites" || key == "curve_preferences" || key == "prefer_server_cipher_suites") {
      config.warnings.push_back(key + " is ignored: TLS is 1.2 or newer, with OpenSSL's defaults");
    } else {
      refuse(entry.first, "unknown key " + quote(key));
    }
  }
}

void read_users(const YAML::Node& section, WebConfig& config) {
  for (const auto& entry : as_map(section)) {
    const std::string hash = entry.second.Scalar();
    if (hash.size() != kBcryptLength || !hash.starts_with("$2")) refuse(entry.first, "the password is no bcrypt hash");
    config.users[entry.first.Scalar()] = hash;
  }
}

const unsigned char* bytes_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }
unsigned char* bytes_in(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string digest_of(std::string_view text) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(bytes_of(text), text.size(), bytes_in(digest));
  return digest;
}

// `user:password`, or nothing.
std::string credentials_of(std::string_view authorization) {
  if (to_lower(authorization.substr(0, kScheme.size())) != kScheme) return "";
  const std::string_view encoded = trim(authorization.substr(kScheme.size()));
  std::string decoded(encoded.size(), '\0');
  const int size = EVP_DecodeBlock(bytes_in(decoded), bytes_of(encoded), static_cast<int>(encoded.size()));
  // Padding decodes to zeros.
  return size < 0 ? "" : decoded.substr(0, decoded.find('\0'));
}

bool matches(const std::string& password, const std::string& hash) {
  const auto scratch = std::make_unique<crypt_data>();
  const char* hashed = ::crypt_rn(password.c_str(), hash.c_str(), scratch.get(), sizeof *scratch);
  return hashed != nullptr && CRYPTO_memcmp(hashed, hash.data(), hash.size()) == 0;
}

}  // namespace

WebConfig read_web_config(const std::filesystem::path& file) {
  WebConfig config;
  try {
    const std::string text = read_file(file, kLongestFile);
    yaml::check_limits(text, file);
    const YAML::Node top = YAML::Load(text);
    for (const auto& entry : as_map(top)) {
      const std::string key = entry.first.Scalar();
      if (key == "tls_server_config") {
        read_tls(entry.second, file.parent_path(), config);
      } else if (key == "basic_auth_users") {
        read_users(entry.second, config);
      } else if (key == "http_server_config" || key == "rate_limit") {
        config.warnings.push_back(key + " is ignored");
      } else {
        refuse(entry.first, "unknown key " + quote(key));
      }
    }
  } catch (const YAML::Exception& error) {
    throw Error(fmt::format("{}, line {}: {}", file.string(), error.mark.line + 1, error.msg));
  }
  if (config.wants_client_certificates) {
    config.warnings.emplace_back(
        "CLIENT CERTIFICATES CANNOT BE CHECKED, so /metrics is REFUSED TO EVERYBODY; use basic_auth_users or a proxy");
  }
  for (std::string& warning : config.warnings) warning.insert(0, file.string() + ": ");
  return config;
}

bool Passwords::is_slow(const std::string& authorization) const {
  if (users_.empty() || authorization.empty()) return false;
  const std::scoped_lock lock(mutex_);
  return !admitted_.contains(digest_of(authorization));
}

bool Passwords::admits(const std::string& authorization) {
  if (users_.empty()) return true;
  if (authorization.empty()) return false;
  if (!is_slow(authorization)) return true;
  const std::string credentials = credentials_of(authorization);
  const std::size_t colon = credentials.find(':');
  if (colon == std::string::npos) return false;
  const auto user = users_.find(credentials.substr(0, colon));
  const bool is_known = user != users_.end();
  // An unknown name takes as long as a wrong password.
  if (!matches(credentials.substr(colon + 1), (is_known ? user : users_.begin())->second) || !is_known) return false;
  const std::scoped_lock lock(mutex_);
  if (admitted_.size() < kMostAdmitted) admitted_.insert(digest_of(authorization));
  return true;
}

}  // namespace gauger::compat
