// Still images as cameras and editors write them must give the clean one's picture.
#include <fmt/format.h>

#include "support/footage.hpp"

namespace orrery::test {

TEST_SUITE_BEGIN("photos");

TEST_CASE_FIXTURE(ShortFootage, "images of every kind") {
  for (const auto& [name, options] :
       {std::pair{"deep.png", "-pix_fmt rgb48be"},
        {"alpha.PNG", "-pix_fmt rgba"},
        {"deep.TIF", "-pix_fmt rgba64le"},
        {"lossless.webp", "-lossless 1"},
        {"palette.png", "-vf 'split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none'"},
        {"plain.JPG", "-q:v 1 -pix_fmt yuvj444p"}}) {
    sandbox.ffmpeg(std::string("-i in/1.png ") + options + " " + name);
    CHECK(check(name).size() == 1);
  }
  REQUIRE(sandbox.shell("jpegtran -progressive plain.JPG >progressive.jpeg").status == 0);
  check("progressive.jpeg");

  for (Rgba& pixel : frames[0].rgba) pixel = pack_rgba(luma(pixel), luma(pixel), luma(pixel));
  for (const auto& [name, format] :
       {std::pair{"grey.png", "gray"}, {"grey16.png", "gray16be"}, {"grey.pgm", "gray"}, {"grey-alpha.png", "ya8"}}) {
    sandbox.ffmpeg(fmt::format("-i in/1.png -pix_fmt {} {}", format, name));
    check(name);
  }
}

TEST_CASE_FIXTURE(ShortFootage, "what was erased from an image does not come back") {
  sandbox.ffmpeg("-i in/1.png -vf 'format=rgba,geq=r=r(X\\,Y):g=g(X\\,Y):b=b(X\\,Y):a=255*gte(X\\,40)' erased.png");
  sandbox.succeed("erased.png --model none --frames out");
  const app::Picture shown = sandbox.read_image("out/000000.png");
  CHECK(sandbox.read_image("erased.png").rgba.at(20) == (frames[0].rgba.at(20) & 0xFFFFFF));
  CHECK(shown.rgba.at(20) == pack_rgba(0, 0, 0));
  CHECK(shown.rgba.at(60) == frames[0].rgba.at(60));
}

TEST_CASE_FIXTURE(ShortFootage, "HEIC, AVIF, BMP, and TIFF in tiles, pages and every compression") {
  sandbox.ffmpeg("-i in/1.png plain.bmp");
  CHECK(check("plain.bmp").size() == 1);
  for (const auto& [name, options] : {std::pair{"phone.HEIC", "Q=90,effort=0"},
                                      {"deep.heif", "Q=90,effort=0,bitdepth=10"},
                                      {"web.avif", "Q=90,effort=0"},
                                      {"tiled.tif", "tile,compression=lzw"},
                                      {"strips.tiff", "compression=jpeg,Q=95"},
                                      {"pyramid.tif", "tile,pyramid,compression=jpeg,Q=95"},
                                      {"big.tif", "bigtiff,compression=deflate"}}) {
    sandbox.prepare(fmt::format("vips copy in/1.png '{}[{}]'", name, options));
    CHECK(check(name).size() == 1);
  }
  sandbox.prepare("vips copy in/1.png 'ycbcr.tif[compression=jpeg]'; vips copy in/1.png ycbcr.jpg");
  CHECK(mean_difference(sandbox.read_image("ycbcr.tif"), sandbox.read_image("ycbcr.jpg")) < 0.5);
  sandbox.prepare("mkdir folder; cp phone.HEIC web.avif tiled.tif folder");
  CHECK(check("folder", "", false).size() == 3);
  CHECK(has(sandbox.orrery("- <tiled.tif").err, "a TIFF is read only from a file named .tif or .tiff"));
}

TEST_CASE_FIXTURE(ShortFootage,
                  "FFmpeg's YCbCr TIFF, a JPEG with no end mark, and a PPM of any depth; but no floating point") {
  sandbox.ffmpeg("-i in/1.png -pix_fmt yuv420p video.tif -q:v 1 -pix_fmt yuvj444p whole.jpg");
  CHECK(check("video.tif").size() == 1);
  sandbox.prepare("head -c -2 whole.jpg >open.jpg");
  CHECK(mean_difference(sandbox.read_image("open.jpg"), sandbox.read_image("whole.jpg")) == 0);
  for (const int white : {63, 1023, 4095}) {
    sandbox.write("deep.ppm", fmt::format("P3 2 1 {0}\n{0} {0} {0} 0 {1} 0\n", white, white / 3));
    CHECK(sandbox.read_image("deep.ppm").rgba == std::vector{pack_rgba(255, 255, 255), pack_rgba(0, 85, 0)});
  }
  sandbox.prepare("vips linear in/1.png float.tif 0.0039 0");
  CHECK(has(sandbox.orrery("float.tif").err, "float.tif: its pixels are signed, 32-bit or floating-point"));
}

TEST_CASE_FIXTURE(ShortFootage, "every orientation tag, in JPEG, PNG, TIFF and WebP") {
  const std::array filters{"hflip", "hflip,vflip", "vflip", "transpose=0", "transpose=2", "transpose=3", "transpose=1"};
  for (int tag = 2; tag <= 8; ++tag) {
    sandbox.ffmpeg(
        fmt::format("-i in/1.png -vf {0} -q:v 1 -pix_fmt yuvj444p {1}.jpg -vf {0} {1}.png -vf {0} {1}.tif -vf {0} "
                    "-lossless 1 {1}.webp",
                    filters.at(tag - 2), tag));
    sandbox.exiftool(fmt::format("-n -EXIF:Orientation={0} {0}.*", tag));
    for (const char* type : {"jpg", "png", "tif", "webp"}) {
      const std::string name = fmt::format("{}.{}", tag, type);
      CAPTURE(name);
      CHECK(mean_difference(sandbox.read_image(name), frames[0]) < 2);
    }
  }
  // A tag after the pixels, as ImageMagick writes it.
  std::string file = sandbox.read("8.png");
  const std::size_t at = file.find("eXIf") - 4;
  const std::string chunk = file.substr(at, 12 + static_cast<unsigned char>(file[at + 3]));
  file.erase(at, chunk.size());
  sandbox.write("late.png", file.insert(file.size() - 12, chunk));
  sandbox.prepare(
      "cp 6.webp unnamed; ffmpeg -v error -i 6.png -pix_fmt yuv420p video.tif; exiftool -q -n -Orientation=6 "
      "video.tif");
  for (const char* name : {"6.jpg", "8.png", "late.png", "- <6.png", "unnamed", "video.tif"}) check(name);
}

TEST_CASE_FIXTURE(ShortFootage, "a HEIF file that says its turn both in its boxes and in its EXIF is turned once") {
  sandbox.prepare(R"(ffmpeg -v error -i in/1.png -vf transpose=cclock -q:v 1 -pix_fmt yuvj444p sensor.jpg
                     exiftool -q -n -Orientation=6 sensor.jpg
                     avifenc --speed 10 --min 0 --max 10 --irot 3 sensor.jpg phone.avif)");
  CHECK(sandbox.shell("exiftool -n -s3 -EXIF:Orientation phone.avif").out == "6\n");
  CHECK(check("phone.avif").size() == 1);
}

TEST_CASE_FIXTURE(ShortFootage, "an AVIF sequence is a video") {
  sandbox.prepare("avifenc --speed 10 --min 0 --max 10 --fps 25 in/1.png in/2.png moving.avif");
  CHECK(track("moving.avif").size() == 2);
}

TEST_CASE_FIXTURE(ShortFootage, "an image that is cut short is refused, in every format") {
  for (const std::string type : {"jpg", "png", "tif", "webp", "heic", "ppm"}) {
    sandbox.prepare(fmt::format(
        "vips copy in/1.png whole.{0}; head -c $(($(stat -c %s whole.{0}) / 2)) whole.{0} >half.{0}", type));
    const Outcome outcome = sandbox.orrery("half." + type);
    CHECK_MESSAGE((outcome.status == 1 && has(outcome.err, "orrery: half." + type + ": ")), type, outcome.err);
  }
}

TEST_CASE_FIXTURE(ShortFootage, "files of a folder that look like images and cannot be read are named") {
  for (const char* name : {"in/notes.txt", "in/._1.png"}) sandbox.write(name, "other");
  track("in");
  CHECK_FALSE(has(messages, "warning"));
  for (const char* name : {"in/3.CR2", "in/4.dng", "raw/1.nef"}) sandbox.write(name, "raw");
  CHECK(track("in").size() == 2);
  CHECK(has(messages, "warning: in: 3.CR2 and 1 more cannot be read"));
  CHECK(sandbox.orrery("raw").err.starts_with("orrery: raw: 1.nef cannot be read"));
}

TEST_SUITE_END();

}  // namespace orrery::test
