// Videos as cameras and editors write them must give the pictures and the poses of the clean ones.
#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "formats/calibration.hpp"
#include "support/environment.hpp"
#include "support/footage.hpp"

namespace orrery::test {
namespace {

const std::string kEncode = "-r 25 -i in/%d.png -crf 10 -q:v 2 ";

/// Sets the display matrix in an MP4's track header, which takes a stored (x, y) to (a x + c y, b x + d y).
void tag_mp4(const Sandbox& sandbox, const std::string& name, const std::array<int, 4>& abcd) {
  std::string file = sandbox.read(name);
  const std::size_t matrix = file.rfind("tkhd") + 44;
  for (std::size_t i = 0; i < abcd.size(); ++i) {
    const std::size_t at = matrix + 4 * (i + i / 2);
    file.at(at) = abcd[i] < 0 ? '\xFF' : '\0';
    file.at(at + 1) = static_cast<char>(abcd[i]);
  }
  sandbox.write(name, file);
}

std::vector<double> first_numbers(const std::string& text) {
  std::vector<double> numbers;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty()) numbers.push_back(std::stod(line));
  }
  return numbers;
}

/// When the sound first gets loud after so many `seconds`, against the first frame.
double onset_of(const Sandbox& sandbox, const std::string& video, std::ptrdiff_t seconds = 0) {
  const auto start = [&](const char* stream) {
    return std::stod(
        sandbox
            .shell(fmt::format("ffprobe -v error -select_streams {} -show_entries frame=pts_time -of csv=p=0 {}",
                               stream, video))
            .out);
  };
  sandbox.ffmpeg("-i " + video + " -af aresample=8000:async=1:min_hard_comp=0.001 -ac 1 -f u8 sound.raw");
  const std::string samples = sandbox.read("sound.raw");
  REQUIRE(std::ssize(samples) > 8000 * seconds);
  const auto loud = std::find_if(samples.begin() + 8000 * seconds, samples.end(),
                                 [](unsigned char level) { return std::abs(level - 128) > 30; });
  REQUIRE(loud != samples.end());
  return static_cast<double>(loud - samples.begin()) / 8000 + start("a") - start("v");
}

}  // namespace

TEST_SUITE_BEGIN("inputs");

TEST_CASE("the card decodes a video to the same poses as the CPU, or says why it cannot") {
  Footage footage;
  const Sandbox& sandbox = footage.sandbox;
  sandbox.ffmpeg(kEncode + "-c:v libx264 -pix_fmt yuv420p plain.ts");
  if (backend() != "cuda") {
    const Outcome refused = sandbox.orrery("plain.ts --decoder cuda");
    CHECK(refused.status == 1);
    CHECK(has(refused.err, "--decoder cuda: it needs the CUDA back end"));
    return;
  }
  sandbox.ffmpeg(kEncode + "-c:v libx264 -pix_fmt yuv420p -vf scale=2*iw:2*ih -output_ts_offset 0.44 large.ts");
  sandbox.write("growing.ts", sandbox.read("plain.ts") + sandbox.read("large.ts"));
  for (const std::string video : {"plain.ts", "growing.ts"}) {
    CHECK_FALSE(
        has(sandbox.succeed(video + " --decoder cpu --log cpu.jsonl" + kPosterOptions).err, "the card decodes"));
    CHECK(has(sandbox.succeed(video + " --decoder cuda --log cuda.jsonl" + kPosterOptions).err, "the card decodes"));
    CHECK(sandbox.read_log("cuda.jsonl").size() == (video == "plain.ts" ? 11 : 22));
    CHECK(sandbox.read("cuda.jsonl") == sandbox.read("cpu.jsonl"));
  }
  sandbox.ffmpeg(kEncode + "-pix_fmt yuv444p full.mp4");
  const Outcome refused = sandbox.orrery("full.mp4 --decoder cuda");
  CHECK(refused.status == 1);
  CHECK(has(refused.err, "the card cannot decode this source"));
}

TEST_CASE_FIXTURE(ShortFootage, "BT.601 and BT.709, in full and limited range, at 8 and 10 bits") {
  for (const auto& [matrix, tag] : {std::pair{"bt601", "smpte170m"}, {"bt709", "bt709"}}) {
    for (const char* range : {"tv", "pc"}) {
      const std::string colours =
          fmt::format("-vf scale=out_color_matrix={0}:out_range={2},format=yuv420p -colorspace {1} -color_range {2}",
                      matrix, tag, range);
      CAPTURE(colours);
      sandbox.ffmpeg(kEncode + colours + " clip.mp4");
      CHECK(check("clip.mp4").size() == 2);
    }
  }
  sandbox.ffmpeg(kEncode +
                 "-vf scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv420p10le -c:v libx265 hevc.mov");
  CHECK(check("hevc.mov").size() == 2);
  sandbox.ffmpeg(kEncode + "-c:v mjpeg -pix_fmt yuvj422p full.avi");
  CHECK(check("full.avi").size() == 2);
}

TEST_CASE_FIXTURE(ShortFootage, "HLG, PQ and BT.2020's primaries are brought back to the clean colours") {
  for (const char* transfer : {"arib-std-b67", "smpte2084", "bt709"}) {
    CAPTURE(std::string(transfer));
    sandbox.ffmpeg(kEncode + fmt::format("-vf format=gbrp,zscale=pin=bt709:tin=bt709:rin=pc:p=bt2020:t={0}:m=bt2020nc:"
                                         "r=tv:npl=203:agamma=0,format=yuv420p10le -color_primaries bt2020 -color_trc "
                                         "{0} -colorspace bt2020nc -c:v libx265 -x265-params lossless=1 hdr.mp4",
                                         transfer));
    CHECK(check("hdr.mp4").size() == 2);
  }
}

TEST_CASE("every rotation and mirror tag, with a calibration of the upright or of the stored frames") {
  const Camera camera{640, 360, 450, 460, 335, 170, 0, Lens{-0.1F, 0.02F, 0.004F, -0.006F}.with_fold()};
  Footage footage(1, camera);
  const Sandbox& sandbox = footage.sandbox;
  struct Tag {
    const char* filter;
    std::array<int, 4> matrix;
    std::array<float, 4> stored;  ///< cx, cy, p1 and p2, if the frames lie on their side.
  };
  for (const Tag& tag : std::initializer_list<Tag>{{"hflip", {-1, 0, 0, 1}, {}},
                                                   {"vflip", {1, 0, 0, -1}, {}},
                                                   {"hflip,vflip", {-1, 0, 0, -1}, {}},
                                                   {"transpose=0", {0, 1, 1, 0}, {170, 335, -0.006F, 0.004F}},
                                                   {"transpose=1", {0, -1, 1, 0}, {189, 335, -0.006F, -0.004F}},
                                                   {"transpose=2", {0, 1, -1, 0}, {170, 304, 0.006F, 0.004F}},
                                                   {"transpose=3", {0, -1, -1, 0}, {189, 304, 0.006F, -0.004F}}}) {
    CAPTURE(std::string(tag.filter));
    sandbox.ffmpeg(kEncode + "-pix_fmt yuv420p -vf " + tag.filter + " clip.mp4");
    tag_mp4(sandbox, "clip.mp4", tag.matrix);
    const auto [cx, cy, p1, p2] = tag.stored;
    sandbox.write("camera.yml", app::format_calibration(
                                    cx == 0 ? camera : Camera{360, 640, 460, 450, cx, cy, 0, {-0.1F, 0.02F, p1, p2}}));
    CHECK(footage.check("clip.mp4 --save-camera used.yml").size() == 1);
    CHECK(sandbox.read("used.yml") == app::format_calibration(camera));
    CHECK(has(footage.messages, "upside down or mirrored") == (cx == 0));
  }
}

TEST_CASE_FIXTURE(ShortFootage, "odd sizes, and pixels that are not square") {
  sandbox.ffmpeg(kEncode + "-vf scale=641:361:flags=lanczos -pix_fmt yuv420p -c:v ffv1 odd.mkv");
  CHECK(track("odd.mkv --frames out --record view.mp4").size() == 2);
  CHECK(sandbox.read_image("out/000001.png").width == 641);
  sandbox.ffmpeg("-i odd.mkv -frames:v 1 -sws_flags bicubic+accurate_rnd+full_chroma_int odd.png");
  CHECK(mean_difference(sandbox.read_image("out/000000.png"), sandbox.read_image("odd.png")) < 1);

  sandbox.ffmpeg(kEncode + "-vf scale=480:360 -pix_fmt yuv420p narrow.mp4");
  CHECK(track("narrow.mp4").size() == 2);
  sandbox.succeed("narrow.mp4 --fov 70 --target target.png:0.3 --log log.jsonl");
  CHECK(norm(sandbox.read_log("log.jsonl").at(0).world_from_camera.translation - poses[0].translation) < 0.01F);
}

TEST_CASE("the size, the pixels' shape and the colour matrix may change in mid-stream") {
  Footage footage(3);
  const Outcome made = footage.sandbox.shell(R"(
    part() { ffmpeg -v error -i in/$1.png -vf "$2" -colorspace $3 -pix_fmt yuv420p -crf 8 -c:v libx264 -f h264 -; }
    { part 1 null smpte170m; part 2 scale=1280:720:flags=lanczos:out_color_matrix=bt709 bt709; part 3 scale=720:360 smpte170m; } >clip.h264)");
  REQUIRE_MESSAGE(made.status == 0, made.err);
  CHECK(footage.check("clip.h264").size() == 3);
  CHECK(mean_difference(footage.sandbox.read_image("out/000001.png"), footage.frames[1]) < 4.5);
}

TEST_CASE("a variable frame rate keeps its times in every output") {
  Footage footage(6);
  const Sandbox& sandbox = footage.sandbox;
  sandbox.ffmpeg(kEncode +
                 "-vf 'settb=1/1000,setpts=N*N*20+N*7' -vsync vfr -enc_time_base 1/1000 -pix_fmt yuv420p vfr.mkv");
  for (const std::string video : {"view.mp4", "view.webm"}) {
    const std::vector<LogLine> log = footage.track("vfr.mkv --trajectory path.tum --record " + video);
    const std::vector<double> path = first_numbers(sandbox.read("path.tum"));
    const std::vector<double> shown =
        first_numbers(sandbox.shell("ffprobe -v error -show_entries frame=pts_time -of csv=p=0 " + video).out);
    REQUIRE(log.size() == 6);
    for (int i = 0; i < 6; ++i) {
      for (const double seconds : {log.at(i).time, path.at(i), shown.at(i)})
        CHECK(std::abs(seconds - (0.02 * i * i + 0.007 * i)) < 1e-4);
    }
  }
}

TEST_CASE_FIXTURE(Footage, "a truncated video is used up to the damage, with a warning") {
  for (const auto& [name, options] : {std::pair{"cut.mp4", "-g 1 -movflags faststart -pix_fmt yuv420p"},
                                      {"cut.mkv", "-g 1 -pix_fmt yuv420p"},
                                      {"cut.ts", "-g 1 -c:v libx264 -pix_fmt yuv420p"},
                                      {"cut.avi", "-c:v mjpeg"}}) {
    const std::string encoding = kEncode + options + " " + name;
    CAPTURE(encoding);
    sandbox.ffmpeg(encoding);
    CHECK(track(name).size() == 11);
    CHECK_FALSE(has(messages, "warning"));
    std::filesystem::resize_file(sandbox / name, std::filesystem::file_size(sandbox / name) / 2);
    CHECK(track(name).size() == 5);
    CHECK(has(messages, std::string("warning: ") + name));
  }
  sandbox.ffmpeg(kEncode + "index-last.mp4");
  std::filesystem::resize_file(sandbox / "index-last.mp4", 50000);
  CHECK(has(sandbox.orrery("index-last.mp4").err, "this MP4 lacks its index"));
}

TEST_CASE_FIXTURE(Footage, "a recording keeps the sound, in step with the picture") {
  const std::string beep =
      "-f lavfi -i 'aevalsrc=0.8*sin(3000*t)*gte(t\\,0.2):d=0.44:s=44100' -crf 10 -pix_fmt yuv420p ";
  // Two are copied and two are converted.
  for (const auto& [source, codec, video] : {std::tuple{"a.mp4", "aac", "view.mp4"},
                                             {"b.ts", "aac -c:v libx264", "view.mkv"},
                                             {"c.mov", "pcm_s16le", "view.mp4"},
                                             {"a.mp4", "aac", "view.webm"}}) {
    const std::string arguments = std::string(source) + " --record " + video;
    CAPTURE(arguments);
    sandbox.ffmpeg("-r 25 -i in/%d.png " + beep + "-c:a " + codec + " " + source);
    CHECK(track(arguments).size() == 11);
    CHECK(std::abs(onset_of(sandbox, video) - 0.2) < 0.01);
    CHECK(std::abs(static_cast<double>(sandbox.read("sound.raw").size()) / 8000 - 0.44) < 0.07);
  }
  track("- --record view.mp4 --max-frames 2", "cat b.ts |");
  CHECK(has(messages, "so the recording is silent"));
}

TEST_CASE_FIXTURE(Footage, "a recording of clips that were joined end to end keeps the sound of each, in step") {
  // Each clip has its own clock, a second of pictures, a little less of sound, and a beep after 0.2 s.
  sandbox.ffmpeg(
      "-r 25 -loop 1 -t 1 -i in/1.png -f lavfi -i 'aevalsrc=0.8*sin(3000*t)*between(t\\,0.2\\,0.4):d=0.9:s=48000' "
      "-c:v libx264 -crf 10 -pix_fmt yuv420p -c:a aac clip.ts");
  sandbox.prepare("cat clip.ts clip.ts clip.ts >joined.ts");
  for (const std::string video : {"view.mp4", "view.webm"}) {
    CAPTURE(video);
    const std::vector<LogLine> log = track("joined.ts --record " + video, "", false);
    REQUIRE(log.size() == 75);
    CHECK(log.back().time == doctest::Approx(74.0 / 25));
    for (const int second : {0, 1, 2}) CHECK(std::abs(onset_of(sandbox, video, second) - (second + 0.2)) < 0.015);
  }
}

TEST_CASE_FIXTURE(ShortFootage, "joined clips may differ in their sound and their numbering, and some may have none") {
  const auto make = [&](const std::string& name, const std::string& options, const std::string& sound = "d=1:s=48000") {
    sandbox.ffmpeg(
        fmt::format("-r 25 -loop 1 -t 1 -i in/1.png -f lavfi -i 'aevalsrc=0.8*sin(3000*t)*between(t\\,0.2\\,0.4):{}' "
                    "-vf scale=160:90 -c:v libx264 -pix_fmt yuv420p -c:a aac {} {}",
                    sound, options, name));
  };
  make("plain.ts", "");
  make("silent.ts", "-an");
  make("short.ts", "", "d=0.45:s=48000");
  make("long.ts", "", "d=1.15:s=48000");
  make("slow.ts", "", "d=1:s=22050");
  make("dolby.ts", "-c:a ac3 -ac 2");
  make("renumbered.ts", "-mpegts_start_pid 0x400");
  make("plain.mkv", "-c:a flac");
  for (const auto& [clips, beeps] : {std::pair<std::string, std::vector<int>>{"short.ts long.ts plain.ts", {0, 1, 2}},
                                     {"silent.ts silent.ts plain.ts", {2}},
                                     {"plain.ts silent.ts plain.ts", {0, 2}},
                                     {"plain.ts slow.ts plain.ts", {0, 1, 2}},
                                     {"plain.ts renumbered.ts plain.ts", {0, 1, 2}},
                                     {"plain.mkv plain.mkv", {0, 1}}}) {
    const std::string joined = "cat " + clips + " >joined";
    CAPTURE(joined);
    sandbox.prepare(joined);
    sandbox.succeed("joined --model none --track rotation --record view.mp4 --log log.jsonl");
    CHECK(sandbox.read_log("log.jsonl").size() == 25 * (beeps.back() + 1));
    for (const int second : beeps) CHECK(std::abs(onset_of(sandbox, "view.mp4", second) - (second + 0.2)) < 0.025);
  }
  sandbox.prepare("cat plain.ts plain.ts dolby.ts >joined");
  CHECK(has(sandbox.succeed("joined --model none --record view.mp4").err,
            "at 2.0 s the source's sound is damaged or changes its codec"));
  CHECK_FALSE(has(sandbox.succeed("silent.ts --model none --record view.mp4").err, "the recording is silent"));
}

TEST_CASE_FIXTURE(ShortFootage, "the window shows pixels that are not square at their true shape") {
  const auto shape_in_window = [&](const std::string& filter) {
    sandbox.ffmpeg("-f lavfi -i color=0x00c000:640x360:d=0.04 -vf " + filter + " -pix_fmt bgr0 -c:v ffv1 clip.mkv");
    sandbox.succeed("clip.mkv --view ar --screenshot window.png");
    const app::Picture window = sandbox.read_image("window.png");
    const Rgba green = window.rgba.at(window.rgba.size() / 2 + window.width / 2);
    CHECK(channel(green, 1) > channel(green, 0) + 150);
    return static_cast<double>(std::ranges::count(window.rgba, green));
  };
  const double square = shape_in_window("null");
  for (const char* filter : {"scale=480:360", "scale=640:480"})
    CHECK(shape_in_window(filter) == doctest::Approx(square).epsilon(0.01));
}

TEST_CASE_FIXTURE(Footage, "damage inside a frame is told of, on a machine with few cores too") {
  sandbox.ffmpeg(kEncode + "-vf scale=1920:1080 -c:v libx264 -preset ultrafast -pix_fmt yuv420p clip.mp4");
  std::string file = sandbox.read("clip.mp4");
  sandbox.write("clip.mp4", file.replace(20000, 3000, 3000, '\0'));
  const Outcome outcome =
      sandbox.shell("taskset -c $(taskset -cp $$ | grep -o '[0-9]*$') orrery clip.mp4 --headless --backend $BACKEND");
  CHECK_MESSAGE(has(outcome.err, "warning: clip.mp4: "), outcome.err);
}

TEST_CASE_FIXTURE(ShortFootage, "paths with spaces, colons, percent signs and other scripts") {
  const std::string odd = "a b:c %03d 写真 é";
  sandbox.ffmpeg(kEncode + "-pix_fmt yuv420p clip.mp4");
  const std::string path = odd + "/" + odd;
  sandbox.write(path + ".mp4", sandbox.read("clip.mp4"));
  sandbox.write(path + ".png", sandbox.read("target.png"));
  sandbox.write(path + ".yml", sandbox.read("camera.yml"));
  const std::string stem = app::shell_word(path);
  sandbox.succeed(
      fmt::format("{0}.mp4 --camera {0}.yml --target {0}.png:0.3 --log {0}.jsonl --record {0}.mkv --frames {0} "
                  "--panorama {0}.jpg --panorama-width 4096 --export-gltf {0}.glb --screenshot {0}-window.png",
                  stem));
  CHECK(norm(sandbox.read_log(path + ".jsonl").at(1).world_from_camera.translation - poses[1].translation) < 0.005F);
  for (const char* end : {"/000001.png", ".jpg"}) CHECK(sandbox.read_image(path + end).width > 600);
  CHECK(sandbox.read_first_frame(path + ".mkv").width > 600);
}

TEST_SUITE_END();

}  // namespace orrery::test
