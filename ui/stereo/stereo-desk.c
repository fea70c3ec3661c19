#include "stereo/stereo-desk.h"

#include <glib/gi18n.h>

#include "model/worker.h"
#include "stereo/box-editor.h"
#include "stereo/cloud-view.h"
#include "stereo/map-view.h"
#include "subjects/tool-page.h"
#include "text.h"
#include "widgets.h"
#include "window/dialogs.h"

typedef struct {
  EspViews *views;
  EspStereoOptions options;
  EspStereo *stereo;
} Job;

struct _EspStereoDesk {
  AdwBin parent_instance;
  GtkToggleButton *photo;
  GtkToggleButton *depth;
  GtkToggleButton *confidence;
  GtkToggleButton *cloud;
  GtkStack *stage;
  EspMapView *map_view;
  EspCloudView *cloud_view;
  EspBoxEditor *box;
  GtkLabel *box_source;
  GtkSpinButton *neighbours;
  GtkSpinButton *agreeing;
  GtkSpinButton *least_score;
  GtkButton *run;
  GtkProgressBar *progress;
  GtkLabel *problem;
  GtkLabel *verdict;
  GtkLabel *outdated;
  GtkLabel *notes;

  EspEngine *engine;
  EspWorker *worker; /* NULL once disposed of */
  EspViews *views;
  Job *answer;
};

G_DEFINE_FINAL_TYPE(EspStereoDesk, esp_stereo_desk, ADW_TYPE_BIN)

static void clear_job(gpointer data) {
  Job *job = data;
  esp_views_unref(job->views);
  g_clear_pointer(&job->stereo, esp_stereo_free);
}

static void release_job(Job *job) {
  g_atomic_rc_box_release_full(job, clear_job);
}

static gboolean run_job(gpointer data, EspRunner *runner, const EspLoading *loading,
                        GError **error) {
  Job *job = data;
  job->stereo = esp_stereo_run(runner, job->views, &job->options, loading, error);
  return job->stereo != NULL;
}

static gboolean read_options(EspStereoDesk *self, EspStereoOptions *options) {
  *options = (EspStereoOptions)ESP_STEREO_DEFAULTS;
  options->neighbours = (guint)gtk_spin_button_get_value_as_int(self->neighbours);
  options->agreeing = (guint)gtk_spin_button_get_value_as_int(self->agreeing);
  options->least_score = (float)gtk_spin_button_get_value(self->least_score);
  return esp_box_editor_get(self->box, &options->bounds);
}

static gboolean is_same(const EspStereoOptions *a, const EspStereoOptions *b) {
  return esp_vec_distance(a->bounds.low, b->bounds.low) == 0 &&
         esp_vec_distance(a->bounds.high, b->bounds.high) == 0 && a->neighbours == b->neighbours &&
         a->agreeing == b->agreeing && a->least_score == b->least_score;
}

static void update_controls(EspStereoDesk *self) {
  if (self->worker == NULL)
    return;
  EspStereoOptions options;
  const gboolean valid = read_options(self, &options);
  const gboolean busy = esp_worker_is_busy(self->worker);
  const gboolean answered = self->answer != NULL;
  esp_map_view_set_bounds(self->map_view, valid ? &options.bounds : NULL);
  gtk_button_set_label(self->run, busy ? _("Cancel") : _("Reconstruct"));
  esp_widget_set_class(self->run, "suggested-action", !busy);
  gtk_widget_set_sensitive(GTK_WIDGET(self->run), busy || valid);
  gtk_widget_set_visible(GTK_WIDGET(self->progress), busy);
  gtk_widget_set_visible(GTK_WIDGET(self->outdated),
                         answered && !busy && !is_same(&options, &self->answer->options));
  gtk_widget_set_sensitive(GTK_WIDGET(self->depth), answered);
  gtk_widget_set_sensitive(GTK_WIDGET(self->confidence), answered);
  gtk_widget_set_sensitive(GTK_WIDGET(self->cloud), answered);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "stereo.export-cloud", answered);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "stereo.export-maps", answered);
}

static void on_kind_toggled(EspStereoDesk *self, GtkToggleButton *button) {
  if (self->worker == NULL || !gtk_toggle_button_get_active(button))
    return;
  gtk_stack_set_visible_child_name(self->stage, button == self->cloud ? "cloud" : "maps");
  if (button == self->photo)
    esp_map_view_set_kind(self->map_view, ESP_MAP_PHOTO);
  else if (button != self->cloud)
    esp_map_view_set_kind(self->map_view,
                          button == self->depth ? ESP_MAP_DEPTH : ESP_MAP_CONFIDENCE);
}

/* The box shows only over the views. */
static void on_box_changed(EspStereoDesk *self) {
  if (gtk_toggle_button_get_active(self->cloud))
    gtk_toggle_button_set_active(self->photo, TRUE);
  gtk_widget_set_visible(GTK_WIDGET(self->box_source), FALSE);
  update_controls(self);
}

static void append_notes(GString *text, const GPtrArray *notes) {
  for (guint i = 0; i < notes->len; i++)
    g_string_append_printf(text, "%s\n", (const char *)notes->pdata[i]);
}

/* Takes `job`, which may be NULL. */
static void set_answer(EspStereoDesk *self, Job *job) {
  const EspStereo *stereo = job != NULL ? job->stereo : NULL;
  esp_map_view_show(self->map_view, self->views, stereo);
  esp_cloud_view_show(self->cloud_view, stereo != NULL ? stereo->cloud : NULL, self->views);
  g_clear_pointer(&self->answer, release_job);
  self->answer = job;
  g_autoptr(GString) notes = g_string_new(NULL);
  g_autofree char *verdict = NULL;
  if (stereo != NULL) {
    g_autofree char *time = esp_text_from_seconds(stereo->depth_seconds + stereo->fusion_seconds);
    verdict = g_strdup_printf(_("Points: %u"), stereo->cloud->len);
    g_string_append_printf(
        notes,
        ngettext("From %u view, in %s.\n", "From %u views, in %s.\n", self->views->views->len),
        self->views->views->len, time);
    append_notes(notes, stereo->notes);
  }
  append_notes(notes, self->views->notes);
  esp_label_show_text(self->verdict, verdict);
  esp_label_show_text(self->notes, g_strchomp(notes->str));
  esp_label_show_text(self->problem, NULL);
  if (stereo == NULL || gtk_toggle_button_get_active(self->photo))
    gtk_toggle_button_set_active(stereo != NULL ? self->cloud : self->photo, TRUE);
  update_controls(self);
}

static void on_progressed(EspStereoDesk *self) {
  esp_progress_bar_show_work(self->progress, self->worker);
}

/* A run that fails leaves the last result. */
static void on_ended(EspStereoDesk *self, Job *job, const GError *error) {
  if (error == NULL) {
    set_answer(self, g_atomic_rc_box_acquire(job));
    return;
  }
  esp_label_show_text(self->problem, error->message);
  update_controls(self);
}

static void on_run_clicked(EspStereoDesk *self) {
  static const EspJobKind kind = {run_job, clear_job};
  EspDevice *device = esp_engine_get_device(self->engine);
  Job job = {0};
  esp_label_show_text(self->problem, NULL);
  if (esp_worker_is_busy(self->worker)) {
    esp_worker_cancel(self->worker);
  } else if (device != NULL && read_options(self, &job.options)) {
    job.views = esp_views_ref(self->views);
    esp_worker_start(self->worker, device, &kind, g_atomic_rc_box_dup(sizeof job, &job));
    on_progressed(self);
  }
  update_controls(self);
}

static void reset_box(EspStereoDesk *self) {
  const EspViews *views = self->views;
  const EspBounds bounds = views->has_bounds ? views->bounds : esp_views_guess_bounds(views);
  esp_box_editor_set(self->box, &bounds);
  esp_label_show_text(
      self->box_source,
      views->has_bounds
          ? _("This box comes with the cameras.")
          : _("This box is a guess from where the cameras look. Fit it around the subject."));
  update_controls(self);
}

void esp_stereo_desk_set_engine(EspStereoDesk *self, EspEngine *engine) {
  self->engine = g_object_ref(engine);
}

void esp_stereo_desk_set_views(EspStereoDesk *self, EspViews *views, gboolean same_cameras) {
  if (views == self->views)
    return;
  g_autoptr(EspViews) previous = self->views;
  self->views = esp_views_ref(views);
  esp_worker_cancel(self->worker);
  set_answer(self, NULL);
  if (!same_cameras)
    reset_box(self);
}

void esp_stereo_desk_select(EspStereoDesk *self, const char *path) {
  esp_map_view_select(self->map_view, path);
}

static char *write_cloud(gconstpointer job, const char *path, GError **error) {
  return esp_cloud_save(((const Job *)job)->stereo->cloud, path, error) ? g_strdup(path) : NULL;
}

/* Into a new folder, so that no file is replaced unasked. */
static char *write_maps(gconstpointer data, const char *parent, GError **error) {
  const Job *job = data;
  g_autofree char *folder = esp_answer_name_folder(parent, "depth-maps");
  return esp_stereo_save_maps(job->stereo, job->views, folder, error) ? g_steal_pointer(&folder)
                                                                      : NULL;
}

static void export_cloud_to(gpointer widget, const char *path) {
  if (ESP_STEREO_DESK(widget)->answer != NULL)
    esp_answer_save(widget, ESP_STEREO_DESK(widget)->answer, clear_job, write_cloud, path);
}

static void export_maps_to(gpointer widget, const char *path) {
  if (ESP_STEREO_DESK(widget)->answer != NULL)
    esp_answer_save(widget, ESP_STEREO_DESK(widget)->answer, clear_job, write_maps, path);
}

static void export_cloud(GtkWidget *widget, const char *action, GVariant *parameter) {
  const EspChooser chooser = {GTK_FILE_CHOOSER_ACTION_SAVE, _("Export the Point Cloud"),
                              .name = "cloud.ply", .suffix = ".ply"};
  esp_choose_for(widget, &chooser, export_cloud_to);
}

static void export_maps(GtkWidget *widget, const char *action, GVariant *parameter) {
  const EspChooser chooser = {GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                              _("Choose Where to Put the Depth Maps"), _("_Export")};
  esp_choose_for(widget, &chooser, export_maps_to);
}

static void esp_stereo_desk_dispose(GObject *object) {
  EspStereoDesk *self = ESP_STEREO_DESK(object);
  if (self->worker != NULL)
    esp_worker_cancel(self->worker);
  g_clear_object(&self->worker);
  G_OBJECT_CLASS(esp_stereo_desk_parent_class)->dispose(object);
}

static void esp_stereo_desk_finalize(GObject *object) {
  EspStereoDesk *self = ESP_STEREO_DESK(object);
  g_clear_pointer(&self->answer, release_job);
  g_clear_pointer(&self->views, esp_views_unref);
  g_clear_object(&self->engine);
  G_OBJECT_CLASS(esp_stereo_desk_parent_class)->finalize(object);
}

static void esp_stereo_desk_class_init(EspStereoDeskClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_stereo_desk_dispose;
  G_OBJECT_CLASS(klass)->finalize = esp_stereo_desk_finalize;
  g_type_ensure(ESP_TYPE_BOX_EDITOR);
  g_type_ensure(ESP_TYPE_CLOUD_VIEW);
  g_type_ensure(ESP_TYPE_MAP_VIEW);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("stereo/stereo-desk.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspStereoDesk, photo);
  gtk_widget_class_bind_template_child(widget_class, EspStereoDesk, depth);
  gtk_widget_class_bind_template_child(widget_class, EspStereoDesk, confidence);
  gtk_widget_class_bind_template_child(widget_class, EspStereoDesk, cloud);
  gtk_widget_class_bind_template_child(widget_class, EspStereoDesk, stage);
  gtk_widget_class_bind_template_child(widget_class, EspStereoDesk, map_view);
  gtk_widget_class_bind_template_child(widget_class, EspStereoDesk, cloud_view);
  gtk_widget_class_bind_template_child(widget_class, EspStereoDesk, box);
  gtk_widget_class_bind_template_child(widget_class, EspStereoDesk, box_source);
  gtk_widget_class_bind_template_child(widget_class, EspStereoDesk, neighbours);
  gtk_widget_class_bind_template_child(widget_class, EspStereoDesk, agreeing);
  gtk_widget_class_bind_template_child(widget_class, EspStereoDesk, least_score);
  gtk_widget_class_bind_template_child(widget_class, EspStereoDesk, run);
  gtk_widget_class_bind_template_child(widget_class, EspStereoDesk, progress);
  gtk_widget_class_bind_template_child(widget_class, EspStereoDesk, problem);
  gtk_widget_class_bind_template_child(widget_class, EspStereoDesk, verdict);
  gtk_widget_class_bind_template_child(widget_class, EspStereoDesk, outdated);
  gtk_widget_class_bind_template_child(widget_class, EspStereoDesk, notes);
  gtk_widget_class_bind_template_callback(widget_class, on_kind_toggled);
  gtk_widget_class_bind_template_callback(widget_class, on_box_changed);
  gtk_widget_class_bind_template_callback(widget_class, on_run_clicked);
  gtk_widget_class_bind_template_callback(widget_class, reset_box);
  gtk_widget_class_bind_template_callback(widget_class, update_controls);
  gtk_widget_class_install_action(widget_class, "stereo.export-cloud", NULL, export_cloud);
  gtk_widget_class_install_action(widget_class, "stereo.export-maps", NULL, export_maps);
}

static void set_up_number(GtkSpinButton *button, double least, double greatest, double step,
                          double value) {
  gtk_adjustment_configure(gtk_spin_button_get_adjustment(button), value, least, greatest, step,
                           step, 0);
}

static void esp_stereo_desk_init(EspStereoDesk *self) {
  const EspStereoOptions defaults = ESP_STEREO_DEFAULTS;
  gtk_widget_init_template(GTK_WIDGET(self));
  set_up_number(self->neighbours, 1, ESP_MAX_NEIGHBOURS, 1, defaults.neighbours);
  set_up_number(self->agreeing, 0, ESP_MAX_NEIGHBOURS, 1, defaults.agreeing);
  set_up_number(self->least_score, 0, 1, 0.05, defaults.least_score);
  self->worker = esp_worker_new();
  g_signal_connect_object(self->worker, "progressed", G_CALLBACK(on_progressed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(self->worker, "ended", G_CALLBACK(on_ended), self, G_CONNECT_SWAPPED);
}
