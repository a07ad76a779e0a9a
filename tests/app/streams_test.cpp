// Sources on the network, from a server of the test's own on the loopback address.
#include <doctest/doctest.h>

#include <algorithm>
#include <thread>

#include "cli/report.hpp"
#include "support/footage.hpp"
#include "support/server.hpp"

namespace orrery::test {
namespace {

/// 30 frames of the first picture. Its `quality` makes it another stream.
std::string still_stream(const Sandbox& sandbox, int quality) {
  sandbox.ffmpeg("-loop 1 -i in/1.png -frames:v 30 -c:v libx264 -pix_fmt yuv420p -crf " + std::to_string(quality) +
                 " still.ts");
  return sandbox.read("still.ts");
}

}  // namespace

TEST_CASE("a URL's display name has its scheme, host and port, and nothing that could be a secret" *
          doctest::test_suite("formats")) {
  for (const auto& [url, shown] : {std::pair{"rtsp://admin:secret@cam.local:554/h264", "rtsp://cam.local:554/..."},
                                   {"rtsp://admin:se@cret@[::1]:554", "rtsp://[::1]:554"},
                                   {"rtsp://admin:se/cr?et@cam.local/", "rtsp://..."},
                                   {"rtsp:/admin:secret@cam.local", "rtsp:/cam.local"},
                                   {"rtsp://cam.local/user=admin&password=secret", "rtsp://cam.local/..."},
                                   {"https://cam.local?token=secret", "https://cam.local/..."},
                                   {"rtmp://cam.local/live/secret", "rtmp://cam.local/..."},
                                   {"admin:secret@cam.local:554/h264", "cam.local:554/..."},
                                   {"admin:se//cret@cam.local", "..."},
                                   {"http//admin:secret@cam.local", "http//cam.local"},
                                   {"cam.local/video?token=secret", "cam.local/..."},
                                   {"udp://239.0.0.1:1234", "udp://239.0.0.1:1234"},
                                   {"clips/me@home:2.mp4", "clips/me@home:2.mp4"}})
    CHECK(app::display_name(url) == shown);
}

TEST_SUITE_BEGIN("inputs");

TEST_CASE_FIXTURE(Footage, "a stream skips to its newest frame, and a file on a server loses none") {
  const std::vector<LogLine> log = check(Server({still_stream(sandbox, 12)}).url() + " --reconnect 0", "", false);
  REQUIRE_FALSE(log.empty());
  CHECK(log.back().time == doctest::Approx(29.0 / 25));

  sandbox.ffmpeg("-i in/%d.png -crf 12 -pix_fmt yuv420p whole.mkv");
  CHECK(check(Server({sandbox.read("whole.mkv")}).url()).size() == 11);

  const std::string file = still_stream(sandbox, 12);
  const Server server({"HTTP/1.0 200 OK\r\nContent-Length: " + std::to_string(file.size()) + "\r\n\r\n" + file});
  CHECK(check("http://" + server.host, "no_proxy='*'", false).size() == 30);
}

TEST_CASE_FIXTURE(ShortFootage, "a stream that drops is reopened, and its time goes on") {
  const Server server({still_stream(sandbox, 12), "", still_stream(sandbox, 13)});
  const std::vector<LogLine> log = check(server.url() + " --reconnect 2", "", false);
  CHECK(has(messages, server.url() + ": it has closed; waiting for it to return"));
  CHECK(has(messages, server.url() + ": the stream is back"));
  REQUIRE_FALSE(log.empty());
  CHECK(std::ranges::is_sorted(log, {}, &LogLine::time));
  CHECK(log.back().time > 2 * 29.0 / 25);
}

TEST_CASE_FIXTURE(ShortFootage, "a server that sends the same file to every client is read once") {
  for (const std::string scheme : {"tcp", "http"}) {
    const Server server(std::vector(4, (scheme == "http" ? kHttpOk : "") + still_stream(sandbox, 12)));
    const std::vector<LogLine> log = check(scheme + "://" + server.host, "no_proxy='*'", false);
    REQUIRE_FALSE(log.empty());
    CHECK(log.back().time == doctest::Approx(29.0 / 25));
  }
}

TEST_CASE_FIXTURE(ShortFootage, "no message and no output has a stream's password or token") {
  const std::string good = kHttpOk + still_stream(sandbox, 12);
  const auto url_of = [](const Server& server) {
    return "'http://user:SECRET@" + server.host + "/SECRET.ts?token=SECRET'";
  };
  for (const std::string& reply :
       {std::string("HTTP/1.0 401 Unauthorized\r\n\r\n"), kHttpOk + "These are only words.",
        kHttpOk + "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nSECRET.ts\n#EXT-X-ENDLIST\n", good}) {
    const Server server({reply});
    const Outcome outcome = sandbox.shell(
        "no_proxy='*' orrery --headless --backend $BACKEND --reconnect 0.3 --log - --export-gltf scene.gltf " +
        url_of(server) + kPosterOptions);
    INFO(outcome.err);
    CHECK(outcome.status == 1);
    CHECK(outcome.out.empty() == (reply != good));
    CHECK(has(outcome.err, "http://" + server.host + "/..."));
    CHECK_FALSE(has(outcome.err + outcome.out + sandbox.read("scene.gltf"), "SECRET"));
  }
  const Server gone({});
  for (const std::string before : {"in ", "--fov ", "--model ", "--target ", "--camera=", "--decoder "}) {
    const Outcome outcome = sandbox.orrery(before + url_of(gone));
    CHECK_MESSAGE((outcome.status != 0 && !has(outcome.err, "SECRET")), outcome.err);
  }
  const Outcome outcome = sandbox.shell("orrery pnp --camera camera.yml " + url_of(gone));
  CHECK_MESSAGE((outcome.status == 1 && !has(outcome.out + outcome.err, "SECRET")), outcome.out);
}

TEST_CASE_FIXTURE(ShortFootage, "the window is the same whatever a stream's password is") {
  sandbox.ffmpeg("-i in/%d.png -pix_fmt yuv420p clip.mkv");
  const Server server(std::vector(2, kHttpOk + sandbox.read("clip.mkv")));
  const auto panel_with = [&](const std::string& secret) {
    sandbox.prepare("no_proxy='*' orrery --headless --backend $BACKEND --screenshot window.png http://" + secret + ":" +
                    secret + "@" + server.host + "/" + secret);
    sandbox.ffmpeg("-i window.png -vf crop=280:700:0:0 panel.png");
    return sandbox.read_image("panel.png");
  };
  CHECK(mean_difference(panel_with("WWWWWW"), panel_with("i")) == 0);
}

TEST_SUITE_END();

}  // namespace orrery::test
