#include "mhics/server/rpc/play_request.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include <array>
#include <cstdint>
#include <span>

namespace mhics {
namespace {

using google::protobuf::io::CodedInputStream;

// Of the repeated message field that `path` leads to, by field numbers.
// NOLINTNEXTLINE(misc-no-recursion)
size_t CountEntries(CodedInputStream& input, std::span<const int> path) {
  using Wire = google::protobuf::internal::WireFormatLite;
  size_t count = 0;
  while (const uint32_t tag = input.ReadTag()) {
    const bool on_path = tag == Wire::MakeTag(path.front(), Wire::WIRETYPE_LENGTH_DELIMITED);
    if (on_path && path.size() > 1) {
      const CodedInputStream::Limit outer = input.ReadLengthAndPushLimit();
      count += CountEntries(input, path.subspan(1));
      input.PopLimit(outer);
      continue;
    }
    if (!Wire::SkipField(&input, tag)) break;
    if (on_path) ++count;
  }
  return count;
}

size_t CountEntries(grpc::ByteBuffer& bytes, std::span<const int> path) {
  grpc::ProtoBufferReader reader(&bytes);
  if (!reader.status().ok()) return 0;
  CodedInputStream input(&reader);
  return CountEntries(input, path);
}

}  // namespace

// Parsing anew would free the last frame's columns. A frame is merged into the emptied one instead,
// which keeps their memory.
bool ParsePlayRequest(grpc::ByteBuffer& bytes, v1::PlayRequest& request) {
  constexpr uint8_t kFrameTag = v1::PlayRequest::kFrameFieldNumber << 3 | 2;
  grpc::ProtoBufferReader reader(&bytes);
  if (!reader.status().ok()) return false;
  const void* first = nullptr;
  int size = 0;
  while (size == 0 && reader.Next(&first, &size)) {
  }
  const bool is_frame = size > 0 && *static_cast<const uint8_t*>(first) == kFrameTag;
  if (size > 0) reader.BackUp(size);

  v1::PackedFrame* frame = is_frame ? request.release_frame() : nullptr;
  request.Clear();
  if (frame != nullptr) {
    frame->Clear();
    request.set_allocated_frame(frame);
  }
  return request.MergeFromBoundedZeroCopyStream(&reader, static_cast<int>(bytes.Length()));
}

bool ParseDecideRequest(grpc::ByteBuffer& bytes, v1::DecideRequest& request) {
  grpc::ProtoBufferReader reader(&bytes);
  return reader.status().ok() && request.ParseFromZeroCopyStream(&reader);
}

size_t CountAttachments(grpc::ByteBuffer& bytes) {
  return CountEntries(bytes, std::array<int, 2>{v1::PlayRequest::kAttachFieldNumber,
                                                v1::AttachRequest::kNpcsFieldNumber});
}

size_t CountNpcFrames(grpc::ByteBuffer& bytes) {
  return CountEntries(bytes, std::array<int, 1>{v1::DecideRequest::kNpcsFieldNumber});
}

}  // namespace mhics
