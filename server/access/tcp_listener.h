#ifndef MHICS_SERVER_ACCESS_TCP_LISTENER_H_
#define MHICS_SERVER_ACCESS_TCP_LISTENER_H_

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/server/access/address.h"
#include "mhics/server/access/log_throttle.h"

namespace mhics {

// A listening socket and its accept loop, for both ports. gRPC's own loop stops for good after
// EMFILE, and takes 0.0.0.0 to mean IPv6 too. One thread at a time may call it.
class TcpListener {
 public:
  // Takes over a connected, non-blocking socket.
  using Handler = std::function<void(int socket)>;

  // The host of `address` is numeric; "::" is every address of both families. Connections are
  // refused until Listen.
  static absl::StatusOr<std::unique_ptr<TcpListener>> Bind(
      const Address& address, std::function<void(const std::string&)> warn);
  // Waits for the handlers that are running.
  ~TcpListener();

  // Call it once. Each thread accepts a connection, runs `handler`, and only then accepts another.
  absl::Status Listen(int threads, Handler handler);

  // For a connection that is lost for want of resources. Any thread may call it.
  void WarnCannotAccept(const std::string& cause);

  // With the port that was really opened.
  const Address& address() const { return address_; }
  int socket() const { return socket_; }

 private:
  TcpListener(Address address, int socket, std::function<void(const std::string&)> warn);

  void AcceptLoop();

  Address address_;
  const int socket_;
  const std::function<void(const std::string&)> warn_;
  Handler handler_;
  LogThrottle throttle_;
  std::atomic<bool> stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_ACCESS_TCP_LISTENER_H_
