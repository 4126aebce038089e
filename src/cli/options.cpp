#include "cli/options.h"

namespace gauger::cli {

using enum Option::Kind;

Options file_options() {
  return {{"config", kValue, "FILE", "The settings; by default gauger.yaml in ~/.config/gauger or /etc/gauger"},
          {"ledger", kValue, "FILE", "The books: a file or a postgresql:// URL"}};
}

Options format_options(const std::string& formats) {
  return {{"format", kValue, formats, "The form of the output"}, {"json", kSwitch, "", "Short for --format json"}};
}

Options mode_options() {
  return {{"connect", kValue, "ADDR", "Ask the agent or hub at HOST:PORT, https://HOST:PORT or unix:PATH"},
          {"embedded", kSwitch, "", "Work alone, even if an agent runs here"},
          {"child", kSwitch, "", "Ask a private agent, which ends with this command"},
          {"token-file", kValue, "FILE", "Holds the token of that agent or hub"},
          {"tls-authority-file", kValue, "FILE", "Trust this certificate for https"}};
}

Options node_options() {
  return {{"simulate", kValue, "SCENARIO", "Play a scenario file, or `demo`, on stand-in drivers"},
          {"node-name", kValue, "NAME", "This node's name; by default Slurm's, or the host's"},
          {"cluster", kValue, "NAME", "Its cluster's name; by default Slurm's"},
          {"kubernetes", kSwitch, "", "Pods hold this node's devices"},
          {"kubeconfig", kValue, "FILE", "How to reach their cluster; by default KUBECONFIG, or as a pod"},
          {"kubelet-root", kValue, "FOLDER", "By default /var/lib/kubelet"}};
}

Options feed_options() {
  Options all = mode_options();
  for (const Options& more : {node_options(), file_options()}) all.insert(all.end(), more.begin(), more.end());
  return all;
}

Options limit_options() {
  return {{"max-power", kValue, "WATTS", "More is a violation; by default 250"},
          {"max-temperature", kValue, "CELSIUS", "More is a violation; by default 100"},
          {"max-retired-pages", kValue, "COUNT", "More is a violation; by default 10"}};
}

Options window_options() {
  return {{"from", kValue, "TIME", "The window's start: a date, RFC 3339 or epoch seconds"},
          {"to", kValue, "TIME", "Its end, which is not part of it"},
          {"last", kValue, "DURATION", "Up to now, as in 24h or 7d; or the last whole day, week or month"},
          {"month", kValue, "YYYY-MM", "A calendar month"}};
}

Option where_option() { return {"where", kRepeated, "FIELD=VALUE", "Count only this; repeat it for more"}; }

report::Parameters parameters_of(const Arguments& arguments, const std::vector<std::string>& more) {
  std::vector<std::string> names = more;
  for (const Option& option : window_options()) names.push_back(option.name);
  report::Parameters parameters;
  for (const std::string& name : names) {
    for (const std::string& value : arguments.values(name)) parameters.emplace_back(name, value);
  }
  return parameters;
}

}  // namespace gauger::cli
