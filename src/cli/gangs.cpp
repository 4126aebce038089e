#include "base/log.h"
#include "base/text.h"
#include "cli/modes.h"
#include "cli/options.h"
#include "gang/gang_json.h"
#include "views/gangs_text.h"

namespace gauger::cli {
namespace {

gang::Sighting sight_gangs(const Arguments& arguments) {
  const auto settings = arguments.load_settings();
  if (!arguments.has("connect")) {
    return gang::survey_once(*kube::connect(settings.kubeconfig, settings::current_environment()), system_clock());
  }
  if (arguments.has("kubeconfig")) {
    throw UsageError("--connect asks a hub or a scheduler and --kubeconfig asks the cluster; give one");
  }
  return gang::sighting_from(modes::agent_to_ask(arguments.flags(), settings)->read_books(gang::kGangsRoute, {}));
}

// Empty for all.
std::string chosen_gang(const Arguments& arguments) {
  if (!arguments.has("gang")) return "";
  std::string name = arguments.value("gang");
  if (arguments.has("namespace")) {
    const std::string prefix = arguments.value("namespace") + "/";
    return name.starts_with(prefix) ? name : prefix + name;
  }
  if (name.find('/') == std::string::npos) {
    throw UsageError("name the gang as NAMESPACE/NAME, or give --namespace; " + quote(name) + " has no namespace");
  }
  return name;
}

int run_gangs(const Arguments& arguments) {
  const bool as_json = arguments.format() == "json";
  const std::string id = chosen_gang(arguments);
  const std::string space = arguments.value("namespace");
  auto [survey, status] = sight_gangs(arguments);
  std::erase_if(survey.gangs, [&](const gang::GangStatus& one) {
    return (!id.empty() && one.id() != id) || (!space.empty() && one.namespace_name != space);
  });
  if (!status.problem.empty()) log_line("this may be out of date: " + status.problem);
  if (!status.notice.empty()) log_line(status.notice);
  if (!id.empty() && survey.gangs.empty())
    throw NotFound("there is no gang " + quote(id) + "; `gauger gangs` lists them");
  if (as_json) {
    print(gang::gangs_json(survey, status));
  } else {
    print(id.empty() ? views::gangs_text(survey) : views::gang_text(survey.gangs.front(), survey.time));
  }
  return 0;
}

}  // namespace

Command gangs_command() {
  using enum Option::Kind;
  const Options own{{"gang", kOptionalOperand, "NAMESPACE/NAME", "One gang, with its rules and its members"},
                    {"namespace", kValue, "NAME", "Only the gangs of this namespace"}};
  const Options source{{"kubeconfig", kValue, "FILE", "How to reach the cluster; by default as kubectl does"},
                       {"connect", kValue, "ADDR", "Ask the hub or the scheduler there instead"},
                       {"token-file", kValue, "FILE", "Holds its token"},
                       {"tls-authority-file", kValue, "FILE", "Trust this certificate for https"},
                       {"config", kValue, "FILE", "The settings, in YAML"}};
  return {"gangs",
          "List a Kubernetes cluster's gangs, the devices they hold, and why they wait",
          "  gauger gangs\n"
          "  gauger gangs ml/train\n"
          "  gauger gangs --namespace ml --connect https://hub:9456 --token-file read-token --json",
          {own, format_options("text|json"), source},
          run_gangs};
}

}  // namespace gauger::cli
