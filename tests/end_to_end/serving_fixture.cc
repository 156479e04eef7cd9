#include "mhics/tests/end_to_end/serving_fixture.h"

#include <arpa/inet.h>
#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/impl/rpc_method.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/sync_stream.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "mhics/tests/support/eventually.h"

namespace mhics::test {
namespace {

constexpr const char* kArchetypeFile = "villager.yaml";

grpc::ByteBuffer ToBuffer(const std::string& bytes) {
  const grpc::Slice slice(bytes);
  return {&slice, 1};
}

template <typename Message>
Message ParseReply(const std::optional<std::string>& bytes, RawCall& call) {
  Message message;
  if (!bytes || !message.ParseFromString(*bytes)) {
    throw std::runtime_error("no reply: " + call.Finish().ToString());
  }
  return message;
}

// `address` is on loopback.
std::string GetMetrics(const std::string& address) {
  const sockaddr_in server{.sin_family = AF_INET,
                           .sin_port = htons(std::stoi(address.substr(address.rfind(':') + 1))),
                           .sin_addr = {htonl(INADDR_LOOPBACK)}};
  constexpr std::string_view kRequest = "GET /metrics HTTP/1.0\r\n\r\n";
  const int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::string page;
  if (connect(connection, reinterpret_cast<const sockaddr*>(&server), sizeof server) == 0 &&
      write(connection, kRequest.data(), kRequest.size()) > 0) {
    std::array<char, 4096> block{};
    for (ssize_t size = 0; (size = read(connection, block.data(), block.size())) > 0;) {
      page.append(block.data(), size);
    }
  }
  close(connection);
  return page;
}

}  // namespace

struct RawCall::Parts {
  std::shared_ptr<grpc::Channel> channel;
  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>> stream;
  bool writing = true;
  bool finished = false;
};

RawCall::RawCall(const std::string& address, const char* method, const std::string& token)
    : parts_(std::make_unique<Parts>()) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  parts_->channel =
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
  parts_->context.set_deadline(std::chrono::system_clock::now() + kPatience);
  if (!token.empty()) parts_->context.AddMetadata("authorization", "Bearer " + token);
  // What generated stubs do; the public generic stub has no blocking streams.
  using grpc::internal::RpcMethod;
  parts_->stream.reset(
      grpc::internal::ClientReaderWriterFactory<grpc::ByteBuffer, grpc::ByteBuffer>::Create(
          parts_->channel.get(), RpcMethod(method, RpcMethod::BIDI_STREAMING), &parts_->context));
}

RawCall::~RawCall() {
  if (parts_->finished) return;
  parts_->context.TryCancel();
  Finish().IgnoreError();
}

void RawCall::Write(const std::string& request) { parts_->stream->Write(ToBuffer(request)); }

std::optional<std::string> RawCall::Read() {
  grpc::ByteBuffer buffer;
  grpc::Slice slice;
  if (!parts_->stream->Read(&buffer) || !buffer.DumpToSingleSlice(&slice).ok()) return std::nullopt;
  return std::string(slice.begin(), slice.end());
}

std::optional<std::string> RawCall::Exchange(const std::string& request) {
  Write(request);
  return Read();
}

std::optional<std::string> RawCall::ExchangeLast(const std::string& request) {
  parts_->writing = false;
  parts_->stream->WriteLast(ToBuffer(request), {});
  return Read();
}

absl::Status RawCall::Finish() {
  if (parts_->writing) parts_->stream->WritesDone();
  parts_->finished = true;
  const grpc::Status status = parts_->stream->Finish();
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

Stream::Stream(const std::string& address) : RawCall(address, "/mhics.v1.DecisionService/Play") {}

v1::PlayResponse Stream::Ask(const v1::PlayRequest& request) {
  return ParseReply<v1::PlayResponse>(Exchange(request.SerializeAsString()), *this);
}

v1::AttachResponse Stream::Attach(const v1::AttachRequest& request) {
  v1::PlayRequest step;
  *step.mutable_attach() = request;
  return Ask(step).attach();
}

v1::PackedReply Stream::Frame(int step, const std::vector<uint64_t>& handles) {
  v1::PlayRequest request;
  *request.mutable_frame() = PackedFrame(step, handles);
  return Ask(request).frame();
}

v1::DetachResponse Stream::Detach(const std::vector<uint64_t>& handles) {
  v1::PlayRequest request;
  request.mutable_detach()->mutable_handles()->Add(handles.begin(), handles.end());
  return Ask(request).detach();
}

v1::FlushResponse Stream::Flush() {
  v1::PlayRequest request;
  request.mutable_flush();
  return Ask(request).flush();
}

Village::Village(std::vector<std::string> flags)
    : server_(folder_.Write(kArchetypeFile, kVillagerYaml), std::move(flags)) {}

void Village::Edit(const std::string& yaml) const { folder_.Write(kArchetypeFile, yaml); }

v1::DecideResponse Village::Decide(const v1::DecideRequest& request) const {
  RawCall call(server_.address(), "/mhics.v1.DecisionService/Decide");
  return ParseReply<v1::DecideResponse>(call.ExchangeLast(request.SerializeAsString()), call);
}

Outcome Village::Brain(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), "brain");
  arguments.insert(arguments.end(), {"--server", server_.address()});
  return RunMhics(arguments);
}

double Village::Metric(const std::string& series) const {
  const std::string page = GetMetrics(server_.metrics_address());
  const size_t at = page.find("\n" + series + " ");
  if (at == std::string::npos) throw std::runtime_error("no " + series + " in " + page);
  return std::stod(page.substr(at + series.size() + 2));
}

}  // namespace mhics::test
