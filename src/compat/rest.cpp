#include "compat/rest.h"

#include <limits>

#include "base/error.h"
#include "base/text.h"
#include "compat/rest_json.h"
#include "compat/sample_text.h"
#include "http/exchange.h"

namespace gauger::compat {
namespace {

constexpr std::string_view kJsonSuffix = "/json";
constexpr const char* kTextType = "text/plain; charset=utf-8";

struct Question {
  // What lies between /dcgm/ and the key, as in `device/info`.
  std::string_view subject;
  // `id`, `uuid` or `pid`, and its value.
  std::string_view key;
  std::string_view value;
  bool as_json = false;
};

// Takes the last part off a path.
std::string_view take_last(std::string_view& path) {
  const std::size_t slash = path.rfind('/');
  const std::string_view last = path.substr(slash == std::string_view::npos ? 0 : slash + 1);
  path = path.substr(0, slash == std::string_view::npos ? 0 : slash);
  return last;
}

Question question_of(std::string_view path) {
  Question question{.subject = path.substr(kRestPrefix.size())};
  question.as_json = question.subject.ends_with(kJsonSuffix);
  if (question.as_json) question.subject.remove_suffix(kJsonSuffix.size());
  if (question.subject == "status") return question;
  question.value = take_last(question.subject);
  question.key = take_last(question.subject);
  const bool is_device_route =
      (question.subject == "device/info" || question.subject == "device/status" || question.subject == "health") &&
      (question.key == "id" || question.key == "uuid");
  const bool is_process_route = question.subject == "process/info" && question.key == "pid";
  if (question.value.empty() || !(is_device_route || is_process_route)) {
    throw NotFound("there is no route " + quote(path));
  }
  return question;
}

std::uint32_t number_in(const Question& question) {
  const auto number = parse_number<std::uint32_t>(question.value);
  if (!number) {
    throw UsageError("the " + std::string(question.key) + " " + quote(question.value) +
                     " is not a number from 0 to 4294967295");
  }
  return *number;
}

const Device& device_in(const Snapshot& snapshot, const Question& question) {
  if (question.key == "uuid") {
    const Device* device = find_device(snapshot, question.value);
    if (device == nullptr) throw NotFound("no device has the UUID " + quote(question.value));
    return *device;
  }
  const std::string id = std::to_string(number_in(question));
  const Devices found = choose_devices(snapshot, {id});
  if (found.empty()) throw NotFound("no device has the id " + id + "; `gauger info` lists them");
  return *found.front();
}

std::vector<ProcessSummary> stays_in(engine::Feed& feed, const Question& question) {
  const std::uint32_t pid = number_in(question);
  const bool can_exist = std::cmp_less_equal(pid, std::numeric_limits<int>::max());
  auto stays = can_exist ? feed.process(static_cast<int>(pid)) : std::vector<ProcessSummary>{};
  if (stays.empty()) throw NotFound("process " + std::to_string(pid) + " has not been seen on a device");
  return stays;
}

std::string body_for(engine::Feed& feed, const Snapshot& snapshot, const Question& question,
                     const settings::Zone& zone) {
  const bool as_json = question.as_json;
  if (question.subject == "status") return as_json ? rest_engine_json(snapshot.engine) : engine_route_text(snapshot);
  if (question.key == "pid") {
    const auto stays = stays_in(feed, question);
    return as_json ? rest_process_json(snapshot, stays) : process_text(snapshot, stays, zone);
  }
  const Device& device = device_in(snapshot, question);
  if (question.subject == "device/info")
    return as_json ? rest_info_json(snapshot, device) : info_text(snapshot, device);
  if (question.subject == "health") {
    return as_json ? rest_health_json(snapshot, device) : health_text(snapshot, device, zone);
  }
  if (!device.info.is_identified()) {
    throw Error("device " + short_name(snapshot, device.info) + " has never answered; `gauger doctor` says why");
  }
  return as_json ? rest_status_json(device) : device_status_text(snapshot, device);
}

}  // namespace

http::Response answer_rest(engine::Feed& feed, std::string_view path, const settings::Zone& zone) {
  try {
    const Question question = question_of(path);
    const auto snapshot = feed.snapshot();
    http::Response response{.content_type = question.as_json ? "application/json" : kTextType,
                            .body = body_for(feed, *snapshot, question, zone)};
    // The original's JSON has no member for it.
    if (snapshot->simulated) response.headers.emplace_back("Gauger-Simulated", "true");
    return response;
  } catch (const UsageError& error) {
    return http::text_response(400, error.what());
  } catch (const NotFound& error) {
    return http::text_response(404, error.what());
  } catch (const Error& error) {
    return http::text_response(500, error.what());
  }
}

}  // namespace gauger::compat
