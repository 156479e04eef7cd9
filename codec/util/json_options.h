#ifndef MHICS_CODEC_UTIL_JSON_OPTIONS_H_
#define MHICS_CODEC_UTIL_JSON_OPTIONS_H_

namespace mhics {

// Makes a JsonPrintOptions print fields that have their default value. The option has no name that
// every Protobuf knows.
void PrintDefaultValues(auto& options) {
  if constexpr (requires { options.always_print_fields_with_no_presence; }) {
    options.always_print_fields_with_no_presence = true;
  } else {
    options.always_print_primitive_fields = true;
  }
}

}  // namespace mhics

#endif  // MHICS_CODEC_UTIL_JSON_OPTIONS_H_
