// What the tests of crashes, faults and limits share. Any thread may call these.

#ifndef MHICS_TESTS_END_TO_END_SAFETY_FIXTURE_H_
#define MHICS_TESTS_END_TO_END_SAFETY_FIXTURE_H_

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/tests/end_to_end/serving_fixture.h"
#include "mhics/v1/admin.pb.h"

namespace mhics::test {

// A number that scripts/endure sets for a long run.
inline uint64_t Setting(const char* variable, uint64_t usual) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::stoull(text) : usual;
}

// In MiB, of a line of /proc/PID/status such as "VmRSS".
inline double MemoryOf(TestServer& server, const std::string& line) {
  const std::string status = ReadFile(absl::StrCat("/proc/", server.process().pid(), "/status"));
  return std::stod(status.substr(status.find(line + ":") + line.size() + 1)) / 1024;
}

// The last response of a call that takes one request.
template <typename Response>
absl::StatusOr<Response> CallOnce(const std::string& address, const std::string& method,
                                  const std::string& request) {
  RawCall call(address, method.c_str());
  Response response;
  for (auto bytes = call.ExchangeLast(request); bytes; bytes = call.Read()) {
    if (!response.ParseFromString(*bytes)) throw std::logic_error("a reply cannot be parsed");
  }
  if (absl::Status status = call.Finish(); !status.ok()) return status;
  return response;
}

// The AdminService, without the cost of a process for each call.
class Operator {
 public:
  explicit Operator(const TestServer& server) : address_(server.address()) {}

  absl::Status Snapshot(const std::string& name, const std::string& prefix = "") const {
    v1::CreateSnapshotRequest request;
    request.set_name(name);
    request.mutable_filter()->set_prefix(prefix);
    return Call<v1::CreateSnapshotResponse>("CreateSnapshot", request).status();
  }

  absl::Status Restore(const std::string& name, const std::string& prefix = "") const {
    v1::RestoreSnapshotRequest request;
    request.set_name(name);
    request.mutable_filter()->set_prefix(prefix);
    return Call<v1::RestoreSnapshotResponse>("RestoreSnapshot", request).status();
  }

  absl::Status DeleteSnapshot(const std::string& name) const {
    v1::DeleteSnapshotRequest request;
    request.set_name(name);
    return Call<v1::DeleteSnapshotResponse>("DeleteSnapshot", request).status();
  }

  absl::Status DeleteBrains(const std::string& prefix) const {
    v1::DeleteBrainsRequest request;
    request.mutable_brains()->set_prefix(prefix);
    request.set_no_snapshot(true);
    return Call<v1::DeleteBrainsResponse>("DeleteBrains", request).status();
  }

  absl::Status Patch(const std::string& yaml) const {
    v1::ApplyArchetypeRequest request;
    *request.mutable_archetype() = ArchetypeToProto(*Parse(yaml));
    return Call<v1::ApplyArchetypeResponse>("ApplyArchetype", request).status();
  }

  // These three throw if the call fails. A listing has at most 1,000 entries.
  std::shared_ptr<const Archetype> Latest(const std::string& name) const {
    v1::GetArchetypeRequest request;
    request.set_name(name);
    const auto found = Call<v1::GetArchetypeResponse>("GetArchetype", request).value();
    return ArchetypeFromProto(found.archetype()).value();
  }

  v1::ListBrainsResponse Brains(const std::string& prefix = "") const {
    v1::ListBrainsRequest request;
    request.set_prefix(prefix);
    request.set_page_size(1000);
    return Call<v1::ListBrainsResponse>("ListBrains", request).value();
  }

  v1::ListSnapshotsResponse Snapshots() const {
    return Call<v1::ListSnapshotsResponse>("ListSnapshots", v1::ListSnapshotsRequest()).value();
  }

 private:
  template <typename Response>
  absl::StatusOr<Response> Call(const std::string& method,
                                const google::protobuf::MessageLite& request) const {
    return CallOnce<Response>(address_, "/mhics.v1.AdminService/" + method,
                              request.SerializeAsString());
  }

  std::string address_;
};

// Runs a command of the mhics program against a server.
inline Outcome RunAt(const TestServer& server, std::vector<std::string> words) {
  words.insert(words.end(), {"--server", server.address()});
  return RunMhics(words);
}

}  // namespace mhics::test

#endif  // MHICS_TESTS_END_TO_END_SAFETY_FIXTURE_H_
