// Every kind of source must give the pictures and the poses of the clean one.
#include <doctest/doctest.h>

#include "support/footage.hpp"

namespace orrery::test {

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

TEST_CASE_FIXTURE(Footage, "a pipe that falls silent does not keep the program from ending") {
  sandbox.ffmpeg("-i in/%d.png -frames:v 3 -pix_fmt yuv420p three.y4m");
  // The shell holds the pipe open until the program has ended.
  CHECK(check("pipe --max-frames 3", "mkfifo pipe; exec 3<>pipe; cat three.y4m >&3 &").size() == 3);
}

TEST_SUITE_END();

}  // namespace orrery::test
