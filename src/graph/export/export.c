#include "graph/export.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "graph/export/flow.h"
#include "graph/export/sheets.h"
#include "image/files.h"

void esp_export_free(EspExport *export) {
  esp_graph_free(export->graph);
  g_free(export->folder);
  g_strfreev(export->inputs);
  g_free(export->shard_suffix);
  g_free(export->recipe);
  g_ptr_array_unref(export->images);
  g_ptr_array_unref(export->numbers);
  g_ptr_array_unref(export->sheets);
  g_hash_table_unref(export->overlaid);
  g_free(export);
}

/* A shard is a run of neighbouring inputs, so that the shards' rows follow one another. */
static void choose_shard(EspExport *export) {
  const guint64 total = g_strv_length(export->inputs);
  const guint shards = MAX(export->options.shards, 1);
  const guint shard = shards > 1 ? export->options.shard : 1;
  export->first = (guint)(total * (shard - 1) / shards);
  export->count = (guint)(total * shard / shards) - export->first;
  export->shard_suffix =
      shards > 1 ? g_strdup_printf(".%0*u-of-%u", g_snprintf(NULL, 0, "%u", shards), shard, shards)
                 : g_strdup("");
}

EspExport *esp_export_new(const EspGraph *graph, EspCatalog catalog, const char *const *inputs,
                          const char *folder, const EspExportOptions *options, GError **error) {
  g_return_val_if_fail(options->shards == 0 || options->shard - 1 < options->shards, NULL);
  g_autoptr(EspExport) export = g_new0(EspExport, 1);
  export->graph = esp_graph_copy(graph);
  export->options = *options;
  export->options.format = NULL;
  export->folder = g_strdup(folder);
  export->inputs = g_strdupv((GStrv)inputs);
  export->images = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  export->numbers = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  export->sheets = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  export->overlaid = g_hash_table_new(g_str_hash, g_str_equal);
  choose_shard(export);
  export->extension =
      esp_image_extension_for(options->format != NULL ? options->format : "png", error);
  if (export->extension == NULL || !esp_export_plan_outputs(export, catalog, error) ||
      !esp_export_check_files(export, error))
    return NULL;
  return g_steal_pointer(&export);
}

void esp_export_set_encoder(EspExport *export, EspEncoder *encoder) {
  export->options.save.encoder = encoder;
}

static guint count_existing(GStrv paths) {
  guint count = 0;
  for (; *paths != NULL; paths++)
    count += g_file_test(*paths, G_FILE_TEST_EXISTS);
  return count;
}

guint esp_export_count_replaced(const EspExport *export, GCancellable *cancellable) {
  if (export->folder == NULL)
    return 0;
  g_autoptr(EspLedger) ledger = esp_ledger_new(export);
  guint sheets = 0;
  for (guint i = 0; i < export->sheets->len; i++) {
    g_autofree char *path = esp_export_get_sheet_path(export, i);
    sheets += g_file_test(path, G_FILE_TEST_EXISTS);
  }
  guint images = 0;
  for (guint i = 0; i < export->count && !g_cancellable_is_cancelled(cancellable); i++) {
    const char *input = export->inputs[export->first + i];
    g_auto(GStrv) paths = esp_export_get_image_paths(export, input);
    const guint existing = count_existing(paths);
    g_auto(EspItem) item = {0};
    /* Where an input is finished, the sheets are taken to be those of that export. */
    if (export->options.resume && existing == export->images->len && existing + sheets > 0 &&
        esp_item_prepare(&item, export, ledger, input, cancellable))
      sheets = 0;
    else
      images += existing;
  }
  return images + sheets;
}

GPtrArray *esp_export_open_devices(EspDevice *first, gboolean others) {
  GPtrArray *devices = g_ptr_array_new_with_free_func((GDestroyNotify)esp_device_unref);
  g_ptr_array_add(devices, esp_device_ref(esp_device_get_current(first)));
  const EspDeviceInfo *best = esp_device_get_info(esp_device_get_current(first));

  const gboolean wanted = others && best->exact && g_strcmp0(g_getenv("ESPALIER_DEVICE"), "") <= 0;
  g_autoptr(GPtrArray) known = wanted ? esp_device_list(NULL) : NULL;
  for (guint i = 0; known != NULL && i < known->len; i++) {
    const EspDeviceInfo *info = known->pdata[i];
    if (info->id == best->id || !info->exact || info->obstacle != NULL || info->type < best->type)
      continue;
    g_autofree char *choice = g_strdup_printf("%u", info->index);
    EspDevice *device = esp_device_open(choice, NULL);
    if (device != NULL)
      g_ptr_array_add(devices, device);
  }
  return devices;
}

/* What the calling thread does with the items, which it gets in order. */
typedef struct {
  const EspExport *export;
  EspLedger *ledger; /* NULL without a folder */
  EspSheets *sheets;
  EspExportFunc func;
  gpointer user_data;
  guint done;
  guint skipped;
} Collector;

static gboolean keep(Collector *collector, const EspItem *item, GError **error) {
  if (item->error != NULL || collector->ledger == NULL)
    return TRUE;
  const gboolean first = collector->done == collector->skipped;
  return (!first || esp_files_make_folder(collector->export->folder, error)) &&
         (item->resumed || item->key == NULL ||
          esp_ledger_append(collector->ledger, item->key, &item->record, error)) &&
         esp_sheets_append(collector->sheets, &item->record, error);
}

static void report(const Collector *collector, const EspItem *item, double seconds_left) {
  static const char *const none[] = {NULL};
  const EspExport *export = collector->export;
  const gboolean skipped = item->error != NULL;
  g_autofree float *numbers = g_new0(float, export->numbers->len);
  for (guint i = 0; !skipped && i < export->numbers->len; i++)
    numbers[i] = (float)g_ascii_strtod(item->record.numbers[i], NULL);
  const EspExportProgress progress = {
      .input = item->input,
      .done = collector->done,
      .total = export->count,
      .seconds_left = seconds_left,
      .error = item->error,
      .resumed = item->resumed,
      .device = item->device,
      .written = skipped ? none : (const char *const *)item->paths,
      .number_names = skipped ? none : (const char *const *)export->numbers->pdata,
      .numbers = numbers,
  };
  collector->func(&progress, collector->user_data);
}

static gboolean collect(Collector *collector, EspFlow *flow, GError **error) {
  for (;;) {
    g_auto(EspItem) item = {0};
    if (!esp_flow_next(flow, &item))
      return TRUE;
    if (!keep(collector, &item, error))
      return FALSE;
    collector->done++;
    collector->skipped += item.error != NULL;
    if (collector->func != NULL)
      report(collector, &item, esp_flow_get_seconds_left(flow));
  }
}

gboolean esp_export_run(const EspExport *export, const GPtrArray *devices, EspExportFunc func,
                        gpointer user_data, GCancellable *cancellable, GError **error) {
  g_autoptr(EspLedger) ledger = export->folder != NULL ? esp_ledger_new(export) : NULL;
  g_autoptr(EspSheets) sheets = esp_sheets_new(export);
  Collector collector = {export, ledger, sheets, func, user_data};
  EspFlow *flow = esp_flow_start(export, ledger, devices, cancellable);
  if (!collect(&collector, flow, error)) {
    esp_flow_finish(flow, NULL);
    return FALSE;
  }
  if (!esp_flow_finish(flow, error)) {
    /* The finished inputs' rows are worth having, but not in place of a whole file. */
    if (g_cancellable_is_cancelled(cancellable))
      esp_sheets_write(sheets, FALSE, NULL);
    return FALSE;
  }
  if (!esp_sheets_write(sheets, TRUE, error))
    return FALSE;
  if (collector.skipped > 0)
    g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT,
                g_dngettext(GETTEXT_PACKAGE, "%u file of %u was skipped",
                            "%u files of %u were skipped", collector.skipped),
                collector.skipped, export->count);
  return collector.skipped == 0;
}
