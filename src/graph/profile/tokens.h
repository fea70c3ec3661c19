/* OpenCL C as tokens, with its macros expanded. OpenCL 1.2 has no call that gives this. */
#pragma once

#include <glib.h>

/* The one lasting copy of `text`. GLib's own table of such strings leaks whenever it grows. */
const char *esp_token_intern(const char *text);

/* The tokens of `source`, which has no #include, as interned strings. `options` may have -DNAME=1.
 * A "#pragma OPENCL" is one token, with its line ends; other pragmas are dropped. */
GPtrArray *esp_tokens_read(const char *source, const char *options);

static inline gboolean esp_token_is_name(const char *token) {
  return g_ascii_isalpha(*token) || *token == '_';
}

/* From 1 for || to 10 for *, and 0 if it is no binary operator. */
guint esp_token_precedence(const char *token);
