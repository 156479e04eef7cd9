// Who may call what: the rules as pure functions, and tokens and the audit log on a real server.

#include <gmock/gmock.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/unknown_field_set.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mhics/client/client.h"
#include "mhics/client/transport/route.h"
#include "mhics/server/access/audit_log.h"
#include "mhics/server/access/policy.h"
#include "mhics/tests/end_to_end/serving_fixture.h"
#include "mhics/tests/support/eventually.h"
#include "mhics/v1/admin.pb.h"

namespace mhics::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(ExposureTest, BeyondLoopbackNeedsTlsAndTokensOrTheInsecureFlag) {
  const auto allowed = [](const char* host, const AccessOptions& options) {
    return CheckExposure("--listen", {host, 7411}, options).ok();
  };
  for (const char* host : {"127.0.0.1", "127.8.0.1", "::1"}) EXPECT_TRUE(allowed(host, {})) << host;
  for (const char* host : {"0.0.0.0", "::", "192.0.2.127", "2001:db8::1"}) {
    SCOPED_TRACE(host);
    EXPECT_FALSE(allowed(host, {}));
    EXPECT_FALSE(allowed(host, {.tls_cert_file = "c"}));
    EXPECT_FALSE(allowed(host, {.game_token_file = "g", .admin_token_file = "a"}));
    EXPECT_TRUE(allowed(host, {.tls_cert_file = "c", .game_token_file = "g"}));
    EXPECT_FALSE(allowed(host, {.tls_cert_file = "c", .tls_client_ca_file = "ca"}));
    EXPECT_TRUE(allowed(host, {.insecure = true}));
  }
}

TEST(ExposureTest, TheServerRefusesBeforeItBinds) {
  // It holds the port, so a second server that got as far as binding would fail in other words.
  Village first;
  const std::string& taken = first.server().address();
  const std::string everywhere = "0.0.0.0" + taken.substr(taken.rfind(':'));
  const TempDir folder;
  for (const auto& [exposed, other] :
       {std::pair("--listen", "--metrics"), std::pair("--metrics", "--listen")}) {
    const Outcome outcome = RunMhics({"serve", "--data", folder.path(), "--archetypes",
                                      "archetypes", exposed, everywhere, other, "127.0.0.1:0"});
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(exposed + (" " + everywhere) + " can be reached"),
                                   HasSubstr("--tls-cert-file"), HasSubstr("--insecure")));
  }
}

TEST(ExposureTest, AClientPlansNoPlaintextTokenToAnotherMachine) {
  const TempDir folder;
  const std::string file = folder.Write("token", "0123456789abcdef\n");
  const auto allowed = [](const char* address, const Credentials& credentials) {
    return internal::PlanRoute(address, credentials).ok();
  };
  for (const char* address : {"127.0.0.1:1", "localhost:1", "[::1]:1"}) {
    EXPECT_TRUE(allowed(address, {.token_file = file})) << address;
  }
  for (const char* address : {"192.0.2.1:1", "127.0.0.1.invalid:1"}) {
    EXPECT_FALSE(allowed(address, {.token_file = file})) << address;
    EXPECT_TRUE(allowed(address, {.token_file = file, .tls = true})) << address;
    EXPECT_TRUE(allowed(address, {.token_file = file, .allow_plaintext_token = true})) << address;
  }
}

// Every token of these tests has this in it.
constexpr const char* kSecret = "s3cr3t";

std::string TokenFor(const std::string& who) { return who + "-" + kSecret + "-0123456789"; }

class AccessTest : public ::testing::Test {
 protected:
  void TearDown() override {
    EXPECT_THAT(ReadFile("/proc/" + std::to_string(server().process().pid()) + "/cmdline"),
                Not(HasSubstr(kSecret)));
    EXPECT_THAT(server().Stop().err, Not(HasSubstr(kSecret)));
    EXPECT_THAT(ReadFile(audit_log_), Not(HasSubstr(kSecret)));
  }

  TestServer& server() { return village_.server(); }

  std::vector<std::string> Flags() const {
    std::vector<std::string> flags = {"--audit-log", audit_log_, "--backup-dir",
                                      folder_.Path("backups")};
    for (const std::string role : {"game", "read", "admin"}) {
      flags.push_back("--" + role + "-token-file");
      flags.push_back(folder_.Write(role, TokenFor(role) + " # our " + role + "\n"));
    }
    return flags;
  }

  Outcome As(const std::string& role, std::vector<std::string> arguments,
             const std::string& input = "") {
    arguments.insert(arguments.end(),
                     {"--server", server().address(), "--token-file", folder_.Path(role)});
    Outcome outcome = RunMhics(arguments, input);
    EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr(kSecret)));
    return outcome;
  }

  void Spawn(const std::string& id) {
    const nlohmann::json frame = {{"time", 1}, {"npcs", {{{"id", id}}}}};
    const Outcome played =
        As("game", {"play", folder_.Write("villager.yaml", kVillagerYaml)}, frame.dump() + "\n");
    EXPECT_EQ(played.exit_code, 0) << played.out << played.err;
  }

  // Sends an empty request. Any failure but a refusal reads as kOk.
  absl::StatusCode Try(const std::string& method, const std::string& token) {
    RawCall call(server().address(), method.c_str(), token);
    if (call.ExchangeLast("")) return absl::StatusCode::kOk;
    const absl::Status status = call.Finish();
    EXPECT_THAT(status.ToString(), Not(HasSubstr(kSecret)));
    EXPECT_FALSE(absl::IsUnimplemented(status) || absl::IsUnavailable(status)) << status;
    const bool refused = absl::IsUnauthenticated(status) || absl::IsPermissionDenied(status);
    return refused ? status.code() : absl::StatusCode::kOk;
  }

  bool MayList(const std::string& token) {
    return Try("/mhics.v1.AdminService/ListBrains", token) == absl::StatusCode::kOk;
  }

  // As reflection gives them to a caller without a token.
  std::vector<std::string> Services() {
    RawCall call(server().address(),
                 "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo");
    const auto fields = [](const std::string& message, int number) {
      google::protobuf::UnknownFieldSet all;
      EXPECT_TRUE(all.ParseFromString(message));
      std::vector<std::string> found;
      for (int i = 0; i < all.field_count(); ++i) {
        if (all.field(i).number() == number) found.emplace_back(all.field(i).length_delimited());
      }
      return found;
    };
    std::vector<std::string> names;
    const std::string list = fields(call.Exchange("\x3a\x01*").value(), 6).at(0);
    for (const std::string& service : fields(list, 1)) names.push_back(fields(service, 1).at(0));
    return names;
  }

  // After a restart, which writes all that waits.
  std::vector<nlohmann::json> Audit() {
    server().Restart();
    std::vector<nlohmann::json> records;
    std::istringstream text(ReadFile(audit_log_));
    for (std::string line; std::getline(text, line);)
      records.push_back(nlohmann::json::parse(line));
    return records;
  }

  const TempDir folder_;
  const std::string audit_log_ = folder_.Path("audit.jsonl");
  Village village_{Flags()};
};

TEST_F(AccessTest, EveryRpcIsClosedToEveryRoleThatIsNotListedHere) {
  const std::map<std::string, std::set<std::string>> open = {
      {"game", {"Decide", "ExplainBrain", "Play"}},
      {"read",
       {"DiffSnapshots", "ExplainBrain", "ExportBrain", "GetAgreement", "GetArchetype", "GetBrain",
        "GetBrainHistory", "ListArchetypes", "ListBackups", "ListBrains", "ListRollouts",
        "ListSnapshots", "ListStreams"}}};
  std::multiset<std::string> admin_only;
  size_t methods = 0;
  for (const std::string& name : Services()) {
    if (name == "grpc.health.v1.Health" || name.starts_with("grpc.reflection.")) continue;
    const auto* service =
        v1::GetBrainRequest::descriptor()->file()->pool()->FindServiceByName(name);
    ASSERT_NE(service, nullptr) << name;
    for (int i = 0; i < service->method_count(); ++i, ++methods) {
      const std::string rpc(service->method(i)->name());
      const std::string method = absl::StrCat("/", name, "/", rpc);
      SCOPED_TRACE(method);
      EXPECT_EQ(Try(method, ""), absl::StatusCode::kUnauthenticated);
      EXPECT_EQ(Try(method, TokenFor("admin") + "0"), absl::StatusCode::kUnauthenticated);
      for (const auto& [role, calls] : open) {
        EXPECT_EQ(Try(method, TokenFor(role)),
                  calls.contains(rpc) ? absl::StatusCode::kOk : absl::StatusCode::kPermissionDenied)
            << role;
      }
      EXPECT_EQ(Try(method, TokenFor("admin")), absl::StatusCode::kOk);
      if (!open.at("game").contains(rpc) && !open.at("read").contains(rpc)) admin_only.insert(rpc);
    }
  }
  EXPECT_GE(methods, 27);
  EXPECT_EQ(Try("/grpc.health.v1.Health/Check", ""), absl::StatusCode::kOk);

  std::multiset<std::string> started;
  size_t refused = 0;
  for (const nlohmann::json& record : Audit()) {
    if (record.at("outcome") == "started") started.insert(record.at("call").get<std::string>());
    if (record.at("outcome") == "refused") ++refused;
  }
  EXPECT_EQ(started, admin_only);
  EXPECT_EQ(refused, 4 * methods - open.at("game").size() - open.at("read").size());
}

TEST_F(AccessTest, AGamePlaysAndExplainsButChangesNothingElse) {
  const auto connect = [this](const std::string& file) {
    return Client::Connect(server().address(),
                           {.timeout = kPatience, .credentials = {.token_file = file}});
  };
  EXPECT_TRUE(absl::IsUnauthenticated(connect("").status()));
  EXPECT_TRUE(absl::IsPermissionDenied(connect(folder_.Path("read")).status()));

  Process recorder(MhicsCommand({"stream", "record", folder_.Path("frames"), "--server",
                                 server().address(), "--token-file", folder_.Path("admin")}));
  ASSERT_TRUE(Eventually([&] { return !recorder.err().empty(); }));
  Client game = connect(folder_.Path("game")).value();
  Frame frame;
  Reply reply;
  frame.Begin(1).AddNpc("anna");
  ASSERT_TRUE(game.Decide(frame, reply).ok());
  v1::Explanation explanation;
  EXPECT_TRUE(game.Explain("anna", explanation).ok());
  EXPECT_TRUE(game.Close().ok());
  EXPECT_EQ(recorder.Wait().exit_code, 0);
  EXPECT_THAT(ReadFile(folder_.Path("frames")), AllOf(HasSubstr("anna"), Not(HasSubstr(kSecret))));

  EXPECT_THAT(As("game", {"snapshot", "create", "mine"}).err,
              HasSubstr("needs an admin token, and this is a game token; name a file"));
  EXPECT_THAT(As("read", {"snapshot", "list"}).out, Not(HasSubstr("mine")));
  EXPECT_EQ(As("admin", {"snapshot", "create", "mine"}).exit_code, 0);
  EXPECT_THAT(As("admin", {"snapshot", "restore", "mine"}).out,
              HasSubstr(" --token-file " + folder_.Path("admin") + "\n"));
}

TEST_F(AccessTest, TokenFilesAreReadAsPeopleSaveThem) {
  const std::string token = TokenFor("read");
  std::string utf16 = "\xff\xfe";
  for (const char c : token + "\r\n") utf16 += {c, '\0'};
  for (const std::string& text : {token, "\uFEFF" + token + "\r\n", utf16,
                                  "# Ours\r\r \t" + token + "\u00A0# Zoë\r" + TokenFor("old")}) {
    folder_.Write("read", text);
    server().Restart();
    EXPECT_TRUE(MayList(token));
    EXPECT_EQ(As("read", {"brain", "list"}).err, "");
  }
}

TEST_F(AccessTest, AFaultyTokenFileIsRefusedAtStartAndNotShown) {
  const TempDir other;
  const auto refusal = [&](const std::string& file) {
    const Outcome outcome =
        RunMhics({"serve", "--data", other.path(), "--archetypes", "archetypes", "--listen",
                  "127.0.0.1:0", "--metrics", "127.0.0.1:0", "--game-token-file",
                  folder_.Path("game"), "--admin-token-file", file});
    EXPECT_NE(outcome.exit_code, 0);
    EXPECT_THAT(outcome.err, Not(HasSubstr(kSecret)));
    return outcome.err;
  };
  const std::string token = TokenFor("x");
  for (const std::string& line : {std::string(kSecret), "Bearer " + token, '"' + token + '"'}) {
    EXPECT_THAT(refusal(other.Write("bad", absl::StrCat(token, "\n", line))),
                HasSubstr("bad:2: a token is"));
  }
  EXPECT_THAT(refusal(other.Write("bad", "# Soon\n")), HasSubstr("holds no token"));
  EXPECT_THAT(refusal(other.Write("bad", token + "\xe9")), HasSubstr("not text"));
  EXPECT_THAT(refusal(other.Write("bad", std::string(2 << 20, 'a'))), HasSubstr("larger than"));
  EXPECT_THAT(refusal(other.Path("none")), HasSubstr("none: No such file"));
  EXPECT_THAT(refusal(other.path()), HasSubstr("not a regular file"));
  EXPECT_THAT(refusal(token), HasSubstr("give the file's name"));
  EXPECT_THAT(refusal(""), HasSubstr("it is empty"));
  EXPECT_THAT(refusal(folder_.Path("game")), HasSubstr("is also a game token"));
}

TEST_F(AccessTest, TokensRotateWithoutARestartAndNoMistakeKeepsOneAlive) {
  const std::string first = TokenFor("read");
  const std::string second = TokenFor("next");
  folder_.Write("read", second + "\n" + first + "\n");
  ASSERT_TRUE(Eventually([&] { return MayList(second); }));
  EXPECT_TRUE(MayList(first));

  folder_.Write("read", "oops\n" + second + "\n");
  ASSERT_TRUE(Eventually([&] { return !MayList(first); }));
  EXPECT_TRUE(MayList(second));

  std::filesystem::remove(folder_.Path("read"));
  ASSERT_TRUE(Eventually([&] { return !MayList(second); }));
  EXPECT_FALSE(MayList(""));
  EXPECT_TRUE(MayList(TokenFor("admin")));
  EXPECT_THAT(server().process().err(), HasSubstr("read:1: a token is"));
}

TEST_F(AccessTest, TheAuditLogSaysWhoDidWhatAndKeepsTextAsText) {
  Spawn("anna");
  const std::string name = "a\"}\n{\"outcome\":\"done\x1b[2J\u202e é";
  As("admin", {"snapshot", "create", name});
  As("admin", {"snapshot", "create", name});
  As("game", {"snapshot", "restore", name});
  As("read", {"snapshot", "list"});
  As("admin", {"archetype", "apply", "archetypes/soldier.yaml"});

  const std::vector<nlohmann::json> records = Audit();
  std::vector<std::string> summary;
  summary.reserve(records.size());
  for (const nlohmann::json& record : records) {
    summary.push_back(absl::StrCat(record.value("name", ""), " ", record.value("call", ""), " ",
                                   record.value("outcome", ""), " ", record.value("id", 0)));
    EXPECT_EQ(record.at("version"), 1);
    EXPECT_THAT(record.value("time", ""), ::testing::MatchesRegex("20..-..-..T..:..:......Z"));
    EXPECT_THAT(record.value("peer", ""), ::testing::StartsWith("127.0.0.1:"));
  }
  ASSERT_THAT(summary,
              ElementsAre("our admin CreateSnapshot started 1", "our admin CreateSnapshot done 1",
                          "our admin CreateSnapshot started 2", "our admin CreateSnapshot failed 2",
                          "our game RestoreSnapshot refused 0",
                          "our admin ApplyArchetype started 3", "our admin ApplyArchetype done 3"));
  EXPECT_EQ(records[0].at("request").at("name"), name);
  EXPECT_EQ(records[3].at("code"), "ALREADY_EXISTS");
  EXPECT_EQ(records[4].at("request").at("name"), name);
  EXPECT_EQ(records[5].at("request"),
            nlohmann::json::parse(R"({"archetype": {"name": "soldier"}})"));
  EXPECT_THAT(ReadFile(audit_log_), Not(HasSubstr("\u202e")));
}

TEST_F(AccessTest, NoChangeIsMadeWhileTheAuditLogCannotBeWritten) {
  Spawn("anna");
  // The server's limit on a file's size leaves room for part of one line.
  constexpr rlim_t kLimit = 8 << 20;
  folder_.Write("audit.jsonl", std::string(kLimit - 11, ' ') + "\n");
  rlimit limit{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &limit), 0);
  const rlimit tight{kLimit, limit.rlim_max};
  ASSERT_EQ(prlimit(server().process().pid(), RLIMIT_FSIZE, &tight, nullptr), 0);
  EXPECT_THAT(As("admin", {"snapshot", "create", "unseen"}).err,
              HasSubstr("nothing was done: cannot write the audit log"));
  const Outcome listed = As("read", {"snapshot", "list"});
  EXPECT_EQ(listed.exit_code, 0);
  EXPECT_THAT(listed.out, Not(HasSubstr("unseen")));
  EXPECT_EQ(Try("/mhics.v1.DecisionService/Decide", TokenFor("game")), absl::StatusCode::kOk);
  EXPECT_THAT(server().process().err(), HasSubstr(R"("outcome":"failed","call":"CreateSnapshot")"));

  ASSERT_EQ(prlimit(server().process().pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
  EXPECT_EQ(As("admin", {"snapshot", "create", "seen"}).exit_code, 0);
  EXPECT_THAT(ReadFile(audit_log_).substr(kLimit - 10), ::testing::StartsWith("{\"version\"\n{\""));

  std::filesystem::rename(audit_log_, audit_log_ + ".1");
  EXPECT_EQ(As("admin", {"snapshot", "delete", "seen"}).exit_code, 0);
  EXPECT_EQ(Audit().size(), 2);
}

TEST(AuditLogTest, AFloodOfStrangersIsCountedAndHidesNoTokenHolder) {
  std::vector<std::string> lines;
  const AccessOptions options{.audit = [&](const std::string& line) { lines.push_back(line); }};
  {
    AuditLog log(options);
    const absl::Status why = absl::PermissionDeniedError("no");
    for (int i = 0; i < AuditLog::kRefusalsAMinute + 900; ++i) log.Refused({.call = "Play"}, why);
    log.Refused({.call = "RestoreSnapshot", .holder = TokenHolder{Role::kGame, "zone"}}, why);
  }
  ASSERT_EQ(lines.size(), AuditLog::kRefusalsAMinute + 2);
  EXPECT_THAT(lines[AuditLog::kRefusalsAMinute], HasSubstr(R"("name":"zone")"));
  EXPECT_THAT(lines.back(), HasSubstr(R"("outcome":"omitted","count":900)"));
}

TEST_F(AccessTest, NoNameOrIdBecomesAPath) {
  const std::string victim = folder_.Write("marked-victim", "mine");
  const std::vector<std::string> names = {"../marked", folder_.Path("marked-new"), victim};
  const auto succeeds = [this](const std::vector<std::string>& arguments) {
    const Outcome outcome = As("admin", arguments);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  };
  const auto marked = [this] {
    std::vector<std::string> found;
    const std::filesystem::path data = server().data();
    for (const std::filesystem::path& root :
         {data.parent_path(), std::filesystem::path(folder_.path())}) {
      for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
        if (entry.path().filename().string().starts_with("marked")) found.push_back(entry.path());
      }
    }
    return found;
  };
  for (const std::string& name : names) {
    Spawn(name);
    succeeds({"snapshot", "create", name, "--npc", name});
    succeeds({"snapshot", "export", name, folder_.Path("exported"), "--overwrite"});
    succeeds({"snapshot", "delete", name});
    succeeds({"snapshot", "import", folder_.Path("exported")});
    succeeds({"snapshot", "restore", name});
  }
  succeeds({"backup", "create"});
  server().Restart();
  for (const std::string& name : names) succeeds({"brain", "show", name});
  EXPECT_THAT(marked(), ElementsAre(victim));
  EXPECT_EQ(ReadFile(victim), "mine");
}

}  // namespace
}  // namespace mhics::test
