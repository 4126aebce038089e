#include "imports/fingerprint.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>

#include "base/error.h"

namespace gauger::imports {
namespace {

void check(int result) {
  if (result != 1) throw Error("OpenSSL cannot compute SHA-256; check its configuration");
}

}  // namespace

Fingerprint::Fingerprint() : state_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  if (!state_) throw std::bad_alloc();
  check(EVP_DigestInit_ex(state_.get(), EVP_sha256(), nullptr));
}

void Fingerprint::add(std::string_view bytes) { check(EVP_DigestUpdate(state_.get(), bytes.data(), bytes.size())); }

std::string Fingerprint::finish() {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  check(EVP_DigestFinal_ex(state_.get(), digest.data(), nullptr));
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace gauger::imports
