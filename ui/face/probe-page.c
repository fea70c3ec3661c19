/* Identifying one photo. */
#include "face/face-pages.h"

#include <glib/gi18n.h>
#include <math.h>

#include "face/face-tile.h"
#include "face/face-view.h"
#include "face/framer.h"
#include "face/identify.h"
#include "image/io.h"
#include "subjects/path-button.h"
#include "widgets.h"

#define THRESHOLD_REACH 2.5 /* of the slider, in calibrated thresholds */

typedef struct {
  EspFaceModel *model;
  char *photo;
  EspFraming *framing; /* NULL for the photo's own */
  EspImage *face;
  EspIdentity identity;
} Job;

struct _EspProbePage {
  EspToolPage parent_instance;
  EspPathButton *photo;
  EspFaceTile *probe;
  GtkLabel *verdict;
  GtkLabel *reason;
  GtkBox *nearest;
  GtkScale *threshold;
  GtkLabel *threshold_value;
  EspFaceTile *tiles[ESP_NEAREST_FACES];

  EspEnrolment *enrolment;
  GHashTable *framings; /* those that were made here, by the photo's path */
};

G_DEFINE_FINAL_TYPE(EspProbePage, esp_probe_page, ESP_TYPE_TOOL_PAGE)

const char *esp_probe_page_get_photo(EspProbePage *self, const EspFraming **framing) {
  const char *path = esp_path_button_get_path_or_selected(self->photo);
  *framing = path != NULL ? g_hash_table_lookup(self->framings, path) : NULL;
  return path;
}

EspImage *esp_probe_read(const EspAlbum *album, const char *path, const EspFraming *framing,
                         GError **error) {
  if (framing == NULL)
    return esp_album_load_face(album, path, NULL, error);
  g_autoptr(EspImage) photo = esp_image_load(path, error);
  return photo != NULL ? esp_framing_apply(framing, photo, album->width, album->height, error)
                       : NULL;
}

static void clear_job(gpointer data) {
  Job *job = data;
  esp_face_model_unref(job->model);
  g_free(job->photo);
  g_free(job->framing);
  g_clear_pointer(&job->face, esp_image_unref);
}

static gboolean run_job(gpointer data, EspRunner *runner, const EspLoading *loading,
                        GError **error) {
  Job *job = data;
  job->face = esp_probe_read(job->model->album, job->photo, job->framing, error);
  return job->face != NULL && esp_face_identify(runner, job->model, &job->face, 1, &job->identity,
                                                loading->cancellable, error);
}

static gpointer ask(EspToolPage *page) {
  const EspFraming *framing = NULL;
  const char *photo = esp_probe_page_get_photo(ESP_PROBE_PAGE(page), &framing);
  gtk_widget_action_set_enabled(GTK_WIDGET(page), "probe.frame", photo != NULL);
  gtk_widget_action_set_enabled(GTK_WIDGET(page), "probe.add", photo != NULL);
  if (photo == NULL) {
    esp_tool_page_explain(page, _("No Photo to Identify"),
                          _("Choose a photo above, or open some and select one in the list."));
    return NULL;
  }
  Job job = {esp_face_model_ref(esp_face_view_get_model(page)), g_strdup(photo),
             g_memdup2(framing, sizeof *framing)};
  return g_atomic_rc_box_dup(sizeof job, &job);
}

static const char *name_neighbour(const Job *job, guint rank) {
  return esp_album_person_of(job->model->album, job->identity.nearest[rank].face);
}

static EspVerdict judge(const Job *job) {
  return esp_face_judge(job->model, &job->identity, job->model->threshold);
}

/* Enough decimals for three or four digits of a typical distance. */
static int count_decimals(const EspFaceModel *model) {
  return model->calibrated > 0 ? (int)CLAMP(2 - floorf(log10f(model->calibrated)), 0, 6) : 2;
}

static char *explain(const Job *job) {
  const int decimals = count_decimals(job->model);
  const EspIdentity *identity = &job->identity;
  if (identity->blank)
    return g_strdup(_("The picture has one shade."));
  if (judge(job) == ESP_VERDICT_NOT_A_FACE)
    return g_strdup_printf(_("It is %.1f levels from face space, where faces are within %.1f. If "
                             "there is a face in it, frame that."),
                           identity->space_distance, job->model->face_limit);
  return g_strdup_printf(judge(job) == ESP_VERDICT_KNOWN
                             ? _("The nearest face is of %s, at %.*f: within the threshold.")
                             : _("The nearest face is of %s, at %.*f: beyond the threshold. If the "
                                 "photo is not cropped to the face, frame it."),
                         name_neighbour(job, 0), decimals, identity->nearest[0].distance);
}

static void show_verdict(EspProbePage *self) {
  const Job *job = esp_tool_page_get_answer(self);
  if (job == NULL)
    return;
  const EspVerdict verdict = judge(job);
  g_autofree char *reason = explain(job);
  g_autofree char *value =
      g_strdup_printf("%.*f", count_decimals(job->model), job->model->threshold);
  gtk_label_set_text(self->verdict, verdict == ESP_VERDICT_KNOWN     ? name_neighbour(job, 0)
                                    : verdict == ESP_VERDICT_UNKNOWN ? _("Unknown")
                                                                     : _("Not a Face"));
  esp_widget_set_class(self->verdict, "success", verdict == ESP_VERDICT_KNOWN);
  esp_widget_set_class(self->verdict, "warning", verdict != ESP_VERDICT_KNOWN);
  gtk_label_set_text(self->reason, reason);
  gtk_label_set_text(self->threshold_value, value);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "probe.calibrated",
                                job->model->threshold != job->model->calibrated);
  for (guint i = 0; i < job->identity.count; i++)
    esp_widget_set_class(gtk_widget_get_parent(GTK_WIDGET(self->tiles[i])), "within",
                         job->identity.nearest[i].distance <= job->model->threshold);
}

static void on_threshold_moved(EspProbePage *self) {
  const Job *job = esp_tool_page_get_answer(self);
  if (job != NULL && job->model == esp_enrolment_get_model(self->enrolment))
    esp_enrolment_set_threshold(self->enrolment,
                                (float)gtk_range_get_value(GTK_RANGE(self->threshold)));
}

static void show_threshold(EspProbePage *self, const Job *job) {
  const EspFaceModel *model = job->model;
  const double upper = fmax(fmax(THRESHOLD_REACH * model->calibrated, model->threshold),
                            fmax(1.1 * job->identity.nearest[0].distance, 1e-3));
  g_signal_handlers_block_by_func(self->threshold, on_threshold_moved, self);
  gtk_adjustment_configure(gtk_range_get_adjustment(GTK_RANGE(self->threshold)), model->threshold,
                           0, upper, upper / 200, upper / 20, 0);
  g_signal_handlers_unblock_by_func(self->threshold, on_threshold_moved, self);
  gtk_scale_clear_marks(self->threshold);
  gtk_scale_add_mark(self->threshold, model->calibrated, GTK_POS_BOTTOM, _("calibrated"));
  gtk_scale_add_mark(self->threshold, job->identity.nearest[0].distance, GTK_POS_TOP, _("photo"));
}

static void show(EspToolPage *page, gpointer data, gpointer previous) {
  EspProbePage *self = ESP_PROBE_PAGE(page);
  const Job *job = data;
  g_autofree char *name = g_filename_display_basename(job->photo);
  esp_face_tile_show(self->probe, job->face, NULL, name);
  for (guint i = 0; i < ESP_NEAREST_FACES; i++) {
    GtkWidget *button = gtk_widget_get_parent(GTK_WIDGET(self->tiles[i]));
    gtk_widget_set_visible(button, i < job->identity.count);
    if (i >= job->identity.count)
      continue;
    const EspNeighbour *neighbour = &job->identity.nearest[i];
    const EspFace *face = esp_album_face(job->model->album, neighbour->face);
    g_autofree char *distance =
        g_strdup_printf("%.*f", count_decimals(job->model), neighbour->distance);
    g_autofree char *spoken = g_strdup_printf(_("%s, at %s"), name_neighbour(job, i), distance);
    esp_face_tile_show(self->tiles[i], face->image, name_neighbour(job, i), distance);
    gtk_widget_set_tooltip_text(button, face->file);
    esp_widget_set_accessible_name(button, spoken);
  }
  show_threshold(self, job);
  show_verdict(self);
}

static void on_selected(EspToolPage *page) {
  esp_path_button_set_path(ESP_PROBE_PAGE(page)->photo, NULL);
  esp_tool_page_refresh(page);
}

static void on_neighbour_clicked(EspProbePage *self, GtkButton *button) {
  const Job *job = esp_tool_page_get_answer(self);
  for (guint i = 0; i < job->identity.count; i++)
    if (gtk_button_get_child(button) == GTK_WIDGET(self->tiles[i]) &&
        job->model == esp_enrolment_get_model(self->enrolment))
      esp_face_view_show_face(self, job->identity.nearest[i].face);
}

static void on_framed(gpointer widget, const EspFraming *framing) {
  EspProbePage *self = widget;
  const EspFraming *old = NULL;
  const char *photo = esp_probe_page_get_photo(self, &old);
  if (photo != NULL)
    g_hash_table_insert(self->framings, g_strdup(photo), g_memdup2(framing, sizeof *framing));
  esp_tool_page_refresh(ESP_TOOL_PAGE(self));
}

static void frame(GtkWidget *widget, const char *action, GVariant *parameter) {
  const EspAlbum *album = esp_face_view_get_model(widget)->album;
  EspFramerTask task = {.width = album->width, .height = album->height};
  task.photo = esp_probe_page_get_photo(ESP_PROBE_PAGE(widget), &task.framing);
  if (task.photo != NULL)
    esp_framer_present(widget, &task, on_framed);
}

static void add(GtkWidget *widget, const char *action, GVariant *parameter) {
  const Job *job = esp_tool_page_get_answer(widget);
  const EspFraming *framing = NULL;
  const char *photo = esp_probe_page_get_photo(ESP_PROBE_PAGE(widget), &framing);
  const gboolean known =
      job != NULL && g_strcmp0(job->photo, photo) == 0 && judge(job) == ESP_VERDICT_KNOWN;
  if (photo != NULL)
    esp_face_view_ask_to_add(widget, (const char *const[]){photo, NULL},
                             known ? name_neighbour(job, 0) : NULL, framing);
}

static void recalibrate(GtkWidget *widget, const char *action, GVariant *parameter) {
  gtk_range_set_value(GTK_RANGE(ESP_PROBE_PAGE(widget)->threshold),
                      esp_face_view_get_model(widget)->calibrated);
}

void esp_probe_page_follow(EspProbePage *self, EspEnrolment *enrolment) {
  self->enrolment = g_object_ref(enrolment);
  g_signal_connect_object(enrolment, "adjusted", G_CALLBACK(show_verdict), self, G_CONNECT_SWAPPED);
}

static void esp_probe_page_finalize(GObject *object) {
  g_clear_object(&ESP_PROBE_PAGE(object)->enrolment);
  g_hash_table_unref(ESP_PROBE_PAGE(object)->framings);
  G_OBJECT_CLASS(esp_probe_page_parent_class)->finalize(object);
}

static void esp_probe_page_class_init(EspProbePageClass *klass) {
  static const EspWidgetAction actions[] = {
      {"probe.frame", frame}, {"probe.add", add}, {"probe.calibrated", recalibrate}};
  G_OBJECT_CLASS(klass)->finalize = esp_probe_page_finalize;
  EspToolPageClass *page_class = ESP_TOOL_PAGE_CLASS(klass);
  page_class->job = (EspJobKind){run_job, clear_job};
  page_class->ask = ask;
  page_class->show = show;
  page_class->selected = on_selected;
  g_type_ensure(ESP_TYPE_PATH_BUTTON);
  g_type_ensure(ESP_TYPE_FACE_TILE);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("face/probe-page.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspProbePage, photo);
  gtk_widget_class_bind_template_child(widget_class, EspProbePage, probe);
  gtk_widget_class_bind_template_child(widget_class, EspProbePage, verdict);
  gtk_widget_class_bind_template_child(widget_class, EspProbePage, reason);
  gtk_widget_class_bind_template_child(widget_class, EspProbePage, nearest);
  gtk_widget_class_bind_template_child(widget_class, EspProbePage, threshold);
  gtk_widget_class_bind_template_child(widget_class, EspProbePage, threshold_value);
  gtk_widget_class_bind_template_callback(widget_class, esp_tool_page_refresh);
  esp_widget_class_install_actions(widget_class, actions, G_N_ELEMENTS(actions));
}

static void esp_probe_page_init(EspProbePage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  self->framings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  esp_path_button_set_up(self->photo, GTK_FILE_CHOOSER_ACTION_OPEN,
                         _("Choose the Photo to Identify"), _("The Selected Image"));
  esp_face_tile_set_size(self->probe, 184, 224);
  for (guint i = 0; i < ESP_NEAREST_FACES; i++) {
    self->tiles[i] = g_object_new(ESP_TYPE_FACE_TILE, NULL);
    esp_face_tile_set_size(self->tiles[i], 92, 140);
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "child", self->tiles[i], NULL);
    gtk_accessible_update_relation(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_RELATION_LABELLED_BY,
                                   self->tiles[i], NULL, -1);
    gtk_widget_add_css_class(button, "neighbour");
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(on_neighbour_clicked), self);
    gtk_box_append(self->nearest, button);
  }
  g_signal_connect_swapped(self->threshold, "value-changed", G_CALLBACK(on_threshold_moved), self);
}
