// The members of `out_port`, `in_port` and `connection`, whose contracts are in handles.hpp.
#pragma once

#include <utility>
#include <vector>

#include "regraft/core/handles.hpp"

namespace regraft {
namespace detail {

/// Whether `test` holds for some use of `source`. It must not edit the graph.
template <class Test>
bool any_use(const output_record& source, const Test& test) {
  const use_link* use = source.first_use;
  for (std::uint32_t seen = 0; seen < source.use_count; ++seen, use = use->next) {
    if (test(*use)) return true;
  }
  return false;
}

template <class T>
void assign_output(const out_port& port, edit_kind kind, T output_record::* field, T value) {
  node_record& producer = port.producer().record();
  const auto locate = [&producer, index = port.index(), field]() -> T& {
    return producer.outputs[index].*field;
  };
  static_cast<void>(port.record());
  producer.owner->assign(kind, &producer, locate, std::move(value));
}

}  // namespace detail

inline void out_port::declare(facts known) const {
  detail::assign_output(*this, detail::edit_kind::changed, &detail::output_record::known, std::move(known));
}

inline void out_port::set_name(std::string_view name) const {
  detail::assign_output(*this, detail::edit_kind::relabelled, &detail::output_record::name,
                        producer_.record().owner->keep(name));
}

inline void out_port::set_notes(annotations notes) const {
  detail::assign_output(*this, detail::edit_kind::relabelled, &detail::output_record::notes,
                        std::move(notes));
}

inline void out_port::omit() const {
  detail::assign_output(*this, detail::edit_kind::changed, &detail::output_record::omitted, true);
}

inline std::vector<in_port> out_port::destinations() const {
  std::vector<in_port> readers;
  readers.reserve(use_count());
  detail::any_use(record(), [&](const detail::use_link& use) {
    readers.emplace_back(node(use.consumer), use.input);
    return false;
  });
  return readers;
}

inline in_port out_port::destination() const {
  return use_count() == 1 ? in_port(node(record().first_use->consumer), record().first_use->input)
                          : in_port();
}

inline bool out_port::is_result() const {
  return detail::any_use(
      record(), [](const detail::use_link& use) { return use.consumer->kind->hash == detail::result_hash; });
}

inline void out_port::connect(in_port consumer) const {
  static_cast<void>(record());
  consumer.connect(*this);
}

inline void out_port::disconnect() const { get_connection().set_source({}); }

inline connection out_port::get_connection() const { return {*this, destinations()}; }

inline void in_port::connect(out_port source) const {
  detail::node_record& reader = consumer_.in(index_).consumer().record();
  detail::node_record* producer = nullptr;
  if (source != out_port()) {
    static_cast<void>(source.record());
    producer = &source.producer().record();
    if (producer->scope != reader.scope && !body(producer->scope).encloses(body(reader.scope))) {
      fail(consumer_, " cannot read ", source.producer(), ", which lies in another body");
    }
  }
  reader.owner->rewire(reader.owner->input(reader, index_), producer,
                       static_cast<std::uint32_t>(source.index()));
}

inline connection in_port::get_connection() const { return {source(), {*this}}; }

inline void connection::set_source(out_port source) {
  for (const in_port& reader : readers_) reader.connect(source);
  source_ = source;
}

inline void connection::set_destination(in_port reader) {
  if (readers_.size() > 1) fail("set_destination needs at most one reader, but there are ", readers_.size());
  if (!readers_.empty()) readers_.front().disconnect();
  reader.connect(source_);
  readers_ = {reader};
}

inline void connection::insert(node middle) {
  if (middle.output_count() != 1)
    fail("cannot insert ", middle, ", which has ", middle.output_count(), " outputs");
  std::erase_if(readers_, [&](const in_port& reader) { return reader.consumer() == middle; });
  middle.set_operand(0, source_);
  set_source(middle.out());
}

}  // namespace regraft
