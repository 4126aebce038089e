#include "api/page.h"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>
#include <string_view>

namespace gauger::web {

// Made by web/embed.cmake.
extern const char* const kPage;
extern const char* const kOpenApi;

}  // namespace gauger::web

namespace gauger::api {
namespace {

// How a Content-Security-Policy names the content of the page's one element with this tag.
std::string hash_source_of(const std::string& tag) {
  std::string_view content = web::kPage;
  content.remove_prefix(content.find("<" + tag + ">") + tag.size() + 2);
  content = content.substr(0, content.find("</" + tag + ">"));

  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  EVP_Digest(content.data(), content.size(), digest.data(), nullptr, EVP_sha256(), nullptr);
  std::array<unsigned char, 2 * digest.size()> base64{};
  const int length = EVP_EncodeBlock(base64.data(), digest.data(), digest.size());
  return "'sha256-" + std::string(base64.begin(), base64.begin() + length) + "'";
}

}  // namespace

http::Response page() {
  // Trusted types with no policy: the browser refuses to parse any string as markup.
  static const std::string kPolicy =
      "default-src 'none'; script-src " + hash_source_of("script") + "; style-src " + hash_source_of("style") +
      "; connect-src 'self'; img-src data:; font-src data:; base-uri 'none'; form-action 'none'; "
      "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";
  return {200,
          "text/html; charset=utf-8",
          web::kPage,
          {{"Content-Security-Policy", kPolicy}, {"Referrer-Policy", "no-referrer"}}};
}

http::Response openapi() { return {200, "application/json", web::kOpenApi}; }

}  // namespace gauger::api
