#include "ledger/claim_shares.h"

#include "base/hostlist.h"

namespace gauger::ledger {
namespace {

// A share that changes with time.
class Steps {
 public:
  explicit Steps(Share share) : from_{{0, share}} {}

  // The share at `now`, and until when it stays so.
  std::pair<Share, Seconds> at(Seconds now) const {
    const auto next = from_.upper_bound(now);
    return {std::prev(next)->second, next == from_.end() ? kEndOfTime : next->first};
  }

  void subtract(Share share, Interval time) {
    const auto last = from_.try_emplace(time.to, at(time.to).first).first;
    const auto first = from_.try_emplace(time.from, at(time.from).first).first;
    for (auto step = first; step != last; ++step) step->second -= share;
    // So that what many tasks have used up is one step for the next.
    for (const auto step : {first, last}) {
      if (step != from_.begin() && std::prev(step)->second == step->second) from_.erase(step);
    }
  }

 private:
  std::map<Seconds, Share> from_;
};

class Pool {
 public:
  // Moves as much of a span into `own` as is left of it and still `wanted`.
  void draw(Id span, const Portion& portion, Interval time, Steps& wanted, std::vector<Portion>& own) {
    Steps& left = left_.try_emplace(span, portion.share).first->second;
    for (time = time.within(portion.time); !time.empty();) {
      const auto [offer, offered_until] = left.at(time.from);
      const auto [want, wanted_until] = wanted.at(time.from);
      const Portion drawn{portion.node, portion.model, std::min(offer, want),
                          time.within({0, std::min(offered_until, wanted_until)})};
      if (drawn.share > 0) {
        left.subtract(drawn.share, drawn.time);
        wanted.subtract(drawn.share, drawn.time);
        own.push_back(drawn);
      }
      time.from = drawn.time.to;
    }
  }

 private:
  std::map<Id, Steps> left_;
};

// A task that names its nodes first gets its even part on each.
void draw_evenly(Pool& pool, const Claim& claim, const Recorded& recorded, std::vector<Portion>& own) {
  const auto nodes = expand_hostlist(claim.nodes);
  const auto even = apportion(total_of(claim), std::vector<Share>(nodes.size(), 1));
  std::map<std::string_view, Steps> wanted;
  for (std::size_t i = 0; i < nodes.size(); ++i) wanted.try_emplace(nodes[i], even[i]);
  for (const auto& [span, portion] : recorded) {
    const auto on_node = wanted.find(portion.node);
    if (on_node == wanted.end()) continue;
    // An agent's word on its node stands, also if it leaves nothing for this task.
    own.emplace_back(portion).share = 0;
    pool.draw(span, portion, claim.held, on_node->second, own);
  }
}

void draw_the_rest(Pool& pool, const Claim& claim, const Recorded& recorded, std::vector<Portion>& own) {
  const auto nodes = expand_hostlist(claim.nodes);
  Steps wanted(total_of(claim));
  for (const Portion& portion : own) wanted.subtract(portion.share, portion.time);
  for (const auto& [span, portion] : recorded) {
    // A row for one task says nothing of what its job holds on other nodes.
    if (nodes.empty() || std::ranges::count(nodes, portion.node) > 0) pool.draw(span, portion, claim.held, wanted, own);
  }
}

}  // namespace

std::vector<std::vector<Portion>> share_out(const std::vector<const Claim*>& claims,
                                            const std::vector<Recorded>& recorded) {
  std::vector<std::vector<Portion>> own(claims.size());
  Pool pool;
  for (std::size_t i = 0; i < claims.size(); ++i) {
    if (claims[i]->whole_job) {
      for (const auto& [span, portion] : recorded[i]) own[i].push_back(portion);
    } else if (!claims[i]->nodes.empty()) {
      draw_evenly(pool, *claims[i], recorded[i], own[i]);
    }
  }
  for (std::size_t i = 0; i < claims.size(); ++i) {
    if (!claims[i]->whole_job) draw_the_rest(pool, *claims[i], recorded[i], own[i]);
  }
  return own;
}

}  // namespace gauger::ledger
