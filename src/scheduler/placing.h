#pragma once

#include "gang/dispatcher.h"
#include "scheduler/requests.h"

namespace gauger::scheduler {

struct Attempt {
  // After kInDoubt the pod may have its node, or get it yet.
  enum class Result { kPlaced, kRefused, kInDoubt };

  Result result = Result::kPlaced;
  std::string cause;
};

// Binds the pod, or pins it and takes our gate off. With `is_retry` it first looks whether that has been done.
// It never throws.
Attempt place(const Caller& caller, const gang::Release::Placement& placement, const std::string& companions,
              bool is_retry);

}  // namespace gauger::scheduler
