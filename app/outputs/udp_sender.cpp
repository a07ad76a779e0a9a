#include "outputs/udp_sender.hpp"

#include <netdb.h>

#include <cstring>
#include <memory>
#include <utility>

#include "cli/report.hpp"

namespace orrery::app {

UdpSender::UdpSender(const Endpoint& receiver) : name_(receiver.name) {
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_DGRAM};
  addrinfo* first = nullptr;
  if (const int status = getaddrinfo(receiver.host.c_str(), std::to_string(receiver.port).c_str(), &wanted, &first))
    throw FileError(name_, std::string("the host cannot be found (") + gai_strerror(status) + ")");
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);
  // A name such as localhost has addresses of both kinds, and most receivers listen only on IPv4.
  const addrinfo* chosen = first;
  while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (chosen == nullptr) chosen = first;
  address_size_ = chosen->ai_addrlen;
  std::memcpy(&address_, chosen->ai_addr, address_size_);

  // It is not connected, so an absent receiver is no error.
  socket_ = FileDescriptor(socket(chosen->ai_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (socket_.get() < 0) throw FileError(name_, std::strerror(errno));
  const int allowed = 1;
  setsockopt(socket_.get(), SOL_SOCKET, SO_BROADCAST, &allowed, sizeof(allowed));
}

void UdpSender::send(std::span<const std::uint8_t> datagram) {
  const auto* address = reinterpret_cast<const sockaddr*>(&address_);
  if (sendto(socket_.get(), datagram.data(), datagram.size(), 0, address, address_size_) >= 0) return;
  const std::string cause = std::strerror(errno);
  if (!std::exchange(warned_, true)) warn(name_ + ": " + cause + "; poses that cannot be sent are dropped");
}

}  // namespace orrery::app
