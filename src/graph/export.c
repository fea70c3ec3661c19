#include "graph/export.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "image/files.h"
#include "image/io.h"
#include "text.h"

#define NUMBERS "numbers" /* the name of the file that the number outputs share */

/* Where a graph's outputs go. The graph keeps the names. */
typedef struct {
  const char *folder;
  GPtrArray *images; /* the names of the outputs that are images */
  GPtrArray *numbers;
  GPtrArray *tables;
} Destination;

static void clear_destination(Destination *destination) {
  g_ptr_array_unref(destination->images);
  g_ptr_array_unref(destination->numbers);
  g_ptr_array_unref(destination->tables);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Destination, clear_destination)

static Destination find_destination(const EspGraph *graph, const char *folder) {
  const Destination destination = {folder, g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(graph);
  for (guint i = 0; i < outputs->len; i++) {
    const EspNode *output = outputs->pdata[i];
    const EspOutlet source = output->sources[0];
    const EspPortType type = source.node != NULL ? esp_outlet_type(source) : ESP_PORT_IMAGE;
    GPtrArray *names = type == ESP_PORT_TABLE ? destination.tables : destination.images;
    g_ptr_array_add(type == ESP_PORT_NUMBER ? destination.numbers : names,
                    (gpointer)esp_output_name(output));
  }
  return destination;
}

static char *get_image_path(const Destination *destination, const char *input, const char *output) {
  g_autofree char *stem = esp_files_stem(input);
  const gboolean several = destination->images->len > 1;
  g_autofree char *name = several ? g_strconcat(stem, G_DIR_SEPARATOR_S, output, ".png", NULL)
                                  : g_strconcat(stem, ".png", NULL);
  return g_build_filename(destination->folder, name, NULL);
}

static char *get_table_path(const Destination *destination, const char *name) {
  g_autofree char *file = g_strconcat(name, ".csv", NULL);
  return g_build_filename(destination->folder, file, NULL);
}

GStrv esp_export_list_paths(const EspGraph *graph, const char *const *inputs, const char *folder) {
  g_auto(Destination) destination = find_destination(graph, folder);
  GPtrArray *paths = g_ptr_array_new();
  for (guint i = 0; inputs[i] != NULL; i++)
    for (guint k = 0; k < destination.images->len; k++)
      g_ptr_array_add(paths, get_image_path(&destination, inputs[i], destination.images->pdata[k]));
  for (guint k = 0; k < destination.tables->len; k++)
    g_ptr_array_add(paths, get_table_path(&destination, destination.tables->pdata[k]));
  if (destination.numbers->len > 0)
    g_ptr_array_add(paths, get_table_path(&destination, NUMBERS));
  g_ptr_array_add(paths, NULL);
  return (GStrv)g_ptr_array_free(paths, FALSE);
}

static gboolean check_table_names(const Destination *destination, GError **error) {
  if (destination->numbers->len == 0 ||
      !g_ptr_array_find_with_equal_func(destination->tables, NUMBERS, g_str_equal, NULL))
    return TRUE;
  g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH,
              _("The table “%s” and the pipeline's numbers would go to the same file; give that "
                "output another name"),
              NUMBERS);
  return FALSE;
}

static gboolean check_stems(const char *const *inputs, GError **error) {
  g_autoptr(GHashTable) stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (; *inputs != NULL; inputs++) {
    g_autofree char *stem = esp_files_stem(*inputs);
    const char *earlier = g_hash_table_lookup(stems, stem);
    if (earlier != NULL) {
      g_autofree char *first = g_filename_display_name(earlier);
      g_autofree char *second = g_filename_display_name(*inputs);
      g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
                  _("The results of “%s” and “%s” would have the same name; rename one, or export "
                    "them to different folders"),
                  first, second);
      return FALSE;
    }
    g_hash_table_insert(stems, g_steal_pointer(&stem), (gpointer)*inputs);
  }
  return TRUE;
}

/* `inputs` holds the identities of the input files. */
static gboolean check_path(const char *path, GHashTable *inputs, GError **error) {
  g_autofree char *identity = esp_files_identity(path);
  if (identity == NULL) {
    g_autofree char *folder = g_path_get_dirname(path);
    return esp_files_check_folder(folder, error);
  }
  if (!g_hash_table_contains(inputs, identity))
    return esp_files_check_writable(path, error);
  g_autofree char *name = g_filename_display_name(path);
  g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
              _("A result would replace the input “%s”; choose another folder"), name);
  return FALSE;
}

static gboolean check_paths(const char *const *paths, const char *const *inputs, GError **error) {
  g_autoptr(GHashTable) identities = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; inputs[i] != NULL; i++) {
    char *identity = esp_files_identity(inputs[i]);
    if (identity == NULL) {
      g_autofree char *name = g_filename_display_name(inputs[i]);
      g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, _("There is no file “%s”"), name);
      return FALSE;
    }
    g_hash_table_add(identities, identity);
  }
  for (; *paths != NULL; paths++)
    if (!check_path(*paths, identities, error))
      return FALSE;
  return TRUE;
}

gboolean esp_export_check(const EspGraph *graph, const char *const *inputs, const char *folder,
                          GError **error) {
  if (!esp_graph_check(graph, error) || !esp_files_check_folder(folder, error))
    return FALSE;
  g_auto(Destination) destination = find_destination(graph, folder);
  g_auto(GStrv) paths = esp_export_list_paths(graph, inputs, folder);
  return check_table_names(&destination, error) &&
         check_paths((const char *const *)paths, inputs, error) &&
         (destination.images->len == 0 || check_stems(inputs, error));
}

static void free_text(gpointer text) {
  g_string_free(text, TRUE);
}

/* `sheets` maps the name of each CSV file to its text so far. */
static GString *get_sheet(GHashTable *sheets, const char *name) {
  if (!g_hash_table_contains(sheets, name))
    g_hash_table_insert(sheets, g_strdup(name), g_string_new(NULL));
  return g_hash_table_lookup(sheets, name);
}

static void append_numbers(const Destination *destination, GString *sheet, const char *file,
                           const GPtrArray *results) {
  if (sheet->len == 0) {
    g_string_append(sheet, "file");
    for (guint i = 0; i < destination->numbers->len; i++)
      esp_csv_append_text(g_string_append_c(sheet, ','), destination->numbers->pdata[i]);
    g_string_append_c(sheet, '\n');
  }
  esp_csv_append_text(sheet, file);
  for (guint i = 0; i < results->len; i++) {
    const EspResult *result = results->pdata[i];
    if (result->type == ESP_PORT_NUMBER) {
      g_autofree char *number = esp_text_from_float(result->number);
      g_string_append_printf(sheet, ",%s", number);
    }
  }
  g_string_append_c(sheet, '\n');
}

static void append_rows(const Destination *destination, GHashTable *sheets, const char *input,
                        const GPtrArray *results) {
  g_autofree char *file = g_filename_display_basename(input);
  if (destination->numbers->len > 0)
    append_numbers(destination, get_sheet(sheets, NUMBERS), file, results);
  for (guint i = 0; i < results->len; i++) {
    const EspResult *result = results->pdata[i];
    if (result->table != NULL)
      esp_table_append_csv(result->table, file, get_sheet(sheets, result->name));
  }
}

static gboolean write_sheets(const Destination *destination, GHashTable *sheets, GError **error) {
  GHashTableIter iter;
  g_hash_table_iter_init(&iter, sheets);
  for (gpointer name = NULL, text = NULL; g_hash_table_iter_next(&iter, &name, &text);) {
    const GString *sheet = text;
    g_autofree char *path = get_table_path(destination, name);
    if (!esp_files_make_folder(destination->folder, error) ||
        !esp_files_write(path, sheet->str, sheet->len, error))
      return FALSE;
  }
  return TRUE;
}

/* A folder is made only when there is something to put into it. */
static gboolean write_images(const Destination *destination, const char *input,
                             const GPtrArray *results, GPtrArray *written, GError **error) {
  for (guint i = 0; i < results->len; i++) {
    const EspResult *result = results->pdata[i];
    if (result->image == NULL)
      continue;
    g_autofree char *path = get_image_path(destination, input, result->name);
    g_autofree char *folder = g_path_get_dirname(path);
    if (!esp_files_make_folder(folder, error) || !esp_image_save(result->image, path, error))
      return FALSE;
    g_ptr_array_add(written, g_steal_pointer(&path));
  }
  return TRUE;
}

static GPtrArray *process(EspRunner *runner, const EspGraph *graph, const char *input,
                          GCancellable *cancellable, GError **error) {
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return NULL;
  g_autoptr(EspImage) image = esp_image_load(input, error);
  if (image == NULL)
    return NULL;
  GPtrArray *results = esp_evaluate_graph(runner, graph, image, cancellable, error);
  /* No later input can use what was computed for this one. */
  esp_runner_forget(runner, TRUE);
  if (results == NULL) {
    g_autofree char *name = g_filename_display_name(input);
    g_prefix_error(error, _("Cannot process “%s”: "), name);
  }
  return results;
}

/* Whether the inputs after one that failed in this way would fail too. */
static gboolean ends_the_export(const GError *error) {
  return g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED) ||
         g_error_matches(error, ESP_ERROR, ESP_ERROR_DEVICE);
}

/* The first input also pays for building kernels, so it counts only until there is a second. */
static double estimate_seconds_left(double first, double elapsed, guint done, guint total) {
  return (done == 1 ? first : (elapsed - first) / (done - 1)) * (total - done);
}

gboolean esp_export(EspRunner *runner, const EspGraph *graph, const char *const *inputs,
                    const char *folder, EspExportFunc func, gpointer user_data,
                    GCancellable *cancellable, GError **error) {
  if (!esp_export_check(graph, inputs, folder, error))
    return FALSE;
  g_auto(Destination) destination = find_destination(graph, folder);
  g_autoptr(GHashTable) sheets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_text);
  g_autoptr(GTimer) timer = g_timer_new();
  const guint total = g_strv_length((GStrv)inputs);
  double first_seconds = 0.0;
  guint skipped = 0;
  for (guint i = 0; i < total; i++) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(GPtrArray) written = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) results = process(runner, graph, inputs[i], cancellable, &failure);
    if (results != NULL ? !write_images(&destination, inputs[i], results, written, &failure)
                        : ends_the_export(failure)) {
      /* The finished inputs keep their rows if they can; the first failure is the one to tell. */
      write_sheets(&destination, sheets, NULL);
      g_propagate_error(error, g_steal_pointer(&failure));
      return FALSE;
    }
    if (results != NULL)
      append_rows(&destination, sheets, inputs[i], results);
    skipped += results == NULL;

    const double elapsed = g_timer_elapsed(timer, NULL);
    first_seconds = i == 0 ? elapsed : first_seconds;
    const double left = estimate_seconds_left(first_seconds, elapsed, i + 1, total);
    if (func != NULL)
      func(&(EspExportProgress){inputs[i], i + 1, total, left, results, written, failure},
           user_data);
  }
  if (!write_sheets(&destination, sheets, error))
    return FALSE;
  if (skipped > 0)
    g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT,
                g_dngettext(GETTEXT_PACKAGE, "%u file of %u was skipped",
                            "%u files of %u were skipped", skipped),
                skipped, total);
  return skipped == 0;
}
