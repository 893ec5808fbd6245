// Payloads that readers and hosts attach to nodes, values, bodies and attributes.
#pragma once

#include <concepts>
#include <memory>
#include <utility>

namespace regraft {

/// Holds at most one immutable object of each type. Copies share them. The engine never looks inside.
class annotations {
 public:
  template <class T>
  [[nodiscard]] const T* find() const {
    const link* found = find_key(&key_of<T>);
    return found != nullptr ? static_cast<const T*>(found->payload.get()) : nullptr;
  }

  /// Hides any earlier object of the same type.
  template <std::movable T>
  void set(T payload) {
    push(&key_of<T>, std::make_shared<const T>(std::move(payload)));
  }

  /// Takes on each object of `other` whose type is missing here.
  void inherit(const annotations& other) {
    if (!first_) first_ = other.first_;
    if (first_ == other.first_) return;
    for (const link* entry = other.first_.get(); entry != nullptr; entry = entry->next.get()) {
      if (find_key(entry->key) == nullptr) push(entry->key, entry->payload);
    }
  }

  [[nodiscard]] bool empty() const { return !first_; }

 private:
  struct link {
    const void* key;
    std::shared_ptr<const void> payload;
    std::shared_ptr<const link> next;
  };

  // Its address identifies the type without RTTI. It is mutable so that no linker merges two of them.
  template <class T>
  static inline char key_of = 0;

  [[nodiscard]] const link* find_key(const void* key) const {
    const link* entry = first_.get();
    while (entry != nullptr && entry->key != key) entry = entry->next.get();
    return entry;
  }

  void push(const void* key, std::shared_ptr<const void> payload) {
    first_ = std::make_shared<const link>(link{key, std::move(payload), std::move(first_)});
  }

  std::shared_ptr<const link> first_;
};

}  // namespace regraft
