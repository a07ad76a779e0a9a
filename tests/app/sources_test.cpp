// Every kind of source must give the pictures and the poses of the clean one.
#include <arpa/inet.h>
#include <doctest/doctest.h>
#include <unistd.h>

#include <thread>

#include "support/program.hpp"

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

struct Footage {
  Footage() {
    for (int i = 0; i < 11; ++i) poses.push_back(facing(0.5F, 3 * static_cast<float>(i), 15));
    frames = film_poster(sandbox, small_camera(), poses);
  }

  /// Runs `source` after `prefix`, and checks the first frame's picture and every frame's pose.
  std::vector<LogLine> check(const std::string& source, const std::string& prefix = "", bool moving = true) const {
    const Outcome outcome =
        sandbox.shell(prefix + " orrery --headless --backend $BACKEND --model none --frames out --log log.jsonl " +
                      source + kPosterOptions);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    CHECK(mean_difference(sandbox.read_image("out/000000.png"), frames[0]) < 3.5);
    std::vector<LogLine> log = sandbox.read_log("log.jsonl");
    for (const LogLine& line : log)
      CHECK(degrees_between(line.world_from_camera.rotation, poses.at(moving ? line.frame : 0).rotation) < 0.5F);
    return log;
  }

  Sandbox sandbox;
  std::vector<Rigid> poses;
  std::vector<app::Picture> frames;
};

}  // namespace

TEST_SUITE_BEGIN("program");

TEST_CASE_FIXTURE(Footage, "a folder is read in natural order, without its other files") {
  sandbox.write("in/notes.txt", "not an image");
  std::filesystem::rename(sandbox / "in/2.png", sandbox / "in/02.PNG");
  const std::vector<LogLine> log = check("in");
  REQUIRE(log.size() == 11);
  CHECK(log[9].time == doctest::Approx(0.3));
}

TEST_CASE_FIXTURE(Footage, "an image is one frame, whatever its name") {
  sandbox.write("a:b %d.jpg", frames[0]);
  CHECK(check("'a:b %d.jpg'").size() == 1);
}

TEST_CASE_FIXTURE(Footage, "videos") {
  const std::string encode = "-r 25 -i in/%d.png -crf 12 -q:v 2 ";
  sandbox.ffmpeg(encode + "-vf scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv420p 709.mp4");
  const std::vector<LogLine> log = check("709.mp4");
  REQUIRE(log.size() == 11);
  CHECK(log[10].time == doctest::Approx(0.4));

  sandbox.ffmpeg(encode + "-c:v mjpeg -pix_fmt yuvj422p full.avi");
  CHECK(check("full.avi --max-frames 2").size() == 2);
  sandbox.ffmpeg(encode + "-pix_fmt yuv420p10le deep.mkv");
  CHECK(check("-", "cat deep.mkv |").size() == 11);
  for (const auto& [filter, tag] : {std::pair{"transpose=1", "90"}, {"transpose=2", "270"}, {"hflip,vflip", "180"}}) {
    sandbox.ffmpeg(encode + "-frames:v 1 -pix_fmt yuv420p -vf " + filter + " turned.mp4");
    sandbox.ffmpeg(std::string("-i turned.mp4 -c copy -metadata:s:v rotate=") + tag + " tagged.mp4");
    CHECK(check("tagged.mp4").size() == 1);
  }
}

TEST_CASE_FIXTURE(Footage, "pixels that are not square") {
  sandbox.ffmpeg("-i in/1.png -crf 12 -vf scale=480:360 -pix_fmt yuv420p narrow.mp4");
  sandbox.succeed("narrow.mp4 --fov 70 --target target.png:0.3 --log log.jsonl");
  CHECK(norm(sandbox.read_log("log.jsonl").at(0).world_from_camera.translation - poses[0].translation) < 0.01F);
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

TEST_CASE_FIXTURE(Footage, "a simulated webcam") {
  sandbox.ffmpeg("-i in/1.png -q:v 2 -pix_fmt yuvj422p frame.jpg");
  sandbox.ffmpeg("-i in/1.png -f rawvideo -pix_fmt yuyv422 frame.yuyv");
  for (const auto& [file, name] : {std::pair{"frame.jpg", "77"}, {"frame.yuyv", "/dev/video77"}}) {
    const std::vector<LogLine> log = check(std::string(name) + " --max-frames 3", webcam_showing(file), false);
    REQUIRE(log.size() == 3);
    CHECK(log[2].time > log[1].time);
  }
  const Outcome unplugged =
      sandbox.shell(webcam_showing("frame.jpg") +
                    " FAKE_WEBCAM_FRAMES=5 orrery 77 --headless --backend $BACKEND --trajectory path.tum");
  CHECK(unplugged.status == 1);
  CHECK(unplugged.err.ends_with("/dev/video77: it stopped sending frames (No such device)\n"));
  CHECK_FALSE(sandbox.read("path.tum").empty());
}

TEST_SUITE_END();

}  // namespace orrery::test
