// Who may read a new file.
#pragma once

#include <span>

#include "regraft/io/detail/draft_file.hpp"

namespace regraft::detail {

/// The permissions that a file of `group` may have, if nobody is to read it who cannot read `original`.
inline mode_t access_within(const struct stat& original, gid_t group) {
  bool members = (original.st_mode & S_IRGRP) != 0;
  bool others = (original.st_mode & S_IROTH) != 0;
  // Those in another group, and those outside it, may each be of either kind.
  if (original.st_gid != group) members = others = members && others;
  return static_cast<mode_t>(S_IRWXU | (members ? S_IRWXG : 0) | (others ? S_IRWXO : 0));
}

/// Gives the draft the group and mode of the file that it replaces, or else those of any new file, and opens
/// it to nobody who cannot read all `originals`. A file system without modes may refuse, which is no error.
inline void grant_access(const draft_file& draft, std::span<const struct stat> originals) {
  const int file = draft.file().number();
  struct stat wanted{};
  if (::stat(draft.target().c_str(), &wanted) != 0) {
    // The umask cannot be read without changing it for all threads, and a folder's default ACL overrides it.
    wanted = draft_file(draft.target(), 0666).file().status();
  }
  const bool regrouped = ::fchown(file, static_cast<uid_t>(-1), wanted.st_gid) == 0;
  const gid_t group = regrouped ? wanted.st_gid : draft.file().status().st_gid;
  mode_t mode = wanted.st_mode & access_within(wanted, group);
  for (const struct stat& original : originals) mode &= access_within(original, group);
  ::fchmod(file, mode);
}

}  // namespace regraft::detail
