#include "stereo/stereo-view.h"

#include <glib/gi18n.h>

#include "stereo/stereo-desk.h"
#include "subjects/path-button.h"
#include "widgets.h"

typedef struct {
  char *cameras; /* if NULL, the worker looks near `photo` */
  char *photo;
  char *images;
  guint longest_side;
  char *kept_cameras; /* the file of `views`, while they are those of the last job */
  EspViews *views;
} Job;

struct _EspStereoView {
  EspToolPage parent_instance;
  EspPathButton *cameras;
  EspPathButton *images;
  GtkSpinButton *longest_side;
  EspStereoDesk *desk;
  gboolean rereading; /* the user has chosen anew since the last answer */
};

G_DEFINE_FINAL_TYPE(EspStereoView, esp_stereo_view, ESP_TYPE_TOOL_PAGE)

static void clear_job(gpointer data) {
  Job *job = data;
  g_free(job->cameras);
  g_free(job->photo);
  g_free(job->images);
  g_free(job->kept_cameras);
  g_clear_pointer(&job->views, esp_views_unref);
}

static gboolean run_job(gpointer data, EspRunner *runner, const EspLoading *loading,
                        GError **error) {
  Job *job = data;
  if (job->cameras == NULL && job->photo != NULL)
    job->cameras = esp_views_find_near(job->photo);
  /* Selecting an image that has no cameras does not take a result away. */
  if (job->cameras == NULL)
    job->cameras = g_strdup(job->kept_cameras);
  if (g_strcmp0(job->cameras, job->kept_cameras) == 0)
    return TRUE;
  g_clear_pointer(&job->views, esp_views_unref);
  job->views = esp_views_load(job->cameras, &(EspViewOptions){job->images, job->longest_side},
                              loading, error);
  return job->views != NULL;
}

static gpointer ask(EspToolPage *page) {
  EspStereoView *self = ESP_STEREO_VIEW(page);
  const Job *last = esp_tool_page_get_answer(page);
  Job job = {g_strdup(esp_path_button_get_path(self->cameras)),
             g_strdup(esp_tool_page_get_selected(page)),
             g_strdup(esp_path_button_get_path(self->images)),
             (guint)gtk_spin_button_get_value_as_int(self->longest_side)};
  if (last != NULL && last->views != NULL && !self->rereading) {
    job.kept_cameras = g_strdup(last->cameras);
    job.views = esp_views_ref(last->views);
  }
  return g_atomic_rc_box_dup(sizeof job, &job);
}

static void show(EspToolPage *page, gpointer data, gpointer previous) {
  EspStereoView *self = ESP_STEREO_VIEW(page);
  const Job *job = data;
  const Job *last = previous;
  self->rereading = FALSE;
  if (job->views == NULL) {
    esp_tool_page_explain(page, _("No Cameras"),
                          _("Choose a Middlebury camera file, or the cameras.txt of a COLMAP text "
                            "model. One that lies beside the selected image is found by itself."));
    return;
  }
  esp_stereo_desk_set_views(self->desk, job->views,
                            last != NULL && g_strcmp0(last->cameras, job->cameras) == 0);
  if (last == NULL || g_strcmp0(last->photo, job->photo) != 0)
    esp_stereo_desk_select(self->desk, job->photo);
}

static void reread(EspStereoView *self) {
  self->rereading = TRUE;
  esp_tool_page_refresh(ESP_TOOL_PAGE(self));
}

GtkWidget *esp_stereo_view_new(EspDocument *document, EspEngine *engine) {
  EspStereoView *self = g_object_new(ESP_TYPE_STEREO_VIEW, NULL);
  esp_stereo_desk_set_engine(self->desk, engine);
  esp_tool_page_set_models(ESP_TOOL_PAGE(self), document, engine);
  return GTK_WIDGET(self);
}

static void esp_stereo_view_class_init(EspStereoViewClass *klass) {
  EspToolPageClass *page_class = ESP_TOOL_PAGE_CLASS(klass);
  page_class->job = (EspJobKind){run_job, clear_job};
  page_class->ask = ask;
  page_class->show = show;
  page_class->selected = esp_tool_page_refresh;
  g_type_ensure(ESP_TYPE_PATH_BUTTON);
  g_type_ensure(ESP_TYPE_STEREO_DESK);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("stereo/stereo-view.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspStereoView, cameras);
  gtk_widget_class_bind_template_child(widget_class, EspStereoView, images);
  gtk_widget_class_bind_template_child(widget_class, EspStereoView, longest_side);
  gtk_widget_class_bind_template_child(widget_class, EspStereoView, desk);
  gtk_widget_class_bind_template_callback(widget_class, reread);
}

static void esp_stereo_view_init(EspStereoView *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  esp_path_button_set_up(self->cameras, GTK_FILE_CHOOSER_ACTION_OPEN, _("Choose a Camera File"),
                         _("Beside the Image"));
  esp_path_button_set_up(self->images, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                         _("Choose the Folder of the Photos"), _("Automatic"));
  gtk_adjustment_configure(gtk_spin_button_get_adjustment(self->longest_side),
                           ESP_DEFAULT_LONGEST_SIDE, ESP_LEAST_LONGEST_SIDE, G_MAXUINT16, 200, 800,
                           0);
}
