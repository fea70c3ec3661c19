#include <glib/gi18n.h>
#include <math.h>

#include "cli/faces.h"
#include "cli/progress.h"
#include "face/identify.h"
#include "image/files.h"

#define BATCH 256

static EspFaceArguments given;

static const GOptionEntry options[] = {
    ESP_CLI_TEXT_OPTION("threshold", given.threshold, N_("Use this threshold, not the model's"),
                        N_("DISTANCE")),
    ESP_CLI_FACE_FRAMING(given),
    G_OPTION_ENTRY_NULL,
};

typedef struct {
  char *path;
  GError *failure;
} Probe;

typedef struct {
  const EspFaceJob *job;
  const EspFaceModel *model;
  float threshold;
  EspJson *json; /* NULL for text */
} Inquiry;

static void clear_probe(gpointer data) {
  Probe *probe = data;
  g_free(probe->path);
  g_clear_error(&probe->failure);
}

/* An argument that means no image is a probe that has failed already. */
static GArray *list_probes(const char *const *arguments) {
  GArray *probes = g_array_new(FALSE, FALSE, sizeof(Probe));
  g_array_set_clear_func(probes, clear_probe);
  for (; *arguments != NULL; arguments++) {
    GError *failure = NULL;
    g_auto(GStrv) files = esp_files_expand((const char *[]){*arguments, NULL}, &failure);
    if (files == NULL)
      g_array_append_vals(probes, &(Probe){g_strdup(*arguments), failure}, 1);
    for (guint i = 0; files != NULL && files[i] != NULL; i++)
      g_array_append_vals(probes, &(Probe){g_strdup(files[i])}, 1);
  }
  return probes;
}

static const char *get_person(const EspAlbum *album, EspNeighbour neighbour) {
  return album->people->pdata[esp_album_face(album, neighbour.face)->person];
}

static void print_identity(const Inquiry *inquiry, const char *path, const EspIdentity *identity) {
  g_autofree char *name = g_filename_display_name(path);
  const char *person = get_person(inquiry->model->album, identity->nearest[0]);
  const double distance = identity->nearest[0].distance;
  const EspVerdict verdict = esp_face_judge(inquiry->model, identity, inquiry->threshold);
  esp_progress_end();
  if (verdict == ESP_VERDICT_KNOWN)
    g_print(_("%s: %s, at a distance of %.4g\n"), name, person, distance);
  else if (verdict == ESP_VERDICT_UNKNOWN)
    g_print(_("%s: unknown; the nearest is %s at %.4g, beyond the threshold of %.4g\n"), name,
            person, distance, inquiry->threshold);
  else
    g_print(_("%s: not a face, or one in harsh light, or one that needs --eyes or --box\n"), name);
}

/* `identity` is NULL for a probe that failed. */
static void add_identity(const Inquiry *inquiry, const Probe *probe, const EspIdentity *identity) {
  EspJson *json = inquiry->json;
  const EspAlbum *album = inquiry->model->album;
  const gboolean read = identity != NULL;
  const EspVerdict verdict =
      read ? esp_face_judge(inquiry->model, identity, inquiry->threshold) : ESP_VERDICT_UNKNOWN;
  const char *nearest = read ? get_person(album, identity->nearest[0]) : NULL;
  esp_json_begin_object(json, NULL);
  esp_json_add_path(json, "file", probe->path);
  esp_json_add_text(json, "person", verdict == ESP_VERDICT_KNOWN ? nearest : NULL);
  esp_json_add_text(json, "nearest", nearest);
  esp_json_add_number(json, "distance", read ? identity->nearest[0].distance : NAN);
  esp_json_add_number(json, "threshold", inquiry->threshold);
  esp_json_add_text(json, "verdict", read ? esp_verdict_name(verdict) : NULL);
  esp_json_add_number(json, "space_distance", read ? identity->space_distance : NAN);
  esp_json_add_text(json, "error", read ? NULL : probe->failure->message);
  esp_json_begin_list(json, "neighbours");
  for (guint i = 0; read && i < identity->count; i++) {
    esp_json_begin_object(json, NULL);
    esp_json_add_text(json, "person", get_person(album, identity->nearest[i]));
    esp_json_add_text(json, "file", esp_album_face(album, identity->nearest[i].face)->file);
    esp_json_add_number(json, "distance", identity->nearest[i].distance);
    esp_json_end(json);
  }
  esp_json_end(json);
  esp_json_end(json);
}

static gboolean identify_batch(const Inquiry *inquiry, GArray *probes, guint first,
                               GError **error) {
  const EspFaceJob *job = inquiry->job;
  const guint end = MIN(first + BATCH, probes->len);
  g_autoptr(GPtrArray) faces = g_ptr_array_new_with_free_func((GDestroyNotify)esp_image_unref);
  for (guint i = first; i < end; i++) {
    Probe *probe = &g_array_index(probes, Probe, i);
    if (!esp_loading_step(&job->loading, _("Identifying"), i, probes->len, error))
      return FALSE;
    EspImage *face = probe->failure == NULL
                         ? esp_album_load_face(inquiry->model->album, probe->path,
                                               &job->reading.framing, &probe->failure)
                         : NULL;
    if (face != NULL)
      g_ptr_array_add(faces, face);
    else
      esp_progress_say("%s", probe->failure->message);
  }
  EspIdentity identities[BATCH] = {0};
  if (faces->len > 0 &&
      !esp_face_identify(job->runner, inquiry->model, (EspImage *const *)faces->pdata, faces->len,
                         identities, job->loading.cancellable, error))
    return FALSE;
  const EspIdentity *next = identities;
  for (guint i = first; i < end; i++) {
    const Probe *probe = &g_array_index(probes, Probe, i);
    const EspIdentity *identity = probe->failure == NULL ? next++ : NULL;
    if (inquiry->json != NULL)
      add_identity(inquiry, probe, identity);
    else if (identity != NULL)
      print_identity(inquiry, probe->path, identity);
  }
  return TRUE;
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  g_auto(EspFaceJob) job = {0};
  g_autoptr(EspFaceModel) model = esp_face_job_init(&job, &given, error)
                                      ? esp_face_model_load(invocation->arguments[0], error)
                                      : NULL;
  job.runner = model != NULL ? esp_cli_open_runner(invocation, error) : NULL;
  if (job.runner == NULL)
    return FALSE;
  g_autoptr(GArray) probes = list_probes(invocation->arguments + 1);
  g_autoptr(EspJson) json = invocation->json ? esp_json_new() : NULL;
  const Inquiry inquiry = {&job, model, job.threshold >= 0 ? job.threshold : model->threshold,
                           json};
  if (json != NULL)
    esp_json_begin_list(json, NULL);
  for (guint first = 0; first < probes->len; first += BATCH)
    if (!identify_batch(&inquiry, probes, first, error))
      return FALSE;
  esp_progress_end();
  if (json != NULL)
    esp_json_print(json);
  guint failures = 0;
  for (guint i = 0; i < probes->len; i++)
    failures += g_array_index(probes, Probe, i).failure != NULL;
  return esp_cli_check_unreadable(failures, error);
}

const EspCommand esp_command_face_identify = {
    .name = "face identify",
    .usage = N_("MODEL IMAGE…"),
    .summary = N_("Say whom each photo shows"),
    .details =
        N_("The answer is a person, “unknown” or “not a face”. A folder stands for its images.\n"
           "Frame the photos as the enrolled ones were, with --eyes, --box or “face frame”.\n"
           "A file that cannot be read is named and skipped, and the status is then 1.\n\n"
           "Example:\n"
           "  espalier-cli face identify people.faces visitor.jpg --eyes 212,180,290,176\n"),
    .fewest_arguments = 2,
    .most_arguments = G_MAXUINT,
    .options = options,
    .run = run,
};
