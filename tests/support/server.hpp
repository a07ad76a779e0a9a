// A server of the test's own, on the loopback address.
#pragma once

#include <arpa/inet.h>
#include <doctest/doctest.h>
#include <unistd.h>

#include <atomic>
#include <string>
#include <thread>
#include <vector>

namespace orrery::test {

inline const std::string kHttpOk = "HTTP/1.0 200 OK\r\n\r\n";

/// Sends each of `replies` to one client, in turn, and then stops listening.
struct Server {
  explicit Server(std::vector<std::string> replies) : listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof(address);
    REQUIRE(bind(listener, reinterpret_cast<sockaddr*>(&address), size) == 0);
    REQUIRE(getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size) == 0);
    REQUIRE(listen(listener, 1) == 0);
    host = "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
    thread = std::thread([this, all = std::move(replies)] {
      for (const std::string& reply : all) {
        const int client = accept(listener, nullptr, nullptr);
        clients += client >= 0 ? 1 : 0;
        send(client, reply.data(), reply.size(), MSG_NOSIGNAL);
        shutdown(client, SHUT_WR);
        for (char request = 0; recv(client, &request, 1, 0) > 0;) continue;
        close(client);
      }
      shutdown(listener, SHUT_RDWR);
    });
  }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() {
    shutdown(listener, SHUT_RDWR);
    thread.join();
    close(listener);
  }

  std::string url() const { return "tcp://" + host; }

  int listener;
  std::string host;
  std::atomic<int> clients = 0;
  std::thread thread;
};

}  // namespace orrery::test
