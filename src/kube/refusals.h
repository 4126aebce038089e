#pragma once

#include "kube/api.h"

namespace gauger::kube {

// A refusal that says when to come back.
class Postponement : public Refusal {
 public:
  Postponement(int status, const std::string& message, Duration pause) : Refusal(status, message), pause_(pause) {}
  Duration pause() const { return pause_; }

 private:
  Duration pause_;
};

// One line with the cause and the cure. `body` is a Status, or any text.
std::string refusal_text(const std::string& server, const Request& request, int status, std::string_view body);

}  // namespace gauger::kube
