#include "http/tls.h"

#include <gmock/gmock.h>

#include "base/subprocess.h"
#include "support/errors.h"
#include "unit/http/rig.h"

namespace gauger::http {
namespace {

using test::error_of;
using testing::HasSubstr;

class TlsTest : public testing::Test {
 protected:
  Tls make_files(const std::string& name, const std::string& ip, const std::string& key_option = "-noenc") const {
    Tls files{scratch.path() / (name + ".crt"), scratch.path() / (name + ".key")};
    output_of({{"openssl", "req", "-x509", "-newkey", "ed25519", key_option, "-subj", "/CN=" + name, "-addext",
                "subjectAltName=IP:" + ip, "-out", files.certificate_file, "-keyout", files.key_file}},
              10'000);
    return files;
  }

  static Response get_securely(const Rig& rig, const std::filesystem::path& authority, std::string_view path = "/") {
    return fetch({"https://" + to_string(rig.tcp), "", authority, kPatience}, path, {});
  }

  test::Scratch scratch;
  Tls own = make_files("own", "127.0.0.1");
};

TEST_F(TlsTest, CoversTcpAndNotTheUnixSocket) {
  const Rig rig(own);
  EXPECT_THAT(error_of([&] { get(rig.tcp); }), HasSubstr("write its address with https://"));
  EXPECT_EQ(get_securely(rig, own.certificate_file, "/big").body.size(), Echo::kBigBytes);
  EXPECT_EQ(get(rig.socket).status, 200);
}

TEST_F(TlsTest, TheClientChecksTheAuthorityAndTheName) {
  const Tls other = make_files("other", "127.0.0.2");
  const Rig rig(other);
  for (const auto& authority : {std::filesystem::path(), own.certificate_file, other.certificate_file}) {
    EXPECT_THAT(error_of([&] { get_securely(rig, authority); }), HasSubstr("cannot trust the certificate"));
  }
  EXPECT_THAT(error_of([&] { get_securely(rig, scratch.path() / "absent"); }), HasSubstr("absent"));
}

TEST_F(TlsTest, AHandshakeThatNeverComesIsClosed) {
  const Rig rig(own, Duration{50});
  EXPECT_EQ(RawClient(rig.tcp).rest(), "");
}

TEST_F(TlsTest, BadFilesAreNamed) {
  const auto fault = [](const Tls& files) { return error_of([&] { load_tls(files); }); };
  EXPECT_THAT(fault({own.certificate_file, {}}), HasSubstr("needs both"));
  EXPECT_THAT(fault({scratch.path() / "absent", own.key_file}), HasSubstr("absent: No such file or directory"));
  EXPECT_THAT(fault({own.key_file, own.key_file}), HasSubstr("must be a certificate chain"));
  EXPECT_THAT(fault({own.certificate_file, make_files("other", "127.0.0.1").key_file}), HasSubstr("other.key"));
  EXPECT_THAT(fault(make_files("locked", "127.0.0.1", "-passout=pass:secret")), HasSubstr("without a passphrase"));
}

}  // namespace
}  // namespace gauger::http
