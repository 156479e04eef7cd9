#ifndef MHICS_TESTS_END_TO_END_SERVING_FIXTURE_H_
#define MHICS_TESTS_END_TO_END_SERVING_FIXTURE_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/tests/server/villager.h"
#include "mhics/tests/support/temp_dir.h"
#include "mhics/tests/support/test_server.h"
#include "mhics/v1/decision.pb.h"

namespace mhics::test {

// A gRPC call of any method, on a connection of its own, whose messages are plain bytes. It stands
// for a game in any language, and can send what no generated client would. Destroying it cancels
// the call. For one thread.
class RawCall {
 public:
  // `method` is such as "/mhics.v1.DecisionService/Play".
  RawCall(const std::string& address, const char* method, const std::string& token = "");
  ~RawCall();

  void Write(const std::string& request);
  // Unset once the call has ended.
  std::optional<std::string> Read();
  std::optional<std::string> Exchange(const std::string& request);
  // For a method that takes one request.
  std::optional<std::string> ExchangeLast(const std::string& request);
  // Says that no more will be sent, and waits for the call's status.
  absl::Status Finish();

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

// The Play stream. A method throws if the stream has ended.
class Stream : public RawCall {
 public:
  explicit Stream(const std::string& address);
  explicit Stream(const TestServer& server) : Stream(server.address()) {}

  v1::AttachResponse Attach(const v1::AttachRequest& request);
  v1::PackedReply Frame(int step, const std::vector<uint64_t>& handles);
  v1::DetachResponse Detach(const std::vector<uint64_t>& handles);
  v1::FlushResponse Flush();

 private:
  v1::PlayResponse Ask(const v1::PlayRequest& request);
};

// A real server of villagers.
class Village {
 public:
  explicit Village(std::vector<std::string> flags = {});

  TestServer& server() { return server_; }

  // Overwrites the archetype's file, for the next start.
  void Edit(const std::string& yaml) const;

  // The unary call. Throws if the call itself fails.
  v1::DecideResponse Decide(const v1::DecideRequest& request) const;

  // Runs `mhics brain ARGUMENTS` against the server.
  Outcome Brain(std::vector<std::string> arguments) const;

  // The value of one series, written with its labels as Prometheus prints it. Throws if missing.
  double Metric(const std::string& series) const;

 private:
  TempDir folder_;
  TestServer server_;
};

}  // namespace mhics::test

#endif  // MHICS_TESTS_END_TO_END_SERVING_FIXTURE_H_
