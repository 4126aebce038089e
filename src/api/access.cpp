#include "api/access.h"

#include <openssl/crypto.h>

#include "base/text.h"
#include "http/address.h"

namespace gauger::api {
namespace {

bool carries(std::string_view authorization, std::string_view token) {
  constexpr std::string_view kScheme = "bearer ";
  if (token.empty() || to_lower(authorization.substr(0, kScheme.size())) != kScheme) return false;
  const std::string_view given = trim(authorization.substr(kScheme.size()));
  return given.size() == token.size() && CRYPTO_memcmp(given.data(), token.data(), token.size()) == 0;
}

bool is_for_anybody(const http::Request& request) { return request.path == "/metrics" || request.path == "/healthz"; }

}  // namespace

std::optional<std::string> refusal_of(const http::Request& request, std::string_view token,
                                      std::string_view ship_token) {
  if (is_for_anybody(request) || request.reach == http::Reach::kUnixSocket) return {};
  if (carries(request.authorization, ship_token)) return "the ship token cannot read; send the one of --token-file";
  if (token.empty()) {
    if (request.reach == http::Reach::kLoopback) return {};
    return "this address serves only /metrics and /healthz; start gauger there with --token-file to open the rest";
  }
  if (carries(request.authorization, token)) return {};
  return "the token is missing or wrong; give --token-file, or send the header Authorization: Bearer TOKEN";
}

std::optional<std::string> refusal_of_host(const http::Request& request, std::string_view token) {
  if (is_for_anybody(request) || request.reach != http::Reach::kLoopback || !token.empty()) return {};
  // Scripts may well ask by the machine's own name, which is often a loopback address.
  if (!request.is_from_browser || http::names_loopback(request.host)) return {};
  return "without a token a browser is answered only at localhost and loopback addresses, and not " +
         quote(request.host) + "; ask by one of those, or start gauger there with --token-file";
}

std::optional<std::string> refusal_to_take(const http::Request& request, std::string_view ship_token) {
  if (request.is_from_owner || carries(request.authorization, ship_token)) return {};
  if (ship_token.empty()) return "this hub takes no shipments here; start it with --ship-token-file";
  return "the ship token is missing or wrong; give the agent the hub's --ship-token-file";
}

}  // namespace gauger::api
