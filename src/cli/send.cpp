#include "cli/send.h"

#include "base/error.h"

namespace gauger::cli {

Options send_options() { return {{"send", Option::Kind::kSwitch, "", "UNBUILT"}}; }

bool wants_sending(const Arguments& arguments) { return arguments.has("send"); }

int send_report(const report::Parameters&, const Arguments&) { throw Error("UNBUILT"); }
int send_notices(const report::Parameters&, const Arguments&) { throw Error("UNBUILT"); }

}  // namespace gauger::cli
