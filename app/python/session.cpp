// A tracker that is fed from a source, or frame by frame. Frames come back as the lines of the program's logs.
#include <fmt/format.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <mutex>

#include "cli/report.hpp"
#include "formats/poses.hpp"
#include "media/photo_folder.hpp"
#include "orrery/tracker.hpp"
#include "outputs/journal.hpp"
#include "outputs/solve_summary.hpp"
#include "photos/photo_report.hpp"
#include "python/arrays.hpp"
#include "python/gil.hpp"

namespace orrery::python {
namespace {

using Clock = std::chrono::steady_clock;
using Marks = std::vector<std::tuple<long, float, float>>;

std::string text_of(nb::handle bytes) {
  const auto own = nb::cast<nb::bytes>(bytes);
  return {own.c_str(), own.size()};
}

template <class Place>
std::vector<Place> places_of(nb::handle marks) {
  std::vector<Place> places;
  for (const auto& [frame, x, y] : nb::cast<Marks>(marks)) places.push_back({frame, {x, y}});
  return places;
}

app::WorldMarks world_of(const nb::dict& world) {
  return {nb::cast<bool>(world["level"]), places_of<app::WorldMark>(world["floor"]),
          places_of<app::WorldMark>(world["origin"]), places_of<app::WorldMark>(world["scale"]),
          nb::cast<float>(world["metres"])};
}

/// It owns the numbers.
template <class Number, class T>
nb::ndarray<nb::numpy, Number> to_numpy(std::vector<T> values, std::initializer_list<std::size_t> shape) {
  auto own = std::make_unique<std::vector<T>>(std::move(values));
  own->reserve(1);  // NumPy wants memory even for nothing.
  void* data = own->data();
  return {data, shape,
          nb::capsule(own.release(), [](void* kept) noexcept { delete static_cast<std::vector<T>*>(kept); })};
}

/// Any thread may call it, and waits for its turn.
class Session {
 public:
  /// `options` is as tracking.py makes it. Without a source there must be a size. With `most_photos` it can only
  /// stitch, and takes a folder as a set.
  explicit Session(const nb::dict& options) : card_(nb::cast<Card>(options["card"])) {
    app::TrackingChoice choice{.source = text_of(options["source"]),
                               .camera = text_of(options["camera_file"]),
                               .mask = text_of(options["mask"]),
                               .fov_degrees = nb::cast<std::optional<float>>(options["fov"]),
                               .anchors = places_of<app::AnchorChoice>(options["anchors"]),
                               .world = world_of(nb::cast<nb::dict>(options["world"])),
                               .track = static_cast<app::TrackMode>(nb::cast<int>(options["track"])),
                               .seed = nb::cast<std::uint64_t>(options["seed"])};
    if (!options["camera"].is_none()) choice.known_camera = to_calibration(options["camera"]);
    std::vector<std::string> targets;
    for (const nb::handle target : options["targets"]) targets.push_back(text_of(target));
    const auto size = nb::cast<std::optional<std::array<int, 2>>>(options["size"]);
    const app::SourceOptions reading{.mode = {.rate = nb::cast<std::optional<double>>(options["fps"])}};
    std::optional<std::size_t> most_photos;
    if (options.contains("most_photos")) most_photos = nb::cast<std::size_t>(options["most_photos"]);
    work([&] {
      for (const std::string& target : targets) choice.targets.push_back(app::read_target(target));
      if (most_photos && open_photos(choice, *most_photos)) return;
      if (!size) source_ = app::open_source(choice.source, reading);
      plan_ = app::plan_tracking(choice, size ? app::SourceInfo{{(*size)[0], (*size)[1]}} : source_->info());
      if (source_) source_->keep_sensor_orientation(app::is_off_centre(plan_.camera));
      start();
    });
  }

  void track_source(std::optional<long> max_frames) {
    if (photos_) return;
    work([&] {
      const std::array buffers{tracker_->allocate_frame(), tracker_->allocate_frame()};
      const auto read = [&](long frame) {
        return frame == max_frames ? std::nullopt : source_->read(buffers.at(frame % 2).get());
      };
      for (std::optional<double> seconds = read(0); seconds && !is_interrupted(); ++frames_) {
        const double time = *seconds;
        tracker_->submit({buffers.at(frames_ % 2).get(), time});
        try {
          seconds = read(frames_ + 1);
        } catch (const std::exception&) {
          tracker_->wait();  // The buffers go.
          throw;
        }
        tracker_->wait();
        app::place_chosen_anchors(plan_, frames_, time, *tracker_);
      }
    });
  }

  /// `axes` are those of the rows, the columns and the channels; `colours` are the channels of red, green and blue.
  std::string track(const Array& image, std::array<int, 3> axes, std::array<int, 3> colours, double seconds) {
    if (image.dtype() != nb::dtype<std::uint8_t>()) throw std::invalid_argument("a frame must be of uint8");
    StridedImage frame{static_cast<const std::uint8_t*>(image.data()), static_cast<int>(image.shape(axes[1])),
                       static_cast<int>(image.shape(axes[0])), image.stride(axes[0]), image.stride(axes[1])};
    for (std::size_t i = 0; i < colours.size(); ++i)
      frame.colours.at(i) = axes[2] < 0 ? 0 : colours.at(i) * image.stride(axes[2]);
    const Card place = card_of(image);
    std::string line;
    work([&] {
      const TrackingResult result = tracker_->track({convert(frame, place), seconds});
      line = app::format_log_line(frames_++, seconds, backend(), result);
    });
    return line;
  }

  bool place_anchor(int index, float x, float y) {
    bool placed = false;
    work([&] { placed = tracker_->place_anchor(index, {x, y}); });
    return placed;
  }

  nb::dict solve(const nb::dict& world) {
    const app::WorldMarks marks = world_of(world);
    Solution solution;
    std::string log;
    std::string summary;
    work([&] {
      solution = tracker_->solve();
      app::set_world(marks, app::Journal({}, false), solution);
      long number = 0;
      for (const FrameSolution& frame : solution.frames)
        log += app::format_log_line(number++, backend(), frame, solution.readout);
      const app::SolveSummary told = app::summarise(solution, source_ && source_->info().focal_px > 0);
      for (const std::string& warning : told.warnings) app::warn(warning);
      summary = told.text;
    });
    std::vector<Vec3> points;
    std::vector<std::uint32_t> colours;
    for (const Map::Landmark& landmark : solution.map.landmarks) {
      points.push_back(landmark.position);
      colours.push_back(landmark.rgba);
    }
    nb::dict fields;
    fields["log"] = log;
    fields["summary"] = summary;
    fields["camera"] = to_fields(solution.camera);
    fields["readout"] = nb::make_tuple(solution.readout.x, solution.readout.y);
    fields["points"] = to_numpy<float>(points, {points.size(), 3});
    fields["colours"] = to_numpy<std::uint8_t>(colours, {colours.size(), 4});
    return fields;
  }

  nb::object stitch(int projection, int turn_width) {
    const auto chosen = static_cast<Projection>(projection);
    std::optional<Panorama> made;
    work([&] { made = photos_ ? stitch_photos({chosen, turn_width}) : tracker_->stitch(chosen, turn_width); });
    if (!made) return nb::none();
    const std::array size{static_cast<std::size_t>(made->height), static_cast<std::size_t>(made->width)};
    return nb::make_tuple(to_numpy<std::uint8_t>(std::move(made->rgba), {size[0], size[1], 4}), made->left, made->top,
                          made->cut, made->views_left_out, made->turn_width);
  }

 private:
  const char* backend() const { return card_ ? "cuda" : "cpu"; }

  bool open_photos(const app::TrackingChoice& choice, std::size_t most) {
    if (std::error_code ignored; !std::filesystem::is_directory(choice.source, ignored)) return false;
    std::vector<std::string> paths = app::list_images(choice.source);
    if (!app::is_photo_set(choice, paths.size())) return false;
    paths.resize(std::min(paths.size(), most));
    photos_.emplace(
        paths, choice, card_ ? BackendKind::kCuda : BackendKind::kCpu, [this](const char* /*step*/, float /*share*/) {
          if (is_interrupted())
            std::rethrow_exception(interruption_ ? interruption_
                                                 : std::make_exception_ptr(std::runtime_error("Python exits")));
        });
    return true;
  }

  Panorama stitch_photos(const PanoramaOptions& options) {
    app::PhotoFiles& files = photos_.value();
    Panorama panorama;
    files.stitch(app::solve_for_panorama(files.paths().front(), files), options, keep_in(panorama));
    return panorama;
  }

  void start() {
    plan_.tracker.backend = card_ ? BackendKind::kCuda : BackendKind::kCpu;
    plan_.tracker.on_progress = [this](float /*share*/) { return !is_interrupted(); };
    tracker_ = std::make_unique<Tracker>(plan_.tracker);
    for (const Target& target : plan_.targets) tracker_->add_target(target);
  }

  /// To RGBA, where the frame lies.
  const std::uint8_t* convert(const StridedImage& frame, Card place) {
    const FrameFormat& format = plan_.tracker.format;
    if (frame.width != format.width || frame.height != format.height)
      throw std::invalid_argument(fmt::format("the frame is {}x{}, and the first was {}x{}", frame.width, frame.height,
                                              format.width, format.height));
    if (place && place != card_) throw std::invalid_argument("the frame is on a card that the tracker does not run on");
    std::unique_ptr<Converter>& converter = converters_.at(place ? 1 : 0);
    if (!converter) {
      converter = std::make_unique<Converter>(Converter{make_context(place), tracker_->allocate_frame()});
      if (place) converter->rgba = allocate_on_card(format.bytes());
    }
    auto* rgba = static_cast<std::uint32_t*>(converter->rgba.get());
    convert_to_rgba(converter->context, frame, {rgba, format.bytes() / sizeof(*rgba)});
    converter->context.wait();
    return static_cast<const std::uint8_t*>(converter->rgba.get());
  }

  /// Without the GIL. Its warnings become Python's.
  void work(const std::function<void()>& job) {
    const app::Unwarned warnings;
    std::exception_ptr interruption;
    without_gil([&] {
      const std::lock_guard lock(mutex_);
      const OnCard current(card_);
      interruption_ = nullptr;
      job();
      interruption = std::exchange(interruption_, nullptr);
    });
    if (interruption) std::rethrow_exception(interruption);
    for (const std::string& warning : warnings.kept) {
      const nb::object text = nb::steal(PyUnicode_DecodeFSDefault(warning.c_str()));
      nb::module_::import_("warnings").attr("warn")(text, nb::handle(PyExc_RuntimeWarning), 2);
    }
  }

  /// Lets Python handle its signals, but seldom, since taking the GIL may wait for another thread.
  bool is_interrupted() {
    using namespace std::chrono_literals;
    if (python_exits()) return true;
    if (interruption_ || Clock::now() < next_look_) return interruption_ != nullptr;
    next_look_ = Clock::now() + 100ms;
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) interruption_ = std::make_exception_ptr(nb::python_error());
    return interruption_ != nullptr;
  }

  struct Converter {
    Context context;
    std::shared_ptr<void> rgba;
  };

  std::mutex mutex_;
  Card card_;
  std::unique_ptr<app::Source> source_;
  std::optional<app::PhotoFiles> photos_;  ///< In place of the source and the tracker.
  app::TrackingPlan plan_;
  std::array<std::unique_ptr<Converter>, 2> converters_;  ///< For frames on the host, and on the card.
  std::unique_ptr<Tracker> tracker_;
  long frames_ = 0;
  Clock::time_point next_look_;
  std::exception_ptr interruption_;
};

}  // namespace

void bind_session(nb::module_& module) {
  nb::class_<Session>(module, "Session")
      .def(nb::init<const nb::dict&>())
      .def("track_source", &Session::track_source, nb::arg("max_frames").none())
      .def("track", &Session::track)
      .def("place_anchor", &Session::place_anchor)
      .def("solve", &Session::solve)
      .def("stitch", &Session::stitch);
}

}  // namespace orrery::python
