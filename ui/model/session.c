#include "model/session.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include "image/files.h"
#include "image/replace.h"
#include "ops/catalog.h"

#define SUFFIX ".session"
#define WORK "Work"
#define SEARCH "Search"

struct EspSlot {
  char *path;
  char *lock_path; /* another file, since writing replaces the first */
  int lock;
};

void esp_session_free(EspSession *session) {
  g_clear_pointer(&session->project, esp_project_free);
  g_clear_pointer(&session->resume, esp_resume_free);
  g_free(session->path);
  g_free(session);
}

static char *get_folder(void) {
  return g_build_filename(g_get_user_state_dir(), "espalier", "recovery", NULL);
}

static EspSlot *lock_slot(const char *name, GError **error) {
  g_autofree char *folder = get_folder();
  g_autofree char *lock_path = g_strconcat(folder, G_DIR_SEPARATOR_S, name, ".lock", NULL);
  const int lock = g_open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) != 0) {
    const int code = errno;
    g_set_error_literal(error, G_FILE_ERROR, g_file_error_from_errno(code), g_strerror(code));
    esp_files_prefix_write_error(error, lock_path);
    if (lock >= 0)
      g_close(lock, NULL);
    return NULL;
  }
  EspSlot *slot = g_new(EspSlot, 1);
  *slot = (EspSlot){g_build_filename(folder, name, NULL), g_steal_pointer(&lock_path), lock};
  return slot;
}

EspSlot *esp_slot_new(GError **error) {
  g_autofree char *folder = get_folder();
  g_autofree char *id = g_uuid_string_random();
  g_autofree char *name = g_strconcat(id, SUFFIX, NULL);
  return esp_files_make_folder(folder, error) ? lock_slot(name, error) : NULL;
}

void esp_slot_free(EspSlot *slot) {
  if (!g_file_test(slot->path, G_FILE_TEST_EXISTS))
    g_unlink(slot->lock_path);
  g_close(slot->lock, NULL);
  g_free(slot->path);
  g_free(slot->lock_path);
  g_free(slot);
}

static void put_pipeline(GKeyFile *file, const char *group, const EspProject *project) {
  g_autofree char *folder = get_folder();
  g_autofree char *text = esp_project_to_text(project, folder);
  g_key_file_set_string(file, group, "Pipeline", text);
}

static EspProject *get_pipeline(GKeyFile *file, const char *group) {
  g_autofree char *folder = get_folder();
  g_autofree char *text = g_key_file_get_string(file, group, "Pipeline", NULL);
  return text != NULL ? esp_project_from_text(text, -1, folder, esp_operators(), NULL) : NULL;
}

static void put_search(GKeyFile *file, const EspResume *resume) {
  g_key_file_set_string(file, SEARCH, "Preset", esp_preset_name(resume->preset));
  g_key_file_set_boolean(file, SEARCH, "FromCanvas", resume->from_canvas);
  g_key_file_set_boolean(file, SEARCH, "Objects", resume->objects);
  g_key_file_set_uint64(file, SEARCH, "Seed", resume->seed);
  g_key_file_set_uint64(file, SEARCH, "Stages", resume->stages);
  g_key_file_set_uint64(file, SEARCH, "StagesDone", resume->stages_done);
  g_key_file_set_uint64(file, SEARCH, "Generations", resume->generations);
  g_key_file_set_uint64(file, SEARCH, "MaxOperators", resume->max_operators);
  g_key_file_set_string(file, SEARCH, "Objective", esp_objective_name(resume->objective.kind));
  g_key_file_set_double(file, SEARCH, "MissWeight", resume->objective.miss_weight);
  g_key_file_set_double(file, SEARCH, "Seconds", resume->seconds);
  for (guint i = 0; resume->favours != NULL && i < resume->favours->len; i++) {
    const EspFavour favour = g_array_index(resume->favours, EspFavour, i);
    if (favour.level != ESP_FAVOUR_NORMAL)
      g_key_file_set_boolean(file, "Favoured", favour.op->id, favour.level == ESP_FAVOUR_FAVOURED);
  }
  if (resume->graph != NULL)
    put_pipeline(file, SEARCH, &(EspProject){.graph = resume->graph});
}

static EspResume *get_search(GKeyFile *file) {
  g_autofree char *preset = g_key_file_get_string(file, SEARCH, "Preset", NULL);
  if (preset == NULL)
    return NULL;
  EspResume *resume = g_new0(EspResume, 1);
  for (EspPreset other = ESP_PRESET_STAGED; other <= ESP_PRESET_TUNE; other++)
    if (g_str_equal(preset, esp_preset_name(other)))
      resume->preset = other;
  resume->from_canvas = g_key_file_get_boolean(file, SEARCH, "FromCanvas", NULL);
  resume->objects = g_key_file_get_boolean(file, SEARCH, "Objects", NULL);
  resume->seed = g_key_file_get_uint64(file, SEARCH, "Seed", NULL);
  resume->stages = (guint)g_key_file_get_uint64(file, SEARCH, "Stages", NULL);
  resume->stages_done = (guint)g_key_file_get_uint64(file, SEARCH, "StagesDone", NULL);
  resume->generations = (guint)g_key_file_get_uint64(file, SEARCH, "Generations", NULL);
  resume->max_operators = (guint)g_key_file_get_uint64(file, SEARCH, "MaxOperators", NULL);
  g_autofree char *objective = g_key_file_get_string(file, SEARCH, "Objective", NULL);
  esp_objective_parse(objective, &resume->objective.kind);
  resume->objective.miss_weight = (float)g_key_file_get_double(file, SEARCH, "MissWeight", NULL);
  resume->seconds = g_key_file_get_double(file, SEARCH, "Seconds", NULL);
  resume->favours = esp_favour_collect(NULL);
  for (EspCatalog op = esp_operators(); *op != NULL; op++) {
    const gboolean favoured = g_key_file_get_boolean(file, "Favoured", (*op)->id, NULL);
    if (g_key_file_has_key(file, "Favoured", (*op)->id, NULL))
      esp_favour_set(resume->favours,
                     (EspFavour){*op, favoured ? ESP_FAVOUR_FAVOURED : ESP_FAVOUR_BANNED});
  }
  g_autoptr(EspProject) best = get_pipeline(file, SEARCH);
  resume->graph = best != NULL ? g_steal_pointer(&best->graph) : NULL;
  return resume;
}

gboolean esp_slot_write(const EspSlot *slot, const EspSession *session, GError **error) {
  if (session == NULL) {
    esp_remove_file(slot->path);
    return TRUE;
  }
  g_autoptr(GKeyFile) file = g_key_file_new();
  g_key_file_set_int64(file, WORK, "Time", session->time);
  g_autofree char *uri =
      session->path != NULL ? g_filename_to_uri(session->path, NULL, NULL) : NULL;
  if (uri != NULL)
    g_key_file_set_string(file, WORK, "File", uri);
  put_pipeline(file, WORK, session->project);
  if (session->resume != NULL)
    put_search(file, session->resume);
  gsize length = 0;
  g_autofree char *text = g_key_file_to_data(file, &length, NULL);
  return esp_files_write(slot->path, text, length, error);
}

static EspSession *read_session(const EspSlot *slot) {
  g_autoptr(GKeyFile) file = g_key_file_new();
  g_autoptr(EspSession) session = g_new0(EspSession, 1);
  if (g_key_file_load_from_file(file, slot->path, G_KEY_FILE_NONE, NULL))
    session->project = get_pipeline(file, WORK);
  if (session->project == NULL)
    return NULL;
  g_autofree char *uri = g_key_file_get_string(file, WORK, "File", NULL);
  session->path = uri != NULL ? g_filename_from_uri(uri, NULL, NULL) : NULL;
  session->time = g_key_file_get_int64(file, WORK, "Time", NULL);
  session->resume = get_search(file);
  return g_steal_pointer(&session);
}

EspSlot *esp_slot_claim(EspSession **session) {
  g_autofree char *folder = get_folder();
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  EspSlot *latest = NULL;
  const char *name = NULL;
  *session = NULL;
  while (dir != NULL && (name = g_dir_read_name(dir)) != NULL) {
    g_autoptr(EspSlot) slot = g_str_has_suffix(name, SUFFIX) ? lock_slot(name, NULL) : NULL;
    g_autoptr(EspSession) found = slot != NULL ? read_session(slot) : NULL;
    if (found == NULL || (*session != NULL && found->time <= (*session)->time))
      continue;
    g_clear_pointer(session, esp_session_free);
    g_clear_pointer(&latest, esp_slot_free);
    *session = g_steal_pointer(&found);
    latest = g_steal_pointer(&slot);
  }
  return latest;
}
