#include "http/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/error.h"
#include "base/text.h"

namespace gauger::http {
namespace {

constexpr std::uintmax_t kLongestPemFile = std::uintmax_t{4} << 20;

[[noreturn]] void fail(const std::string& kind, const std::filesystem::path& file, const std::string& wanted) {
  const unsigned long code = ERR_get_error();
  ERR_clear_error();
  const std::string what = "cannot use the TLS " + kind + " " + printable(file.string());
  if (ERR_SYSTEM_ERROR(code)) throw system_failure(what, ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  throw Error(what + (reason != nullptr ? " (" + std::string(reason) + ")" : "") + ": it must be " + wanted);
}

}  // namespace

void check_pem_size(const std::filesystem::path& file) {
  std::error_code unreadable;
  const auto status = std::filesystem::status(file, unreadable);
  if (unreadable) return;
  if (std::filesystem::is_regular_file(status) && std::filesystem::file_size(file) <= kLongestPemFile) return;
  throw Error("cannot use " + printable(file.string()) + " for TLS: it must be a regular file of at most " +
              count_of(kLongestPemFile, "byte"));
}

TlsContext load_tls(const Tls& files) {
  if (files.certificate_file.empty() && files.key_file.empty()) return {nullptr, SSL_CTX_free};
  if (files.certificate_file.empty() || files.key_file.empty()) {
    throw UsageError("TLS needs both a certificate file and a key file");
  }
  check_pem_size(files.certificate_file);
  check_pem_size(files.key_file);
  TlsContext context{SSL_CTX_new(TLS_server_method()), SSL_CTX_free};
  if (!context) throw Error("cannot start OpenSSL: check its configuration");
  if (SSL_CTX_get_min_proto_version(context.get()) < TLS1_2_VERSION) {
    SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  }
  // The cache would grow with the clients. Tickets let them resume without it.
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  // OpenSSL would ask for a passphrase on the terminal.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return -1; });

  if (SSL_CTX_use_certificate_chain_file(context.get(), files.certificate_file.c_str()) != 1) {
    fail("certificate", files.certificate_file, "a certificate chain in PEM");
  }
  if (SSL_CTX_use_PrivateKey_file(context.get(), files.key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1) {
    fail("key", files.key_file, "the certificate's own key, in PEM and without a passphrase");
  }
  return context;
}

}  // namespace gauger::http
