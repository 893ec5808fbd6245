#include <filesystem>
#include <set>
#include <string>

#include "regraft/io/onnx/read.hpp"
#include "regraft/io/onnx/write.hpp"

#include "support/check.hpp"
#include "support/dialects.hpp"
#include "support/onnx_text.hpp"
#include "support/scratch_folder.hpp"

namespace regraft::test {
namespace {

namespace fs = std::filesystem;
using file_names = std::set<std::string>;

struct onnx_files : scratch_folder {
  [[nodiscard]] graph read(const fs::path& name) const { return read_onnx(root / name, stock_dialect()); }
  [[nodiscard]] std::string refusal(const fs::path& name) const {
    return error_of([&] { static_cast<void>(read(name)); });
  }
  [[nodiscard]] tensor weights_in(const fs::path& name) const {
    return read(name).main().results().front().operand(0).value();
  }
};

tensor filled(float value) { return make_tensor(std::vector<float>(100'000, value)); }

graph returning(const tensor& weights) {
  graph whole(stock_dialect());
  whole.main().add_result("w", whole.main().add_constant(weights));
  return whole;
}

std::string with_external(const std::string& entries) {
  return "<ir_version: 10> g () => (w) <uint8[2] w = [" + entries + "]> {}";
}

TEST_CASE_METHOD(onnx_files, "the extension picks the syntax, whatever its case") {
  const graph whole = parse("g (float[2] x) => (y) { y = Relu (x) }");
  write_onnx(whole, root / "a.ONNXTXT");
  write_onnx(whole, root / "a.Onnx");
  CHECK(detail::mapped_file(root / "a.ONNXTXT").text() == to_onnx_text(whole));
  CHECK(std::ranges::equal(detail::mapped_file(root / "a.Onnx").bytes(), to_onnx_bytes(whole)));
  CHECK(print(read("a.ONNXTXT")) == print(whole));
  CHECK(print(read("a.Onnx")) == print(whole));
}

TEST_CASE_METHOD(onnx_files, "a file that holds no model is named, with the cause") {
  put("empty.onnx", "");
  put("pointer.onnx", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n");
  put("empty.onnxtxt", "# nothing\n");
  put("page.onnx", "<!DOCTYPE html>");
  CHECK_THAT(refusal("empty.onnx"), mentions("empty.onnx: the file is empty"));
  CHECK_THAT(refusal("empty.onnxtxt"), mentions("empty.onnxtxt: the text is empty"));
  CHECK_THAT(refusal("pointer.onnx"), mentions("pointer.onnx: this is a Git LFS pointer"));
  CHECK_THAT(refusal("page.onnx"), mentions("page.onnx: ") && mentions("another format"));
  CHECK_THAT(refusal("missing.onnx"), mentions("missing.onnx: cannot read the file"));
  CHECK_THAT(refusal("."), mentions("cannot read the file"));
}

TEST_CASE_METHOD(onnx_files, "external data is found within the model's folder alone") {
  put("outside.bin", "abcd");
  put("model/sub/w.bin", "abcd");
  put("model/good.onnxtxt", with_external(R"("location": "./sub/w.bin", "offset": "1", "length": "2")"));
  CHECK(detail::as_text(weights_in("model/good.onnxtxt").bytes()) == "bc");
  put("model/good.onnxtxt", with_external(R"("location": "sub/w.bin", "offset": "2", "length": "0")"));
  CHECK(detail::as_text(weights_in("model/good.onnxtxt").bytes()) == "cd");

  const std::vector<std::pair<std::string, std::string>> cases{
      {R"("location": "../outside.bin")", "outside the model's folder"},
      {R"("location": "sub/../../outside.bin")", "outside the model's folder"},
      {R"("location": ")" + (root / "outside.bin").string() + '"', "outside the model's folder"},
      {R"("location": "gone.bin")", "initializer 'w': external data 'gone.bin': cannot read the file"},
      {R"("offset": "0")", "not a file name"},
      {R"("location": "sub/w.bin", "offset": "3")", "has 4 bytes, too few for 2 at offset 3"},
      {R"("location": "sub/w.bin", "offset": "1", "length": "18446744073709551615")", "too few"},
      {R"("location": "sub/w.bin", "offset": "-1")", "not a number of bytes"},
      {R"("location": "sub/w.bin", "length": "3")", "needs 2 bytes, but has 3"},
  };
  for (const auto& [entries, cause] : cases) {
    put("model/bad.onnxtxt", with_external(entries));
    CHECK_THAT(refusal("model/bad.onnxtxt"), mentions(cause));
  }
  CHECK_THAT(error_of([] { parse(with_external(R"("location": "w.bin")")); }), mentions("read from a file"));
}

TEST_CASE_METHOD(onnx_files, "a cache of symbolic links loads, and is not written through") {
  put("blobs/1", with_external(R"("location": "w.bin")"));
  put("blobs/2", "ab");
  fs::create_directory(root / "snapshot");
  fs::create_symlink("../blobs/1", root / "snapshot/m.onnxtxt");
  fs::create_symlink("../blobs/2", root / "snapshot/w.bin");
  CHECK(detail::as_text(weights_in("snapshot/m.onnxtxt").bytes()) == "ab");
  write_onnx(read("snapshot/m.onnxtxt"), root / "snapshot/m.onnxtxt");
  CHECK(detail::mapped_file(root / "blobs/1").text() == with_external(R"("location": "w.bin")"));
}

TEST_CASE_METHOD(onnx_files, "a source with external data gives an output with its own") {
  std::uint64_t reported = 0;
  const auto progress = [&](std::uint64_t done, std::uint64_t total) { reported = done == total ? done : 0; };
  write_onnx(returning(filled(1)), root / "a.onnx", {.external_data = true, .progress = progress});
  CHECK(reported == fs::file_size(root / "a.onnx") + 400'000);
  write_onnx(read("a.onnx"), root / "b.onnx");
  CHECK(listing() == file_names{"a.onnx", "a.onnx.data", "b.onnx", "b.onnx.data"});
  fs::remove(root / "a.onnx.data");
  CHECK(weights_in("b.onnx") == filled(1));
}

TEST_CASE_METHOD(onnx_files, "a model may be written over its own source") {
  const bool external = GENERATE(false, true);
  write_onnx(returning(filled(1)), root / "a.onnx", {.external_data = external});
  const file_names before = listing();
  const graph whole = read("a.onnx");
  const out_port old = whole.main().results().front().operand(0);
  whole.main().results().front().set_operand(0, whole.main().add_constant(filled(2)));
  whole.main().add_result("old", old);
  write_onnx(whole, root / "a.onnx");
  CHECK(listing() == before);
  CHECK(old.value() == filled(1));
  CHECK(weights_in("a.onnx") == filled(2));
  CHECK(read("a.onnx").main().results().back().operand(0).value() == filled(1));
}

TEST_CASE_METHOD(onnx_files, "a source that was renamed keeps its data file") {
  write_onnx(returning(filled(1)), root / "a.onnx", {.external_data = true});
  fs::rename(root / "a.onnx", root / "original.onnx");
  const graph whole = read("original.onnx");
  whole.main().results().front().operand(0).producer().set(builtin_ops::constant::value = filled(2));
  write_onnx(whole, root / "a.onnx");
  CHECK(weights_in("original.onnx") == filled(1));
  CHECK(weights_in("a.onnx") == filled(2));
}

TEST_CASE_METHOD(onnx_files, "a write that fails leaves the earlier output and nothing else") {
  const bool external = GENERATE(false, true);
  write_onnx(returning(filled(1)), root / "a.onnx", {.external_data = external});
  const file_names before = listing();
  const graph broken =
      returning(tensor::deferred(element_type::u8, {5000}, [](const byte_sink&) { fail("halfway"); }));
  CHECK_THAT(error_of([&] { write_onnx(broken, root / "a.onnx", {.external_data = external}); }),
             mentions("halfway"));
  CHECK_THAT(error_of([&] { write_onnx(broken, root / "no folder/a.onnx"); }), mentions("cannot write"));
  CHECK_THAT(error_of([&] { write_onnx(broken, root); }), mentions("not a regular file"));
  CHECK(listing() == before);
  CHECK(weights_in("a.onnx") == filled(1));
}

TEST_CASE_METHOD(onnx_files, "weights beyond 4 GB are borrowed, and never put in one message") {
  put("w.bin", "");
  fs::resize_file(root / "w.bin", 5'000'000'002);
  put("a.onnxtxt",
      R"(<ir_version: 10> g () => (w) <uint8[5000000000] w = ["location": "w.bin", "offset": "2"]> {})");
  const tensor weights = weights_in("a.onnxtxt");
  CHECK(weights.bytes().size() == 5'000'000'000);
  CHECK_THAT(error_of([&] { to_onnx_bytes(returning(weights)); }), mentions("limit of 2 GB"));

  std::uint64_t to_write = 0;
  const auto stop_at_the_weights = [&](std::uint64_t done, std::uint64_t total) {
    to_write = total;
    if (done > 1000) fail("enough");
  };
  CHECK(error_of([&] {
          write_onnx(returning(weights), root / "b.onnx", {.progress = stop_at_the_weights});
        }) == "enough");
  CHECK(to_write > 5'000'000'000);
}

}  // namespace
}  // namespace regraft::test
