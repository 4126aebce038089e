#include "kubelet/grpc.h"

#include <curl/curl.h>

#include <array>
#include <memory>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "http/listener.h"

namespace gauger::kubelet::grpc {
namespace {

struct Heard {
  std::string body;
  bool is_too_long = false;
  std::optional<int> status;
  std::string complaint;
};

std::size_t keep_body(char* bytes, std::size_t, std::size_t count, void* destination) {
  auto& heard = *static_cast<Heard*>(destination);
  heard.is_too_long = heard.body.size() + count > kPrefixBytes + kMostAnswerBytes;
  if (heard.is_too_long) return 0;
  heard.body.append(bytes, count);
  return count;
}

// The status is among the trailers, or among the headers of an answer that has nothing else.
std::size_t keep_status(char* bytes, std::size_t, std::size_t count, void* destination) {
  auto& heard = *static_cast<Heard*>(destination);
  const std::string_view line(bytes, count);
  const std::string_view value = trim(line.substr(line.find(':') + 1));
  if (line.starts_with("grpc-status:")) heard.status = parse_number<int>(value);
  if (line.starts_with("grpc-message:")) heard.complaint = value;
  return count;
}

std::string percent_decoded(CURL* curl, const std::string& text) {
  int length = 0;
  const std::unique_ptr<char, void (*)(void*)> plain(
      curl_easy_unescape(curl, text.data(), static_cast<int>(text.size()), &length), curl_free);
  return plain ? std::string(plain.get(), static_cast<std::size_t>(length)) : text;
}

std::string why_not_connected(CURL* curl) {
  long cause = 0;
  curl_easy_getinfo(curl, CURLINFO_OS_ERRNO, &cause);
  const std::string reason = std::generic_category().message(cause != 0 ? static_cast<int>(cause) : ECONNREFUSED);
  return reason + (cause == EACCES ? "; run as root" : "; is the kubelet running, and is kubelet_root its folder?");
}

std::string exchange(const std::string& socket, std::string_view method, std::string_view request, Duration timeout) {
  if (const auto fault = http::fault_of_socket_path(socket)) throw Error(*fault);
  const std::string body = framed(request);
  Heard heard;
  std::array<char, CURL_ERROR_SIZE> detail{};
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      curl_slist_append(curl_slist_append(nullptr, "content-type: application/grpc"), "te: trailers"),
      curl_slist_free_all);
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
  if (!curl) throw Error("cannot start libcurl");
  const auto set = [&](CURLoption option, auto value) {
    if (curl_easy_setopt(curl.get(), option, value) != CURLE_OK) throw Error("libcurl lacks HTTP/2 or Unix sockets");
  };
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_PROXY, "");
  set(CURLOPT_UNIX_SOCKET_PATH, socket.c_str());
  // Strict servers refuse a socket's path as the authority.
  set(CURLOPT_URL, ("http://localhost" + std::string(method)).c_str());
  set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE));
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  set(CURLOPT_POSTFIELDS, body.data());
  set(CURLOPT_TIMEOUT_MS, std::max(1L, static_cast<long>(timeout.count())));
  set(CURLOPT_ERRORBUFFER, detail.data());
  set(CURLOPT_WRITEFUNCTION, &keep_body);
  set(CURLOPT_WRITEDATA, &heard);
  set(CURLOPT_HEADERFUNCTION, &keep_status);
  set(CURLOPT_HEADERDATA, &heard);

  const CURLcode code = curl_easy_perform(curl.get());
  if (heard.is_too_long) throw Error("its answer is longer than " + std::to_string(kMostAnswerBytes >> 20) + " MiB");
  if (heard.status.value_or(0) != 0) {
    throw Error("it answers with gRPC status " + std::to_string(*heard.status) + ": " +
                printable(percent_decoded(curl.get(), heard.complaint.substr(0, 1000))));
  }
  if (code == CURLE_COULDNT_CONNECT) throw Error(why_not_connected(curl.get()));
  if (code == CURLE_OPERATION_TIMEDOUT) throw Error("it gave no answer in " + format_duration(timeout));
  if (code != CURLE_OK) throw Error(printable(detail.front() != '\0' ? detail.data() : curl_easy_strerror(code)));
  if (!heard.status) throw Error("its answer has no gRPC status");
  return std::string(unframed(heard.body));
}

}  // namespace

std::string framed(std::string_view message) {
  std::string bytes(1, '\0');
  for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(message.size() >> shift);
  return bytes.append(message);
}

std::string_view unframed(std::string_view body) {
  if (body.size() < kPrefixBytes) throw Error("the gRPC message is missing");
  if (body.front() != '\0') throw Error("the gRPC message is compressed, which is not supported");
  std::size_t length = 0;
  for (const char byte : body.substr(1, kPrefixBytes - 1)) length = length << 8 | static_cast<unsigned char>(byte);
  if (length != body.size() - kPrefixBytes) throw Error("the gRPC message is not as long as it says");
  return body.substr(kPrefixBytes);
}

std::string call(const std::filesystem::path& socket, std::string_view method, std::string_view request,
                 Duration timeout) {
  try {
    return exchange(socket, method, request, timeout);
  } catch (const Error& error) {
    throw Error("cannot ask the kubelet at " + printable(socket.native()) + ": " + error.what());
  }
}

}  // namespace gauger::kubelet::grpc
