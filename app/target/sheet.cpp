#include "target/sheet.hpp"

#include <fmt/format.h>
#include <hpdf.h>

#include <algorithm>
#include <memory>

#include "cli/report.hpp"
#include "exec/team.hpp"
#include "math/image.hpp"

namespace orrery::app {
namespace {

constexpr float kPointsPerMm = 72 / 25.4F;
constexpr float kMarginMm = 10;  // Beyond what printers cannot reach, and enough white for a chessboard to be found.
constexpr float kCaptionMm = 8;  // More, at the bottom.

/// How many times the target would fit the page's room.
float room_for(Vec2 target_mm, Vec2 page_mm) {
  return lesser((page_mm.x - 2 * kMarginMm) / target_mm.x, (page_mm.y - 2 * kMarginMm - kCaptionMm) / target_mm.y);
}

/// Upright or on its side, whichever leaves more room.
Vec2 page_for(Vec2 target_mm, const Paper& paper) {
  const Vec2 upright{paper.short_mm, paper.long_mm};
  const Vec2 sideways{paper.long_mm, paper.short_mm};
  return room_for(target_mm, upright) >= room_for(target_mm, sideways) ? upright : sideways;
}

void require_fit(const Sheet& sheet, const std::string& file) {
  const Vec2 size = sheet.target_mm();
  const auto room = [&](const Paper& paper) { return room_for(size, page_for(size, paper)); };
  const auto fits = [&](const Paper& paper) { return room(paper) >= 0.99999F; };
  if (fits(sheet.paper)) return;
  const auto* board = std::get_if<Chessboard>(&sheet.target);
  const float most_m = std::floor(room(sheet.paper) * (board != nullptr ? 1e4F * board->square_m : 10 * size.x)) / 1e4F;
  const auto* larger = std::ranges::find_if(kPapers, fits);
  throw FileError(file, fmt::format("{:.1f} x {:.1f} mm and a margin do not fit {} paper; give {} of at most {:g} m{}",
                                    size.x, size.y, sheet.paper.name, board != nullptr ? "squares" : "a width", most_m,
                                    larger == kPapers.end() ? "" : std::string(", or --paper ") + larger->name));
}

// The drawing functions take points, with y upwards.

/// Each black pixel as a square.
void draw_cells(HPDF_Page page, const Target& cells, Vec2 low, Vec2 size) {
  const float side = size.x / static_cast<float>(cells.width);
  for (int i = 0; i < cells.width * cells.height; ++i) {
    const Vec2 corner = low + side * to_vec2(i % cells.width, cells.height - 1 - i / cells.width);
    if (luma(cells.rgba[i]) == 0) HPDF_Page_Rectangle(page, corner.x, corner.y, side, side);
  }
  HPDF_Page_Fill(page);
}

void draw_picture(HPDF_Doc document, HPDF_Page page, const Target& picture, Vec2 low, Vec2 size) {
  std::vector<HPDF_BYTE> rgb(3 * picture.rgba.size());
  for (std::size_t i = 0; i < rgb.size(); ++i)
    rgb[i] = static_cast<HPDF_BYTE>(channel(picture.rgba[i / 3], static_cast<int>(i % 3)));
  HPDF_Image image =
      HPDF_LoadRawImageFromMem(document, rgb.data(), picture.width, picture.height, HPDF_CS_DEVICE_RGB, 8);
  if (image != nullptr) HPDF_Page_DrawImage(page, image, low.x, low.y, size.x, size.y);
}

/// It shrinks to fit the width.
void draw_text(HPDF_Doc document, HPDF_Page page, std::string text, Vec2 middle, float most_width) {
  constexpr float kFontPoints = 8;
  // The fonts that every reader has know little more than ASCII.
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  HPDF_Font font = HPDF_GetFont(document, "Helvetica", "WinAnsiEncoding");
  HPDF_Page_SetFontAndSize(page, font, kFontPoints);
  const float wanted = HPDF_Page_TextWidth(page, text.c_str());
  const float width = lesser(wanted, most_width);
  HPDF_Page_SetFontAndSize(page, font, kFontPoints * width / wanted);
  HPDF_Page_BeginText(page);
  HPDF_Page_TextOut(page, middle.x - 0.5F * width, middle.y, text.c_str());
  HPDF_Page_EndText(page);
}

HPDF_Page add_page(HPDF_Doc document, const Sheet& sheet, Vec2 paper) {
  HPDF_Page page = HPDF_AddPage(document);
  HPDF_Page_SetWidth(page, kPointsPerMm * paper.x);
  HPDF_Page_SetHeight(page, kPointsPerMm * paper.y);
  const Vec2 size = sheet.target_mm();
  draw_text(document, page,
            fmt::format("Print at 100%, and check that it measures {:.1f} x {:.1f} mm.    {}", size.x, size.y,
                        sheet.arguments),
            kPointsPerMm * Vec2{0.5F * paper.x, 7}, kPointsPerMm * (paper.x - 2 * kMarginMm));
  return page;
}

/// In rows, with room to cut them apart and keep a white border.
void draw_markers(HPDF_Doc document, const Sheet& sheet, const NamedMarkers& markers, Vec2 paper) {
  constexpr float kLabelMm = 3;
  const MarkerSet& set = markers.set;
  const float side = sheet.target_mm().x;
  const float gap = 0.4F * side + 2 * kLabelMm;
  const auto fitting = [&](float room) { return greater(floor_to_int((room + gap) / (side + gap)), 1); };
  const int count = set.last_id + 1 - set.first_id;
  const int columns = lesser(fitting(paper.x - 2 * kMarginMm), count);
  const int rows = lesser(fitting(paper.y - 2 * kMarginMm - kCaptionMm), divide_up(count, columns));
  const Vec2 first = 0.5F * (paper + Vec2{0, kCaptionMm} - (side + gap) * to_vec2(columns, rows) + Vec2{gap, gap});
  HPDF_Page page = nullptr;
  for (int i = 0; i < count; ++i) {
    if (i % (columns * rows) == 0) page = add_page(document, sheet, paper);
    const int id = set.first_id + i;
    const Vec2 low = first + (side + gap) * to_vec2(i % columns, rows - 1 - i / columns % rows);
    draw_cells(page, marker_target({set.dictionary, id, id}, markers.side_m, 1), kPointsPerMm * low,
               kPointsPerMm * Vec2{side, side});
    const float label = low.y - 0.2F * side - kLabelMm;
    if (count > 1 && label > kMarginMm)
      draw_text(document, page, std::to_string(id), kPointsPerMm * Vec2{low.x + 0.5F * side, label},
                kPointsPerMm * side);
  }
}

void draw_pages(HPDF_Doc document, const Sheet& sheet) {
  const Vec2 size = sheet.target_mm();
  const Vec2 paper = page_for(size, sheet.paper);
  const Vec2 low = (0.5F * kPointsPerMm) * (paper - size + Vec2{0, kCaptionMm});
  if (const auto* markers = std::get_if<NamedMarkers>(&sheet.target))
    return draw_markers(document, sheet, *markers, paper);
  HPDF_Page page = add_page(document, sheet, paper);
  if (const auto* board = std::get_if<Chessboard>(&sheet.target))
    return draw_cells(page, chessboard_target(*board, 1), low, kPointsPerMm * size);
  draw_picture(document, page, std::get<Target>(sheet.target), low, kPointsPerMm * size);
}

}  // namespace

Vec2 Sheet::target_mm() const {
  if (const auto* board = std::get_if<Chessboard>(&target))
    return (1000 * board->square_m) * to_vec2(board->columns + 1, board->rows + 1);
  if (const auto* markers = std::get_if<NamedMarkers>(&target)) return (1000 * markers->side_m) * Vec2{1, 1};
  const auto& picture = std::get<Target>(target);
  return 1000 * Vec2{picture.width_m, picture.height_m()};
}

std::string format_pdf(const Sheet& sheet, const std::string& file) {
  require_fit(sheet, file);

  // libharu's calls do nothing with a null handle, so its first error is noted and looked at once.
  HPDF_STATUS failure = HPDF_OK;
  const auto note = [](HPDF_STATUS error, HPDF_STATUS /*detail*/, void* first) {
    if (*static_cast<HPDF_STATUS*>(first) == HPDF_OK) *static_cast<HPDF_STATUS*>(first) = error;
  };
  const std::unique_ptr<std::remove_pointer_t<HPDF_Doc>, void (*)(HPDF_Doc)> owner(HPDF_New(note, &failure), HPDF_Free);
  HPDF_Doc document = owner.get();
  HPDF_SetInfoAttr(document, HPDF_INFO_CREATOR, "Orrery");
  HPDF_SetCompressionMode(document, HPDF_COMP_IMAGE);
  HPDF_SetViewerPreference(document, HPDF_PRINT_SCALING_NONE);
  draw_pages(document, sheet);

  HPDF_SaveToStream(document);
  HPDF_UINT32 length = HPDF_GetStreamSize(document);
  if (failure != HPDF_OK || length == 0)
    throw FileError(file, fmt::format("the PDF could not be made (libharu's error {:#x})", failure));
  std::string bytes(length, 0);
  HPDF_ReadFromStream(document, reinterpret_cast<HPDF_BYTE*>(bytes.data()), &length);
  bytes.resize(length);
  return bytes;
}

bool is_own_sheet(std::string_view start) {
  // A program that saves it again names itself as the producer.
  return start.find("/Creator (Orrery)") != std::string_view::npos &&
         start.find("/Producer (Haru") != std::string_view::npos;
}

}  // namespace orrery::app
