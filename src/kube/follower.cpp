#include "kube/follower.h"

#include "base/text.h"
#include "kube/limits.h"
#include "kube/refusals.h"

namespace gauger::kube {
namespace {

constexpr Duration kFirstBackOff = std::chrono::seconds{1};
constexpr Duration kLongestBackOff = std::chrono::seconds{30};
// A watch that brings nothing has worked if it lasts this long.
constexpr Duration kSoundWatch = std::chrono::seconds{10};
// The server agrees to a watch first, and only then sends what we have missed, or says that it cannot.
constexpr Duration kCatchingUp = std::chrono::seconds{2};
constexpr Seconds kShortestWatch = 5 * kMinute;

Fields event_fields_of(Fields object) {
  // Those of the Status in an ERROR event.
  object.add("code").add("message").add("details.retryAfterSeconds");
  return Fields{"type"}.add("object", std::move(object));
}

// The server cannot go on from our version: it is too old (410), too new (504), or of another API.
bool ends_resuming(int status) {
  return status == 400 || status == 404 || status == 410 || status == 422 || status == 500 || status == 504;
}

[[noreturn]] void throw_error_event(const wire::Json& status, const std::string& path) {
  const wire::Json& given = value_at(status, "code");
  const int code = given.is_number_integer() ? given.get<int>() : 500;
  const std::string text = refusal_text("the API server", {.path = path}, code, wire::dump(status));
  const wire::Json& seconds = value_at(status, "details.retryAfterSeconds");
  if (!seconds.is_number_unsigned()) throw Refusal(code, text);
  throw Postponement(code, text,
                     std::min<Duration>(std::chrono::seconds{seconds.get<std::uint32_t>()}, kLongestBackOff));
}

}  // namespace

Follower::Follower(Api& api, Selection selection, Mirror& mirror, const Clock& clock)
    : api_(api),
      selection_(std::move(selection)),
      event_fields_(event_fields_of(selection_.fields)),
      mirror_(mirror),
      clock_(clock) {}

Duration Follower::turn(const std::stop_token& stop) {
  opened_.reset();
  has_advanced_ = false;
  bool has_failed = true;
  Duration asked{};
  try {
    if (version_.empty()) list(stop);
    if (path_.empty()) return selection_.absence_pause;
    watch(stop);
    has_failed = false;
  } catch (const Refusal& refusal) {
    if (ends_resuming(refusal.status()) || (refusal.status() == 403 && selection_.may_be_forbidden)) version_.clear();
    if (const auto* postponement = dynamic_cast<const Postponement*>(&refusal)) asked = postponement->pause();
    report(refusal.what());
  } catch (const std::exception& error) {
    report(error.what());
  }
  const bool has_worked = has_advanced_ || (opened_ && clock_.uptime() - *opened_ >= kSoundWatch);
  if (has_worked) back_off_ = {};
  if (!has_worked && !has_failed) report("the watch of " + path_ + " ended as soon as it began");
  return has_worked && !has_failed ? Duration{} : asked + next_pause();
}

WatchStatus Follower::status() const {
  const std::scoped_lock lock(mutex_);
  WatchStatus status = status_;
  if (caught_up_ && clock_.uptime() >= *caught_up_) status.problem.clear();
  return status;
}

void Follower::list(const std::stop_token& stop) {
  Listing listing = list_into(mirror_, api_, selection_, stop);
  path_ = std::move(listing.path);
  version_ = std::move(listing.version);
  if (!path_.empty() && version_.empty()) throw Error("the list of " + path_ + " has no version to watch from");
  const std::scoped_lock lock(mutex_);
  status_ = {.listed = true, .errors = status_.errors + listing.unreadable, .notice = std::move(listing.forbidden)};
}

void Follower::watch(const std::stop_token& stop) {
  Request request{.path = path_, .parameters = selection_.selectors, .metadata_only = selection_.metadata_only};
  // The nodes of a cluster must not all come back at once.
  const std::string timeout = std::to_string(random_between(kShortestWatch, 2 * kShortestWatch));
  request.parameters.insert(
      request.parameters.end(),
      {{"watch", "1"}, {"resourceVersion", version_}, {"allowWatchBookmarks", "true"}, {"timeoutSeconds", timeout}});
  line_.clear();
  api_.stream(request, [this](std::string_view bytes) { take(bytes); }, stop);
}

void Follower::take(std::string_view bytes) {
  if (!opened_) {
    opened_ = clock_.uptime();
    const std::scoped_lock lock(mutex_);
    if (!caught_up_) caught_up_ = *opened_ + kCatchingUp;
  }
  try {
    while (!bytes.empty()) {
      const std::string_view part = bytes.substr(0, bytes.find('\n'));
      if (line_.size() + part.size() > kMaxEventBytes) {
        throw Error("it is longer than the limit of " + count_of(kMaxEventBytes, "byte"));
      }
      line_ += part;
      if (part.size() == bytes.size()) return;
      bytes.remove_prefix(part.size() + 1);
      // Taken out, so that the room for one long event is not kept.
      const std::string line = std::exchange(line_, {});
      if (!trim(line).empty()) apply(parse_json(line, event_fields_));
    }
  } catch (const Refusal&) {
    throw;
  } catch (const std::exception& error) {
    // Resuming would bring the same event again. A list makes up for it.
    version_.clear();
    line_ = std::string();
    throw Error("cannot use an event of " + path_ + ": " + error.what());
  }
}

void Follower::apply(const wire::Json& event) {
  const std::string type = text_at(event, "type");
  const wire::Json& object = value_at(event, "object");
  if (type == "ERROR") throw_error_event(object, path_);
  if (type == "ADDED" || type == "MODIFIED" || type == "DELETED") {
    if (!mirror_.change(object, type == "DELETED")) {
      const std::scoped_lock lock(mutex_);
      ++status_.errors;
    }
  } else if (type != "BOOKMARK") {
    throw Error("its type is " + quote(type));
  }
  if (std::string version = text_at(object, "metadata.resourceVersion"); !version.empty() && version != version_) {
    version_ = std::move(version);
    has_advanced_ = true;
  }
}

void Follower::report(std::string problem) {
  const std::scoped_lock lock(mutex_);
  status_.problem = std::move(problem);
  ++status_.errors;
  caught_up_.reset();
}

Duration Follower::next_pause() {
  back_off_ = std::clamp(2 * back_off_, kFirstBackOff, kLongestBackOff);
  return Duration{random_between(back_off_.count() / 2, back_off_.count())};
}

std::int64_t Follower::random_between(std::int64_t least, std::int64_t most) {
  return std::uniform_int_distribution<std::int64_t>(least, most)(random_);
}

}  // namespace gauger::kube
