#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>

#include "base/error.h"
#include "http/message.h"
#include "settings/settings.h"
#include "wire/json.h"

namespace gauger::kube {

// The API server's answer to a request that it did not carry out.
class Refusal : public Error {
 public:
  Refusal(int status, const std::string& message) : Error(message), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

class Fields;

struct Request {
  enum class Method { kGet, kPost, kMergePatch, kStrategicPatch, kPut };

  Method method = Method::kGet;
  // Names in it have been through `escaped`.
  std::string path;
  http::Pairs parameters;
  std::string body;
  // Of an object or a list, `metadata` is enough.
  bool metadata_only = false;
  // The parts of the answer that are needed. Without it, all but `managedFields`.
  const Fields* fields = nullptr;
  // With it the request is made once, and waited for so long: for a caller whose right to make it may run out.
  std::optional<Duration> timeout;
};

// `GET`, `POST`, `PATCH` or `PUT`.
const char* name_of(Request::Method method);

// One cluster's API server. Any thread may call it.
class Api {
 public:
  virtual ~Api() = default;

  // Waits and tries again where the server asks for that. Throws Refusal, or an Error if there is no answer.
  virtual wire::Json call(const Request& request, const std::stop_token& stop = {}) = 0;
  // For a watch: hands over the answer's bytes as they come, until it ends or `stop` is asked for. Throws as `call`.
  // The first call of `take` has no bytes, and says that the server has agreed. A long silence is an end.
  virtual void stream(const Request& request, const std::function<void(std::string_view)>& take,
                      const std::stop_token& stop) = 0;
};

// By `kubeconfig` if it is given, else by KUBECONFIG, else as the pod that we run in, else by ~/.kube/config.
// It makes no request. Throws an Error that says what is wrong with the files, or that there are none.
std::shared_ptr<Api> connect(const std::filesystem::path& kubeconfig, const settings::Environment& environment);

// A name as one segment of a path.
std::string escaped(std::string_view name);
// Whether an object could have that name. The server takes even an escaped slash for the start of a subresource.
bool is_name(std::string_view name);

}  // namespace gauger::kube
