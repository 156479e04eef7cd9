#ifndef MHICS_SERVER_PLAY_REQUEST_H_
#define MHICS_SERVER_PLAY_REQUEST_H_

#include <grpcpp/support/byte_buffer.h>

#include "mhics/v1/decision.pb.h"

namespace mhics {

// Overwrites `request`, and is false if the bytes are none. A frame is neither copied first nor
// given new memory, if `request` held one before.
bool ParsePlayRequest(grpc::ByteBuffer& bytes, v1::PlayRequest& request);

}  // namespace mhics

#endif  // MHICS_SERVER_PLAY_REQUEST_H_
