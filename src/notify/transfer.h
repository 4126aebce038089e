#pragma once

#include <curl/curl.h>

#include <array>
#include <memory>

#include "base/error.h"
#include "settings/settings.h"

// What mail and HTTP have in common.
namespace gauger::notify {

// One attempt at a delivery has failed.
class Failure : public Error {
 public:
  // kUnsure: it may have arrived all the same, and another attempt could double it.
  enum class Kind { kPassing, kPermanent, kUnsure };

  Failure(Kind how, const std::string& cause) : Error(cause), kind(how) {}

  Kind kind;
  // Any other message would have met the same at this server.
  bool is_servers = true;
  // The pause that the server asked for.
  Duration pause{};
};

// A URL from the settings. It may hold a secret, so messages have only its `place`.
struct Url {
  std::string text;
  std::string scheme;
  // The host, and the port if it is given.
  std::string place;
  bool is_loopback = false;
  bool has_login = false;
};

// `scheme` may be followed by an `s`. Throws an Error that names the setting.
Url url_of(const std::string& text, const std::string& scheme, std::string_view setting);
// With `route` after its path, unless that ends so already.
Url with_route(Url url, std::string_view route);

// One connection and one request.
class Transfer {
 public:
  Transfer(const Url& url, const settings::Settings& settings);

  template <class Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode code = curl_easy_setopt(curl_.get(), option, value); code != CURLE_OK) throw failure(code);
  }
  void set_list(CURLoption option, const std::vector<std::string>& lines);

  CURLcode perform() { return curl_easy_perform(curl_.get()); }

  template <class Value>
  Value get(CURLINFO which) const {
    Value value = 0;
    curl_easy_getinfo(curl_.get(), which, &value);
    return value;
  }

  // For a code that is not CURLE_OK, where the server has given no refusal of its own.
  Failure failure(CURLcode code) const;

 private:
  std::string place_;
  Duration timeout_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> list_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, void (*)(CURL*)> curl_{curl_easy_init(), curl_easy_cleanup};
};

// What a server said, as a short part of one line.
std::string excerpt_of(std::string_view answer);

}  // namespace gauger::notify
