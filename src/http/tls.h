#pragma once

#include <openssl/types.h>

#include <memory>

#include "http/server.h"

namespace gauger::http {

using TlsContext = std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)>;

// For a server of TLS 1.2 or newer. Null if neither file is given; throws an Error that names a bad one.
TlsContext load_tls(const Tls& files);

}  // namespace gauger::http
