// TLS and mutual TLS on both ports of a real server, with certificates that are made for each test.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <httplib.h>

#include <optional>
#include <string>
#include <vector>

#include "mhics/tests/support/certificates.h"
#include "mhics/tests/support/eventually.h"
#include "mhics/tests/support/test_server.h"

namespace mhics::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class TlsTest : public ::testing::Test {
 protected:
  using Words = std::vector<std::string>;

  static constexpr const char* kFrame = R"({"time": 1, "npcs": [{"id": "anna"}]})"
                                        "\n";
  static constexpr const char* kArchetype = "archetypes/soldier.yaml";

  static Words Join(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
  }

  void Install(const Authority::Issued& issued) const {
    folder_.Write("cert.pem", ReadFile(issued.certificate));
    folder_.Write("key.pem", ReadFile(issued.key));
  }

  void Serve(const Words& more = {}) {
    Install(authority_.Issue("brains"));
    server_.emplace(kArchetype, Join({"--tls-cert-file", folder_.Path("cert.pem"), "--tls-key-file",
                                      folder_.Path("key.pem")},
                                     more));
  }

  // What a command says when it fails, which must be what the client library says. Empty if both
  // succeed.
  std::string Complaint(Words flags) const {
    flags = Join(flags, {"--server", server_->address()});
    const Outcome command = RunMhics(Join({"brain", "list"}, flags));
    const Outcome game = RunMhics(Join({"play", kArchetype}, flags), kFrame);
    EXPECT_EQ(command.err, game.err);
    EXPECT_EQ(command.exit_code, command.err.empty() ? 0 : 1);
    return command.err;
  }

  // The status of a scrape; 0 if there was no answer.
  int Scrape(const Authority& trusted, const Authority::Issued& own = {}) const {
    httplib::Client client("https://" + server_->metrics_address(), own.certificate, own.key);
    client.set_ca_cert_path(trusted.certificate());
    client.set_read_timeout(kPatience);
    const httplib::Result result = client.Get("/metrics");
    return result ? result->status : 0;
  }

  void AwaitLog(const std::string& words) {
    ASSERT_TRUE(
        Eventually([&] { return server_->process().err().find(words) != std::string::npos; }));
  }

  const TempDir folder_;
  const Authority authority_;
  const Words trust_ = {"--server-ca-file", authority_.certificate()};
  std::optional<TestServer> server_;
};

TEST_F(TlsTest, BothPortsUseItAndEachMistakeSaysWhatToChange) {
  Serve();
  EXPECT_THAT(server_->process().err(), HasSubstr("inspector at https://"));
  EXPECT_EQ(Complaint(trust_), "");
  EXPECT_EQ(Complaint(Join(trust_, {"--server-name", "brains"})), "");
  EXPECT_EQ(Scrape(authority_), 200);

  const Authority stranger;
  EXPECT_THAT(Complaint({}), AllOf(StartsWith("mhics: cannot connect"), HasSubstr("it uses TLS")));
  EXPECT_THAT(Complaint({"--tls"}), HasSubstr("not trusted"));
  EXPECT_THAT(Complaint({"--server-ca-file", stranger.certificate()}), HasSubstr("not trusted"));
  EXPECT_THAT(Complaint(Join(trust_, {"--server-name", "other"})),
              AllOf(HasSubstr("not for this name"), HasSubstr("other")));
  EXPECT_THAT(Complaint({"--server-ca-file", folder_.Path("key.pem")}),
              HasSubstr("no certificate"));
  EXPECT_THAT(Complaint({"--client-cert-file", "c.pem"}), HasSubstr("go together"));
  EXPECT_EQ(Scrape(stranger), 0);
  const httplib::Result plain =
      httplib::Client("http://" + server_->metrics_address()).Get("/metrics");
  ASSERT_TRUE(plain);
  EXPECT_EQ(plain->body, "this port uses TLS: write https://\n");

  server_.emplace(kArchetype);
  EXPECT_THAT(Complaint(trust_), HasSubstr("it does not use TLS"));
}

TEST_F(TlsTest, MutualTlsLetsInOnlyItsAuthoritysClientsAndNamesThem) {
  const Authority clients;
  Serve({"--tls-client-ca-file", folder_.Write("clients.pem", ReadFile(clients.certificate()))});
  const auto with = [this](const Authority::Issued& own) {
    return Join(trust_, {"--client-cert-file", own.certificate, "--client-key-file", own.key});
  };
  const Authority::Issued zone = clients.Issue("zone-7");
  const Authority::Issued outsider = authority_.Issue("outsider");
  EXPECT_EQ(Complaint(with(zone)), "");
  EXPECT_THAT(Complaint(trust_), HasSubstr("it needs a client certificate"));
  EXPECT_THAT(Complaint(with(outsider)), HasSubstr("it refused the client certificate"));
  EXPECT_EQ(Scrape(authority_, zone), 200);
  EXPECT_EQ(Scrape(authority_), 0);
  EXPECT_EQ(Scrape(authority_, outsider), 0);
  RunMhics(Join({"snapshot", "create", "s", "--server", server_->address()}, with(zone)));
  EXPECT_THAT(server_->process().err(), HasSubstr(R"("certificate":"CN=zone-7")"));

  folder_.Write("clients.pem", ReadFile(authority_.certificate()));
  AwaitLog("reloaded the TLS files");
  EXPECT_EQ(Complaint(with(outsider)), "");
  EXPECT_THAT(Complaint(with(zone)), HasSubstr("it refused the client certificate"));
  EXPECT_EQ(Scrape(authority_, zone), 0);
}

TEST_F(TlsTest, ANewCertificateIsTakenUpOnlyWhenWholeAndOpenStreamsGoOn) {
  Serve();
  Process game(MhicsCommand(Join({"play", kArchetype, "--server", server_->address()}, trust_)));
  const std::string frame = R"({"time": 1, "npcs": [{"id": "ben"}]})"
                            "\n";
  game.Write(frame);
  ASSERT_TRUE(game.ReadLine());

  const Authority next;
  const Authority::Issued renewed = next.Issue("brains");
  folder_.Write("cert.pem", ReadFile(renewed.certificate));
  AwaitLog("the earlier TLS files stay in use");
  EXPECT_EQ(Complaint(trust_), "");
  EXPECT_EQ(Scrape(authority_), 200);

  Install(renewed);
  AwaitLog("reloaded the TLS files");
  EXPECT_EQ(Complaint({"--server-ca-file", next.certificate()}), "");
  EXPECT_THAT(Complaint(trust_), HasSubstr("not trusted"));
  EXPECT_EQ(Scrape(next), 200);
  game.Write(frame);
  EXPECT_THAT(game.ReadLine().value_or(""), HasSubstr("actions"));
  EXPECT_EQ(game.Wait().exit_code, 0);
}

TEST_F(TlsTest, UnusableFilesAreRefusedAtStart) {
  const auto refusal = [this](const Words& flags) {
    const Outcome outcome =
        RunMhics(Join({"serve", "--data", folder_.Path("data"), "--archetypes", kArchetype,
                       "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0"},
                      flags));
    EXPECT_EQ(outcome.exit_code, 1);
    return outcome.err;
  };
  const auto pair = [](const std::string& certificate, const std::string& key) {
    return Words{"--tls-cert-file", certificate, "--tls-key-file", key};
  };
  const auto [certificate, key] = authority_.Issue("brains");
  const Authority::Issued old = authority_.Issue("old", -1);
  const std::string locked = folder_.Path("locked.pem");
  RunOpenssl({"pkey", "-in", key, "-aes128", "-passout", "pass:word", "-out", locked});
  const std::string none = folder_.Path("none.pem");
  const std::string cut = folder_.Write("cut.pem", ReadFile(certificate).substr(0, 200));

  EXPECT_THAT(refusal(pair(none, key)), HasSubstr("certificate file " + none + ": No such file"));
  EXPECT_THAT(refusal(pair(certificate, none)), HasSubstr("key file " + none + ": No such file"));
  EXPECT_THAT(refusal(pair(certificate, old.key)), HasSubstr("is not the key of"));
  EXPECT_THAT(refusal(pair(key, certificate)), HasSubstr("holds no certificate"));
  EXPECT_THAT(refusal(pair(cut, key)), HasSubstr("damaged or cut short"));
  EXPECT_THAT(refusal(pair(certificate, locked)), HasSubstr("has a passphrase"));
  EXPECT_THAT(refusal(pair(old.certificate, old.key)), HasSubstr("has expired"));
  EXPECT_THAT(refusal(Join(pair(certificate, key), {"--tls-client-ca-file", none})),
              HasSubstr("CA file " + none));
  EXPECT_THAT(refusal({"--tls-key-file", key}), HasSubstr("go together"));
  EXPECT_THAT(refusal({"--tls-client-ca-file", certificate}), HasSubstr("needs --tls-cert-file"));
  EXPECT_THAT(refusal({"--audit-log", none + "/audit"}), HasSubstr("cannot write the audit log"));
}

TEST_F(TlsTest, OneFileSavedOnWindowsCanHoldBothCertificateAndKey) {
  const auto [certificate, key] = authority_.Issue("brains");
  std::string text = "\uFEFF";
  for (const char c : ReadFile(key) + ReadFile(certificate)) {
    text += c == '\n' ? "\r\n" : std::string(1, c);
  }
  const std::string both = folder_.Write("both.pem", text);
  server_.emplace(kArchetype, Words{"--tls-cert-file", both, "--tls-key-file", both});
  EXPECT_EQ(Complaint(trust_), "");
  EXPECT_EQ(Scrape(authority_), 200);
}

TEST_F(TlsTest, VariablesStandInForFlagsAndFlagsWin) {
  const std::string token = folder_.Write("token", "0123456789abcdef\n");
  Serve({"--admin-token-file", token});
  const auto run = [&](const Words& more, const Words& arguments) {
    const Words variables = {"/usr/bin/env", "MHICS_SERVER=" + server_->address(),
                             "MHICS_TOKEN_FILE=" + token,
                             "MHICS_SERVER_CA_FILE=" + authority_.certificate()};
    return Process(Join(Join(variables, more), MhicsCommand(arguments))).Wait();
  };
  EXPECT_EQ(run({}, {"arena", "--hours", "0.01", "--id-prefix", "local"}).exit_code, 0);
  EXPECT_EQ(run({}, {"arena", "--hours", "0.01", "--server", server_->address()}).exit_code, 0);
  EXPECT_THAT(run({}, {"brain", "list"}).out,
              AllOf(HasSubstr("soldier"), ::testing::Not(HasSubstr("local"))));
  for (const char* group : {"archetype", "snapshot", "stream"}) {
    EXPECT_EQ(run({}, {group, "list"}).err, "") << group;
  }
  EXPECT_THAT(run({"MHICS_TOKEN_FILE="}, {"brain", "list"}).err, HasSubstr("no bearer token came"));
  EXPECT_EQ(run({"MHICS_TOKEN_FILE=none"}, {"brain", "list", "--token-file", token}).err, "");
  EXPECT_THAT(run({"MHICS_TLS=maybe"}, {"brain", "list"}).err, HasSubstr("MHICS_TLS must be"));
}

}  // namespace
}  // namespace mhics::test
