#include "face/enrolment.h"

#include <glib/gi18n.h>

#include "errors.h"
#include "image/io.h"

typedef struct {
  EspEnrolmentWork work;
  EspFaceModel *before; /* NULL for the first */
  EspFaceOptions options;
  EspAlbumOptions cropping;
  EspGraph *pipeline; /* what the options point to */
  char *path;         /* of the folder, the photo or the model's file */
  char *person;
  GStrv photos;
  guint face;
  EspFraming framing;
  char *reread; /* the folder, if framing gives all of its faces another shape */
  EspAlbum *album;
  EspFaceModel *model;
} Job;

struct _EspEnrolment {
  GObject parent_instance;
  EspEngine *engine;
  EspWorker *worker;
  EspEnrolmentWork work; /* the latest */
  EspFaceModel *model;
  char *folder;
  char *path;
  gboolean saved;
  gboolean sized;     /* the user has chosen the size of the faces */
  gboolean edited;    /* the album has other people or photos than the folder */
  GHashTable *added;  /* the paths of photos from elsewhere, by make_key() */
  GPtrArray *history; /* of the albums before each change */
};

G_DEFINE_FINAL_TYPE(EspEnrolment, esp_enrolment, G_TYPE_OBJECT)

static guint replaced_signal, adjusted_signal, changed_signal, ended_signal;

static void clear_job(gpointer data) {
  Job *job = data;
  g_clear_pointer(&job->before, esp_face_model_unref);
  g_clear_pointer(&job->pipeline, esp_graph_free);
  g_free(job->path);
  g_free(job->person);
  g_strfreev(job->photos);
  g_free(job->reread);
  g_clear_pointer(&job->album, esp_album_free);
  g_clear_pointer(&job->model, esp_face_model_unref);
}

static gboolean reframe(Job *job, const EspLoading *loading, GError **error) {
  g_autoptr(EspImage) photo = esp_image_load(job->path, error);
  g_autoptr(EspImage) face =
      photo != NULL
          ? esp_framing_apply(&job->framing, photo, job->album->width, job->album->height, error)
          : NULL;
  if (face == NULL)
    return FALSE;
  g_autoptr(GError) cause = NULL;
  if (!esp_framing_save(job->path, &job->framing, &cause)) {
    g_ptr_array_add(
        job->album->notes,
        g_strdup_printf(_("The framing is kept in the model alone. %s"), cause->message));
  } else if (job->reread != NULL) {
    const EspAlbumOptions portraits = {ESP_PORTRAIT_WIDTH, ESP_PORTRAIT_HEIGHT,
                                       job->album->framing};
    esp_album_free(job->album);
    job->album = esp_album_load(job->reread, &portraits, loading, error);
    return job->album != NULL;
  }
  EspFace *slot = &g_array_index(job->album->faces, EspFace, job->face);
  esp_image_unref(slot->image);
  slot->image = g_steal_pointer(&face);
  return TRUE;
}

static gboolean edit_album(Job *job, const EspLoading *loading, GError **error) {
  if (job->work == ESP_WORK_UNDO)
    return TRUE;
  job->album = esp_album_copy(job->before->album);
  if (job->work == ESP_WORK_FRAME)
    return reframe(job, loading, error);
  if (job->work == ESP_WORK_ADD)
    return esp_album_add(job->album, job->person, (const char *const *)job->photos, &job->framing,
                         loading, error);
  if (job->album->people->len > 1)
    return esp_album_remove(job->album, job->person, error);
  g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
              _("%s is the only person in the gallery; add another first"), job->person);
  return FALSE;
}

static EspFaceModel *train_anew(const Job *job, EspRunner *runner, const EspLoading *loading,
                                GError **error) {
  const EspFaceModel *before = job->before;
  EspFaceModel *model = esp_face_train(runner, before->album, &job->options, loading, error);
  if (model != NULL && model->method == before->method)
    esp_face_model_inherit_threshold(model, before);
  return model;
}

static gboolean run_job(gpointer data, EspRunner *runner, const EspLoading *loading,
                        GError **error) {
  Job *job = data;
  if (job->work == ESP_WORK_SAVE)
    return esp_face_model_save(job->before, job->path, error);
  if (job->work == ESP_WORK_OPEN) {
    job->model = esp_face_model_load(job->path, error);
  } else if (job->work == ESP_WORK_TRAIN) {
    job->model = train_anew(job, runner, loading, error);
  } else if (job->work == ESP_WORK_ENROL) {
    job->album = esp_album_load(job->path, &job->cropping, loading, error);
    if (job->album != NULL)
      job->model = esp_face_train(runner, job->album, &job->options, loading, error);
  } else if (edit_album(job, loading, error)) {
    job->model = esp_face_retrain(runner, job->before, job->album, loading, error);
  }
  return job->model != NULL;
}

static void finish(EspEnrolment *self, const GError *error) {
  g_signal_emit(self, changed_signal, 0);
  g_signal_emit(self, ended_signal, 0, (guint)self->work, error);
}

/* Takes the members of `job`. */
static void start(EspEnrolment *self, Job job) {
  static const EspJobKind kind = {run_job, clear_job};
  self->work = job.work;
  job.before = self->model != NULL ? esp_face_model_ref(self->model) : NULL;
  job.pipeline = job.options.pipeline != NULL ? esp_graph_copy(job.options.pipeline) : NULL;
  job.options.pipeline = job.pipeline;
  EspDevice *device = esp_engine_get_device(self->engine);
  if (device == NULL) {
    g_autofree char *state = esp_engine_describe(self->engine);
    g_autoptr(GError) error = g_error_new_literal(ESP_ERROR, ESP_ERROR_NO_DEVICE, state);
    clear_job(&job);
    finish(self, error);
    return;
  }
  esp_worker_start(self->worker, device, &kind, g_atomic_rc_box_dup(sizeof job, &job));
  g_signal_emit(self, changed_signal, 0);
}

static char *make_key(const char *person, const char *file) {
  return g_strconcat(person, "\n", file, NULL);
}

static void remember_photos(EspEnrolment *self, const Job *job) {
  for (char **path = job->photos; *path != NULL; path++) {
    g_autofree char *file = g_filename_display_basename(*path);
    /* Of two photos with one name, neither can be told from the other. */
    guint namesakes = 0;
    for (guint i = 0; i < job->album->faces->len; i++) {
      const EspFace *face = esp_album_face(job->album, i);
      namesakes += g_str_equal(face->file, file) &&
                   g_str_equal(esp_album_person_of(job->album, i), job->person);
    }
    g_hash_table_insert(self->added, make_key(job->person, file),
                        namesakes == 1 ? g_strdup(*path) : NULL);
  }
}

static void take_outcome(EspEnrolment *self, const Job *job) {
  if (job->work == ESP_WORK_ENROL || job->work == ESP_WORK_OPEN) {
    g_clear_pointer(&self->folder, g_free);
    g_clear_pointer(&self->path, g_free);
    *(job->work == ESP_WORK_ENROL ? &self->folder : &self->path) = g_strdup(job->path);
    self->edited = FALSE;
    self->sized = job->cropping.width > 0;
    g_hash_table_remove_all(self->added);
    g_ptr_array_set_size(self->history, 0);
  } else if (job->work == ESP_WORK_UNDO) {
    g_ptr_array_remove_index(self->history, self->history->len - 1);
  } else if (job->work != ESP_WORK_TRAIN) {
    g_ptr_array_add(self->history, esp_album_copy(job->before->album));
    self->edited |= job->work != ESP_WORK_FRAME;
  }
  if (job->work == ESP_WORK_ADD)
    remember_photos(self, job);
  self->saved = job->work == ESP_WORK_OPEN;
  g_clear_pointer(&self->model, esp_face_model_unref);
  self->model = esp_face_model_ref(job->model);
  g_signal_emit(self, replaced_signal, 0);
}

static void on_ended(EspEnrolment *self, const Job *job, const GError *error) {
  if (error == NULL && job->work == ESP_WORK_SAVE) {
    g_free(self->path);
    self->path = g_strdup(job->path);
    self->saved = TRUE;
  } else if (error == NULL) {
    take_outcome(self, job);
  }
  finish(self, error);
}

void esp_enrolment_cancel(EspEnrolment *self) {
  if (!esp_worker_is_busy(self->worker))
    return;
  g_autoptr(GError) error = g_error_new_literal(G_IO_ERROR, G_IO_ERROR_CANCELLED, _("Cancelled"));
  esp_worker_cancel(self->worker);
  finish(self, error);
}

void esp_enrolment_enrol(EspEnrolment *self, const char *folder, const EspAlbumOptions *cropping,
                         const EspFaceOptions *options) {
  start(self, (Job){ESP_WORK_ENROL, .options = *options, .cropping = *cropping,
                    .path = g_strdup(folder)});
}

void esp_enrolment_open(EspEnrolment *self, const char *path) {
  start(self, (Job){ESP_WORK_OPEN, .path = g_strdup(path)});
}

void esp_enrolment_train(EspEnrolment *self, const EspFaceOptions *options) {
  start(self, (Job){ESP_WORK_TRAIN, .options = *options});
}

void esp_enrolment_add(EspEnrolment *self, const char *person, const char *const *paths,
                       const EspFraming *framing) {
  start(self, (Job){ESP_WORK_ADD, .person = g_strdup(person), .photos = g_strdupv((GStrv)paths),
                    .framing = framing != NULL ? *framing : (EspFraming){0}});
}

void esp_enrolment_remove(EspEnrolment *self, const char *person) {
  start(self, (Job){ESP_WORK_REMOVE, .person = g_strdup(person)});
}

/* Faces that follow wide photos have no room for a chin, so the first framing makes them tall. */
static gboolean needs_portraits(EspEnrolment *self) {
  const EspAlbum *album = self->model->album;
  return album->width > album->height && self->folder != NULL && !self->edited && !self->sized;
}

void esp_enrolment_get_framed_size(EspEnrolment *self, guint *width, guint *height) {
  *width = needs_portraits(self) ? ESP_PORTRAIT_WIDTH : self->model->album->width;
  *height = needs_portraits(self) ? ESP_PORTRAIT_HEIGHT : self->model->album->height;
}

void esp_enrolment_frame(EspEnrolment *self, guint face, const EspFraming *framing) {
  char *photo = esp_enrolment_find_photo(self, face);
  g_return_if_fail(photo != NULL);
  start(self, (Job){ESP_WORK_FRAME, .path = photo, .face = face, .framing = *framing,
                    .reread = needs_portraits(self) ? g_strdup(self->folder) : NULL});
}

void esp_enrolment_undo(EspEnrolment *self) {
  g_return_if_fail(self->history->len > 0);
  start(self, (Job){ESP_WORK_UNDO,
                    .album = esp_album_copy(self->history->pdata[self->history->len - 1])});
}

void esp_enrolment_save(EspEnrolment *self, const char *path) {
  start(self, (Job){ESP_WORK_SAVE, .path = g_strdup(path)});
}

void esp_enrolment_set_threshold(EspEnrolment *self, float threshold) {
  if (esp_worker_is_busy(self->worker) || self->model->threshold == threshold)
    return;
  self->model->threshold = threshold;
  self->saved = FALSE;
  g_signal_emit(self, adjusted_signal, 0);
  g_signal_emit(self, changed_signal, 0);
}

char *esp_enrolment_find_photo(EspEnrolment *self, guint face) {
  const EspFace *found = esp_album_face(self->model->album, face);
  g_autofree char *key = make_key(esp_album_person_of(self->model->album, face), found->file);
  gpointer path = NULL;
  if (g_hash_table_lookup_extended(self->added, key, NULL, &path) || self->folder == NULL)
    return g_strdup(path);
  return g_build_filename(self->folder, found->file, NULL);
}

EspFaceModel *esp_enrolment_get_model(EspEnrolment *self) {
  return self->model;
}

const char *esp_enrolment_get_folder(EspEnrolment *self) {
  return self->folder;
}

const char *esp_enrolment_get_path(EspEnrolment *self) {
  return self->path;
}

EspWorker *esp_enrolment_get_worker(EspEnrolment *self) {
  return self->worker;
}

gboolean esp_enrolment_is_saved(EspEnrolment *self) {
  return self->saved;
}

gboolean esp_enrolment_can_undo(EspEnrolment *self) {
  return self->history->len > 0;
}

EspEnrolment *esp_enrolment_new(EspEngine *engine) {
  EspEnrolment *self = g_object_new(ESP_TYPE_ENROLMENT, NULL);
  self->engine = g_object_ref(engine);
  return self;
}

static void esp_enrolment_finalize(GObject *object) {
  EspEnrolment *self = ESP_ENROLMENT(object);
  esp_worker_cancel(self->worker);
  g_object_unref(self->worker);
  g_object_unref(self->engine);
  g_clear_pointer(&self->model, esp_face_model_unref);
  g_free(self->folder);
  g_free(self->path);
  g_hash_table_unref(self->added);
  g_ptr_array_unref(self->history);
  G_OBJECT_CLASS(esp_enrolment_parent_class)->finalize(object);
}

static guint add_signal(const char *name) {
  return g_signal_new(name, ESP_TYPE_ENROLMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                      0);
}

static void esp_enrolment_class_init(EspEnrolmentClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_enrolment_finalize;
  replaced_signal = add_signal("replaced");
  adjusted_signal = add_signal("adjusted");
  changed_signal = add_signal("changed");
  ended_signal = g_signal_new("ended", ESP_TYPE_ENROLMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                              G_TYPE_NONE, 2, G_TYPE_UINT, G_TYPE_POINTER);
}

static void esp_enrolment_init(EspEnrolment *self) {
  self->worker = esp_worker_new();
  self->saved = TRUE;
  self->added = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  self->history = g_ptr_array_new_with_free_func((GDestroyNotify)esp_album_free);
  g_signal_connect_object(self->worker, "ended", G_CALLBACK(on_ended), self, G_CONNECT_SWAPPED);
}
