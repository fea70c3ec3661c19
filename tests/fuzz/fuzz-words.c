/* What people type: chains, curves, matrices and other values, and the names of files and pages. */
#include <string.h>

#include "evolve/pairing.h"
#include "fuzz.h"
#include "graph/chain.h"
#include "image/files.h"
#include "image/pages.h"
#include "ops/catalog.h"

static gboolean try_chain(const char *text) {
  g_autoptr(GError) error = NULL;
  g_autoptr(EspGraph) graph = esp_chain_parse(text, esp_operators(), &error);
  if (!esp_fuzz_check_outcome(graph, error))
    return FALSE;
  esp_fuzz_check_graph(graph);
  return TRUE;
}

/* As the operator's first parameter. */
static gboolean try_value(const char *id, const char *text) {
  const EspParam *param = &esp_operator(id)->params[0];
  g_auto(EspParamValue) value = {0};
  g_auto(EspParamValue) again = {0};
  if (!esp_param_from_text(param, text, &value, NULL))
    return FALSE;
  g_autofree char *written = esp_param_to_text(param, &value);
  g_assert_true(esp_param_from_text(param, written, &again, NULL));
  return TRUE;
}

/* Each line is a name. Returns whether the first has a mask among the others. */
static gboolean try_names(const char *text) {
  g_auto(GStrv) names = g_strsplit(text, "\n", 8);
  for (guint i = 0; names[i] != NULL; i++) {
    guint page = 0;
    g_autofree char *file = esp_pages_split(names[i], &page);
    g_assert_true(page > 0 ? g_str_has_prefix(names[i], file) : g_str_equal(names[i], file));
    g_autofree char *stem = esp_files_stem(names[i]);
    g_assert_cmpstr(stem, !=, "");
  }
  if (names[0] == NULL)
    return FALSE;
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) partners = esp_pairing_match((const char *const[]){names[0], NULL},
                                                    (const char *const *)names + 1, &error);
  return esp_fuzz_check_outcome(partners, error) && partners->pdata[0] != NULL;
}

gboolean esp_fuzz(const guint8 *data, gsize size) {
  g_autofree char *text = g_strndup(size > 0 ? (const char *)data : "", size);
  /* Values come from JSON, a text field or a chain, and so are UTF-8. */
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  gboolean accepted = try_chain(text);
  accepted |= try_value("curve", valid);
  accepted |= try_value("convolve", valid);
  accepted |= try_value("gaussian", valid);
  accepted |= try_names(text);
  return accepted;
}
