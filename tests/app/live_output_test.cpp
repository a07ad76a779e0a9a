// Poses and video for other programs, received on sockets of the test's own at the loopback address.
#include <arpa/inet.h>
#include <doctest/doctest.h>
#include <fmt/format.h>
#include <netdb.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <future>
#include <numeric>

#include "camera/calibrations.hpp"
#include "formats/calibration.hpp"
#include "outputs/pose_sender.hpp"
#include "support/footage.hpp"

namespace orrery::test {
namespace {

/// On a free port.
class Receiver {
 public:
  explicit Receiver(const std::string& host = "127.0.0.1", int type = SOCK_DGRAM) : host_(host) {
    const addrinfo wanted{.ai_flags = AI_NUMERICHOST, .ai_socktype = type};
    addrinfo* own = nullptr;
    REQUIRE(getaddrinfo(host.c_str(), "0", &wanted, &own) == 0);
    socket_ = socket(own->ai_family, type | SOCK_CLOEXEC, 0);
    if (bind(socket_, own->ai_addr, own->ai_addrlen) == 0 && getsockname(socket_, own->ai_addr, &own->ai_addrlen) == 0)
      port_ = ntohs(reinterpret_cast<sockaddr_in*>(own->ai_addr)->sin_port);  // IPv6 has it in the same place.
    freeaddrinfo(own);
  }
  Receiver(const Receiver&) = delete;
  Receiver& operator=(const Receiver&) = delete;
  ~Receiver() { close(socket_); }

  bool is_bound() const { return port_ != 0; }
  std::string name() const {
    return has(host_, ":") ? fmt::format("[{}]:{}", host_, port_) : fmt::format("{}:{}", host_, port_);
  }
  app::Endpoint endpoint() const { return {name(), host_, port_}; }

  /// Those that have come since the last call.
  std::vector<std::string> datagrams() const { return receive(socket_, MSG_DONTWAIT); }

  /// What one client sends while `work` runs.
  std::string stream_during(const std::function<void()>& work) const {
    REQUIRE(listen(socket_, 1) == 0);
    std::future<std::vector<std::string>> parts = std::async(std::launch::async, [this] {
      const int client = accept(socket_, nullptr, nullptr);
      std::vector<std::string> all = receive(client, 0);
      close(client);
      return all;
    });
    work();
    shutdown(socket_, SHUT_RDWR);
    const std::vector<std::string> all = parts.get();
    return std::accumulate(all.begin(), all.end(), std::string());
  }

 private:
  static std::vector<std::string> receive(int from, int flags) {
    std::vector<std::string> parts;
    std::array<char, 2048> bytes{};
    for (ssize_t count = 0; (count = recv(from, bytes.data(), bytes.size(), flags)) > 0;)
      parts.emplace_back(bytes.data(), count);
    return parts;
  }

  std::string host_;
  int socket_ = -1;
  std::uint16_t port_ = 0;
};

/// Signed, with the highest byte first.
std::int32_t big_endian(const std::string& bytes, std::size_t at, std::size_t count) {
  std::int32_t value = (bytes.at(at) & 0x80) != 0 ? -1 : 0;
  for (std::size_t i = 0; i < count; ++i) value = value * 256 + static_cast<std::uint8_t>(bytes.at(at + i));
  return value;
}

struct HeardOsc {
  std::string words;  ///< The address, and the arguments that are no floats.
  std::vector<float> floats;

  Rigid pose() const {
    return pose_from({floats.at(0), floats.at(1), floats.at(2)},
                     {{floats.at(3), floats.at(4), floats.at(5)}, floats.at(6)});
  }
};

HeardOsc decode_osc(const std::string& bytes) {
  std::size_t at = 0;
  const auto text = [&] {
    std::string own = bytes.substr(at, bytes.find('\0', at) - at);
    at += own.size() / 4 * 4 + 4;
    return own;
  };
  const auto word = [&] { return big_endian(bytes, std::exchange(at, at + 4), 4); };
  HeardOsc heard{text()};
  for (const char type : text().substr(1)) {
    if (type == 'f') {
      heard.floats.push_back(std::bit_cast<float>(word()));
    } else {
      heard.words.append(" ").append(type == 's' ? text() : std::to_string(word()));
    }
  }
  CHECK(at == bytes.size());
  return heard;
}

std::vector<HeardOsc> hear_osc(const Receiver& receiver, const std::vector<std::string>& expected) {
  std::vector<HeardOsc> heard;
  std::vector<std::string> words;
  for (const std::string& datagram : receiver.datagrams())
    words.push_back(heard.emplace_back(decode_osc(datagram)).words);
  REQUIRE(words == expected);
  return heard;
}

struct HeardFreed {
  Vec3 angles;  ///< Pan, tilt and roll.
  Vec3 position;
  int zoom;
};

std::vector<HeardFreed> hear_freed(const Receiver& receiver) {
  std::vector<HeardFreed> heard;
  for (const std::string& bytes : receiver.datagrams()) {
    REQUIRE(bytes.size() == 29);
    CHECK(bytes.starts_with("\xD1\x01"));
    CHECK((std::accumulate(bytes.begin(), bytes.end(), 0) & 0xFF) == 0x40);
    const auto field = [&](int index) { return static_cast<float>(big_endian(bytes, 2 + 3 * index, 3)); };
    heard.push_back({(1.0F / 32768) * Vec3{field(0), field(1), field(2)},
                     (1.0F / 64000) * Vec3{field(3), field(4), field(5)}, big_endian(bytes, 20, 3)});
  }
  return heard;
}

void check_same_pose(const Rigid& heard, const Rigid& truth) {
  CHECK(degrees_between(heard.rotation, truth.rotation) < 0.01F);
  CHECK(norm(heard.translation - truth.translation) < 2e-5F);
}

TrackingResult result_at(const Rigid& pose, TrackingState state = TrackingState::kWorld) {
  return {.state = state, .world_from_camera = pose, .camera = to_calibration(small_camera())};
}

/// Three small frames with sound.
struct SmallClip : Sandbox {
  SmallClip() { ffmpeg("-f lavfi -i testsrc2=160x120:r=30:d=0.1 -f lavfi -i sine=d=0.1 -pix_fmt yuv420p clip.mp4"); }

  void check_video(const std::string& arguments) const {
    INFO(arguments);
    ffmpeg(arguments + " -vsync 0 -update 1 last.png -vsync 0 -an -f framecrc frames.txt");
    const std::string frames = read("frames.txt");
    CHECK(std::ranges::count(frames.substr(frames.find("\n0,") + 1), '\n') == 3);
    CHECK(mean_difference(read_image("last.png"), read_image("out/000002.png")) < 7);
  }
};

const std::string kPlayClip =
    "orrery clip.mp4 --headless --backend $BACKEND --track rotation --model none --frames out ";

}  // namespace

TEST_SUITE_BEGIN("formats");

TEST_CASE("FreeD has the manual's axes, signs and units") {
  const Receiver receiver;
  const auto sent = [&](const Rigid& pose, bool flat = false) {
    app::PoseSender({.freed = receiver.endpoint(), .freed_flat = flat}).send(0, result_at(pose));
    return hear_freed(receiver).at(0);
  };
  // To the right, up, and clockwise from behind. The camera stands 1 m right, 2 m up and 3 m back.
  for (const Vec3 angles : {Vec3{30, 20, 10}, Vec3{-170, -80, 135}}) {
    const HeardFreed heard = sent({turned(angles.x, angles.y, angles.z), {1, -2, -3}});
    CHECK(norm(heard.angles - angles) < 1e-3F);
    CHECK(norm(heard.position - Vec3{1, -3, 2}) < 1e-6F);
    CHECK(heard.zoom == std::lround(100 * 36 * small_camera().fx / 640));
  }
  const Vec3 down = sent({turned(40, -90, 25), {}}).angles;
  CHECK(degrees_between(turned(down.x, down.y, down.z), turned(40, -90, 25)) < 0.01F);
  CHECK(norm(sent({Mat3::identity(), {500, 500, 100}}).position - Vec3{131.072F, 100, -131.072F}) < 1e-3F);

  // From beyond the bottom edge of a target on the floor, it looks down at 30 degrees.
  const HeardFreed flat = sent(facing(2, 0, 60), true);
  CHECK(norm(flat.angles - Vec3{0, -30, 0}) < 1e-3F);
  CHECK(norm(flat.position - Vec3{0, -std::sqrt(3.0F), 1}) < 1e-4F);
}

TEST_CASE("only a pose in the world is sent as the camera's") {
  const Receiver osc;
  const Receiver freed;
  app::PoseSender sender({osc.endpoint(), freed.endpoint()});
  TrackingResult result = result_at(facing(1, 10, 20), TrackingState::kRotation);
  result.anchors = {{}, {true, facing(2, 30, 40)}};
  sender.send(7, result);
  result.frame_of_reference = 2;
  sender.send(8, result);
  const std::vector<HeardOsc> heard =
      hear_osc(osc, {"/orrery/state 7 rotation 0", "/orrery/camera 7", "/orrery/anchor/1 7",
                     "/orrery/state 8 rotation 2", "/orrery/local_camera 8"});
  check_same_pose(heard[2].pose(), result.anchors[1].world_from_anchor);
  check_same_pose(heard[4].pose(), result.world_from_camera);
  CHECK(hear_freed(freed).size() == 1);
}

TEST_CASE("poses reach IPv6 and a broadcast address") {
  for (const char* host : {"::1", "127.255.255.255"}) {
    const Receiver receiver(host);
    if (!receiver.is_bound()) {
      MESSAGE("this machine has no address ", std::string(host));
      continue;
    }
    const app::Command command = app::parse_command_line({"--freed", receiver.name()});
    app::PoseSender(std::get<app::RunOptions>(command).receivers).send(0, result_at(facing(1, 0, 0)));
    CHECK(hear_freed(receiver).size() == 1);
  }
}

TEST_SUITE_END();

TEST_CASE("a receiver or a place for video that cannot be used is refused at the start" *
          doctest::test_suite("errors")) {
  const Sandbox sandbox;
  const Receiver deaf("127.0.0.1", SOCK_STREAM);
  for (const auto& [arguments, status, cause] : std::vector<std::tuple<std::string, int, std::string>>{
           {"--osc 9000", 2, "--osc 9000: give a host and a port"},
           {"--osc ::1:9000", 2, "give a host and a port"},
           {"--freed 127.0.0.1:65536", 2, "the port must be"},
           {"--freed 127.0.0.1:0", 2, "the port must be"},
           {"--osc no..host:9000", 1, "no..host:9000: the host cannot be found"},  // No name server is asked for it.
           {"--record - --benchmark", 2, "would both write to stdout"},
           {"--record - --log - | cat; exit $PIPESTATUS", 1, "it is named for two outputs"},
           {"--record rtmp://user:SECRET@" + deaf.name() + "/SECRET", 1,
            deaf.name() + "/...: the stream could not be opened (Connection refused)"}}) {
    const Outcome outcome = sandbox.shell("orrery --headless --backend cpu --max-frames 1 " + arguments);
    INFO(outcome.err);
    CHECK(outcome.status == status);
    CHECK(has(outcome.err, cause));
    CHECK(std::ranges::count(outcome.err, '\n') == 1);
    CHECK_FALSE(has(outcome.err, "SECRET"));
  }
}

TEST_SUITE_BEGIN("program");

TEST_CASE_FIXTURE(ShortFootage, "OSC and FreeD carry the log's poses once, and none of a lost frame") {
  const Receiver osc;
  const Receiver freed;
  sandbox.write("in/3.png", app::Picture{640, 360, std::vector<Rgba>(std::size_t{640} * 360, pack_rgba(0, 0, 0))});
  sandbox.succeed("in --model none --record view.mp4 --log log.jsonl --osc " + osc.name() + " --freed " + freed.name() +
                  kPosterOptions);
  const std::vector<LogLine> log = sandbox.read_log("log.jsonl");
  const std::vector<HeardOsc> heard =
      hear_osc(osc, {"/orrery/state 0 target 0", "/orrery/camera 0", "/orrery/target/0 0", "/orrery/state 1 target 0",
                     "/orrery/camera 1", "/orrery/target/0 1", "/orrery/state 2 lost -1"});
  const std::vector<HeardFreed> packets = hear_freed(freed);
  REQUIRE(packets.size() == 2);
  for (std::size_t i = 0; i < packets.size(); ++i) {
    const Rigid& logged = log.at(i).world_from_camera;
    const HeardOsc& camera = heard[3 * i + 1];
    check_same_pose(camera.pose(), logged);
    check_same_pose(heard[3 * i + 2].pose(), logged);
    REQUIRE(camera.floats.size() == 8);
    CHECK(camera.floats[7] == doctest::Approx(2 * std::atan(320 / small_camera().fx) / kDegree));
    const auto [angles, position, zoom] = packets[i];
    check_same_pose({turned(angles.x, angles.y, angles.z), {position.x, -position.z, position.y}}, logged);
  }
}

TEST_CASE_FIXTURE(SmallClip, "a pose is sent before its frame is drawn") {
  const Receiver osc;
  const std::string failing = with_failing_vulkan() + "FAILING_VULKAN_AFTER=0 FAILING_VULKAN_RESULT=-4 ";
  CHECK(shell(failing + kPlayClip + "--one-pass --osc " + osc.name()).status == 1);
  CHECK(decode_osc(osc.datagrams().at(0)).words.starts_with("/orrery/state 0 "));
}

TEST_CASE_FIXTURE(SmallClip, "one warning gives the lens shift that the poses lack") {
  const Receiver osc;
  Camera cropped = small_camera();
  cropped.cy -= 30;
  write("cropped.yml", app::format_calibration(cropped));
  ffmpeg("-i clip.mp4 -vf scale=640:360 -frames:v 3 wide.mp4");
  const std::string said = succeed("wide.mp4 --camera cropped.yml --osc " + osc.name()).err;
  CHECK(has(said, "have no lens shift, so move a render by 0,-30 px"));
  CHECK(said.find("lens shift") == said.rfind("lens shift"));
  CHECK_FALSE(has(succeed("wide.mp4 --osc " + osc.name()).err, "lens shift"));
}

TEST_CASE_FIXTURE(SmallClip, "a receiver that is absent is no fault, and a benchmark times the sending") {
  const std::string absent = Receiver().name();
  const Outcome outcome = succeed("clip.mp4 --track target --model none --benchmark --osc " + absent);
  CHECK(has(outcome.out, "\npose sent "));
  CHECK_FALSE(has(outcome.err, absent));
}

TEST_CASE_FIXTURE(SmallClip, "video goes to stdout, a FIFO, a stream and a virtual webcam") {
  prepare("set -o pipefail; " + kPlayClip + "--record - | cat >piped");
  check_video("-f mpegts -i piped");
  CHECK(has(shell("ffprobe piped").err, "Audio"));

  prepare("mkfifo pipe.mp4; cat pipe.mp4 >copy.mp4 & " + kPlayClip + "--one-pass --record pipe.mp4 && wait");
  check_video("-i copy.mp4");

  const Receiver server("127.0.0.1", SOCK_STREAM);
  write("sent", server.stream_during([&] { CHECK(shell(kPlayClip + "--record tcp://" + server.name()).status == 0); }));
  check_video("-f mpegts -i sent");

  write("raw", "");
  prepare(webcam_showing("clip.mp4") + " FAKE_WEBCAM_LOOPBACK=raw " + kPlayClip + "--record /dev/video79");
  CHECK(read("raw.mode") == "YU12 160 120");
  check_video("-f rawvideo -s 160x120 -pix_fmt yuv420p -i raw");
  CHECK(has(shell(webcam_showing("clip.mp4") + " " + kPlayClip + "--record /dev/video77").err,
            "/dev/video77: it must be a v4l2loopback device"));
}

TEST_CASE_FIXTURE(SmallClip, "a live container gets any sound as AAC") {
  for (const auto& [made, pipe] :
       {std::pair{"pcm_s16le -ar 48000 a.mov", "a.flv"}, {"aac b.ts", "b.mp4"}, {"ac3 c.mkv", "c.mp4"}}) {
    const std::string arguments = made;
    CAPTURE(arguments);
    ffmpeg("-i clip.mp4 -c:v copy -c:a " + arguments);
    prepare(
        fmt::format("mkfifo {0}; cat {0} >copy & orrery {1} --headless --backend $BACKEND --track rotation --model "
                    "none --one-pass --record {0} && wait",
                    pipe, arguments.substr(arguments.rfind(' '))));
    CHECK(has(shell("ffprobe copy").err, "Audio: aac"));
  }
}

TEST_CASE("a reader of video that has paused does not keep a run from ending, with its other outputs") {
  const Sandbox sandbox;
  sandbox.ffmpeg("-f lavfi -i testsrc2=640x360:r=30:d=0.2 -pix_fmt yuv420p clip.mp4");
  sandbox.ffmpeg("-i clip.mp4 -frames 1 -f rawvideo -pix_fmt yuyv422 frame.yuyv");
  const std::string options = " --headless --backend $BACKEND --track rotation --one-pass --record pipe.y4m";
  sandbox.prepare("mkfifo pipe.y4m");
  const Outcome camera = sandbox.shell("exec 3<>pipe.y4m; " + webcam_showing("frame.yuyv") + " orrery 77" + options +
                                       " --max-frames 3 --trajectory camera.txt");
  const Outcome file = sandbox.shell(
      "exec 3<>pipe.y4m; orrery clip.mp4" + options +
      " --trajectory file.txt --log log.jsonl & until [ -s log.jsonl ]; do sleep 0.05; done; kill $!; wait $!");
  for (const Outcome& outcome : {camera, file})
    CHECK_MESSAGE(has(outcome.err, "pipe.y4m: the video's reader has stopped reading"), outcome.err);
  CHECK_FALSE(sandbox.read("camera.txt").empty());
  CHECK_FALSE(sandbox.read("file.txt").empty());
}

TEST_CASE("a reader of video that stalls does not hold up a camera, and one that leaves costs no other output") {
  const Sandbox sandbox;
  sandbox.write("frame.yuyv", std::string(std::size_t{2} * 640 * 360, 'x'));
  // One raw frame fills the pipe.
  const Outcome outcome = sandbox.shell(
      "mkfifo pipe.y4m; (until [ $(wc -l <log.jsonl) -ge 5 ]; do sleep 0.05; done) <pipe.y4m 2>/dev/null &\n" +
      webcam_showing("frame.yuyv") +
      " orrery 77 --headless --backend $BACKEND --track rotation --record pipe.y4m --log log.jsonl --frames out");
  CHECK(outcome.status == 1);
  CHECK_MESSAGE(has(outcome.err, "pipe.y4m: the video's reader has gone"), outcome.err);
  CHECK(sandbox.read_log("log.jsonl").size() >= 5);
  CHECK(app::files_in(sandbox / "out").size() == sandbox.read_log("log.jsonl").size());
}

TEST_SUITE_END();

}  // namespace orrery::test
