#pragma once

namespace gauger {

// UNBUILT
struct FindingRules {};

}  // namespace gauger
