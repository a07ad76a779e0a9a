// Every kind of source must give the pictures and the poses of the clean one.
#include <arpa/inet.h>
#include <doctest/doctest.h>
#include <unistd.h>

#include <thread>

#include "support/footage.hpp"

namespace orrery::test {
namespace {

/// Sends `bytes` to the first client on a loopback port.
struct Server {
  explicit Server(std::string bytes) {
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof(address);
    const timeval patience{60, 0};
    setsockopt(listener, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
    REQUIRE(bind(listener, reinterpret_cast<sockaddr*>(&address), size) == 0);
    REQUIRE(getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size) == 0);
    REQUIRE(listen(listener, 1) == 0);
    url = "tcp://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
    thread = std::jthread([listener, reply = std::move(bytes)] {
      const int client = accept(listener, nullptr, nullptr);
      send(client, reply.data(), reply.size(), MSG_NOSIGNAL);
      close(client);
      close(listener);
    });
  }

  std::string url;
  std::jthread thread;
};

}  // namespace

TEST_SUITE_BEGIN("inputs");

TEST_CASE_FIXTURE(Footage, "a folder is read in natural order, without its other files") {
  sandbox.write("in/notes.txt", "not an image");
  std::filesystem::rename(sandbox / "in/2.png", sandbox / "in/02.PNG");
  const std::vector<LogLine> log = check("in");
  REQUIRE(log.size() == 11);
  CHECK(log[9].time == doctest::Approx(0.3));
  CHECK(track("in --fps 5 --max-frames 2").at(1).time == doctest::Approx(0.2));
}

TEST_CASE_FIXTURE(ShortFootage, "an image is one frame, whatever its name") {
  sandbox.write("a:b %d.jpg", frames[0]);
  CHECK(check("'a:b %d.jpg'").size() == 1);
}

TEST_CASE_FIXTURE(Footage, "a video on standard input") {
  sandbox.ffmpeg("-r 25 -i in/%d.png -crf 12 -pix_fmt yuv420p10le deep.mkv");
  const std::vector<LogLine> log = check("-", "cat deep.mkv |");
  REQUIRE(log.size() == 11);
  CHECK(log[10].time == doctest::Approx(0.4));
}

TEST_CASE_FIXTURE(Footage, "a stream skips to its newest frame, and a file on a server loses none") {
  sandbox.ffmpeg("-loop 1 -i in/1.png -frames:v 30 -c:v libx264 -crf 12 -pix_fmt yuv420p still.ts");
  const std::vector<LogLine> log = check(Server(sandbox.read("still.ts")).url, "", false);
  REQUIRE_FALSE(log.empty());
  CHECK(log.back().time == doctest::Approx(29.0 / 25));

  sandbox.ffmpeg("-i in/%d.png -crf 12 -pix_fmt yuv420p whole.mkv");
  CHECK(check(Server(sandbox.read("whole.mkv")).url).size() == 11);
}

TEST_CASE_FIXTURE(Footage, "a pipe that falls silent does not keep the program from ending") {
  sandbox.ffmpeg("-i in/%d.png -frames:v 3 -pix_fmt yuv420p three.y4m");
  // The shell holds the pipe open until the program has ended.
  CHECK(check("pipe --max-frames 3", "mkfifo pipe; exec 3<>pipe; cat three.y4m >&3 &").size() == 3);
}

TEST_SUITE_END();

}  // namespace orrery::test
