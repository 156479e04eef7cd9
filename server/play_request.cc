#include "mhics/server/play_request.h"

#include <grpcpp/support/proto_buffer_reader.h>

#include <cstdint>

namespace mhics {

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

}  // namespace mhics
