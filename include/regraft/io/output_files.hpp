// Output files that appear whole, and together, or not at all.
#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/io/detail/file_access.hpp"
#include "regraft/io/detail/file_lock.hpp"
#include "regraft/io/detail/held_signals.hpp"
#include "regraft/io/source_files.hpp"

namespace regraft {

/// A model's file, and any that it refers to. Nothing is changed before `commit`, and nothing is left if that
/// never comes. None is more readable than a source, or than a file that one of them replaces. Errors name
/// the file. It belongs to the thread that made it.
class output_files {
 public:
  /// Good until `commit`.
  class file {
   public:
    void write(byte_span bytes) const {
      owner_->yield_to_signals();
      draft_->write(bytes);
    }
    void write(std::string_view text) const { write(detail::bytes_of(text)); }

   private:
    friend output_files;
    file(output_files& owner, detail::draft_file& draft) : owner_(&owner), draft_(&draft) {}

    output_files* owner_;
    detail::draft_file* draft_;
  };

  /// Writes the model once more, such that it looks for the other files under `names`.
  using model_writer = std::function<void(const file& model, const std::vector<std::string>& names)>;

  explicit output_files(const source_files& sources) {
    for (const source_file& source : sources.all()) originals_.push_back(source.status);
  }

  /// The model comes first. A path may be that of a source.
  file add(const std::filesystem::path& path) {
    if (path.empty()) fail("cannot write a file without a name");
    if (struct stat earlier{}; ::stat(path.c_str(), &earlier) == 0) {
      if (!S_ISREG(earlier.st_mode)) fail("cannot write ", path.string(), ": it is not a regular file");
      originals_.push_back(earlier);
    }
    if (!held_) held_.emplace();
    detail::draft_file& draft = drafts_.emplace_back(path, S_IRUSR | S_IWUSR);
    if (!drafts_.front().is_named() && !draft.is_named()) held_.reset();
    return {*this, draft};
  }

  /// Several files cannot be replaced at once. So other writers wait and signals are put off, and lest
  /// SIGKILL pair a model with another's weights, the earlier model is removed first. Given `rewrite`, a
  /// model that refers to the drafts takes its place instead, so that there always is one.
  void commit(const model_writer& rewrite = {}) {
    if (drafts_.empty()) return;
    const std::vector<detail::draft_file*> others = all_but_the_model();
    const bool bridged = rewrite && std::ranges::any_of(others, is_replacing);
    if (bridged) {
      std::vector<std::string> names;
      for (const detail::draft_file* other : others) names.push_back(other->interim_path().filename());
      rewrite(add(drafts_.front().target()), names);
    }
    for (detail::draft_file& draft : drafts_) draft.finish();
    if (!held_) held_.emplace();
    for (const detail::draft_file& draft : drafts_) detail::grant_access(draft, originals_);
    if (others.empty()) {
      drafts_.front().replace_target();
    } else {
      const detail::file_lock turn(others.front()->target());
      bridged ? replace_over_bridge(others) : replace_model_last(others);
    }
    drafts_.clear();
    held_.reset();
  }

 private:
  static bool is_replacing(const detail::draft_file* draft) {
    return ::access(draft->target().c_str(), F_OK) == 0;
  }

  std::vector<detail::draft_file*> all_but_the_model() {
    std::vector<detail::draft_file*> others;
    for (detail::draft_file& draft : drafts_) others.push_back(&draft);
    others.erase(others.begin());
    return others;
  }

  void replace_model_last(const std::vector<detail::draft_file*>& others) {
    detail::draft_file& model = drafts_.front();
    detail::require_written(::unlink(model.target().c_str()) == 0 || errno == ENOENT, model.target());
    for (detail::draft_file* other : others) other->replace_target();
    model.replace_target();
  }

  void replace_over_bridge(const std::vector<detail::draft_file*>& others) {
    for (detail::draft_file* other : others) other->take_interim_name();
    drafts_.back().replace_target();
    for (detail::draft_file* other : others) other->replace_target_keeping_name();
    drafts_.front().replace_target();
    for (const detail::draft_file* other : others) ::unlink(other->interim_path().c_str());
  }

  /// Signals are held while drafts have names, so that those can be removed before one ends the process.
  void yield_to_signals() {
    if (!held_ || !held_->any_arrived()) return;
    for (detail::draft_file& draft : drafts_) draft.discard();
    held_.reset();
    fail("cannot write ", drafts_.front().target().string(), ": a signal came");
  }

  std::vector<struct stat> originals_;
  /// Declared first, so that it outlasts the drafts.
  std::optional<detail::held_signals> held_;
  std::list<detail::draft_file> drafts_;
};

}  // namespace regraft
