#include "api/access.h"

#include <openssl/crypto.h>

#include "base/text.h"

namespace gauger::api {
namespace {

bool carries(std::string_view authorization, std::string_view token) {
  constexpr std::string_view kScheme = "bearer ";
  if (to_lower(authorization.substr(0, kScheme.size())) != kScheme) return false;
  const std::string_view given = trim(authorization.substr(kScheme.size()));
  return given.size() == token.size() && CRYPTO_memcmp(given.data(), token.data(), token.size()) == 0;
}

}  // namespace

std::optional<std::string> refusal_of(const http::Request& request, std::string_view token) {
  if (request.path == "/metrics" || request.path == "/healthz" || request.reach == http::Reach::kUnixSocket) return {};
  if (token.empty()) {
    if (request.reach == http::Reach::kLoopback) return {};
    return "this address serves only /metrics and /healthz; start the agent with --token-file to open the rest";
  }
  if (carries(request.authorization, token)) return {};
  return "the token is missing or wrong; give --token-file, or send the header Authorization: Bearer TOKEN";
}

}  // namespace gauger::api
