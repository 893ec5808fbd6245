#include "regraft/io/output_files.hpp"

#include <csignal>
#include <set>
#include <string>

#include <sys/wait.h>

#include "support/check.hpp"
#include "support/scratch_folder.hpp"

namespace regraft::test {
namespace {

/// The signal that ends a process which runs `action`, or 0.
template <class Action>
int signal_that_ends(const Action& action) {
  const pid_t child = ::fork();
  if (child == 0) {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) std::signal(number, SIG_DFL);
    error_of(action);
    ::_exit(0);
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

TEST_CASE_METHOD(scratch_folder,
                 "a user's writer gets files that appear together, as private as the source") {
  put("source", "");
  permissions(root / "source", std::filesystem::perms::owner_read);
  output_files files({.model = source_file(root / "source")});
  remove(root / "source");
  files.add(root / "m.net").write("model");
  files.add(root / "m.weights").write("weights");
  CHECK_FALSE(exists(root / "m.net"));
  files.commit();
  CHECK(listing() == std::set<std::string>{"m.net", "m.weights"});
  CHECK(text_of("m.net") + text_of("m.weights") == "modelweights");
  CHECK((source_file(root / "m.weights").status.st_mode & 0777U) == 0600U);
  CHECK(error_of([] { write_text_file("", "text"); }) == "cannot write a file without a name");
}

TEST_CASE_METHOD(scratch_folder, "a signal during a write leaves what was there") {
  const int number = GENERATE(SIGINT, SIGTERM, SIGHUP, SIGKILL);
  const bool has_nameless_drafts = !detail::draft_file(root / "probe", 0600).is_named();
  if (number == SIGKILL && !has_nameless_drafts) return;
  put("m.net", "earlier");
  CHECK(signal_that_ends([&] {
          output_files files({});
          files.add(root / "m.net").write("model");
          const output_files::file weights = files.add(root / "m.weights");
          weights.write("first half");
          std::raise(number);
          weights.write("second half");
          files.commit();
        }) == number);
  CHECK(listing() == std::set<std::string>{"m.net"});
  CHECK(text_of("m.net") == "earlier");
}

TEST_CASE_METHOD(scratch_folder, "a held signal comes later, and one that the host ignores is not held") {
  CHECK(signal_that_ends([&] {
          std::signal(SIGHUP, SIG_IGN);
          const detail::held_signals held;
          std::raise(SIGHUP);
          const bool early = held.any_arrived();
          std::raise(SIGTERM);
          put("seen", message(early, " ", held.any_arrived()));
        }) == SIGTERM);
  CHECK(text_of("seen") == "false true");
}

}  // namespace
}  // namespace regraft::test
