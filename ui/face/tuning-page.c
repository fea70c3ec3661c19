/* Evolving the preprocessing. */
#include "face/face-pages.h"

#include <glib/gi18n.h>
#include <math.h>

#include "face/face-view.h"
#include "face/search.h"
#include "face/share-plot.h"
#include "model/task.h"
#include "widgets.h"

typedef struct {
  EspFaceModel *model;
  guint generations;
  guint64 seed;
  GCancellable *stop; /* unlike the worker's, it keeps the result */
  EspGraph *best;

  GMutex lock;      /* of what follows */
  GArray *progress; /* of EspFaceProgress, without their pipelines */
  guint operators;  /* of the best */
} Job;

struct _EspTuningPage {
  AdwBin parent_instance;
  GtkSpinButton *generations;
  GtkSpinButton *seed;
  GtkWidget *start;
  GtkWidget *stop;
  GtkProgressBar *progress;
  GtkLabel *verdict;
  GtkLabel *facts;
  EspSharePlot *plot;

  EspEngine *engine;
  EspWorker *worker;
  Job *job; /* while it runs */
};

G_DEFINE_FINAL_TYPE(EspTuningPage, esp_tuning_page, ADW_TYPE_BIN)

static void clear_job(gpointer data) {
  Job *job = data;
  esp_face_model_unref(job->model);
  g_object_unref(job->stop);
  g_clear_pointer(&job->best, esp_graph_free);
  g_mutex_clear(&job->lock);
  g_array_unref(job->progress);
}

static void release_job(Job *job) {
  g_atomic_rc_box_release_full(job, clear_job);
}

static void note_progress(const EspFaceProgress *progress, gpointer user_data) {
  Job *job = user_data;
  EspFaceProgress copy = *progress;
  copy.pipeline = NULL;
  g_mutex_lock(&job->lock);
  g_array_append_val(job->progress, copy);
  job->operators = esp_graph_count_operators(progress->pipeline);
  g_mutex_unlock(&job->lock);
}

static gboolean run_job(gpointer data, EspRunner *runner, const EspLoading *loading,
                        GError **error) {
  Job *job = data;
  const EspFaceModel *model = job->model;
  const EspFaceOptions options = esp_face_model_get_options(model);
  const EspFaceSearch search = {job->seed, job->generations, 0, job->stop, note_progress, job};
  EspFaceProgress last = {0};
  job->best = esp_face_evolve(runner, model->album, &options, &search, &last, error);
  last.pipeline = job->best;
  if (job->best != NULL)
    note_progress(&last, job);
  return job->best != NULL;
}

/* Returns whether the best is better than the start. */
static gboolean show_progress(EspTuningPage *self) {
  Job *job = self->job;
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&job->lock);
  if (job->progress->len == 0) {
    gtk_progress_bar_pulse(self->progress);
    return FALSE;
  }
  const EspFaceProgress last =
      g_array_index(job->progress, EspFaceProgress, job->progress->len - 1);
  g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(graphene_point_t));
  for (guint i = 0; i < job->progress->len; i++) {
    const EspFaceProgress *step = &g_array_index(job->progress, EspFaceProgress, i);
    const graphene_point_t point = {(float)step->generation, (float)step->best.accuracy};
    g_array_append_val(points, point);
  }
  const float lowest = fmaxf(floorf(20 * (float)last.start.accuracy - 0.5f) / 20, 0);
  const guint reach = MAX(last.generation, ESP_FACE_GENERATIONS);
  esp_share_plot_reset(self->plot, _("Generation"),
                       GRAPHENE_RECT_INIT(0, lowest, (float)reach, 1 - lowest));
  esp_share_plot_add(self->plot, _("Best accuracy"), points);
  g_autofree char *verdict = g_strdup_printf(_("%.1f%% correct, from %.1f%%"),
                                             100 * last.best.accuracy, 100 * last.start.accuracy);
  g_autofree char *facts = g_strdup_printf(
      _("Generation %u of %u. Pipelines rated: %u. Operators: %u. Margin: %.4f, from %.4f."),
      last.generation, job->generations, last.evaluations, job->operators, last.best.margin,
      last.start.margin);
  gtk_label_set_text(self->verdict, verdict);
  gtk_label_set_text(self->facts, facts);
  gtk_progress_bar_set_fraction(self->progress, (double)last.generation / job->generations);
  return last.best.accuracy != last.start.accuracy || last.best.margin != last.start.margin;
}

static void on_progressed(EspTuningPage *self) {
  show_progress(self);
}

static void show_running(EspTuningPage *self) {
  const gboolean running = self->job != NULL;
  gtk_widget_set_visible(self->start, !running);
  gtk_widget_set_visible(self->stop, running);
  gtk_widget_set_sensitive(self->stop, TRUE);
  gtk_widget_set_visible(GTK_WIDGET(self->progress), running);
  gtk_widget_set_sensitive(GTK_WIDGET(self->generations), !running);
  gtk_widget_set_sensitive(GTK_WIDGET(self->seed), !running);
}

static void tell(EspTuningPage *self, const char *verdict, const char *facts) {
  gtk_label_set_text(self->verdict, verdict);
  gtk_label_set_text(self->facts, facts);
  esp_share_plot_reset(self->plot, NULL, (graphene_rect_t){0});
}

static void on_ended(EspTuningPage *self, const Job *job, const GError *error) {
  if (error != NULL) {
    tell(self, esp_error_is_cancelled(error) ? _("Stopped") : _("No Result"),
         esp_error_is_cancelled(error) ? _("Nothing had been rated yet.") : error->message);
  } else {
    const gboolean better = show_progress(self);
    const char *outcome = better
                              ? _("The evolved preprocessing is on the canvas; Undo takes it back")
                              : _("Nothing better was found, and the canvas is as it was");
    g_autofree char *facts = g_strdup_printf("%s\n%s.", gtk_label_get_text(self->facts), outcome);
    gtk_label_set_text(self->facts, facts);
    if (better)
      esp_face_view_land(self, job->best);
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
      gtk_widget_activate_action(GTK_WIDGET(self), "win.notify", "s", outcome);
  }
  g_clear_pointer(&self->job, release_job);
  show_running(self);
}

static void on_start(EspTuningPage *self) {
  static const EspJobKind kind = {run_job, clear_job};
  EspDevice *device = esp_engine_get_device(self->engine);
  if (device == NULL) {
    g_autofree char *state = esp_engine_describe(self->engine);
    tell(self, state, _("This page needs a device to compute on."));
    return;
  }
  self->job = g_atomic_rc_box_new(Job);
  *self->job = (Job){esp_face_model_ref(esp_face_view_get_model(self)),
                     (guint)gtk_spin_button_get_value_as_int(self->generations),
                     (guint64)gtk_spin_button_get_value_as_int(self->seed), g_cancellable_new(),
                     .progress = g_array_new(FALSE, FALSE, sizeof(EspFaceProgress))};
  g_mutex_init(&self->job->lock);
  esp_worker_start(self->worker, device, &kind, g_atomic_rc_box_acquire(self->job));
  tell(self, _("Rating the Start…"), "");
  gtk_progress_bar_set_fraction(self->progress, 0);
  show_running(self);
  gtk_widget_grab_focus(self->stop);
}

static void on_stop(EspTuningPage *self) {
  g_cancellable_cancel(self->job->stop);
  gtk_widget_set_sensitive(self->stop, FALSE);
}

static void drop_job(EspTuningPage *self) {
  if (self->job == NULL)
    return;
  esp_worker_cancel(self->worker);
  g_cancellable_cancel(self->job->stop);
  g_clear_pointer(&self->job, release_job);
}

void esp_tuning_page_abandon(EspTuningPage *self) {
  drop_job(self);
  show_running(self);
  tell(self, _("Evolve the Preprocessing"),
       _("The search starts from the model’s pipeline, and rates each variant by how many faces of "
         "the gallery it recognises in cross-validation. The best lands on the canvas."));
}

gboolean esp_tuning_page_is_running(EspTuningPage *self) {
  return self->job != NULL;
}

void esp_tuning_page_set_engine(EspTuningPage *self, EspEngine *engine) {
  self->engine = g_object_ref(engine);
}

static void esp_tuning_page_dispose(GObject *object) {
  EspTuningPage *self = ESP_TUNING_PAGE(object);
  drop_job(self);
  g_clear_object(&self->worker);
  g_clear_object(&self->engine);
  G_OBJECT_CLASS(esp_tuning_page_parent_class)->dispose(object);
}

static void esp_tuning_page_class_init(EspTuningPageClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_tuning_page_dispose;
  g_type_ensure(ESP_TYPE_SHARE_PLOT);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("face/tuning-page.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspTuningPage, generations);
  gtk_widget_class_bind_template_child(widget_class, EspTuningPage, seed);
  gtk_widget_class_bind_template_child(widget_class, EspTuningPage, start);
  gtk_widget_class_bind_template_child(widget_class, EspTuningPage, stop);
  gtk_widget_class_bind_template_child(widget_class, EspTuningPage, progress);
  gtk_widget_class_bind_template_child(widget_class, EspTuningPage, verdict);
  gtk_widget_class_bind_template_child(widget_class, EspTuningPage, facts);
  gtk_widget_class_bind_template_child(widget_class, EspTuningPage, plot);
  gtk_widget_class_bind_template_callback(widget_class, on_start);
  gtk_widget_class_bind_template_callback(widget_class, on_stop);
}

static void esp_tuning_page_init(EspTuningPage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_adjustment_configure(gtk_spin_button_get_adjustment(self->generations), ESP_FACE_GENERATIONS,
                           1, 1000, 1, 10, 0);
  gtk_adjustment_configure(gtk_spin_button_get_adjustment(self->seed), 1, 0, 99999, 1, 10, 0);
  self->worker = esp_worker_new();
  g_signal_connect_object(self->worker, "progressed", G_CALLBACK(on_progressed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(self->worker, "ended", G_CALLBACK(on_ended), self, G_CONNECT_SWAPPED);
  esp_tuning_page_abandon(self);
}
