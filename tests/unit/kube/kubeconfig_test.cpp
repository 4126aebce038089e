#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "kube/access.h"
#include "kube/logins.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace gauger::kube {
namespace {

using test::error_of;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kPem = "-----BEGIN X-----\n";
const std::string kPemInBase64 = "LS0tLS1CRUdJTiBYLS0tLS0K";
const std::string kServer = "server: 'https://k8s:6443'";
const std::string kExec = "apiVersion: client.authentication.k8s.io/v1";

// The cluster is on line 4, and the user on line 6.
std::string config_of(const std::string& cluster, const std::string& user) {
  return "current-context: c\ncontexts: [{name: c, context: {cluster: k, user: u}}]\nclusters:\n"
         "- {name: k, cluster: {" +
         cluster + "}}\nusers:\n- {name: u, user: {" + user + "}}\n";
}

std::string content_of(const Pem& pem) { return read_file(pem.file(), 100); }

class Kubeconfig : public testing::Test {
 protected:
  Access read(const std::string& text) const { return find_access(scratch.write("kube/config", text), {}); }
  Access read(const std::string& cluster, const std::string& user) const { return read(config_of(cluster, user)); }

  // Its command runs `script`, and counts its runs.
  std::shared_ptr<Logins> exec_logins(const std::string& script, const Patience& patience = {}) const {
    scratch.write("kube/script", "echo run >> \"$0.runs\"\n" + script);
    const std::string file = scratch.path() / "kube/script";
    return logins_of(read(kServer, "exec: {" + kExec + ", command: sh, args: ['" + file + "']}"), patience);
  }
  std::size_t runs() const { return read_file(scratch.path() / "kube/script.runs", 1000).size() / 4; }

  static std::string printing(const std::string& status) {
    return R"(echo '{"kind": "ExecCredential", "apiVersion": "client.authentication.k8s.io/v1", "status": {)" + status +
           "}}'";
  }

  test::Scratch scratch;
};

TEST_F(Kubeconfig, ReadsWhatKubectlWritesHoweverItIsSaved) {
  const std::string text =
      "apiVersion: v1\nclusters:\n- cluster:\n    certificate-authority-data: " + kPemInBase64 +
      "\n    server: https://10.0.0.1:6443/k8s/clusters/c-1/\n    tls-server-name: kubernetes\n"
      "    proxy-url: socks5://proxy:1080\n  name: prod\ncontexts:\n- context:\n    cluster: prod\n    user: me\n"
      "  name: me@prod\ncurrent-context: me@prod  # a comment\nkind: Config\npreferences: {}\nusers:\n- name: me\n"
      "  user:\n    client-certificate-data: |\n      LS0tLS1CRUdJ\n      TiBYLS0tLS0K\n    client-key-data: " +
      kPemInBase64 + "\n    token: \"abc\"\n";
  std::string from_windows = "\xEF\xBB\xBF";
  for (const char letter : text) from_windows += letter == '\n' ? "\r\n" : std::string(1, letter);

  for (const std::string& form : {text, from_windows, "---\n" + text}) {
    const Access access = read(form);
    EXPECT_EQ(access.server.place() + access.server.prefix, "10.0.0.1:6443/k8s/clusters/c-1");
    EXPECT_EQ(access.tls_name, "kubernetes");
    EXPECT_EQ(access.proxy, "socks5h://proxy:1080");
    EXPECT_EQ(content_of(access.authority), kPem);
    EXPECT_EQ(content_of(access.login.certificate), kPem);
    EXPECT_EQ(content_of(access.login.key), kPem);
    EXPECT_EQ(access.login.token, "abc");
  }
}

TEST_F(Kubeconfig, ReadsEachFormOfAServer) {
  EXPECT_EQ(read("server: k8s", "").server.place(), "k8s:443");
  EXPECT_TRUE(read("server: 'k8s:6443'", "").server.is_tls);
  EXPECT_EQ(read("server: 'https://[fd00::1]:6443'", "").server.place(), "[fd00::1]:6443");
  EXPECT_FALSE(read("server: 'http://127.0.0.1:8001'", "token: abc").server.is_tls);
  EXPECT_TRUE(read(kServer + ", insecure-skip-tls-verify: true", "").trusts_anyone);
}

TEST_F(Kubeconfig, TheFirstFileToDefineANameWinsAndItsPathsStartAtItsFolder) {
  const auto first = scratch.write("a/config", "users: [{name: u, user: {tokenFile: token}}]\ncurrent-context: ''");
  const auto second = scratch.write("b/config", config_of(kServer + ", certificate-authority: ca.crt", "token: late"));
  const auto third = scratch.write("c/config", "current-context: other\nclusters: [{name: k, cluster: {server: x}}]");
  scratch.write("a/token", "early\r\n");
  scratch.write("b/ca.crt", kPem);
  const std::string list = first.string() + "::" + (scratch.path() / "missing").string() + ":" +
                           scratch.write("empty", "").string() + ":" + second.string() + ":" + third.string();

  const Access access = find_access({}, {{"KUBECONFIG", list}});
  EXPECT_EQ(access.login.token, "early");
  EXPECT_EQ(access.server.host, "k8s");
  EXPECT_EQ(access.authority.file(), scratch.path() / "b/ca.crt");
}

TEST_F(Kubeconfig, LooksAtTheFlagTheVariableThePodAndTheHomeInThatOrder) {
  const auto named = [&](const std::string& file, const std::string& host) {
    return scratch.write(file, config_of("server: " + host, ""));
  };
  named(".kube/config", "home");
  scratch.write("account/token", "abc");
  scratch.write("account/ca.crt", kPem);
  settings::Environment variables{{"KUBECONFIG", named("variable", "variable")},
                                  {"KUBERNETES_SERVICE_HOST", "fd00::1"},
                                  {"KUBERNETES_SERVICE_PORT", "444"},
                                  {"HOME", scratch.path()}};
  const auto find = [&] { return find_access({}, variables, scratch.path() / "account"); };

  EXPECT_EQ(find_access(named("flag", "flag"), variables).server.host, "flag");
  EXPECT_EQ(find().server.host, "variable");
  variables["KUBECONFIG"] = scratch.path() / "missing";
  EXPECT_THAT(error_of(find), HasSubstr("there is no such file"));
  variables.erase("KUBECONFIG");
  EXPECT_EQ(find().server.place(), "[fd00::1]:444");
  EXPECT_EQ(find().token_file, scratch.path() / "account/token");
  std::filesystem::remove(scratch.path() / "account/token");
  EXPECT_EQ(find().server.host, "home");
  variables.erase("HOME");
  EXPECT_THAT(error_of(find), HasSubstr("automountServiceAccountToken"));
  variables.clear();
  EXPECT_THAT(error_of(find), HasSubstr("give --kubeconfig or KUBECONFIG"));
}

TEST_F(Kubeconfig, NamesTheLineAndTheCauseButNoSecret) {
  struct Case {
    std::string text;
    std::string message;
  };
  scratch.write("kube/plain", "secret");
  scratch.write("kube/ca.crt", kPem);
  for (const auto& [text, message] : std::vector<Case>{
           {"", "current-context: none is set"},
           {"secret", ":1: this is not a kubeconfig"},
           {"users:\n- token: [secret\n", "this is not YAML"},
           {"current-context: c", ":1: current-context: there is no context named 'c'"},
           {"current-context: c\ncontexts: {name: c}", ":2: contexts: it takes a list"},
           {"current-context: c\ncontexts:\n- name: c\n  cluster: k", ":3: context: it is missing"},
           {config_of(kServer, "") + "- {name: u}", ":7: name: an earlier user is also named 'u'"},
           {config_of(kServer, "") + "users: []", ":7: 'users' is given twice"},
           {config_of("<<: {server: k8s}", ""), ":4: merge keys are not supported"},
           {config_of("", ""), ":4: server: the cluster has none"},
           {config_of("server: 'ftp://k8s'", ""), "must begin with https://"},
           {config_of("server: 'https://me:secret@k8s'", ""), "may hold no '@'"},
           {config_of("server: 'https://k8s:port'", ""), "it is not a URL"},
           {config_of("server: 'http://k8s'", "token: secret"), "in the clear"},
           {config_of(kServer + ", proxy-url: 'me:secret@proxy'", ""), "proxy-url: it must begin with"},
           {config_of(kServer + ", tls-server-name: a/b", ""), "tls-server-name: write a host's name"},
           {config_of(kServer + ", insecure-skip-tls-verify: maybe", ""), "write true or false"},
           {config_of(kServer + ", insecure-skip-tls-verify: true, certificate-authority: ca.crt", ""),
            "cannot go with a certificate-authority"},
           {config_of(kServer + ", certificate-authority: missing", ""), ":4: certificate-authority: cannot read"},
           {config_of(kServer + ", certificate-authority-data: DATA+OMITTED", ""), "it is not PEM"},
           {config_of(kServer, "client-certificate-data: secret\xC2\xA0"), "it is not base64"},
           {config_of(kServer, "client-certificate: plain"), "plain is not PEM"},
           {config_of(kServer, "client-certificate-data: " + kPemInBase64), "client-key: it is missing"},
           {config_of(kServer, R"(token: "secret\nHost: x")"), ":6: token: a token must be one word"},
           {config_of(kServer, "tokenFile: missing"), ":6: tokenFile: cannot read"},
           {config_of(kServer, "token: secret, username: me"), "cannot go with a token"},
           {config_of(kServer, "auth-provider: {name: gcp}"), ":6: auth-provider: it is not supported; use"},
           {config_of(kServer, R"(as: "me\r\nHost: x")"), "as: write one line"},
           {config_of(kServer, "as-groups: [ops]"), "it needs `as`"},
           {config_of(kServer, "exec: {command: x}"), "apiVersion: write client.authentication.k8s.io/v1"},
           {config_of(kServer, "exec: {" + kExec + "}"), "command: exec has none"},
           {config_of(kServer, "exec: {" + kExec + ", command: x, interactiveMode: Always}"), "no terminal"},
           {std::string(kMaxKubeconfigBytes + 1, '#'), "longer than the limit"},
       }) {
    const std::string error = error_of([&, &file = text] { read(file); });
    EXPECT_THAT(error, AllOf(HasSubstr("kube/config"), HasSubstr(message), Not(HasSubstr("secret"))));
  }
}

TEST_F(Kubeconfig, OtherContextsNeedNotBeValid) {
  EXPECT_EQ(read(config_of(kServer, "token: abc") + "- {name: v, user: {auth-provider: {}}}").login.token, "abc");
}

TEST_F(Kubeconfig, ImpersonationBecomesHeaders) {
  EXPECT_THAT(read(kServer, "as: me, as-uid: '7', as-groups: [a, b], as-user-extra: {x.io/y: [z]}").impersonation,
              ElementsAre("Impersonate-User: me", "Impersonate-Uid: 7", "Impersonate-Group: a", "Impersonate-Group: b",
                          "Impersonate-Extra-x.io%2Fy: z"));
}

TEST_F(Kubeconfig, ExecIsToldOfTheCluster) {
  const std::string exec = "exec: {" + kExec +
                           ", command: bin/login, args: [a, 'b c'], env: [{name: A, value: b}], "
                           "provideClusterInfo: true}";
  const Access access = read(kServer + ", certificate-authority-data: " + kPemInBase64 +
                                 ", extensions: [{name: client.authentication.k8s.io/exec, extension: {n: 1, s: '1'}}]",
                             exec);
  EXPECT_THAT(access.exec->invocation.arguments, ElementsAre(scratch.path() / "kube/bin/login", "a", "b c"));
  EXPECT_THAT(access.exec->invocation.environment,
              ElementsAre("A=b", R"(KUBERNETES_EXEC_INFO={"kind":"ExecCredential","apiVersion":)"
                                 R"("client.authentication.k8s.io/v1","spec":{"interactive":false,"cluster":)"
                                 R"({"server":"https://k8s:6443","certificate-authority-data":")" +
                                     kPemInBase64 + R"(","config":{"n":1,"s":"1"}}}})"));
  EXPECT_FALSE(read(kServer, "token: abc, " + exec).exec);
}

TEST_F(Kubeconfig, ATokenFileIsReadAgainWhenItIsOldOrDoubted) {
  const auto file = scratch.write("kube/token", "one");
  const Access access = read(kServer, "tokenFile: token");
  const auto eager = logins_of(access, {.token = {}});
  const auto lazy = logins_of(access, {.token = std::chrono::hours{1}});
  const auto first = lazy->current({});
  EXPECT_EQ(eager->current({}), eager->current({}));

  scratch.write("kube/token", "two");
  EXPECT_EQ(eager->current({})->token, "two");
  EXPECT_EQ(lazy->current({})->token, "one");
  lazy->doubt(first);
  EXPECT_EQ(lazy->current({})->token, "two");

  std::filesystem::remove(file);
  EXPECT_EQ(eager->current({})->token, "two");
  eager->doubt(eager->current({}));
  EXPECT_THAT(error_of([&] { eager->current({}); }), HasSubstr("cannot read " + file.string()));
}

TEST_F(Kubeconfig, ExecRunsAgainOnlyWhenItsLoginHasExpiredOrIsDoubted) {
  const auto lasting = exec_logins(printing(R"("token": "abc", "expirationTimestamp": "2190-01-01T00:00:00Z")"));
  const auto login = lasting->current({});
  EXPECT_EQ(login->token, "abc");
  EXPECT_EQ(lasting->current({}), login);
  EXPECT_EQ(runs(), 1);
  lasting->doubt(login);
  lasting->current({});
  lasting->doubt(login);
  lasting->current({});
  EXPECT_EQ(runs(), 2);

  const auto expired = exec_logins(printing(R"("token": "abc", "expirationTimestamp": "2001-01-01T02:00:00+02:00")"));
  expired->current({});
  expired->current({});
  EXPECT_EQ(runs(), 4);
}

TEST_F(Kubeconfig, AnExecThatFailsSaysWhyWithoutItsOutput) {
  const auto failure = [&](const std::string& script, const Patience& patience = {}) {
    return error_of([&] { exec_logins(script, patience)->current({}); });
  };
  EXPECT_EQ(failure("echo 'log in first' >&2; exit 1"), "sh failed: log in first");
  EXPECT_THAT(failure(R"(echo '{"token": "secret')"), AllOf(HasSubstr("it is not JSON"), Not(HasSubstr("secret"))));
  EXPECT_THAT(failure("echo {}"), HasSubstr("it is no ExecCredential of client.authentication.k8s.io/v1"));
  EXPECT_THAT(failure(printing("")), HasSubstr("neither a token nor a client certificate"));
  EXPECT_THAT(failure("exec sleep 600", {.exec = Duration{50}}), HasSubstr("gave no answer in 50ms"));

  const Access absent = read(kServer, "exec: {" + kExec + ", command: no-such-login, installHint: \"get\\nit\"}");
  EXPECT_EQ(error_of([&] { logins_of(absent, {})->current({}); }),
            "cannot find the kubeconfig's exec command no-such-login; get it");
}

}  // namespace
}  // namespace gauger::kube
