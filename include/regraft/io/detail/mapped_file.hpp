// Input files, mapped into memory so that tensors can borrow their bytes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <string_view>
#include <system_error>
#include <utility>

#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>

#include "regraft/core/tensor.hpp"
#include "regraft/io/detail/bytes.hpp"

namespace regraft::detail {

/// Copies share the mapping. Errors give the cause alone: name the file with an `error_context`.
class mapped_file {
 public:
  explicit mapped_file(const std::filesystem::path& path) {
    namespace ipc = boost::interprocess;
    std::error_code problem;
    const std::uintmax_t size = std::filesystem::file_size(path, problem);
    if (problem) fail("cannot read the file: ", problem.message());
    if (size == 0) return;
    try {
      const ipc::file_mapping file(path.string().c_str(), ipc::read_only);
      region_ = std::make_shared<const ipc::mapped_region>(file, ipc::read_only);
    } catch (const ipc::interprocess_exception& refusal) {
      fail("cannot read the file: ", refusal.what());
    }
    if (text().starts_with("version https://git-lfs.")) {
      fail("this is a Git LFS pointer, not the file itself; fetch that with `git lfs pull`");
    }
  }

  [[nodiscard]] byte_span bytes() const {
    if (!region_) return {};
    return {static_cast<const std::byte*>(region_->get_address()), region_->get_size()};
  }
  [[nodiscard]] std::string_view text() const { return as_text(bytes()); }

  /// A tensor over `part` of `bytes()`, which keeps the mapping alive. Streaming it leaves none of it
  /// resident.
  [[nodiscard]] tensor borrow(element_type element, ints extents, byte_span part) const;

  /// Lets the pages of a large `part` leave memory, with those around it that the kernel may have mapped
  /// along with them. They come back if they are read again.
  void release([[maybe_unused]] byte_span part) const {
#ifdef MADV_DONTNEED  // Boost's `advise` covers whole regions only.
    constexpr std::size_t worth_releasing = std::size_t{64} << 10U;
    constexpr std::size_t huge_page = std::size_t{2} << 20U;
    if (part.size() < worth_releasing || region_->get_size() <= huge_page) return;
    auto* const start = static_cast<std::byte*>(region_->get_address());
    const auto offset = static_cast<std::size_t>(part.data() - start);
    const std::size_t first = offset / huge_page * huge_page;
    const std::size_t end = (offset + part.size() + huge_page - 1) / huge_page * huge_page;
    ::madvise(start + first, std::min(end, region_->get_size()) - first, MADV_DONTNEED);
#endif
  }

 private:
  std::shared_ptr<const boost::interprocess::mapped_region> region_;
};

class mapped_storage final : public tensor_storage {
 public:
  mapped_storage(mapped_file file, byte_span part) : file_(std::move(file)), part_(part) {}

  [[nodiscard]] byte_span bytes() const override { return part_; }

  void stream(const byte_sink& sink) const override {
    constexpr std::size_t largest_piece = std::size_t{4} << 20U;
    for (byte_span rest = part_; !rest.empty();) {
      const byte_span piece = rest.first(std::min(rest.size(), largest_piece));
      sink(piece);
      file_.release(piece);
      rest = rest.subspan(piece.size());
    }
  }
  void release() const override { file_.release(part_); }

 private:
  mapped_file file_;
  byte_span part_;
};

inline tensor mapped_file::borrow(element_type element, ints extents, byte_span part) const {
  check_byte_size(element, extents, part.size());
  return {element, std::move(extents), std::make_shared<mapped_storage>(*this, part)};
}

}  // namespace regraft::detail
