#include "http/fetch.h"

#include <curl/curl.h>

#include <array>
#include <memory>

#include "base/text.h"
#include "http/address.h"
#include "http/limits.h"
#include "http/listener.h"
#include "http/target.h"
#include "http/tls.h"

namespace gauger::http {
namespace {

class Transfer {
 public:
  explicit Transfer(const Peer& peer) : peer_(peer), name_(printable(peer.address)) {
    if (!curl_) throw Error("cannot start libcurl");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_PROXY, "");
    set(CURLOPT_PATH_AS_IS, 1L);
    set(CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(kMaxAnswerBytes));
    set(CURLOPT_ERRORBUFFER, detail_.data());
    set(CURLOPT_WRITEFUNCTION, &Transfer::keep);
    set(CURLOPT_WRITEDATA, &response_.body);
    if (!peer.authority_file.empty()) {
      check_pem_size(peer.authority_file);
      set(CURLOPT_CAINFO, peer.authority_file.c_str());
      set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    }
    if (!peer.token.empty()) {
      // libcurl would send a line break as it is.
      if (printable(peer.token) != peer.token) throw UsageError("the token must be one line of printable text");
      set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
      set(CURLOPT_XOAUTH2_BEARER, peer.token.c_str());
    }
  }

  Response get(const Target& target) && {
    set(CURLOPT_URL, (aim() + to_string(target)).c_str());
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(peer_.timeout.count()));
    if (const CURLcode code = curl_easy_perform(curl_.get()); code != CURLE_OK) fail(code);
    return finish();
  }

  Response post(const Target& target, std::string_view json) && {
    const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
        curl_slist_append(nullptr, "Content-Type: application/json"), curl_slist_free_all);
    set(CURLOPT_HTTPHEADER, headers.get());
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(json.size()));
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): its size is set above.
    set(CURLOPT_POSTFIELDS, json.data());
    return std::move(*this).get(target);
  }

  // `take` is called between libcurl's turns, so it may throw, and while it is slow nothing more is read.
  Response stream(const Target& target, const std::function<void(std::string_view)>& take,
                  const std::stop_token& stop) && {
    set(CURLOPT_URL, (aim() + to_string(target)).c_str());
    const auto close = [this](CURLM* multi) {
      curl_multi_remove_handle(multi, curl_.get());
      curl_multi_cleanup(multi);
    };
    const std::unique_ptr<CURLM, decltype(close)> multi(curl_multi_init(), close);
    if (!multi || curl_multi_add_handle(multi.get(), curl_.get()) != CURLM_OK) throw Error("cannot start libcurl");
    const std::stop_callback wake(stop, [&] { curl_multi_wakeup(multi.get()); });

    Duration last_heard = system_clock().uptime();
    for (int running = 1; running > 0 && !stop.stop_requested();) {
      curl_multi_poll(multi.get(), nullptr, 0, static_cast<int>(peer_.timeout.count()), nullptr);
      if (curl_multi_perform(multi.get(), &running) != CURLM_OK) throw Error("libcurl failed on " + name_);
      if (number(CURLINFO_RESPONSE_CODE) == 200 && !response_.body.empty()) {
        take(std::exchange(response_.body, {}));
        last_heard = system_clock().uptime();
      }
      if (system_clock().uptime() - last_heard >= peer_.timeout) fail(CURLE_OPERATION_TIMEDOUT);
    }
    int unread = 0;
    const CURLMsg* outcome = curl_multi_info_read(multi.get(), &unread);
    if (outcome != nullptr && outcome->data.result != CURLE_OK) fail(outcome->data.result);
    return finish();
  }

 private:
  Response finish() {
    response_.status = static_cast<int>(number(CURLINFO_RESPONSE_CODE));
    for (curl_header* field = nullptr; (field = curl_easy_nextheader(curl_.get(), CURLH_HEADER, -1, field));) {
      if (to_lower(field->name) == "content-type") response_.content_type = field->value;
      response_.headers.emplace_back(field->name, field->value);
    }
    return std::move(response_);
  }

  static std::size_t keep(char* bytes, std::size_t, std::size_t count, void* destination) {
    auto& body = *static_cast<std::string*>(destination);
    if (body.size() + count > kMaxAnswerBytes) return 0;
    body.append(bytes, count);
    return count;
  }

  template <class Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode code = curl_easy_setopt(curl_.get(), option, value); code != CURLE_OK) fail(code);
  }

  long number(CURLINFO which) const {
    long value = 0;
    curl_easy_getinfo(curl_.get(), which, &value);
    return value;
  }

  // The URL up to the path.
  std::string aim() {
    const std::string& text = peer_.address;
    if (text.starts_with("http://") || text.starts_with("https://")) {
      // The message leaves the URL out, as it may hold a password.
      if (text.find_first_of("@?#") != std::string::npos) {
        throw UsageError("a peer's URL may hold no '@', '?' or '#'; a login is not supported, but --token-file is");
      }
      const std::string url = text.substr(0, text.find_last_not_of('/') + 1);
      if (url.ends_with(':')) throw UsageError(quote(text) + " is not an address: the host or port is missing");
      return url;
    }
    Address address = parse_address(text);
    if (address.is_unix()) {
      if (const auto fault = fault_of_socket_path(address.socket_path)) unreachable(*fault);
      set(CURLOPT_UNIX_SOCKET_PATH, address.socket_path.c_str());
      return "http://localhost";
    }
    if (address.host.empty()) address.host = "127.0.0.1";
    return "http://" + to_string(address);
  }

  [[noreturn]] void unreachable(const std::string& cause) const {
    throw Unreachable("cannot connect to " + name_ + ": " + cause);
  }

  [[noreturn]] void fail(CURLcode code) const {
    const std::string detail = printable(detail_.front() != '\0' ? detail_.data() : curl_easy_strerror(code));
    switch (code) {
      case CURLE_COULDNT_CONNECT: {
        const auto cause = static_cast<int>(number(CURLINFO_OS_ERRNO));
        unreachable(cause != 0 ? std::generic_category().message(cause) : detail);
      }
      case CURLE_URL_MALFORMAT:
        throw UsageError(quote(peer_.address) + " is not an address: " + detail);
      case CURLE_OPERATION_TIMEDOUT:
        throw Error(name_ + " gave no answer in " + format_duration(peer_.timeout));
      case CURLE_FILESIZE_EXCEEDED:
      case CURLE_WRITE_ERROR:
        throw Error("the answer of " + name_ + " is longer than the limit of " + std::to_string(kMaxAnswerBytes) +
                    " bytes");
      case CURLE_PEER_FAILED_VERIFICATION:
        throw Error("cannot trust the certificate of " + name_ + ": " + detail);
      case CURLE_GOT_NOTHING:
      case CURLE_RECV_ERROR:
        if (peer_.address.starts_with("https://") || peer_.address.starts_with("unix:")) break;
        throw Error(name_ + " hung up without an answer: if it speaks TLS, write its address with https://");
      default:
        break;
    }
    throw Error("cannot ask " + name_ + ": " + detail);
  }

  const Peer& peer_;
  std::string name_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  Response response_;
  std::unique_ptr<CURL, void (*)(CURL*)> curl_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace

Response fetch(const Peer& peer, std::string_view path, const Pairs& parameters) {
  return Transfer(peer).get({std::string(path), parameters});
}

Response post(const Peer& peer, std::string_view path, std::string_view json) {
  return Transfer(peer).post({std::string(path), {}}, json);
}

Response fetch_stream(const Peer& peer, std::string_view path, const Pairs& parameters,
                      const std::function<void(std::string_view)>& take, const std::stop_token& stop) {
  return Transfer(peer).stream({std::string(path), parameters}, take, stop);
}

}  // namespace gauger::http
