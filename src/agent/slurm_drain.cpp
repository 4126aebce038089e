#include "agent/health_outlets.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "owners/slurm_client.h"

namespace gauger::agent {
namespace {

struct SlurmState {
  // The base state and its flags, as in `idle+drain`.
  std::string words;
  std::string reason;

  bool has(std::string_view word) const { return std::ranges::count(split(words, '+'), word) > 0; }
};

std::string opening_of_reason(const Diagnosis& diagnosis) {
  return diagnosis.simulated ? "gauger: SIMULATED device failure (" : "gauger: device failure (";
}

std::string reason_for(const Diagnosis& diagnosis) {
  std::vector<std::string> failures;
  failures.reserve(diagnosis.failures.size());
  for (const DeviceFailure& failure : diagnosis.failures) failures.push_back(failure.name + ": " + failure.cause);
  return opening_of_reason(diagnosis) + join(failures, ", ") + ")";
}

// Slurm itself adds to a reason during a reboot. Any other addition is somebody's claim on the node.
bool is_our_reason(std::string_view reason, const Diagnosis& diagnosis) {
  const std::size_t end = reason.find(')');
  if (!reason.starts_with(opening_of_reason(diagnosis)) || end == std::string_view::npos) return false;
  const std::string_view added = reason.substr(end + 1);
  return added.empty() || added == " : reboot issued";
}

class SlurmDrain final : public HealthOutlet {
 public:
  std::string tell(const Diagnosis& diagnosis, const std::stop_token& /*stop*/) override {
    const std::string& node = diagnosis.node;
    const SlurmState state = state_of(node);
    if (state.has("reboot_requested") || state.has("reboot_issued")) return "the node waits for a reboot";
    const bool is_ours = is_our_reason(state.reason, diagnosis);
    if (!is_ours && (state.has("drain") || state.has("down") || state.has("fail"))) {
      return "the node is out of service for another reason";
    }

    bool is_drained = state.has("drain");
    if (diagnosis.verdict == Diagnosis::Verdict::kFailed) {
      const std::string reason = reason_for(diagnosis);
      if (!is_drained || state.reason != reason) {
        slurm_.ask({"scontrol", "--local", "update", "NodeName=" + node, "State=DRAIN", "Reason=" + reason});
        log_line("drained " + node + " with the reason " + reason);
      }
      is_drained = true;
    } else if (diagnosis.verdict == Diagnosis::Verdict::kWell && is_drained) {
      // RESUME would also bring up a node that is down.
      slurm_.ask({"scontrol", "--local", "update", "NodeName=" + node, "State=UNDRAIN"});
      log_line("lifted the drain of " + node);
      is_drained = false;
    }
    return is_drained ? "the node is drained" : "the node is not drained";
  }

 private:
  // To Slurm a name may be a list of nodes, so only one that comes back as it went is ever drained.
  SlurmState state_of(const std::string& node) const {
    const std::string text = slurm_.ask({"sinfo", "--local", "--all", "--noheader", "--Node", "--nodes=" + node,
                                         "--Format=NodeList:|,StateComplete:|,Reason:|"});
    const std::string_view row = trim(split(text, '\n').front());
    const auto columns = split(row, '|');
    if (columns.size() < 3 || columns[0] != node) {
      throw Error("no Slurm partition has a node " + quote(node) + "; give this one's name with --node-name");
    }
    // A reason may hold anything, so it is whole only if its row has no more columns.
    return {to_lower(columns[1]), columns.size() == 4 ? std::string(columns[2]) : ""};
  }

  static std::string run(const Invocation& invocation) { return output_of(invocation, std::size_t{1} << 20); }

  const owners::SlurmClient slurm_{&run};
};

}  // namespace

std::unique_ptr<HealthOutlet> slurm_drain() { return std::make_unique<SlurmDrain>(); }

}  // namespace gauger::agent
