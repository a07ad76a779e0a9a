// Datagrams to one receiver, which need not be there.
#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <span>
#include <string>

#include "cli/command_line.hpp"
#include "files/descriptor.hpp"

namespace orrery::app {

class UdpSender {
 public:
  /// Looks the host up, once. Throws a FileError.
  explicit UdpSender(const Endpoint& receiver);

  /// It never waits. What the network does not take is dropped, with a warning the first time.
  void send(std::span<const std::uint8_t> datagram);

 private:
  std::string name_;
  sockaddr_storage address_{};
  socklen_t address_size_ = 0;
  FileDescriptor socket_;
  bool warned_ = false;
};

}  // namespace orrery::app
