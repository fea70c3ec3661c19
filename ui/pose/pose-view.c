#include "pose/pose-view.h"

#include <glib/gi18n.h>

#include "pose/pose-job.h"
#include "subjects/figure.h"
#include "subjects/path-button.h"
#include "subjects/tool-page.h"
#include "text.h"
#include "widgets.h"
#include "window/dialogs.h"

#define ESP_TYPE_POSE_VIEW (esp_pose_view_get_type())
G_DECLARE_FINAL_TYPE(EspPoseView, esp_pose_view, ESP, POSE_VIEW, EspToolPage)

struct _EspPoseView {
  EspToolPage parent_instance;
  EspPathButton *mesh;
  EspPathButton *image;
  EspPathButton *mask;
  GtkEntry *depth_unit;
  GtkEntry *mesh_unit;
  GtkEntry *camera;
  GtkEntry *nearest;
  GtkEntry *farthest;
  GtkCheckButton *radial;
  GtkCheckButton *keep_planes;
  EspFigure *overlay;
  EspFigure *residual;
  GtkLabel *legend;
  GtkLabel *names;
  GtkLabel *motion;
  GtkLabel *fit;
  GtkLabel *doubts;
};

G_DEFINE_FINAL_TYPE(EspPoseView, esp_pose_view, ESP_TYPE_TOOL_PAGE)

/* NULL if it is blank. */
static char *dup_typed(GtkEntry *entry) {
  g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(entry))));
  return *text != '\0' ? g_steal_pointer(&text) : NULL;
}

static gboolean read_unit(GtkEntry *entry, double *metres, GError **error) {
  g_autofree char *text = dup_typed(entry);
  return text == NULL || esp_unit_parse(g_strdelimit(text, ",", '.'), metres, error);
}

static gboolean read_depth(GtkEntry *entry, double *depth, GError **error) {
  g_autofree char *text = dup_typed(entry);
  float number = 0;
  if (text != NULL && (!esp_text_to_float(g_strdelimit(text, ",", '.'), &number) || number < 0)) {
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                _("“%s” is not a depth; write a number, in the mesh’s unit"), text);
    return FALSE;
  }
  *depth = number;
  return TRUE;
}

static gboolean read_options(EspPoseView *self, EspRangeOptions *options, GError **error) {
  g_autofree char *camera = dup_typed(self->camera);
  options->radial = gtk_check_button_get_active(self->radial);
  return read_unit(self->depth_unit, &options->depth_unit, error) &&
         read_unit(self->mesh_unit, &options->mesh_unit, error) &&
         (camera == NULL || esp_camera_text_parse(camera, options, error)) &&
         read_depth(self->nearest, &options->nearest, error) &&
         read_depth(self->farthest, &options->farthest, error);
}

static void show_default(GtkEntry *entry, const char *text) {
  g_autofree char *typed = dup_typed(entry);
  gtk_entry_set_placeholder_text(entry, typed == NULL ? text : NULL);
}

/* A blank entry shows the value that was used in its place. `range` may be NULL. */
static void show_defaults(EspPoseView *self, const EspRangeImage *range) {
  g_autofree char *depth_unit = range != NULL ? esp_unit_to_text(range->depth_unit) : NULL;
  g_autofree char *mesh_unit = range != NULL ? esp_unit_to_text(range->mesh_unit) : NULL;
  g_autofree char *camera = range != NULL ? esp_pinhole_to_text(&range->camera) : NULL;
  show_default(self->depth_unit, depth_unit);
  show_default(self->mesh_unit, mesh_unit);
  show_default(self->camera, camera);
}

static gpointer ask(EspToolPage *page) {
  EspPoseView *self = ESP_POSE_VIEW(page);
  const char *image = esp_path_button_get_path_or_selected(self->image);
  EspPoseJob job = {.keep_planes = gtk_check_button_get_active(self->keep_planes)};
  g_autoptr(GError) error = NULL;
  show_defaults(self, NULL);
  if (image == NULL) {
    esp_tool_page_explain(page, _("No Range Image"),
                          _("Choose a mesh, and a 16-bit PNG or a float TIFF of depths."));
    return NULL;
  }
  if (!read_options(self, &job.options, &error)) {
    esp_tool_page_explain(page, _("Check the Settings"), error->message);
    return NULL;
  }
  job.image = g_strdup(image);
  job.mesh = g_strdup(esp_path_button_get_path(self->mesh));
  job.mask = g_strdup(esp_path_button_get_path(self->mask));
  const EspPoseJob *last = esp_tool_page_get_answer(page);
  if (last != NULL) {
    job.model = esp_pose_model_ref(last->model);
    job.stamp = g_strdup(last->stamp);
  }
  return g_atomic_rc_box_dup(sizeof job, &job);
}

static void show_picture(EspFigure *figure, GdkTexture *texture) {
  esp_figure_show(figure, texture, (float)gdk_texture_get_width(texture),
                  (float)gdk_texture_get_height(texture));
}

static void show(EspToolPage *page, gpointer data, gpointer previous) {
  EspPoseView *self = ESP_POSE_VIEW(page);
  const EspPoseJob *job = data;
  show_picture(self->overlay, job->overlay);
  show_picture(self->residual, job->residual);
  show_defaults(self, job->range);
  g_autofree char *mesh = g_filename_display_basename(job->mesh);
  g_autofree char *image = g_filename_display_basename(job->image);
  g_autofree char *names = g_strdup_printf(_("%s in %s"), mesh, image);
  g_autofree char *motion = esp_pose_describe_motion(&job->result, job->range);
  g_autofree char *fit = esp_pose_describe_fit(&job->result, job->model->mesh, job->range);
  g_autofree char *legend =
      g_strdup_printf(_("Residual: blue is nearer and red farther than the model, in full at %.3g "
                        "mm; yellow has no reading"),
                      job->result.tolerance * job->range->mesh_unit * 1000);
  g_autoptr(GPtrArray) doubts = esp_pose_list_doubts(&job->result, job->range);
  g_ptr_array_add(doubts, NULL);
  g_autofree char *warning = g_strjoinv("\n", (char **)doubts->pdata);
  gtk_label_set_text(self->names, names);
  gtk_label_set_text(self->motion, g_strchomp(motion));
  gtk_label_set_text(self->fit, g_strchomp(fit));
  gtk_label_set_text(self->legend, legend);
  esp_label_show_text(self->doubts, warning);
}

static void on_selected(EspToolPage *page) {
  esp_path_button_set_path(ESP_POSE_VIEW(page)->image, NULL);
}

static void offer(EspPoseView *self, const char *title, const char *ending,
                  EspAnswerWriter writer) {
  const EspPoseJob *job = esp_tool_page_get_answer(self);
  g_autofree char *name = esp_answer_suggest_name(job->image, ending);
  const EspChooser chooser = {GTK_FILE_CHOOSER_ACTION_SAVE, title, .name = name,
                              .suffix = strrchr(ending, '.')};
  esp_tool_page_save(self, &chooser, writer);
}

static void on_export_pose(EspPoseView *self) {
  offer(self, _("Export the Pose as JSON"), "-pose.json", esp_pose_job_write_pose);
}

static void on_save_overlay(EspPoseView *self) {
  offer(self, _("Save the Model over the Input"), "-overlay.png", esp_pose_job_write_overlay);
}

static void on_save_residual(EspPoseView *self) {
  offer(self, _("Save the Residual as a Picture, or Its Numbers as .tif"), "-residual.png",
        esp_pose_job_write_residual);
}

GtkWidget *esp_pose_view_new(EspDocument *document, EspEngine *engine) {
  EspToolPage *page = g_object_new(ESP_TYPE_POSE_VIEW, NULL);
  esp_tool_page_set_models(page, document, engine);
  return GTK_WIDGET(page);
}

static void esp_pose_view_class_init(EspPoseViewClass *klass) {
  EspToolPageClass *page_class = ESP_TOOL_PAGE_CLASS(klass);
  page_class->job = (EspJobKind){esp_pose_job_run, esp_pose_job_clear};
  page_class->ask = ask;
  page_class->show = show;
  page_class->selected = on_selected;
  g_type_ensure(ESP_TYPE_FIGURE);
  g_type_ensure(ESP_TYPE_PATH_BUTTON);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("pose/pose-view.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspPoseView, mesh);
  gtk_widget_class_bind_template_child(widget_class, EspPoseView, image);
  gtk_widget_class_bind_template_child(widget_class, EspPoseView, mask);
  gtk_widget_class_bind_template_child(widget_class, EspPoseView, depth_unit);
  gtk_widget_class_bind_template_child(widget_class, EspPoseView, mesh_unit);
  gtk_widget_class_bind_template_child(widget_class, EspPoseView, camera);
  gtk_widget_class_bind_template_child(widget_class, EspPoseView, nearest);
  gtk_widget_class_bind_template_child(widget_class, EspPoseView, farthest);
  gtk_widget_class_bind_template_child(widget_class, EspPoseView, radial);
  gtk_widget_class_bind_template_child(widget_class, EspPoseView, keep_planes);
  gtk_widget_class_bind_template_child(widget_class, EspPoseView, overlay);
  gtk_widget_class_bind_template_child(widget_class, EspPoseView, residual);
  gtk_widget_class_bind_template_child(widget_class, EspPoseView, legend);
  gtk_widget_class_bind_template_child(widget_class, EspPoseView, names);
  gtk_widget_class_bind_template_child(widget_class, EspPoseView, motion);
  gtk_widget_class_bind_template_child(widget_class, EspPoseView, fit);
  gtk_widget_class_bind_template_child(widget_class, EspPoseView, doubts);
  gtk_widget_class_bind_template_callback(widget_class, on_export_pose);
  gtk_widget_class_bind_template_callback(widget_class, on_save_overlay);
  gtk_widget_class_bind_template_callback(widget_class, on_save_residual);
  gtk_widget_class_bind_template_callback(widget_class, esp_tool_page_refresh);
}

static void esp_pose_view_init(EspPoseView *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  esp_path_button_set_up(self->mesh, GTK_FILE_CHOOSER_ACTION_OPEN, _("Choose the Mesh"),
                         _("From Sidecar"));
  esp_path_button_set_up(self->image, GTK_FILE_CHOOSER_ACTION_OPEN, _("Choose the Range Image"),
                         _("Selected Image"));
  esp_path_button_set_up(self->mask, GTK_FILE_CHOOSER_ACTION_OPEN, _("Choose a Mask of the Object"),
                         _("No Mask"));
}
