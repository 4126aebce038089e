#include "base/text.h"
#include "health/checks.h"
#include "health/wording.h"

namespace gauger::health::checks {
namespace {

// DCGM's limits. They come from the size of NVIDIA's tables, so other vendors' devices are not held to them.
constexpr int kFailingRetiredPages = 63;
constexpr int kMostDoubleBitPages = 15;
constexpr int kMostPagesInAWeek = 1;
constexpr int kWarningRemappedRows = 512;

bool is_nvidia(const Subject& subject) { return subject.device.info.vendor == "nvidia"; }

Verdict if_set(const Figure& flag, Health severity, const char* evidence) {
  if (!flag) return std::nullopt;
  return *flag == 0 ? well() : std::vector<Finding>{{severity, evidence}};
}

}  // namespace

Verdict double_bit_ecc(const Subject& subject) {
  const Figure& errors = subject.figures.ecc_double_volatile;
  if (!errors) return std::nullopt;
  if (*errors == 0) return well();
  // AMD counts the uncorrectable errors of all its blocks together.
  if (subject.device.info.vendor == "amd") {
    return fail(count_of(whole(*errors), "uncorrectable error") + " since the driver was loaded",
                "Drain the node and reboot it. Ask the vendor if this comes again.");
  }
  return fail(count_of(whole(*errors), "double-bit ECC error") + " since the last reset");
}

Verdict retirement_pending(const Subject& subject) {
  return if_set(subject.figures.retirement_pending, Health::kWarning, "a bad memory page waits to be retired");
}

Verdict retired_pages(const Subject& subject) {
  const Figure& single = subject.figures.retired_pages_single;
  const Figure& twice = subject.figures.retired_pages_double;
  const double pages = single.value_or(0) + twice.value_or(0);
  if (!is_nvidia(subject) || pages < kFailingRetiredPages) return single && twice ? well() : std::nullopt;
  return fail(whole_text(pages) + " memory pages are retired; the limit is " + std::to_string(kFailingRetiredPages));
}

Verdict retiring_fast(const Subject& subject) {
  const Figure& pages = subject.figures.retired_pages_double;
  const Figure& recent = subject.figures.retired_pages_double_past_week;
  if (!pages || !recent) return std::nullopt;
  if (!is_nvidia(subject) || *pages <= kMostDoubleBitPages || *recent <= kMostPagesInAWeek) return well();
  return fail("double-bit errors have retired " + whole_text(*pages) + " memory pages, " + whole_text(*recent) +
              " of them in the last 7 days");
}

Verdict remap_pending(const Subject& subject) {
  return if_set(subject.figures.remap_pending, Health::kWarning, "a bad memory row waits to be remapped");
}

Verdict remap_failed(const Subject& subject) {
  return if_set(subject.figures.remap_failed, Health::kFailure, "a bad memory row could not be remapped");
}

Verdict remapped_rows(const Subject& subject) {
  const Figure& rows = subject.figures.remapped_rows_uncorrectable;
  if (!rows) return std::nullopt;
  if (*rows < kWarningRemappedRows) return well();
  return warn("uncorrectable errors have had " + whole_text(*rows) + " memory rows remapped; the limit is " +
              std::to_string(kWarningRemappedRows));
}

Verdict memory_unrepairable(const Subject& subject) {
  return if_set(subject.figures.memory_unrepairable, Health::kFailure, "the driver finds the memory beyond repair");
}

}  // namespace gauger::health::checks
