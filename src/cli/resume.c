#include "cli/resume.h"

#include <glib/gi18n.h>

#include "cli/command.h"
#include "cli/outputs.h"
#include "cli/progress.h"
#include "graph/project.h"
#include "image/replace.h"
#include "ops/catalog.h"

#define SHORTEST_INTERVAL 2.0 /* seconds between two saves */
#define SAVING_SHARE 0.01     /* of the time, at most */
#define FLAG_VALUE "true"

struct EspResumer {
  char *path;
  char *name; /* to show */
  EspCheckpoint *checkpoint;
  gboolean loaded;
  gboolean has_failed;
  GTimer *since_saved;
  double interval;
};

void esp_resumer_free(EspResumer *resumer) {
  g_free(resumer->path);
  g_free(resumer->name);
  g_clear_pointer(&resumer->checkpoint, esp_checkpoint_free);
  g_timer_destroy(resumer->since_saved);
  g_free(resumer);
}

/* NULL if the option is not given, or is not of a kind that is kept. */
static const char *get_setting(const GOptionEntry *entry) {
  if (entry->arg == G_OPTION_ARG_NONE && !g_str_equal(entry->long_name, "resume"))
    return *(const gboolean *)entry->arg_data ? FLAG_VALUE : NULL;
  return entry->arg == G_OPTION_ARG_STRING ? *(char *const *)entry->arg_data : NULL;
}

static gboolean restore_setting(const GOptionEntry *entry, const char *kept, GError **error) {
  const char *given = get_setting(entry);
  if (given != NULL && kept == NULL)
    return esp_cli_wrong_call(error,
                              _("The search that was stopped had no --%s; leave that out to go "
                                "on, or --resume to start anew"),
                              entry->long_name);
  if (given != NULL && !g_str_equal(given, kept))
    return esp_cli_wrong_call(error,
                              _("The search that was stopped had --%s %s; keep that to go on, or "
                                "leave out --resume to start anew"),
                              entry->long_name, kept);
  if (given == NULL && kept != NULL && entry->arg == G_OPTION_ARG_NONE)
    *(gboolean *)entry->arg_data = TRUE;
  else if (given == NULL && kept != NULL && entry->arg == G_OPTION_ARG_STRING)
    *(char **)entry->arg_data = g_strdup(kept);
  return TRUE;
}

EspResumer *esp_resumer_new(const char *output, gboolean resume, const GOptionEntry *entries,
                            GError **error) {
  g_autoptr(EspResumer) resumer = g_new0(EspResumer, 1);
  resumer->path = g_strconcat(output, ".checkpoint", NULL);
  resumer->name = g_filename_display_name(resumer->path);
  resumer->since_saved = g_timer_new();
  resumer->interval = SHORTEST_INTERVAL;
  const gboolean exists = g_file_test(resumer->path, G_FILE_TEST_EXISTS);
  resumer->loaded = resume && exists;
  resumer->checkpoint =
      resumer->loaded ? esp_checkpoint_load(resumer->path, error) : esp_checkpoint_new(NULL);
  if (resumer->checkpoint == NULL)
    return NULL;
  GHashTable *settings = resumer->checkpoint->settings;
  for (const GOptionEntry *entry = entries; entry->long_name != NULL; entry++) {
    if (!resumer->loaded && get_setting(entry) != NULL)
      g_hash_table_insert(settings, g_strdup(entry->long_name), g_strdup(get_setting(entry)));
    if (!restore_setting(entry, g_hash_table_lookup(settings, entry->long_name), error))
      return NULL;
  }
  if (resume != exists)
    esp_progress_say(resume ? _("There is no “%s”, so the search starts from the beginning.")
                            : _("Starting anew; --resume would have gone on from “%s”."),
                     resumer->name);
  return g_steal_pointer(&resumer);
}

gboolean esp_resumer_goes_on(const EspResumer *resumer) {
  return resumer->loaded;
}

/* The checkpoint stands in for a file that is gone, or that the search itself has replaced. */
static gboolean is_other_start(EspGraph *start, const char *from, const char *output) {
  g_autoptr(EspProject) project = esp_project_load(from, esp_operators(), NULL);
  if (project == NULL || esp_cli_is_same_file(from, output))
    return FALSE;
  g_autofree char *given = esp_project_to_text(&(EspProject){project->graph}, ".");
  g_autofree char *kept = esp_project_to_text(&(EspProject){start}, ".");
  return !g_str_equal(given, kept);
}

gboolean esp_resumer_check_start(const EspResumer *resumer, const char *from, const char *output,
                                 GError **error) {
  const EspCheckpoint *checkpoint = resumer->checkpoint;
  /* After a change of version, the start is the best pipeline so far. */
  if (!resumer->loaded || from == NULL || checkpoint->revision != ESP_JOURNAL_REVISION ||
      (checkpoint->start != NULL && !is_other_start(checkpoint->start, from, output)))
    return TRUE;
  return esp_cli_wrong_call(error, _("The search that was stopped did not start from this "
                                     "pipeline; leave out --from to go on, or --resume to start "
                                     "anew"));
}

gboolean esp_resumer_begin(EspResumer *resumer, const EspDataset *dataset,
                           EspEvolveOptions *options, GError **error) {
  EspCheckpoint *checkpoint = resumer->checkpoint;
  if (!resumer->loaded && options->start != NULL)
    checkpoint->start = esp_graph_copy(options->start);
  if (!esp_checkpoint_bind(checkpoint, dataset, error)) {
    g_prefix_error(error, "%s: ", resumer->name);
    return FALSE;
  }
  if (!esp_checkpoint_apply(checkpoint, options))
    esp_progress_say(_("“%s” is from another version of Espalier, so the result will differ from "
                       "that of an unbroken search."),
                     resumer->name);
  if (resumer->loaded)
    esp_progress_say(_("Going on from “%s”."), resumer->name);
  g_timer_start(resumer->since_saved);
  return TRUE;
}

static gboolean save(EspResumer *resumer, const EspEvolveState *state) {
  g_autoptr(GError) error = NULL;
  if (state != NULL)
    esp_checkpoint_advance(resumer->checkpoint, state);
  const gboolean saved = esp_checkpoint_save(resumer->checkpoint, resumer->path, &error);
  if (!saved && !resumer->has_failed)
    esp_progress_say("%s", error->message);
  resumer->has_failed = !saved;
  return saved;
}

void esp_resumer_note(EspResumer *resumer, const EspEvolveState *state) {
  if (g_timer_elapsed(resumer->since_saved, NULL) < resumer->interval ||
      esp_journal_is_ahead(resumer->checkpoint->journal))
    return;
  g_timer_start(resumer->since_saved);
  save(resumer, state);
  resumer->interval =
      MAX(g_timer_elapsed(resumer->since_saved, NULL) / SAVING_SHARE, SHORTEST_INTERVAL);
}

void esp_resumer_suspend(EspResumer *resumer, const EspEvolveState *state) {
  if (save(resumer, state))
    esp_progress_say(_("To go on, run the same command with --resume."));
}

void esp_resumer_finish(EspResumer *resumer) {
  esp_remove_file(resumer->path);
}
