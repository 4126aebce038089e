#pragma once

#include <openssl/types.h>

#include <filesystem>
#include <memory>

#include "http/server.h"

namespace gauger::http {

using TlsContext = std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)>;

// OpenSSL reads a certificate or a key for as long as its file lasts, so this throws an Error unless that is a regular
// file within the limit. A file that cannot be read is left to OpenSSL to report.
void check_pem_size(const std::filesystem::path& file);

// For a server of TLS 1.2 or newer. Null if neither file is given; throws an Error that names a bad one.
TlsContext load_tls(const Tls& files);

}  // namespace gauger::http
