#include "ui/photo_draft.hpp"

#include <algorithm>

#include "exec/job.hpp"

namespace orrery::app {

PhotoDraft::PhotoDraft(Choices first, TrackingChoice tracking, BackendKind backend)
    : choices(std::move(first)), tracking_(std::move(tracking)), backend_(backend) {}

PhotoDraft::~PhotoDraft() {
  if (job_.valid()) work_->stale = true;
}

PhotoDraft::Result PhotoDraft::work_out(const Choices& wanted) const {
  Work& work = *work_;
  if (!work.files || work.groups.empty() || work.files->paths() != wanted.paths ||
      work.files->is_flat() != wanted.flat || !std::ranges::includes(wanted.left_out, work.unread)) {
    TrackingChoice tracking = tracking_;
    tracking.track = wanted.flat ? TrackMode::kFlat : TrackMode::kRotation;
    work.groups.clear();
    work.unread = wanted.left_out;
    const auto progress = [&work](const char* step, float share) {
      if (work.stale) throw std::runtime_error("it was stopped");
      work.step = step;
      work.share = share;
    };
    work.files.emplace(wanted.paths, tracking, backend_, progress, work.unread);
  }
  PhotoFiles& files = *work.files;
  if (work.groups.empty() || work.solved.left_out != wanted.left_out) {
    work.groups = files.solve({wanted.left_out.begin(), wanted.left_out.end()});
    work.solved = wanted;
  }
  require_panorama("The photos", work.groups);
  Result result{wanted, work.groups, {}, count_panoramas(work.groups)};
  std::swap(result.groups[0], result.groups[wanted.panorama < result.panoramas ? wanted.panorama : 0]);
  result.reasons = reasons_left_out(files, result.groups, 1);
  result.doubt = doubt_of(result.groups[0], files.motion(), files.has_given_camera());
  result.preview =
      make_preview(wanted.projection, wanted.crop, [&](const PanoramaOptions& options, const WritePanorama& write) {
        files.stitch(result.groups[0], options, write);
      });
  return result;
}

bool PhotoDraft::poll() {
  if (job_.valid() && !is_done(job_)) {
    if (choices != started_) work_->stale = true;
    return true;
  }
  if (job_.valid()) {
    try {
      result_ = job_.get();
    } catch (const std::exception& error) {
      if (!work_->stale) {
        failure_ = describe_failure(error);
        result_.reset();
      }
    }
    if (work_->stale.exchange(false)) started_ = {};
    return true;
  }
  if (work_->saving || choices == started_) return work_->saving;
  started_ = choices;
  failure_.clear();
  work_->step = "opening the photos";
  work_->share = 0;
  job_ = std::async(std::launch::async, [this, wanted = choices] { return work_out(wanted); });
  return true;
}

std::optional<std::pair<const char*, float>> PhotoDraft::progress() const {
  if (!job_.valid() && !work_->saving && choices == started_) return std::nullopt;
  return std::pair(work_->step.load(), work_->share.load());
}

std::function<std::string(const std::string&)> PhotoDraft::saving(PanoramaWish wish) {
  if (!result_ || !can_save()) throw std::runtime_error("The photos are not yet matched, so nothing is saved");
  wish.options.projection = choices.projection;
  wish.options.crop = choices.crop;
  if (!choices.flat) wish.options.width += wish.options.width % 2;
  work_->saving = true;
  // It ends the saving however that ends, even if it never starts.
  const std::shared_ptr<Work> held(work_.get(), [work = work_](Work* /*same*/) { work->saving = false; });
  return [held = held, wish, group = result_->groups[0]](const std::string& path) mutable {
    const std::shared_ptr<Work> work = std::move(held);
    return export_panorama(path, wish, work->files.value(), group);
  };
}

}  // namespace orrery::app
