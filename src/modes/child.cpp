#include "modes/child.h"

#include "base/companion.h"
#include "base/text.h"
#include "modes/parent_line.h"
#include "settings/keys.h"

namespace gauger::modes {
namespace {

constexpr Duration kStartPatience = std::chrono::seconds{60};

Invocation invocation_for(const settings::Flags& flags) {
  Invocation invocation{{installation_folder() / "bin/gauger", "agent", "--private"}, {}, kStartPatience};
  for (const auto& [name, values] : flags) {
    std::string key = name;
    std::ranges::replace(key, '-', '_');
    if (name == "simulate" || name == "config") {
      invocation.arguments.insert(invocation.arguments.end(), {"--" + name, values.back()});
    } else if (const auto found = std::ranges::find(settings::keys(), key, &settings::Key::name);
               found != settings::keys().end()) {
      // As variables, since not every setting is a flag of the agent's.
      const std::string value = found->is_list() ? join(values, ",") : values.back();
      invocation.environment.push_back("GAUGER_" + to_upper(key) + "=" + value);
    }
  }
  return invocation;
}

std::filesystem::path socket_of(Companion& agent) {
  constexpr std::string_view kComplaint = "gauger: ";
  const std::string greeting = agent.greeting();
  const std::string_view last = split(trim(greeting), '\n').back();
  if (last.starts_with(kReadyAt)) return last.substr(kReadyAt.size());
  if (last.starts_with(kComplaint)) throw Error(std::string(last.substr(kComplaint.size())));
  throw Error("the private agent ended before it was ready" + (last.empty() ? "" : ": " + printable(last)));
}

class Child final : public client::Client {
 public:
  Child(std::unique_ptr<Companion> agent, std::filesystem::path socket)
      : Client({"unix:" + socket.string()}), agent_(std::move(agent)), socket_(std::move(socket)) {}

  ~Child() override {
    agent_.reset();
    // One that was killed has left its folder.
    std::error_code already_gone;
    if (!answers()) std::filesystem::remove_all(socket_.parent_path(), already_gone);
  }

 private:
  std::unique_ptr<Companion> agent_;
  std::filesystem::path socket_;
};

}  // namespace

std::unique_ptr<client::Client> start_child(const settings::Flags& flags) {
  auto agent = std::make_unique<Companion>(invocation_for(flags));
  auto socket = socket_of(*agent);
  return std::make_unique<Child>(std::move(agent), std::move(socket));
}

}  // namespace gauger::modes
