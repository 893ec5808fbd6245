// The command's heap. A run lasts milliseconds, of which the system's would spend a seventh on small blocks
// and on faulting their pages in. So blocks are cut in turn from one stretch of huge pages, and a freed one
// waits for the next request of its size. What is large, or comes when the stretch is used up, goes to the
// system's.
//
// The command has one thread, and so does this.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <utility>

#include <sys/mman.h>

// NOLINTBEGIN(cppcoreguidelines-no-malloc, cppcoreguidelines-owning-memory)
namespace {

class arena {
 public:
  static constexpr std::size_t grain = __STDCPP_DEFAULT_NEW_ALIGNMENT__;

  void* take(std::size_t size) {
    const std::size_t grains = (size + header + grain - 1) / grain;
    return size <= largest_small && freed_[grains] != nullptr ? reuse(grains) : take_aligned(size, grain);
  }

  [[gnu::noinline]] void* take_aligned(std::size_t size, std::size_t alignment) {
    if (size <= largest) {
      const auto [kind, room] = kind_of(size + header);
      if (freed_[kind] != nullptr && std::bit_cast<std::uintptr_t>(freed_[kind]) % alignment == 0)
        return reuse(kind);
      if (void* const block = cut(kind, room, alignment)) return block;
    }
    void* block = nullptr;
    if (::posix_memalign(&block, alignment, size) != 0) throw std::bad_alloc();
    return block;
  }

  void give_back(void* block) {
    if (std::bit_cast<std::uintptr_t>(block) - std::bit_cast<std::uintptr_t>(start_) >= used_)
      return std::free(block);
    free_block*& first = freed_[static_cast<const std::size_t*>(block)[-1]];
    first = new (block) free_block{first};
  }

 private:
  struct free_block {
    free_block* next;
  };

  static constexpr std::size_t huge_page = std::size_t{2} << 20U;
  /// Enough for models of some 10,000 nodes. It bounds what can lie idle among the freed blocks.
  static constexpr std::size_t capacity = 8 * huge_page;
  /// Each block follows its kind.
  static constexpr std::size_t header = sizeof(std::size_t);
  static constexpr std::size_t small_kinds = 64;
  static constexpr std::size_t largest_small = (small_kinds * grain) - header;
  static constexpr std::size_t largest = huge_page - header;

  /// Small sizes go up in grains, and the others in four steps to each doubling.
  static constexpr std::pair<std::size_t, std::size_t> kind_of(std::size_t size) {
    const std::size_t grains = (size + grain - 1) / grain;
    if (grains <= small_kinds) return {grains, grains * grain};
    const auto shift = static_cast<std::size_t>(std::bit_width(grains - 1)) - 3;
    const std::size_t steps = ((grains - 1) >> shift) + 1;
    return {small_kinds + (4 * (shift - 5)) + steps, (steps << shift) * grain};
  }

  void* reuse(std::size_t kind) { return std::exchange(freed_[kind], freed_[kind]->next); }

  void* cut(std::size_t kind, std::size_t room, std::size_t alignment) {
    if (start_ == nullptr) {
      start_ = static_cast<std::byte*>(std::aligned_alloc(huge_page, capacity));
      if (start_ == nullptr) return nullptr;
#ifdef MADV_HUGEPAGE
      ::madvise(start_, capacity, MADV_HUGEPAGE);
#endif
    }
    const std::size_t offset = (used_ + header + alignment - 1) & ~(alignment - 1);
    if (offset + room > capacity) return nullptr;
    used_ = offset - header + room;
    new (start_ + offset - header) std::size_t(kind);
    return start_ + offset;
  }

  std::byte* start_ = nullptr;
  std::size_t used_ = 0;
  /// By kind, with room for 16 doublings.
  std::array<free_block*, 2 * small_kinds> freed_{};
};

constinit arena heap;

}  // namespace
// NOLINTEND(cppcoreguidelines-no-malloc, cppcoreguidelines-owning-memory)

void* operator new(std::size_t size) { return heap.take(size); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return heap.take_aligned(size, std::max(static_cast<std::size_t>(alignment), arena::grain));
}
void operator delete(void* block) noexcept { heap.give_back(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { heap.give_back(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { heap.give_back(block); }
void operator delete(void* block, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  heap.give_back(block);
}
