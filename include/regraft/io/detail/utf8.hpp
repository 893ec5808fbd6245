// Tells UTF-8 from text in another encoding.
#pragma once

#include <string>

#include <boost/locale/encoding_utf.hpp>

namespace regraft::detail {

inline bool is_utf8(const std::string& text) { return boost::locale::conv::utf_to_utf<char>(text) == text; }

}  // namespace regraft::detail
