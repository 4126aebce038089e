#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>
#include <string_view>

namespace gauger::imports {

// The SHA-256 of an input, by which a ledger knows it again under any name.
class Fingerprint {
 public:
  Fingerprint();

  void add(std::string_view bytes);
  // In hexadecimal. Nothing can be added afterwards.
  std::string finish();

 private:
  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> state_;
};

}  // namespace gauger::imports
