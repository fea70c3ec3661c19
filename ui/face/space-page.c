/* Face space: the mean and the eigenfaces, the variance that they hold, and a rebuilt face. */
#include "face/face-pages.h"

#include <glib/gi18n.h>

#include "face/face-grid.h"
#include "face/face-view.h"
#include "face/looks.h"
#include "face/share-plot.h"
#include "widgets.h"

#define FIRST_COMPONENTS 20

typedef struct {
  EspFaceModel *model;
  guint components;
  char *name;
  char *photo; /* NULL for a face of the gallery */
  gboolean framed;
  EspFraming framing;
  EspImage *face;
  EspImage *rebuilt;
  double deviation;
} Job;

struct _EspSpacePage {
  EspToolPage parent_instance;
  GtkDropDown *source;
  GtkAdjustment *count;
  EspFaceTile *original;
  EspFaceTile *rebuilt;
  EspSharePlot *plot;
  GtkLabel *facts;
  EspFaceGrid *grid;
  EspFaceModel *model; /* what the grid shows */
};

G_DEFINE_FINAL_TYPE(EspSpacePage, esp_space_page, ESP_TYPE_TOOL_PAGE)

static void clear_job(gpointer data) {
  Job *job = data;
  esp_face_model_unref(job->model);
  g_free(job->name);
  g_free(job->photo);
  g_clear_pointer(&job->face, esp_image_unref);
  g_clear_pointer(&job->rebuilt, esp_image_unref);
}

static gboolean run_job(gpointer data, EspRunner *runner, const EspLoading *loading,
                        GError **error) {
  Job *job = data;
  if (job->face == NULL)
    job->face =
        esp_probe_read(job->model->album, job->photo, job->framed ? &job->framing : NULL, error);
  if (job->face != NULL)
    job->rebuilt = esp_face_rebuild(runner, job->model, job->face, job->components, &job->deviation,
                                    loading->cancellable, error);
  return job->rebuilt != NULL;
}

static gboolean has_same_probe(const Job *job, const Job *last) {
  const EspFraming *a = &job->framing;
  const EspFraming *b = &last->framing;
  return last->model == job->model && g_strcmp0(last->photo, job->photo) == 0 &&
         last->framed == job->framed && a->kind == b->kind && a->x1 == b->x1 && a->y1 == b->y1 &&
         a->x2 == b->x2 && a->y2 == b->y2;
}

static void limit_count(EspSpacePage *self, guint count) {
  g_signal_handlers_block_by_func(self->count, esp_tool_page_refresh, self);
  gtk_adjustment_set_upper(self->count, count);
  gtk_adjustment_set_value(self->count, gtk_adjustment_get_value(self->count));
  g_signal_handlers_unblock_by_func(self->count, esp_tool_page_refresh, self);
}

static gpointer ask(EspToolPage *page) {
  EspSpacePage *self = ESP_SPACE_PAGE(page);
  EspFaceModel *model = esp_face_view_get_model(page);
  const EspFraming *framing = NULL;
  const gboolean of_probe = gtk_drop_down_get_selected(self->source) == 1;
  const char *photo = of_probe ? esp_face_view_get_probe(page, &framing) : NULL;
  if (of_probe && photo == NULL) {
    esp_tool_page_explain(page, _("No Photo"), _("Open a photo, or choose one under Identify."));
    return NULL;
  }
  limit_count(self, model->looks.count);
  Job job = {esp_face_model_ref(model), (guint)(gtk_adjustment_get_value(self->count) + 0.5),
             .photo = g_strdup(photo), .framed = framing != NULL,
             .framing = framing != NULL ? *framing : (EspFraming){0}};
  const Job *last = esp_tool_page_get_answer(page);
  if (of_probe) {
    job.name = g_filename_display_basename(photo);
    job.face = last != NULL && has_same_probe(&job, last) ? esp_image_ref(last->face) : NULL;
  } else {
    const EspFace *face = esp_album_face(model->album, esp_face_view_get_picked(page));
    job.name = g_strdup(face->file);
    job.face = esp_image_ref(face->image);
  }
  return g_atomic_rc_box_dup(sizeof job, &job);
}

/* Number 0 is the mean. */
static void draw_tile(gpointer user_data, guint number, EspFaceTile *tile) {
  const EspFaceModel *model = ESP_SPACE_PAGE(user_data)->model;
  if (number == 0) {
    g_autoptr(EspImage) mean = esp_face_draw_mean(model);
    esp_face_tile_show(tile, mean, _("Mean"), " ");
    return;
  }
  g_autoptr(EspImage) eigenface = esp_face_draw_eigenface(model, number - 1);
  g_autofree char *name = g_strdup_printf("%u", number);
  g_autofree char *share =
      g_strdup_printf("%.2f%%", 100 * (esp_face_get_explained(model, number) -
                                       esp_face_get_explained(model, number - 1)));
  esp_face_tile_show(tile, eigenface, name, share);
}

static void show_model(EspSpacePage *self, EspFaceModel *model) {
  esp_face_grid_fill(self->grid, NULL, 0);
  g_clear_pointer(&self->model, esp_face_model_unref);
  self->model = esp_face_model_ref(model);
  esp_face_grid_fill(self->grid, NULL, model->looks.count + 1);
  g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(graphene_point_t));
  for (guint i = 0; i <= model->looks.count; i++) {
    const graphene_point_t point = {(float)i, (float)esp_face_get_explained(model, i)};
    g_array_append_val(points, point);
  }
  esp_share_plot_reset(self->plot, _("Components"),
                       GRAPHENE_RECT_INIT(0, 0, (float)model->looks.count, 1));
  esp_share_plot_add(self->plot, _("Variance held"), points);
}

static void show(EspToolPage *page, gpointer data, gpointer previous) {
  EspSpacePage *self = ESP_SPACE_PAGE(page);
  const Job *job = data;
  if (job->model != self->model)
    show_model(self, job->model);
  g_autofree char *caption = g_strdup_printf(
      ngettext("From %u component", "From %u components", job->components), job->components);
  g_autofree char *detail = g_strdup_printf(_("Off by %.1f levels"), job->deviation);
  g_autofree char *facts =
      g_strdup_printf(_("%.1f%% of the gallery’s variance"),
                      100 * esp_face_get_explained(job->model, job->components));
  esp_face_tile_show(self->original, job->face, _("Original"), job->name);
  esp_face_tile_show(self->rebuilt, job->rebuilt, caption, detail);
  gtk_label_set_text(self->facts, facts);
  esp_share_plot_mark(self->plot, job->components);
}

static void on_picked(EspSpacePage *self) {
  const int picked = esp_face_grid_get_picked(self->grid);
  if (picked >= 0)
    gtk_adjustment_set_value(self->count, picked);
}

/* The gallery's selection and the probe change while this page is hidden. */
static void esp_space_page_map(GtkWidget *widget) {
  esp_tool_page_refresh(ESP_TOOL_PAGE(widget));
  GTK_WIDGET_CLASS(esp_space_page_parent_class)->map(widget);
}

static void esp_space_page_finalize(GObject *object) {
  g_clear_pointer(&ESP_SPACE_PAGE(object)->model, esp_face_model_unref);
  G_OBJECT_CLASS(esp_space_page_parent_class)->finalize(object);
}

static void esp_space_page_class_init(EspSpacePageClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_space_page_finalize;
  EspToolPageClass *page_class = ESP_TOOL_PAGE_CLASS(klass);
  page_class->job = (EspJobKind){run_job, clear_job};
  page_class->ask = ask;
  page_class->show = show;
  page_class->selected = esp_tool_page_refresh;
  g_type_ensure(ESP_TYPE_FACE_GRID);
  g_type_ensure(ESP_TYPE_FACE_TILE);
  g_type_ensure(ESP_TYPE_SHARE_PLOT);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  widget_class->map = esp_space_page_map;
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("face/space-page.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspSpacePage, source);
  gtk_widget_class_bind_template_child(widget_class, EspSpacePage, count);
  gtk_widget_class_bind_template_child(widget_class, EspSpacePage, original);
  gtk_widget_class_bind_template_child(widget_class, EspSpacePage, rebuilt);
  gtk_widget_class_bind_template_child(widget_class, EspSpacePage, plot);
  gtk_widget_class_bind_template_child(widget_class, EspSpacePage, facts);
  gtk_widget_class_bind_template_child(widget_class, EspSpacePage, grid);
  gtk_widget_class_bind_template_callback(widget_class, esp_tool_page_refresh);
  gtk_widget_class_bind_template_callback(widget_class, on_picked);
}

static void esp_space_page_init(EspSpacePage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_adjustment_configure(self->count, FIRST_COMPONENTS, 0, ESP_MAX_COMPONENTS, 1, 10, 0);
  esp_face_tile_set_size(self->original, 168, 204);
  esp_face_tile_set_size(self->rebuilt, 168, 204);
  esp_face_grid_set_up(self->grid, _("Mean face and eigenfaces"), draw_tile, self);
}
