#include "host/user_names.h"

#include <pwd.h>

#include <thread>
#include <vector>

namespace gauger::host {
namespace {

constexpr Duration kNameLife = std::chrono::hours{1};
constexpr Duration kFailureLife = std::chrono::minutes{1};

}  // namespace

std::optional<std::string> look_up_user(unsigned uid) {
  std::vector<char> buffer(1 << 16);
  passwd entry{};
  passwd* found = nullptr;
  ::getpwuid_r(uid, &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? std::optional<std::string>(found->pw_name) : std::nullopt;
}

std::string UserNames::name_of(unsigned uid) {
  take_answer(Duration::zero());
  auto entry = entries_.find(uid);
  if (!answer_.valid() && (entry == entries_.end() || entry->second.expires <= clock_.uptime())) {
    std::packaged_task<std::optional<std::string>(unsigned)> task(lookup_);
    asked_uid_ = uid;
    answer_ = task.get_future();
    std::thread(std::move(task), uid).detach();
    take_answer(patience_);
    entry = entries_.find(uid);
  }
  return entry == entries_.end() || entry->second.name.empty() ? std::to_string(uid) : entry->second.name;
}

void UserNames::take_answer(Duration patience) {
  if (!answer_.valid() || answer_.wait_for(patience) != std::future_status::ready) return;
  if (entries_.size() >= kMostUsers && !entries_.contains(asked_uid_)) forget_oldest();
  const auto name = answer_.get();
  Entry& entry = entries_[asked_uid_];
  // A directory that is down takes no name away.
  if (name) entry.name = *name;
  entry.expires = clock_.uptime() + (name ? kNameLife : kFailureLife);
}

void UserNames::forget_oldest() {
  entries_.erase(std::ranges::min_element(entries_, {}, [](const auto& entry) { return entry.second.expires; }));
}

}  // namespace gauger::host
