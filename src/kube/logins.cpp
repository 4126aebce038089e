#include "kube/logins.h"

#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/text.h"
#include "kube/fields.h"

namespace gauger::kube {
namespace {

// What is written in the kubeconfig, with the newest token of its file if it names one.
class FileLogins : public Logins {
 public:
  FileLogins(const Access& access, Duration lifetime)
      : file_(access.token_file), lifetime_(lifetime), login_(std::make_shared<Login>(access.login)) {}

  std::shared_ptr<const Login> current(const std::stop_token&) override {
    const std::scoped_lock lock(mutex_);
    const Duration now = system_clock().uptime();
    if (file_.empty() || now < fresh_until_) return login_;
    try {
      Login next = *login_;
      next.token = token_in(file_);
      if (next.token != login_->token) login_ = std::make_shared<Login>(std::move(next));
      fresh_until_ = now + lifetime_;
      is_doubted_ = false;
    } catch (const Error&) {
      // The file may be in the middle of a change, so the last token serves until the server refuses it.
      if (std::exchange(is_doubted_, false)) throw;
    }
    return login_;
  }

  void doubt(const std::shared_ptr<const Login>& login) override {
    const std::scoped_lock lock(mutex_);
    if (login != login_) return;
    is_doubted_ = true;
    fresh_until_ = {};
  }

 private:
  std::filesystem::path file_;
  Duration lifetime_;
  std::mutex mutex_;
  std::shared_ptr<const Login> login_;
  Duration fresh_until_{};
  bool is_doubted_ = false;
};

struct Issued {
  std::shared_ptr<const Login> login;
  Seconds expires = kEndOfTime;
};

Issued read_credential(std::string_view output, const std::string& api_version) {
  const wire::Json credential = parse_json(output);
  if (text_at(credential, "kind") != "ExecCredential" || text_at(credential, "apiVersion") != api_version) {
    throw Error("it is no ExecCredential of " + api_version + ", which the kubeconfig asks for");
  }
  Login login;
  if (const std::string token = text_at(credential, "status.token"); !token.empty()) login.token = checked_token(token);
  if (const std::string certificate = text_at(credential, "status.clientCertificateData"); !certificate.empty()) {
    login.certificate = Pem::in_memory(certificate);
    login.key = Pem::in_memory(text_at(credential, "status.clientKeyData"));
  }
  if (login.token.empty() && login.key.empty()) throw Error("its status has neither a token nor a client certificate");
  return {std::make_shared<Login>(std::move(login)),
          time_at(credential, "status.expirationTimestamp").value_or(kEndOfTime)};
}

Issued run_exec(const Exec& exec) {
  const std::string& command = exec.invocation.arguments.at(0);
  if (!is_on_path(command)) {
    throw Error(
        "cannot find the kubeconfig's exec command " + printable(command) + "; " +
        (exec.install_hint.empty() ? "install it" : printable(join(split(trim(exec.install_hint), '\n'), " "))));
  }
  const std::string output = output_of(exec.invocation, kMaxCredentialBytes);
  try {
    return read_credential(output, exec.api_version);
  } catch (const Error& error) {
    throw Error("cannot use what the kubeconfig's exec command " + printable(command) + " printed: " + error.what());
  }
}

// The command runs once for all who wait, and on a thread of its own, so that they can stop waiting.
class ExecLogins : public Logins, public std::enable_shared_from_this<ExecLogins> {
 public:
  ExecLogins(Exec exec, Duration timeout) : exec_(std::move(exec)) { exec_.invocation.timeout = timeout; }

  std::shared_ptr<const Login> current(const std::stop_token& stop) override {
    std::unique_lock lock(mutex_);
    if (issued_.login && to_seconds(system_clock().now()) < issued_.expires) return issued_.login;
    if (!is_running_) {
      std::thread([self = shared_from_this()] { self->run(); }).detach();
      is_running_ = true;
    }
    const std::uint64_t runs = runs_;
    if (!ran_.wait(lock, stop, [&] { return runs_ != runs; })) throw Error("stopped while waiting for a login");
    if (!issued_.login) throw Error(failure_);
    return issued_.login;
  }

  void doubt(const std::shared_ptr<const Login>& login) override {
    const std::scoped_lock lock(mutex_);
    if (login == issued_.login) issued_.expires = 0;
  }

 private:
  void run() {
    Issued issued;
    std::string failure;
    try {
      issued = run_exec(exec_);
    } catch (const std::exception& error) {
      failure = error.what();
    }
    const std::scoped_lock lock(mutex_);
    issued_ = std::move(issued);
    failure_ = std::move(failure);
    is_running_ = false;
    ++runs_;
    ran_.notify_all();
  }

  Exec exec_;
  std::mutex mutex_;
  std::condition_variable_any ran_;
  bool is_running_ = false;
  std::uint64_t runs_ = 0;
  Issued issued_;
  std::string failure_;
};

}  // namespace

std::shared_ptr<Logins> logins_of(const Access& access, const Patience& patience) {
  if (access.exec) return std::make_shared<ExecLogins>(*access.exec, patience.exec);
  return std::make_shared<FileLogins>(access, patience.token);
}

}  // namespace gauger::kube
