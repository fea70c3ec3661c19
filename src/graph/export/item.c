#include "graph/export/item.h"

#include <glib/gi18n-lib.h>

#include "image/files.h"
#include "image/overlay.h"
#include "text.h"

void esp_item_clear(EspItem *item) {
  g_clear_pointer(&item->paths, g_strfreev);
  g_clear_pointer(&item->key, g_free);
  g_clear_pointer(&item->image, esp_image_unref);
  g_clear_pointer(&item->results, g_ptr_array_unref);
  esp_record_clear(&item->record);
  g_clear_error(&item->error);
}

gboolean esp_item_prepare(EspItem *item, const EspExport *export, EspLedger *ledger,
                          const char *input, GCancellable *cancellable) {
  item->input = input;
  item->paths = esp_export_get_image_paths(export, input);
  if (ledger == NULL)
    return FALSE;
  item->key = esp_ledger_identify(ledger, input, cancellable);
  item->resumed = esp_ledger_recall(ledger, item->key, (const char *const *)item->paths,
                                    &item->record, cancellable);
  return item->resumed;
}

static void blame(const char *input, GError **error) {
  g_autofree char *name = g_filename_display_name(input);
  g_prefix_error(error, _("Cannot process “%s”: "), name);
}

GPtrArray *esp_item_compute(const char *input, EspImage *image, const EspExport *export,
                            EspRunner *runner, GCancellable *cancellable, GError **error) {
  GPtrArray *results = esp_evaluate_graph(runner, export->graph, image, cancellable, error);
  /* No later input can use what was computed for this one. */
  esp_runner_forget(runner, TRUE);
  if (results == NULL)
    blame(input, error);
  return results;
}

static EspImage *make_picture(const EspExport *export, const EspImage *input,
                              const EspResult *result, GError **error) {
  return g_hash_table_contains(export->overlaid, result->name)
             ? esp_overlay_draw(input, result->image, error)
             : esp_image_ref(result->image);
}

GPtrArray *esp_export_make_pictures(const EspExport *export, EspRunner *runner, EspImage *input,
                                    GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) results =
      esp_evaluate_graph(runner, export->graph, input, cancellable, error);
  if (results == NULL)
    return NULL;
  g_autoptr(GPtrArray) pictures = g_ptr_array_new_with_free_func((GDestroyNotify)esp_image_unref);
  for (guint i = 0; i < results->len; i++) {
    const EspResult *result = results->pdata[i];
    if (result->image == NULL)
      continue;
    EspImage *picture = make_picture(export, input, result, error);
    if (picture == NULL)
      return NULL;
    g_ptr_array_add(pictures, picture);
  }
  return g_steal_pointer(&pictures);
}

static GBytes *encode(const EspItem *item, const EspExport *export, const EspResult *result,
                      const char *path, GCancellable *cancellable, GError **error) {
  EspSaveOptions options = export->options.save;
  options.cancellable = cancellable;
  g_autoptr(EspImage) picture = make_picture(export, item->image, result, error);
  if (picture != NULL)
    return esp_image_encode(picture, path, &options, error);
  blame(item->input, error);
  return NULL;
}

/* A folder is made only when there is something to put into it. */
static char *save(GBytes *bytes, const char *path, GError **error) {
  g_autofree char *folder = g_path_get_dirname(path);
  if (!esp_files_make_folder(folder, error) ||
      !esp_files_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error))
    return NULL;
  return g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes);
}

static gboolean write_images(EspItem *item, const EspExport *export, GCancellable *cancellable,
                             GError **error) {
  item->record.digests = g_new0(char *, export->images->len + 1);
  for (guint i = 0, k = 0; item->paths[k] != NULL; i++) {
    const EspResult *result = item->results->pdata[i];
    if (result->image == NULL)
      continue;
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return FALSE;
    g_autoptr(GBytes) bytes = encode(item, export, result, item->paths[k], cancellable, error);
    item->record.digests[k] = bytes != NULL ? save(bytes, item->paths[k], error) : NULL;
    if (item->record.digests[k++] == NULL)
      return FALSE;
  }
  return TRUE;
}

static char *format_numbers(const EspExport *export, const char *file, GStrv numbers) {
  GString *rows = g_string_new("file");
  for (guint i = 0; i < export->numbers->len; i++)
    esp_csv_append_text(g_string_append_c(rows, ','), export->numbers->pdata[i]);
  esp_csv_append_text(g_string_append_c(rows, '\n'), file);
  for (guint i = 0; numbers[i] != NULL; i++)
    g_string_append_printf(rows, ",%s", numbers[i]);
  return g_string_free(g_string_append_c(rows, '\n'), FALSE);
}

static void format_rows(EspItem *item, const EspExport *export) {
  g_autofree char *file = g_filename_display_basename(item->input);
  char **rows = item->record.rows = g_new0(char *, export->sheets->len + 1);
  char **number = item->record.numbers = g_new0(char *, export->numbers->len + 1);
  for (guint i = 0; i < item->results->len; i++) {
    const EspResult *result = item->results->pdata[i];
    if (result->type == ESP_PORT_NUMBER) {
      *number++ = esp_text_from_float(result->number);
    } else if (result->table != NULL) {
      GString *text = g_string_new(NULL);
      esp_table_append_csv(result->table, file, text);
      *rows++ = g_string_free(text, FALSE);
    }
  }
  if (export->numbers->len > 0)
    *rows = format_numbers(export, file, item->record.numbers);
}

gboolean esp_item_write(EspItem *item, const EspExport *export, GCancellable *cancellable,
                        GError **error) {
  const gboolean written = write_images(item, export, cancellable, error);
  if (written)
    format_rows(item, export);
  g_clear_pointer(&item->results, g_ptr_array_unref);
  g_clear_pointer(&item->image, esp_image_unref);
  return written;
}
