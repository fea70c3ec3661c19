/* Images that arrive by the clipboard or by a drop: files, their paths as text, or a picture. */
#include <glib/gi18n.h>

#include "image/files.h"
#include "model/task.h"
#include "window/dialogs.h"
#include "window/window-private.h"

static void open_list(EspWindow *self, const GPtrArray *files) {
  if (files->len > 0)
    esp_window_open(self, (GFile *const *)files->pdata, files->len);
  else
    esp_window_notify(self, _("The clipboard holds no image, file or folder"), FALSE);
}

static void open_text(EspWindow *self, const char *text) {
  g_auto(GStrv) lines = g_strsplit_set(text != NULL ? text : "", "\r\n", -1);
  g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_object_unref);
  for (char **line = lines; *line != NULL; line++)
    if (g_path_is_absolute(g_strstrip(*line)) || g_str_has_prefix(*line, "file:"))
      g_ptr_array_add(files, g_file_new_for_commandline_arg(*line));
  open_list(self, files);
}

/* A pipeline refers to its images by path, so a pasted one needs a file that lasts. Its name comes
 * from its content: pasting it again adds nothing. */
static void save_picture(GTask *task, gpointer source, gpointer texture,
                         GCancellable *cancellable) {
  g_autoptr(GBytes) png = gdk_texture_save_to_png_bytes(texture);
  g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, png);
  g_autofree char *folder = g_build_filename(g_get_user_data_dir(), "espalier", "pasted", NULL);
  g_autofree char *path = g_strdup_printf("%s/pasted-%.10s.png", folder, digest);
  GError *error = NULL;
  if (esp_files_make_folder(folder, &error) &&
      esp_files_write(path, g_bytes_get_data(png, NULL), g_bytes_get_size(png), &error))
    g_task_return_pointer(task, g_file_new_for_path(path), g_object_unref);
  else
    g_task_return_error(task, error);
}

static void on_picture_saved(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspWindow *self = ESP_WINDOW(source);
  g_autoptr(GError) error = NULL;
  g_autoptr(GFile) file = g_task_propagate_pointer(G_TASK(result), &error);
  if (self->closed)
    return;
  if (file != NULL)
    esp_window_open(self, &file, 1);
  else
    esp_show_error(GTK_WINDOW(self), _("Could Not Paste"), error->message);
}

gboolean esp_window_receive(EspWindow *self, const GValue *value) {
  if (G_VALUE_HOLDS(value, GDK_TYPE_TEXTURE)) {
    esp_task_run(self, save_picture, g_value_dup_object(value), g_object_unref, NULL,
                 on_picture_saved, NULL);
  } else if (G_VALUE_HOLDS_STRING(value)) {
    open_text(self, g_value_get_string(value));
  } else {
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (const GSList *link = g_value_get_boxed(value); link != NULL; link = link->next)
      g_ptr_array_add(files, link->data);
    open_list(self, files);
  }
  return TRUE;
}

static void on_clipboard_read(GObject *clipboard, GAsyncResult *result, gpointer window) {
  g_autoptr(EspWindow) self = window;
  const GValue *value = gdk_clipboard_read_value_finish(GDK_CLIPBOARD(clipboard), result, NULL);
  if (self->closed)
    return;
  if (value != NULL)
    esp_window_receive(self, value);
  else
    open_text(self, NULL);
}

/* Files come first: a file manager also offers their names, and a viewer a picture of fewer bits.
 */
static void paste(GtkWidget *widget, const char *action, GVariant *parameter) {
  const GType types[] = {GDK_TYPE_FILE_LIST, GDK_TYPE_TEXTURE, G_TYPE_STRING};
  GdkClipboard *clipboard = gtk_widget_get_clipboard(widget);
  g_autoptr(GdkContentFormats) formats = gdk_content_formats_union_deserialize_gtypes(
      gdk_content_formats_ref(gdk_clipboard_get_formats(clipboard)));
  gsize best = 0;
  while (best + 1 < G_N_ELEMENTS(types) && !gdk_content_formats_contain_gtype(formats, types[best]))
    best++;
  gdk_clipboard_read_value_async(clipboard, types[best], G_PRIORITY_DEFAULT, NULL,
                                 on_clipboard_read, g_object_ref(widget));
}

/* A binding, not an accelerator, so that a text field or the canvas gets the keys first. */
void esp_window_install_paste_actions(GtkWidgetClass *widget_class) {
  gtk_widget_class_install_action(widget_class, "win.paste-images", NULL, paste);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_v, GDK_CONTROL_MASK, "win.paste-images",
                                      NULL);
}
