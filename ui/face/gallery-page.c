#include "face/face-pages.h"

#include <glib/gi18n.h>

#include "face/face-grid.h"
#include "face/face-view.h"
#include "face/framer.h"
#include "widgets.h"
#include "window/dialogs.h"

#define MAX_NOTES 200 /* a label is slow with more */

struct _EspGalleryPage {
  AdwBin parent_instance;
  GtkEditable *search;
  EspFaceGrid *grid;
  GtkWidget *no_match;
  EspFaceTile *portrait;
  GtkLabel *notes_heading;
  GtkLabel *notes;

  EspEnrolment *enrolment;
  EspFaceModel *model; /* what the grid shows */
};

G_DEFINE_FINAL_TYPE(EspGalleryPage, esp_gallery_page, ADW_TYPE_BIN)

int esp_gallery_page_get_picked(EspGalleryPage *self) {
  return esp_face_grid_get_picked(self->grid);
}

static const char *get_person(EspGalleryPage *self, guint face) {
  return esp_album_person_of(self->model->album, face);
}

static void draw_tile(gpointer user_data, guint number, EspFaceTile *tile) {
  EspGalleryPage *self = user_data;
  const EspFace *face = esp_album_face(self->model->album, number);
  g_autofree char *file = g_path_get_basename(face->file);
  esp_face_tile_show(tile, face->image, get_person(self, number), file);
}

static void update(EspGalleryPage *self) {
  GtkWidget *widget = GTK_WIDGET(self);
  const int picked = esp_gallery_page_get_picked(self);
  const gboolean idle = !esp_worker_is_busy(esp_enrolment_get_worker(self->enrolment));
  const gboolean has_face = picked >= 0 && self->model == esp_enrolment_get_model(self->enrolment);
  g_autofree char *photo = has_face ? esp_enrolment_find_photo(self->enrolment, picked) : NULL;
  gtk_widget_action_set_enabled(widget, "gallery.add-person", idle);
  gtk_widget_action_set_enabled(widget, "gallery.add-photos", idle && has_face);
  gtk_widget_action_set_enabled(widget, "gallery.remove", idle && has_face);
  gtk_widget_action_set_enabled(widget, "gallery.frame", idle && photo != NULL);
  gtk_widget_action_set_enabled(widget, "gallery.undo",
                                idle && esp_enrolment_can_undo(self->enrolment));
  const EspFace *face = has_face ? esp_album_face(self->model->album, picked) : NULL;
  esp_face_tile_show(self->portrait, face != NULL ? face->image : NULL,
                     face != NULL ? get_person(self, picked) : NULL,
                     face != NULL ? face->file : NULL);
}

static void fill(EspGalleryPage *self) {
  if (self->model == NULL)
    return;
  const EspAlbum *album = self->model->album;
  g_autofree char *wanted = g_utf8_casefold(gtk_editable_get_text(self->search), -1);
  g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint i = 0; i < album->faces->len; i++) {
    g_autofree char *name = g_utf8_casefold(get_person(self, i), -1);
    if (strstr(name, wanted) != NULL)
      g_array_append_val(numbers, i);
  }
  esp_face_grid_fill(self->grid, (const guint *)numbers->data, numbers->len);
  gtk_widget_set_visible(self->no_match, numbers->len == 0);
  if (numbers->len > 0)
    esp_face_grid_pick(self->grid, g_array_index(numbers, guint, 0));
  update(self);
}

void esp_gallery_page_pick(EspGalleryPage *self, guint face) {
  gtk_editable_set_text(self->search, "");
  esp_face_grid_pick(self->grid, face);
}

static void show_notes(EspGalleryPage *self) {
  const GPtrArray *const lists[] = {self->model->notes, self->model->album->notes};
  g_autoptr(GString) text = g_string_new(NULL);
  guint count = 0;
  for (gsize list = 0; list < G_N_ELEMENTS(lists); list++)
    for (guint i = 0; i < lists[list]->len; i++)
      if (count++ <= MAX_NOTES)
        g_string_append_printf(text, "%s\n\n",
                               count <= MAX_NOTES ? (const char *)lists[list]->pdata[i] : "…");
  g_autofree char *heading = g_strdup_printf(ngettext("%u Note", "%u Notes", count), count);
  esp_label_show_text(self->notes_heading, count > 0 ? heading : NULL);
  esp_label_show_text(self->notes, g_strchomp(text->str));
}

/* The face to select in the new album: one that has just been added, or else the one that was
 * selected or the next after it. */
static guint find_successor(const EspAlbum *before, int picked, const EspAlbum *album) {
  g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < before->faces->len; i++)
    g_hash_table_add(known, esp_album_face(before, i)->image);
  for (guint i = 0; album->faces->len > before->faces->len && i < album->faces->len; i++)
    if (!g_hash_table_contains(known, esp_album_face(album, i)->image))
      return i;
  if (picked < 0)
    return 0;
  const EspFace *old = esp_album_face(before, picked);
  for (guint i = 0; i < album->faces->len; i++) {
    const EspFace *face = esp_album_face(album, i);
    const int order =
        esp_album_compare_names(esp_album_person_of(album, i), esp_album_person_of(before, picked));
    if (order > 0 || (order == 0 && g_str_equal(face->file, old->file)))
      return i;
  }
  return 0;
}

static void on_replaced(EspGalleryPage *self) {
  const int picked = esp_gallery_page_get_picked(self);
  esp_face_grid_fill(self->grid, NULL, 0);
  g_autoptr(EspFaceModel) before = self->model;
  self->model = esp_face_model_ref(esp_enrolment_get_model(self->enrolment));
  fill(self);
  show_notes(self);
  if (before == NULL)
    return;
  const guint face = find_successor(before->album, picked, self->model->album);
  esp_face_grid_pick(self->grid, face);
  if (esp_gallery_page_get_picked(self) != (int)face)
    esp_gallery_page_pick(self, face);
}

void esp_gallery_page_follow(EspGalleryPage *self, EspEnrolment *enrolment) {
  self->enrolment = g_object_ref(enrolment);
  g_signal_connect_object(enrolment, "replaced", G_CALLBACK(on_replaced), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(enrolment, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
}

static EspGalleryPage *find_asker(GtkWindow *window) {
  return g_object_get_data(G_OBJECT(window), "gallery-page");
}

static void add_as_person(GtkWindow *window, const char *const *paths) {
  g_autofree char *folder = g_path_get_dirname(paths[0]);
  g_autofree char *name = g_filename_display_basename(folder);
  esp_face_view_ask_to_add(find_asker(window), paths, name, NULL);
}

static void add_to_picked(GtkWindow *window, const char *const *paths) {
  EspGalleryPage *self = find_asker(window);
  const int picked = esp_gallery_page_get_picked(self);
  if (picked >= 0)
    esp_enrolment_add(self->enrolment, get_person(self, picked), paths, NULL);
}

static void add(GtkWidget *widget, const char *action, GVariant *parameter) {
  GtkWindow *window = GTK_WINDOW(gtk_widget_get_root(widget));
  const EspChooser chooser = {GTK_FILE_CHOOSER_ACTION_OPEN, _("Choose Photos of One Person"),
                              _("_Choose"), .multiple = TRUE};
  g_object_set_data(G_OBJECT(window), "gallery-page", widget);
  esp_choose_files(window, &chooser,
                   g_str_equal(action, "gallery.add-person") ? add_as_person : add_to_picked);
}

static void remove_person(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspGalleryPage *self = ESP_GALLERY_PAGE(widget);
  esp_enrolment_remove(self->enrolment, get_person(self, esp_gallery_page_get_picked(self)));
}

static void undo(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_enrolment_undo(ESP_GALLERY_PAGE(widget)->enrolment);
}

static void on_framed(gpointer widget, const EspFraming *framing) {
  EspGalleryPage *self = widget;
  esp_enrolment_frame(self->enrolment, esp_gallery_page_get_picked(self), framing);
}

static void frame(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspGalleryPage *self = ESP_GALLERY_PAGE(widget);
  g_autofree char *photo =
      esp_enrolment_find_photo(self->enrolment, esp_gallery_page_get_picked(self));
  EspFramerTask task = {photo};
  esp_enrolment_get_framed_size(self->enrolment, &task.width, &task.height);
  esp_framer_present(self, &task, on_framed);
}

static void on_activated(GtkWidget *self) {
  gtk_widget_activate_action(self, "gallery.frame", NULL);
}

static void esp_gallery_page_finalize(GObject *object) {
  g_clear_object(&ESP_GALLERY_PAGE(object)->enrolment);
  g_clear_pointer(&ESP_GALLERY_PAGE(object)->model, esp_face_model_unref);
  G_OBJECT_CLASS(esp_gallery_page_parent_class)->finalize(object);
}

static void esp_gallery_page_class_init(EspGalleryPageClass *klass) {
  static const EspWidgetAction actions[] = {
      {"gallery.add-person", add}, {"gallery.add-photos", add}, {"gallery.remove", remove_person},
      {"gallery.frame", frame},    {"gallery.undo", undo},
  };
  G_OBJECT_CLASS(klass)->finalize = esp_gallery_page_finalize;
  g_type_ensure(ESP_TYPE_FACE_GRID);
  g_type_ensure(ESP_TYPE_FACE_TILE);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("face/gallery-page.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspGalleryPage, search);
  gtk_widget_class_bind_template_child(widget_class, EspGalleryPage, grid);
  gtk_widget_class_bind_template_child(widget_class, EspGalleryPage, no_match);
  gtk_widget_class_bind_template_child(widget_class, EspGalleryPage, portrait);
  gtk_widget_class_bind_template_child(widget_class, EspGalleryPage, notes_heading);
  gtk_widget_class_bind_template_child(widget_class, EspGalleryPage, notes);
  gtk_widget_class_bind_template_callback(widget_class, fill);
  gtk_widget_class_bind_template_callback(widget_class, update);
  gtk_widget_class_bind_template_callback(widget_class, on_activated);
  esp_widget_class_install_actions(widget_class, actions, G_N_ELEMENTS(actions));
}

static void esp_gallery_page_init(EspGalleryPage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  esp_face_tile_set_size(self->portrait, 184, 200);
  esp_face_grid_set_up(self->grid, _("Gallery"), draw_tile, self);
}
