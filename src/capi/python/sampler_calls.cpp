// gauger-sampler inside an interpreter.
#include "capi/boundary.h"
#include "capi/python/exchange.h"
#include "sampler/flags.h"
#include "sampler/program.h"

using namespace gauger;
using namespace gauger::capi;

int gauger_internal_python_collectors(const gauger_internal_node* words, gauger_internal_answer** answer) {
  return answer_with(answer, [&](profile::JsonWriter& json, auto& /*cells*/) {
    const sampler::Flags flags = sampler::parse_flags(texts_of(tree_from(words)));
    json.key("collectors").open('{');
    for (const auto& collector : flags.plan.collectors) {
      if (!collector.python.empty()) json.key(collector.name).text(collector.python);
    }
    json.close('}');
  });
}

int gauger_internal_run_sampler(const gauger_internal_node* words, const gauger_internal_node* names,
                                const gauger_plugin* const* plugins) {
  int status = 1;
  guarded([&] {
    profile::Plugins by_name;
    for (const std::string& name : texts_of(tree_from(names))) by_name[name] = *plugins++;
    status = sampler::run(texts_of(tree_from(words)), by_name);
  });
  return status;
}
