#include "kube/connection.h"

#include "base/text.h"
#include "base/version.h"
#include "http/target.h"

namespace gauger::kube {
namespace {

// With the kernel's nine probes, a host that has gone is noticed in a minute.
constexpr long kIdleSecondsBeforeProbes = 15;
constexpr long kSecondsBetweenProbes = 5;

const char* content_type_of(Request::Method method) {
  if (method == Request::Method::kMergePatch) return "application/merge-patch+json";
  if (method == Request::Method::kStrategicPatch) return "application/strategic-merge-patch+json";
  return "application/json";
}

}  // namespace

std::string name_of(const Access& access) { return "the API server at " + printable(access.server.place()); }

Connection::Connection(const Access& access, const Patience& patience, std::shared_ptr<const Login> login)
    : access_(access), patience_(patience), login_(std::move(login)) {
  if (!curl_ || !multi_) throw Error("cannot start libcurl");
  set(CURLOPT_ERRORBUFFER, detail_.data());
  set(CURLOPT_NOSIGNAL, 1L);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
  // Or closing would wait for a name server that does not answer.
  set(CURLOPT_QUICK_EXIT, 1L);
#endif
  set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  set(CURLOPT_PATH_AS_IS, 1L);
  set(CURLOPT_USERAGENT, ("gauger/" + std::string(version())).c_str());
  set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(patience.connection.count()));
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_TCP_KEEPIDLE, kIdleSecondsBeforeProbes);
  set(CURLOPT_TCP_KEEPINTVL, kSecondsBetweenProbes);
  set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  set(CURLOPT_HEADERFUNCTION, &Connection::take_header);
  set(CURLOPT_HEADERDATA, this);
  set(CURLOPT_WRITEFUNCTION, &Connection::take_body);
  set(CURLOPT_WRITEDATA, this);
  aim();
  log_in();
}

Connection::~Connection() { curl_multi_remove_handle(multi_.get(), curl_.get()); }

void Connection::aim() {
  const ServerUrl& server = access_.server;
  std::string host = server.host;
  if (server.is_tls && !access_.tls_name.empty()) {
    // libcurl checks the certificate against the URL's host, and can be sent to another.
    host = access_.tls_name.find(':') == std::string::npos ? access_.tls_name : "[" + access_.tls_name + "]";
    detour_.reset(curl_slist_append(nullptr, ("::" + server.place()).c_str()));
    set(CURLOPT_CONNECT_TO, detour_.get());
  }
  origin_ = (server.is_tls ? "https://" : "http://") + host + ":" + server.port + server.prefix;
  set(CURLOPT_PROXY, access_.proxy.c_str());
  set(CURLOPT_NOPROXY, "");
  if (!access_.authority.empty()) {
    set(CURLOPT_CAINFO, access_.authority.file().c_str());
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  if (access_.trusts_anyone) {
    set(CURLOPT_SSL_VERIFYPEER, 0L);
    set(CURLOPT_SSL_VERIFYHOST, 0L);
  }
}

void Connection::log_in() {
  if (!login_->token.empty()) {
    set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set(CURLOPT_XOAUTH2_BEARER, login_->token.c_str());
  } else if (!login_->username.empty()) {
    set(CURLOPT_USERNAME, login_->username.c_str());
    set(CURLOPT_PASSWORD, login_->password.c_str());
  }
  if (!login_->key.empty()) {
    set(CURLOPT_SSLCERT, login_->certificate.file().c_str());
    set(CURLOPT_SSLKEY, login_->key.file().c_str());
    // Or an encrypted key would ask at the terminal.
    set(CURLOPT_KEYPASSWD, "");
  }
}

void Connection::set_headers(const Request& request, const std::string& accept) {
  std::vector<std::string> lines = access_.impersonation;
  lines.insert(lines.end(), {"Accept: " + accept, "Expect:"});
  if (detour_) lines.push_back("Host: " + access_.server.place());
  if (request.method != Request::Method::kGet) {
    lines.push_back(std::string("Content-Type: ") + content_type_of(request.method));
  }
  headers_.reset();
  for (const std::string& line : lines) {
    headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
    if (!headers_) throw std::bad_alloc();
  }
  set(CURLOPT_HTTPHEADER, headers_.get());
}

int Connection::send(const Request& request, const std::string& accept, const std::stop_token& stop) {
  curl_multi_remove_handle(multi_.get(), curl_.get());
  has_headers_ = false;
  outcome_.reset();
  arrived_.clear();
  timeout_ = request.timeout.value_or(patience_.answer);

  set(CURLOPT_URL, (origin_ + request.path + http::to_string(http::Target{.parameters = request.parameters})).c_str());
  set_headers(request, accept);
  const bool is_get = request.method == Request::Method::kGet;
  if (is_get) {
    set(CURLOPT_HTTPGET, 1L);
  } else {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    set(CURLOPT_COPYPOSTFIELDS, request.body.c_str());
  }
  set(CURLOPT_CUSTOMREQUEST, is_get || request.method == Request::Method::kPost ? nullptr : name_of(request.method));
  if (curl_multi_add_handle(multi_.get(), curl_.get()) != CURLM_OK) throw Error("cannot start libcurl");

  if (!wait_until([&] { return has_headers_; }, system_clock().uptime() + timeout_, stop)) give_up(stop);
  if (!has_headers_) fail(*outcome_ == CURLE_OK ? CURLE_GOT_NOTHING : *outcome_);
  return static_cast<int>(number(CURLINFO_RESPONSE_CODE));
}

std::string Connection::header(const char* name) const {
  curl_header* field = nullptr;
  return curl_easy_header(curl_.get(), name, 0, CURLH_HEADER, -1, &field) == CURLHE_OK ? field->value : "";
}

std::optional<std::string_view> Connection::receive(Duration deadline, const std::stop_token& stop) {
  if (!wait_until([&] { return !arrived_.empty(); }, deadline, stop)) return std::nullopt;
  if (arrived_.empty() && *outcome_ != CURLE_OK) fail(*outcome_);
  given_.clear();
  given_.swap(arrived_);
  return given_;
}

// Also true if the transfer has ended.
bool Connection::wait_until(const std::function<bool()>& is_ready, Duration deadline, const std::stop_token& stop) {
  const std::stop_callback wake(stop, [&] { curl_multi_wakeup(multi_.get()); });
  for (bool is_first = true; !stop.stop_requested(); is_first = false) {
    if (outcome_ || is_ready()) return true;
    const Duration left = deadline - system_clock().uptime();
    if (left <= Duration::zero()) break;
    if (!is_first) curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(left.count()), nullptr);
    int count = 0;
    if (curl_multi_perform(multi_.get(), &count) != CURLM_OK) throw Error("libcurl failed on " + name_of(access_));
    if (const CURLMsg* message = curl_multi_info_read(multi_.get(), &count)) outcome_ = message->data.result;
  }
  return false;
}

std::size_t Connection::take_header(char* line, std::size_t, std::size_t count, void* self) {
  auto& connection = *static_cast<Connection*>(self);
  if (trim({line, count}).empty() && connection.number(CURLINFO_RESPONSE_CODE) >= 200) connection.has_headers_ = true;
  return count;
}

std::size_t Connection::take_body(char* bytes, std::size_t, std::size_t count, void* self) {
  static_cast<Connection*>(self)->arrived_.append(bytes, count);
  return count;
}

long Connection::number(CURLINFO which) const {
  long value = 0;
  curl_easy_getinfo(curl_.get(), which, &value);
  return value;
}

void Connection::give_up(const std::stop_token& stop) const {
  if (stop.stop_requested()) throw Error("stopped while waiting for " + name_of(access_));
  throw Error(name_of(access_) + " gave no answer in " + format_duration(timeout_));
}

void Connection::fail(CURLcode code) const {
  const std::string name = name_of(access_) + (access_.proxy.empty() ? "" : " through its proxy");
  std::string detail = printable(detail_.front() != '\0' ? detail_.data() : curl_easy_strerror(code));
  // libcurl quotes a proxy's URL that it cannot read, with its password.
  if (!access_.proxy.empty() && detail.find(printable(access_.proxy).substr(0, 16)) != std::string::npos) {
    detail = "proxy-url is not valid";
  }
  switch (code) {
    case CURLE_COULDNT_CONNECT: {
      const auto cause = static_cast<int>(number(CURLINFO_OS_ERRNO));
      throw Error("cannot connect to " + name + ": " + (cause != 0 ? std::generic_category().message(cause) : detail));
    }
    case CURLE_PEER_FAILED_VERIFICATION:
      throw Error("cannot trust " + name + ": " + detail + "; check certificate-authority and tls-server-name");
    case CURLE_SSL_CERTPROBLEM:
      throw Error("cannot use the client certificate and its key for " + name + ": " + detail);
    case CURLE_PARTIAL_FILE:
    case CURLE_GOT_NOTHING:
    case CURLE_RECV_ERROR:
      throw Error("lost the connection to " + name + ": " + detail);
    default:
      throw Error("cannot ask " + name + ": " + detail);
  }
}

}  // namespace gauger::kube
