// Writes OpenVINO IR. It only serializes: the back passes must have run, with the target "openvino".
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <system_error>

#include "regraft/core/graph.hpp"
#include "regraft/io/openvino/detail/net_writer.hpp"
#include "regraft/io/output_files.hpp"

namespace regraft {

struct openvino_options {
  /// 11 or 10.
  int ir_version = 11;
  /// Told, while the weights are written, how many of how many bytes are done.
  std::function<void(std::uint64_t done, std::uint64_t total)> progress{};
};

namespace detail::openvino_io {

/// The runtime finds the weights by their name alone, so a clash cannot be avoided by taking another.
inline void require_apart_from_source(const source_files& sources, const std::filesystem::path& weights) {
  std::error_code ignored;
  for (const source_file& source : sources.all()) {
    if (equivalent(source.path, weights, ignored))
      fail("cannot write ", weights.string(),
           ": it holds the source's weights; give the output another name");
  }
}

}  // namespace detail::openvino_io

/// Writes `path`, and the weights beside it with the extension `.bin`. After an error neither is touched.
/// The same graph gives the same bytes.
inline void write_openvino(const graph& whole, const std::filesystem::path& path,
                           const openvino_options& options = {}) {
  using namespace detail::openvino_io;
  if (options.ir_version != 10 && options.ir_version != 11)
    fail("the IR version must be 10 or 11, not ", options.ir_version);
  if (detail::has_extension(path, ".bin")) fail(path.string(), ": that is the name of the weights' file");
  const std::filesystem::path bin_path = std::filesystem::path(path).replace_extension(".bin");
  const source_files sources = source_files_of(whole);
  require_apart_from_source(sources, bin_path);
  infer_shapes(whole);
  detail::weight_layout weights;
  xml_element document;
  xml_element& net =
      add_child(document, "net", {{"name", "model"}, {"version", message(options.ir_version)}});
  net_writer(whole.main(), weights).write_body(net, whole.main());

  output_files files(sources);
  files.add(path).write(to_xml(document));
  const output_files::file bin = files.add(bin_path);
  std::uint64_t done = 0;
  weights.stream([&](byte_span bytes) {
    bin.write(bytes);
    done += bytes.size();
    if (options.progress) options.progress(done, weights.size());
  });
  files.commit();
}

}  // namespace regraft
