#include "kube/remote_api.h"

#include <mutex>

#include "base/sleep.h"
#include "base/text.h"
#include "kube/connection.h"
#include "kube/fields.h"
#include "kube/logins.h"
#include "kube/refusals.h"

namespace gauger::kube {
namespace {

constexpr std::size_t kLongestRefusal = std::size_t{64} << 10;
constexpr std::size_t kMostIdleConnections = 64;
constexpr std::chrono::seconds kLongestPostponement = std::chrono::minutes{10};

// `/api/VERSION` or `/apis/GROUP/VERSION`, then perhaps `/namespaces/NAME`, and a resource with nothing after it.
bool is_of_list(const Request& request) {
  const auto parts = split(request.path, '/');
  const std::size_t start = request.path.starts_with("/api/") ? 3 : 4;
  return request.method == Request::Method::kGet &&
         (parts.size() == start + 1 || (parts.size() == start + 3 && parts[start] == "namespaces"));
}

std::string accept_of(const Request& request, bool is_list) {
  if (!request.metadata_only) return "application/json";
  return std::string("application/json;as=PartialObjectMetadata") + (is_list ? "List" : "") +
         ";g=meta.k8s.io;v=v1,application/json";
}

// A proxy's error page may repeat the request's headers.
void hide(std::string& text, const std::string& secret) {
  constexpr std::size_t kShortestSecret = 8;
  if (secret.size() < kShortestSecret) return;
  for (std::size_t at = 0; (at = text.find(secret, at)) != std::string::npos;) text.replace(at, secret.size(), "...");
}

class RemoteApi : public Api {
 public:
  RemoteApi(Access access, const Patience& patience)
      : access_(std::move(access)), patience_(patience), logins_(logins_of(access_, patience)) {}

  wire::Json call(const Request& request, const std::stop_token& stop) override {
    Duration waited{};
    for (int retries = 0;; ++retries) {
      try {
        auto connection = open(request, accept_of(request, is_of_list(request)), stop);
        wire::Json answer = read_answer(*connection, request, stop);
        keep(std::move(connection));
        return answer;
      } catch (const Postponement& postponement) {
        if (request.timeout) throw;
        waited += postponement.pause();
        if (retries == kMaxRetries || waited > patience_.retries || !sleep_for(postponement.pause(), stop)) throw;
      }
    }
  }

  // A postponement is passed on at once, so that the watch can say that it is behind.
  void stream(const Request& request, const std::function<void(std::string_view)>& take,
              const std::stop_token& stop) override {
    std::unique_ptr<Connection> connection;
    try {
      connection = open(request, accept_of(request, false), stop);
    } catch (const Error&) {
      if (stop.stop_requested()) return;
      throw;
    }
    take({});
    for (;;) {
      const auto bytes = connection->receive(system_clock().uptime() + patience_.silence, stop);
      if (!bytes) return;
      if (bytes->empty()) break;
      take(*bytes);
    }
    keep(std::move(connection));
  }

 private:
  // Returns a connection on which the server has agreed to the request, with the body still to be read.
  std::unique_ptr<Connection> open(const Request& request, const std::string& accept, const std::stop_token& stop) {
    for (bool is_first = true;; is_first = false) {
      const auto login = logins_->current(stop);
      auto connection = is_first ? take_idle(login) : nullptr;
      if (!connection) connection = std::make_unique<Connection>(access_, patience_, login);
      const int status = connection->send(request, accept, stop);
      if (status / 100 == 2) return connection;
      if (status == 401 && is_first) {
        // A new connection also reads the files of a client certificate anew.
        logins_->doubt(login);
        continue;
      }
      refuse(std::move(connection), request, status, stop);
    }
  }

  [[noreturn]] void refuse(std::unique_ptr<Connection> connection, const Request& request, int status,
                           const std::stop_token& stop) {
    const Duration deadline = system_clock().uptime() + connection->timeout();
    std::string body;
    bool is_whole = false;
    while (!is_whole && body.size() < kLongestRefusal) {
      const auto bytes = connection->receive(deadline, stop);
      if (!bytes) break;
      body += *bytes;
      is_whole = bytes->empty();
    }
    hide(body, connection->login()->token);
    const std::string text = refusal_text(name_of(access_), request, status, body);
    const auto seconds = parse_number<std::uint32_t>(connection->header("Retry-After"));
    if (is_whole && status != 401) keep(std::move(connection));
    if (seconds && (status == 429 || status >= 500)) {
      throw Postponement(status, text, std::min(std::chrono::seconds{*seconds}, kLongestPostponement));
    }
    throw Refusal(status, text);
  }

  wire::Json read_answer(Connection& connection, const Request& request, const std::stop_token& stop) const {
    const Duration deadline = system_clock().uptime() + connection.timeout();
    const auto subject = [&] { return "the answer of " + name_of(access_) + " about " + printable(request.path); };
    std::size_t size = 0;
    bool is_parsing = true;
    const auto more = [&] {
      is_parsing = false;
      const auto bytes = connection.receive(deadline, stop);
      if (!bytes) connection.give_up(stop);
      size += bytes->size();
      if (size > kMaxAnswerBytes) {
        throw TooLong(subject() + " is longer than the limit of " + count_of(kMaxAnswerBytes, "byte"));
      }
      is_parsing = true;
      return *bytes;
    };
    try {
      return request.fields != nullptr ? parse_json(more, *request.fields) : parse_json(more);
    } catch (const Error& error) {
      if (!is_parsing) throw;
      throw Error("cannot read " + subject() + ": " + error.what());
    }
  }

  std::unique_ptr<Connection> take_idle(const std::shared_ptr<const Login>& login) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(idle_, [&](const auto& connection) { return connection->login() != login; });
    if (idle_.empty()) return nullptr;
    auto connection = std::move(idle_.back());
    idle_.pop_back();
    return connection;
  }

  void keep(std::unique_ptr<Connection> connection) {
    const std::scoped_lock lock(mutex_);
    if (idle_.size() < kMostIdleConnections) idle_.push_back(std::move(connection));
  }

  const Access access_;
  const Patience patience_;
  const std::shared_ptr<Logins> logins_;
  std::mutex mutex_;
  // They spare later calls their handshakes. There are never more than have been in use at once.
  std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace

std::shared_ptr<Api> remote_api(Access access, const Patience& patience) {
  return std::make_shared<RemoteApi>(std::move(access), patience);
}

}  // namespace gauger::kube
