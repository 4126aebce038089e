#pragma once

#include <curl/curl.h>

#include <array>

#include "kube/access.h"
#include "kube/api.h"
#include "kube/limits.h"

namespace gauger::kube {

// A connection to the API server under one login, for one request at a time. The answer is pulled, so no more of it
// is read than has been dealt with. After it has thrown, it is of no more use.
class Connection {
 public:
  // It must not outlive the first two.
  Connection(const Access& access, const Patience& patience, std::shared_ptr<const Login> login);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  // Returns the answer's status, or throws an Error.
  int send(const Request& request, const std::string& accept, const std::stop_token& stop);
  std::string header(const char* name) const;
  // The next bytes of the body, good until the next call, and none at its end. Nothing at `stop`, or at `deadline`,
  // which is an uptime.
  std::optional<std::string_view> receive(Duration deadline, const std::stop_token& stop);
  // For a wait that has given nothing.
  [[noreturn]] void give_up(const std::stop_token& stop) const;

  // How long the last request's answer may take.
  Duration timeout() const { return timeout_; }
  const std::shared_ptr<const Login>& login() const { return login_; }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode code = curl_easy_setopt(curl_.get(), option, value); code != CURLE_OK) fail(code);
  }
  void aim();
  void log_in();
  void set_headers(const Request& request, const std::string& accept);
  bool wait_until(const std::function<bool()>& is_ready, Duration deadline, const std::stop_token& stop);
  long number(CURLINFO which) const;
  [[noreturn]] void fail(CURLcode code) const;

  static std::size_t take_header(char* line, std::size_t, std::size_t count, void* self);
  static std::size_t take_body(char* bytes, std::size_t, std::size_t count, void* self);

  using List = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;

  const Access& access_;
  const Patience& patience_;
  std::shared_ptr<const Login> login_;
  // The URL up to a request's path.
  std::string origin_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  List headers_{nullptr, curl_slist_free_all};
  List detour_{nullptr, curl_slist_free_all};
  Duration timeout_{};
  bool has_headers_ = false;
  std::optional<CURLcode> outcome_;
  std::string arrived_;
  std::string given_;
  std::unique_ptr<CURL, void (*)(CURL*)> curl_{curl_easy_init(), curl_easy_cleanup};
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_{curl_multi_init(), curl_multi_cleanup};
};

// "the API server at HOST:PORT".
std::string name_of(const Access& access);

}  // namespace gauger::kube
