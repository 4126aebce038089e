#pragma once

#include <memory>
#include <stop_token>

#include "kube/access.h"
#include "kube/limits.h"

namespace gauger::kube {

// Keeps a login fresh. Any thread may call it.
class Logins {
 public:
  virtual ~Logins() = default;

  // The same object for as long as the login is the same. Throws if there is none to be had, or at `stop`.
  virtual std::shared_ptr<const Login> current(const std::stop_token& stop) = 0;
  // The server has not accepted it.
  virtual void doubt(const std::shared_ptr<const Login>& login) = 0;
};

std::shared_ptr<Logins> logins_of(const Access& access, const Patience& patience);

}  // namespace gauger::kube
