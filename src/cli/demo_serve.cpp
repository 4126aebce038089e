#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <random>

#include "api/routes.h"
#include "base/log.h"
#include "base/manual_clock.h"
#include "base/text.h"
#include "cli/demo.h"
#include "cli/demo_cluster.h"
#include "cli/listening.h"
#include "cli/modes.h"
#include "cli/progress.h"
#include "cli/signals.h"
#include "hub/hub.h"

namespace gauger::cli {
namespace {

// This one has no agent, to show how a silent node looks.
constexpr std::string_view kSilentNode = "a100-04";
constexpr Seconds kSilence = 9 * kClusterTick;

void write_demo_file(const std::filesystem::path& file, const std::string& text) {
  if (!(std::ofstream(file) << text).flush()) throw system_failure("cannot write " + file.string());
}

std::string made_up_token() {
  std::random_device source;
  std::string token;
  while (token.size() < 32) token += std::to_string(source());
  return token;
}

struct DemoAgent {
  std::string node;
  // Without an ending: its scenario, ledger and log.
  std::string files;
  int pid = 0;
};

// It ends when this thread does, however that ends, and sees none of the user's variables.
int start_agent(const DemoAgent& agent, const settings::Settings& settings, const std::string& hub) {
  const std::filesystem::path folder = settings.file.parent_path();
  std::vector<std::string> words{installation_folder() / "bin/gauger", "agent"};
  words.insert(words.end(), {"--config", folder / "agent.yaml", "--simulate", agent.files + ".yaml", "--ledger",
                             agent.files + ".db", "--hub", hub});
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  const std::string log = agent.files + ".log";
  const int parent = ::getpid();
  const int pid = ::fork();
  if (pid < 0) throw system_failure("cannot start an agent");
  if (pid > 0) return pid;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::dup2(::open(log.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR), STDERR_FILENO);
  std::array<char*, 1> no_variables{};
  if (::getppid() == parent) ::execve(pointers.front(), pointers.data(), no_variables.data());
  ::_exit(1);
}

// Plays each node's past into its own ledger, from where its agent will ship it.
std::vector<DemoAgent> play_cluster(const settings::Settings& settings, Seconds end) {
  const auto nodes = demo_cluster(end - kClusterHistory);
  std::vector<DemoAgent> agents;
  ProgressLine progress;
  double played = 0;
  for (const auto& [name, scenario] : nodes) {
    const bool is_silent = name == kSilentNode;
    const std::string files = settings.file.parent_path() / name;
    write_demo_file(files + ".yaml", scenario);
    ledger::Ledger books(is_silent ? settings.ledger.string() : files + ".db", ledger::Ledger::Access::kWrite);
    const auto last = play(settings, files + ".yaml", {end - kClusterHistory, end - (is_silent ? kSilence : 0)}, books,
                           [&](double done) {
                             progress.show("simulating a cluster", (played + done) / static_cast<double>(nodes.size()));
                           });
    ++played;
    if (is_silent) {
      const ManualClock then(last->time);
      hub::Hub(settings.ledger, then).take(*last);
    } else {
      agents.push_back({name, files});
    }
  }
  return agents;
}

// False if a signal came first.
bool await_agents(const std::vector<DemoAgent>& agents, hub::Hub& hub, const std::filesystem::path& file, Seconds end,
                  const sigset_t& stop_signals) {
  ledger::Ledger books(file, ledger::Ledger::Access::kRead);
  const auto has_arrived = [&](const DemoAgent& agent) {
    if (::waitpid(agent.pid, nullptr, WNOHANG) > 0) throw Error("an agent has ended; see " + agent.files + ".log");
    return books.booked_until(agent.node) >= end;
  };
  constexpr timespec kPause{.tv_nsec = 200'000'000};
  while (!std::ranges::all_of(agents, has_arrived) || hub.digest(false).nodes.size() <= agents.size()) {
    if (::sigtimedwait(&stop_signals, nullptr, &kPause) > 0) return false;
  }
  return true;
}

}  // namespace

void serve_demo_cluster(const std::filesystem::path& folder, const settings::Settings& own) {
  std::filesystem::remove_all(folder);
  std::filesystem::create_directory(folder);
  std::filesystem::permissions(folder, std::filesystem::perms::owner_all);
  auto settings = start_afresh(folder / "demo.yaml", own.timezone);
  settings.interval = std::chrono::seconds{kClusterTick};
  const api::Options options{.token = modes::token_of(own),
                             .prices = settings.prices,
                             .zone = settings.timezone,
                             .ship_token = made_up_token()};
  write_demo_file(folder / "ship-token", options.ship_token);
  write_demo_file(folder / "agent.yaml",
                  "listen: 127.0.0.1:0\nslurm: off\ninterval: 2s\nsnapshot_interval: 4s\nship_interval: 10s\n"
                  "ship_token_file: ship-token\nmax_power: 750\n");
  auto addresses = addresses_in(own.listen, "127.0.0.1:9456");
  // The agents ship to the first.
  addresses.insert(addresses.begin(), http::parse_address("127.0.0.1:0"));

  // Listening comes first, so that a port which is taken is refused before the long part.
  const sigset_t stop_signals = prepare_to_serve();
  hub::Hub hub(settings.ledger, system_clock());
  api::Routes routes(hub, options, system_clock());
  http::Server server(addresses, {}, routes);
  hub.start([&] { server.wake_streams(); });
  addresses = server.addresses();

  // Until there is something to wait for, Ctrl-C ends the program at once.
  ::pthread_sigmask(SIG_UNBLOCK, &stop_signals, nullptr);
  const Seconds end = to_seconds(system_clock().now());
  auto agents = play_cluster(settings, end);
  ::pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  for (DemoAgent& agent : agents) agent.pid = start_agent(agent, settings, "http://" + to_string(addresses.front()));
  if (await_agents(agents, hub, settings.ledger, end, stop_signals)) {
    log_line("SIMULATED: " + count_of(std::ssize(agents) + 1, "made-up node") + "; Ctrl-C ends them");
    log_listening(std::span(addresses).subspan(1));
    log_line("ready");
    if (!addresses[1].is_unix()) print("Open http://" + to_string(addresses[1]) + "/\n");
    wait_for_signal(stop_signals);
  }
  server.stop_listening();
  leave(0);
}

}  // namespace gauger::cli
