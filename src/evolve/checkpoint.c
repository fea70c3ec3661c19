#include "evolve/checkpoint.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "graph/project.h"
#include "image/files.h"
#include "ops/catalog.h"

#define MAIN "espalier-checkpoint"
#define SETTINGS "settings"
#define MOST_STAGES 100000

EspCheckpoint *esp_checkpoint_new(const EspGraph *start) {
  EspCheckpoint *checkpoint = g_new0(EspCheckpoint, 1);
  checkpoint->settings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  checkpoint->start = start != NULL ? esp_graph_copy(start) : NULL;
  checkpoint->journal = esp_journal_new();
  checkpoint->revision = ESP_JOURNAL_REVISION;
  return checkpoint;
}

void esp_checkpoint_free(EspCheckpoint *checkpoint) {
  g_hash_table_unref(checkpoint->settings);
  g_free(checkpoint->data);
  g_clear_pointer(&checkpoint->start, esp_graph_free);
  g_clear_pointer(&checkpoint->journal, esp_journal_free);
  g_clear_pointer(&checkpoint->best, esp_graph_free);
  g_free(checkpoint);
}

static void write_graph(GKeyFile *file, const char *key, EspGraph *graph) {
  g_autofree char *text = graph != NULL ? esp_project_to_text(&(EspProject){graph}, ".") : NULL;
  if (text != NULL)
    g_key_file_set_string(file, MAIN, key, text);
}

gboolean esp_checkpoint_save(const EspCheckpoint *checkpoint, const char *path, GError **error) {
  g_autoptr(GKeyFile) file = g_key_file_new();
  g_autofree char *journal = esp_journal_to_text(checkpoint->journal);
  g_key_file_set_uint64(file, MAIN, "version", ESP_CHECKPOINT_VERSION);
  g_key_file_set_uint64(file, MAIN, "revision", checkpoint->revision);
  g_key_file_set_uint64(file, MAIN, "stages", checkpoint->stages);
  g_key_file_set_uint64(file, MAIN, "stages-done", checkpoint->stages_done);
  g_key_file_set_string(file, MAIN, "data", checkpoint->data);
  write_graph(file, "start", checkpoint->start);
  write_graph(file, "best", checkpoint->best);
  g_key_file_set_value(file, MAIN, "journal", journal);
  GHashTableIter iter;
  g_hash_table_iter_init(&iter, checkpoint->settings);
  for (gpointer name = NULL, value = NULL; g_hash_table_iter_next(&iter, &name, &value);)
    g_key_file_set_string(file, SETTINGS, name, value);
  gsize length = 0;
  g_autofree char *text = g_key_file_to_data(file, &length, NULL);
  return esp_files_write(path, text, length, error);
}

static gboolean read_count(GKeyFile *file, const char *key, guint most, guint *count) {
  g_autofree char *text = g_key_file_get_value(file, MAIN, key, NULL);
  guint64 number = 0;
  const gboolean valid =
      text != NULL && g_ascii_string_to_unsigned(text, 10, 0, most, &number, NULL);
  *count = (guint)number;
  return valid;
}

/* NULL for a wrong escape. GLib 2.74 lets one pass, and warns on the terminal about a second. */
static char *read_string(GKeyFile *file, const char *group, const char *key) {
  g_autofree char *raw = g_key_file_get_value(file, group, key, NULL);
  for (const char *at = raw; at != NULL && (at = strchr(at, '\\')) != NULL; at += 2)
    if (at[1] == '\0' || strchr("snrt\\", at[1]) == NULL)
      return NULL;
  return g_key_file_get_string(file, group, key, NULL);
}

static gboolean read_graph(GKeyFile *file, const char *key, EspGraph **graph) {
  if (!g_key_file_has_key(file, MAIN, key, NULL))
    return TRUE;
  g_autofree char *text = read_string(file, MAIN, key);
  g_autoptr(EspProject) project =
      text != NULL ? esp_project_from_text(text, -1, ".", esp_operators(), NULL) : NULL;
  *graph = project != NULL ? esp_graph_copy(project->graph) : NULL;
  return *graph != NULL;
}

static gboolean read_members(GKeyFile *file, EspCheckpoint *checkpoint) {
  g_auto(GStrv) names = g_key_file_get_keys(file, SETTINGS, NULL, NULL);
  for (GStrv name = names; name != NULL && *name != NULL; name++) {
    char *value = read_string(file, SETTINGS, *name);
    if (value == NULL)
      return FALSE;
    g_hash_table_insert(checkpoint->settings, g_strdup(*name), value);
  }
  g_autofree char *journal = g_key_file_get_value(file, MAIN, "journal", NULL);
  esp_journal_free(checkpoint->journal);
  checkpoint->journal = journal != NULL ? esp_journal_from_text(journal) : NULL;
  checkpoint->data = read_string(file, MAIN, "data");
  return checkpoint->journal != NULL && checkpoint->data != NULL &&
         read_count(file, "revision", G_MAXUINT, &checkpoint->revision) &&
         read_count(file, "stages", MOST_STAGES, &checkpoint->stages) &&
         read_count(file, "stages-done", checkpoint->stages, &checkpoint->stages_done) &&
         read_graph(file, "start", &checkpoint->start) &&
         read_graph(file, "best", &checkpoint->best);
}

EspCheckpoint *esp_checkpoint_from_text(const char *text, gsize length, GError **error) {
  g_autoptr(GKeyFile) file = g_key_file_new();
  g_autoptr(EspCheckpoint) checkpoint = esp_checkpoint_new(NULL);
  guint version = 0;
  const gboolean known = g_utf8_validate_len(text, length, NULL) &&
                         g_key_file_load_from_data(file, text, length, G_KEY_FILE_NONE, NULL) &&
                         read_count(file, "version", G_MAXUINT, &version);
  if (version > ESP_CHECKPOINT_VERSION) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT,
                _("This checkpoint has format version %u, and this Espalier reads up to %u; use a "
                  "newer Espalier"),
                version, ESP_CHECKPOINT_VERSION);
    return NULL;
  }
  if (known && read_members(file, checkpoint))
    return g_steal_pointer(&checkpoint);
  g_set_error_literal(error, ESP_ERROR, ESP_ERROR_FORMAT,
                      _("This is not a checkpoint, or it is damaged; start the search anew"));
  return NULL;
}

EspCheckpoint *esp_checkpoint_load(const char *path, GError **error) {
  g_autofree char *text = NULL;
  gsize length = 0;
  if (!g_file_get_contents(path, &text, &length, error))
    return NULL;
  EspCheckpoint *checkpoint = esp_checkpoint_from_text(text, length, error);
  g_autofree char *name = g_filename_display_name(path);
  if (checkpoint == NULL)
    g_prefix_error(error, "%s: ", name);
  return checkpoint;
}

static void digest_image(GChecksum *checksum, const EspImage *image) {
  const guint32 sizes[] = {image->width, image->height, image->channels};
  g_checksum_update(checksum, (const guchar *)sizes, sizeof sizes);
  g_checksum_update(checksum, (const guchar *)image->pixels,
                    (gssize)(esp_image_area(image) * image->channels * sizeof(float)));
}

gboolean esp_checkpoint_bind(EspCheckpoint *checkpoint, const EspDataset *dataset, GError **error) {
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
  for (guint i = 0; i < dataset->examples->len; i++) {
    const EspExample *example = dataset->examples->pdata[i];
    digest_image(checksum, example->image);
    digest_image(checksum, example->objects != NULL ? example->objects : example->mask);
  }
  if (checkpoint->data == NULL)
    checkpoint->data = g_strdup(g_checksum_get_string(checksum));
  if (g_str_equal(checkpoint->data, g_checksum_get_string(checksum)))
    return TRUE;
  g_set_error_literal(error, ESP_ERROR, ESP_ERROR_DATA,
                      _("The images or masks are not those of the search that was stopped; give "
                        "the same ones, or start the search anew"));
  return FALSE;
}

gboolean esp_checkpoint_apply(EspCheckpoint *checkpoint, EspEvolveOptions *options) {
  const gboolean exact = checkpoint->revision == ESP_JOURNAL_REVISION;
  if (!exact) {
    esp_journal_free(checkpoint->journal);
    checkpoint->journal = esp_journal_new();
  }
  options->journal = checkpoint->journal;
  options->start = checkpoint->start;
  if (exact || checkpoint->best == NULL || options->preset == ESP_PRESET_CLASSIC ||
      (checkpoint->stages_done == 0 && checkpoint->start == NULL)) {
    checkpoint->revision = ESP_JOURNAL_REVISION;
    return exact;
  }
  /* The old revision stays, so that a further stop goes on from its best pipeline too. */
  g_clear_pointer(&checkpoint->start, esp_graph_free);
  checkpoint->start = esp_graph_copy(checkpoint->best);
  options->start = checkpoint->start;
  options->stages = checkpoint->stages;
  options->stages_done = checkpoint->stages_done;
  return FALSE;
}

void esp_checkpoint_advance(EspCheckpoint *checkpoint, const EspEvolveState *state) {
  if (state->best == NULL || esp_journal_is_ahead(checkpoint->journal))
    return;
  g_clear_pointer(&checkpoint->best, esp_graph_free);
  checkpoint->best = esp_graph_copy(state->best);
  checkpoint->stages = state->stages;
  checkpoint->stages_done = MAX(state->stage, 1) - 1;
}
