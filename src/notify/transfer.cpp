#include "notify/transfer.h"

#include "base/text.h"
#include "http/address.h"
#include "http/tls.h"

namespace gauger::notify {
namespace {

constexpr std::size_t kLongestExcerpt = 200;

using ParsedUrl = std::unique_ptr<CURLU, void (*)(CURLU*)>;

// Null if it is none.
ParsedUrl parse_url(const std::string& text) {
  ParsedUrl url(curl_url(), curl_url_cleanup);
  if (printable(text) != text || curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK) url.reset();
  return url;
}

std::string part_of(const ParsedUrl& url, CURLUPart which) {
  char* part = nullptr;
  if (!url || curl_url_get(url.get(), which, &part, 0) != CURLUE_OK) return "";
  return std::unique_ptr<char, void (*)(void*)>(part, curl_free).get();
}

}  // namespace

Url url_of(const std::string& text, const std::string& scheme, std::string_view setting) {
  const ParsedUrl parsed = parse_url(text);
  const std::string host = part_of(parsed, CURLUPART_HOST);
  const std::string port = part_of(parsed, CURLUPART_PORT);
  Url url{text, part_of(parsed, CURLUPART_SCHEME), port.empty() ? host : host + ":" + port, http::is_this_machine(host),
          !(part_of(parsed, CURLUPART_USER) + part_of(parsed, CURLUPART_PASSWORD)).empty()};
  if (url.scheme == scheme || url.scheme == scheme + "s") return url;
  throw Error(std::string(setting) + " is not a URL like " + scheme + "://HOST:PORT or " + scheme + "s://HOST:PORT");
}

Url with_route(Url url, std::string_view route) {
  const ParsedUrl parsed = parse_url(url.text);
  std::string path = part_of(parsed, CURLUPART_PATH);
  path.erase(path.find_last_not_of('/') + 1);
  if (!path.ends_with(route)) path += route;
  curl_url_set(parsed.get(), CURLUPART_PATH, path.c_str(), 0);
  url.text = part_of(parsed, CURLUPART_URL);
  return url;
}

Transfer::Transfer(const Url& url, const settings::Settings& settings)
    : place_(url.place), timeout_(settings.sending.timeout) {
  if (!curl_) throw Error("cannot start libcurl");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_ERRORBUFFER, detail_.data());
  set(CURLOPT_URL, url.text.c_str());
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(timeout_.count()));
  // A cluster often reaches a chat service only by `https_proxy`.
  if (url.is_loopback || url.scheme.starts_with("smtp")) set(CURLOPT_PROXY, "");
  if (!settings.send_authority_file.empty()) {
    http::check_pem_size(settings.send_authority_file);
    // The system's folder stays trusted: a private relay and a public webhook often go together.
    set(CURLOPT_CAINFO, settings.send_authority_file.c_str());
  }
}

void Transfer::set_list(CURLoption option, const std::vector<std::string>& lines) {
  list_.reset();
  for (const std::string& line : lines) {
    list_.reset(curl_slist_append(list_.release(), line.c_str()));
    if (!list_) throw std::bad_alloc();
  }
  set(option, list_.get());
}

Failure Transfer::failure(CURLcode code) const {
  using enum Failure::Kind;
  const std::string detail = printable(detail_.front() != '\0' ? detail_.data() : curl_easy_strerror(code));
  switch (code) {
    case CURLE_COULDNT_CONNECT: {
      const auto cause = static_cast<int>(get<long>(CURLINFO_OS_ERRNO));
      return {kPassing,
              "cannot connect to " + place_ + ": " + (cause != 0 ? std::generic_category().message(cause) : detail)};
    }
    case CURLE_OPERATION_TIMEDOUT:
      return {kPassing, place_ + " gave no answer in " + format_duration(timeout_)};
    case CURLE_PEER_FAILED_VERIFICATION:
      return {kPermanent, "cannot trust the certificate of " + place_ + ": " + detail +
                              "; a private authority goes in send_authority_file"};
    case CURLE_SSL_CACERT_BADFILE:
      return {kPermanent, detail + "; send_authority_file must hold certificates in PEM"};
    case CURLE_SSL_CONNECT_ERROR:
      return {kPassing, "cannot agree on TLS with " + place_ + ": " + detail + "; check the URL's scheme and port"};
    case CURLE_LOGIN_DENIED:
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
      return {kPermanent, "cannot talk to " + place_ + ": " + detail};
    default:
      return {kPassing, "cannot talk to " + place_ + ": " + detail};
  }
}

std::string excerpt_of(std::string_view answer) {
  answer = trim(answer);
  return printable(answer.substr(0, kLongestExcerpt)) + (answer.size() > kLongestExcerpt ? "..." : "");
}

}  // namespace gauger::notify
