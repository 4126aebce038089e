#pragma once

#include "model/finding.h"
#include "report/judge.h"
#include "settings/zone.h"

namespace gauger::report {

// Gives `finding`, which has its run, the evidence, advice and figures of `judgement`.
void put_into_words(Finding& finding, const Judgement& judgement, const settings::Zone& zone);

}  // namespace gauger::report
