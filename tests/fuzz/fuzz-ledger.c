/* An export's ledger. The input becomes the rest of a line that has the right recipe, and then the
 * record of a line that has the right check sum too, which a fuzzer would never find. */
#include <glib/gstdio.h>

#include "fuzz.h"
#include "graph/chain.h"
#include "graph/export/ledger.h"
#include "ops/catalog.h"

#define KEY "0123456789abcdef0123456789abcdef"

static void write_ledger(const char *path, const char *recipe, const guint8 *data, gsize size) {
  g_autofree char *record = g_strchomp(g_strndup(size > 0 ? (const char *)data : "", size));
  g_autofree char *all = g_strconcat(recipe, KEY, record, NULL);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, all, -1);
  g_autoptr(GString) text = g_string_new(recipe);
  g_string_append_len(text, (const char *)data, (gssize)size);
  g_string_append_printf(text, "\n%s " KEY " ", recipe);
  g_string_append_len(text, (const char *)data, (gssize)size);
  g_string_append_printf(text, "\n%s " KEY " %s %s\n", recipe, digest, record);
  g_assert_true(g_file_set_contents(path, text->str, (gssize)text->len, NULL));
}

gboolean esp_fuzz(const guint8 *data, gsize size) {
  static const char *const none[] = {NULL};
  g_autofree char *folder = g_dir_make_tmp("espalier-fuzz-XXXXXX", NULL);
  g_autofree char *path = g_build_filename(folder, ".espalier-ledger", NULL);
  g_autoptr(EspGraph) graph = esp_chain_parse("maximum", esp_operators(), NULL);
  g_autoptr(EspExport) export = esp_export_new(graph, esp_operators(), none, folder,
                                               &(EspExportOptions){.resume = TRUE}, NULL);
  write_ledger(path, export->recipe, data, size);

  g_autoptr(EspLedger) ledger = esp_ledger_new(export);
  g_auto(EspRecord) record = {0};
  const gboolean recalled = esp_ledger_recall(ledger, KEY, none, &record, NULL);
  g_assert_true(recalled ? g_strv_length(record.rows) == 1 && g_strv_length(record.numbers) == 1
                         : record.rows == NULL);
  g_unlink(path);
  g_rmdir(folder);
  return recalled;
}
