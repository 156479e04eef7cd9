#ifndef MHICS_SERVER_RPC_PLAY_REQUEST_H_
#define MHICS_SERVER_RPC_PLAY_REQUEST_H_

#include <grpcpp/support/byte_buffer.h>

#include <cstddef>

#include "mhics/v1/decision.pb.h"

namespace mhics {

// Overwrites `request`, and is false if the bytes are none. A frame is neither copied first nor
// given new memory, if `request` held one before.
bool ParsePlayRequest(grpc::ByteBuffer& bytes, v1::PlayRequest& request);
bool ParseDecideRequest(grpc::ByteBuffer& bytes, v1::DecideRequest& request);

// The NPCs of a PlayRequest's attach, and of a DecideRequest, up to where the bytes stop making
// sense. Parsing them could take a hundred times their size in memory.
size_t CountAttachments(grpc::ByteBuffer& bytes);
size_t CountNpcFrames(grpc::ByteBuffer& bytes);

}  // namespace mhics

#endif  // MHICS_SERVER_RPC_PLAY_REQUEST_H_
