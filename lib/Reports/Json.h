// What the reports that use the JSON library share.

#ifndef NIR_LIB_REPORTS_JSON_H
#define NIR_LIB_REPORTS_JSON_H

#include <nlohmann/json.hpp>

namespace nir {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8 become U+FFFD. Without an indent it is one line.
inline std::string toText(const Json &Document, int Indent = -1) {
  return Document.dump(Indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace nir

#endif // NIR_LIB_REPORTS_JSON_H
