#include "geometry/views.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "geometry/fields.h"
#include "image/files.h"
#include "image/io.h"

#define BOUNDS_NUMBERS 6
#define EXACT_DIGITS 17

gboolean esp_bounds_parse(const char *text, EspBounds *bounds, GError **error) {
  g_auto(GStrv) words = g_strsplit_set(text, ", \t\r\n", -1);
  double v[BOUNDS_NUMBERS] = {0};
  guint count = 0;
  for (char **word = words; *word != NULL; word++) {
    double value = 0;
    if (**word == '\0')
      continue;
    if (!esp_fields_to_number(*word, &value)) {
      g_autofree char *shown = g_utf8_make_valid(*word, -1);
      g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE, _("“%s” in the box is not a number"), shown);
      return FALSE;
    }
    if (count < BOUNDS_NUMBERS)
      v[count] = value;
    count++;
  }
  if (count != BOUNDS_NUMBERS) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                _("A box is six numbers with decimal points, X0,Y0,Z0,X1,Y1,Z1, but this has %u"),
                count);
    return FALSE;
  }
  for (int axis = 0; axis < 3; axis++) {
    if (v[axis] == v[axis + 3]) {
      g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE, _("The box is flat: %c0 and %c1 are equal"),
                  'X' + axis, 'X' + axis);
      return FALSE;
    }
  }
  *bounds = (EspBounds){{MIN(v[0], v[3]), MIN(v[1], v[4]), MIN(v[2], v[5])},
                        {MAX(v[0], v[3]), MAX(v[1], v[4]), MAX(v[2], v[5])}};
  return TRUE;
}

/* In few digits, which read back as the same double. */
static void append_number(GString *text, double value) {
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(digits, sizeof digits, "%.15g", value);
  if (g_ascii_strtod(digits, NULL) != value)
    g_ascii_formatd(digits, sizeof digits, "%." G_STRINGIFY(EXACT_DIGITS) "g", value);
  g_string_append(text, digits);
}

static void append_vectors(GString *text, const EspVec *vectors, guint count, char separator) {
  for (guint i = 0; i < count; i++) {
    const double parts[] = {vectors[i].x, vectors[i].y, vectors[i].z};
    for (guint j = 0; j < G_N_ELEMENTS(parts); j++) {
      if (text->len > 0)
        g_string_append_c(text, separator);
      append_number(text, parts[j]);
    }
  }
}

char *esp_bounds_to_text(const EspBounds *bounds) {
  GString *text = g_string_new(NULL);
  append_vectors(text, (const EspVec[]){bounds->low, bounds->high}, 2, ',');
  return g_string_free(text, FALSE);
}

static void clear_view(gpointer data) {
  const EspView *view = data;
  g_free(view->name);
  esp_image_unref(view->image);
}

EspViews *esp_views_new(void) {
  EspViews *views = g_atomic_rc_box_new0(EspViews);
  views->views = g_array_new(FALSE, FALSE, sizeof(EspView));
  g_array_set_clear_func(views->views, clear_view);
  views->notes = g_ptr_array_new_with_free_func(g_free);
  return views;
}

EspViews *esp_views_ref(EspViews *views) {
  return g_atomic_rc_box_acquire(views);
}

static void clear_views(gpointer data) {
  const EspViews *views = data;
  g_array_unref(views->views);
  g_ptr_array_unref(views->notes);
}

void esp_views_unref(EspViews *views) {
  g_atomic_rc_box_release_full(views, clear_views);
}

void esp_views_add(EspViews *views, const char *name, const EspCamera *camera, EspImage *image) {
  const EspView view = {g_strdup(name), *camera, esp_image_ref(image)};
  g_array_append_val(views->views, view);
}

char **esp_views_make_stems(const EspViews *views) {
  g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
  char **stems = g_new0(char *, views->views->len + 1);
  for (guint i = 0; i < views->views->len; i++) {
    g_autofree char *stem = esp_files_stem(esp_views_get(views, i)->name);
    stems[i] = g_strdup(stem);
    for (guint n = 2; g_hash_table_contains(taken, stems[i]); n++) {
      g_free(stems[i]);
      stems[i] = g_strdup_printf("%s-%u", stem, n);
    }
    g_hash_table_add(taken, stems[i]);
  }
  return stems;
}

static gboolean write_text(const char *folder, const char *name, const char *text, GError **error) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autofree char *whole = g_strconcat(text, "\n", NULL);
  return esp_files_write(path, whole, strlen(whole), error);
}

gboolean esp_views_save(const EspViews *views, const char *folder, GError **error) {
  g_autofree char *images = g_build_filename(folder, "images", NULL);
  if (!esp_files_make_folder(images, error))
    return FALSE;
  g_auto(GStrv) stems = esp_views_make_stems(views);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "%u", views->views->len);
  for (guint i = 0; i < views->views->len; i++) {
    const EspView *view = esp_views_get(views, i);
    g_autofree char *name = g_strdup_printf("%s%s.png", stems[i][0] == '#' ? "_" : "", stems[i]);
    g_autofree char *path = g_build_filename(images, name, NULL);
    if (!esp_image_save(view->image, path, error))
      return FALSE;
    g_string_append_printf(text, "\n%s", name);
    append_vectors(text, view->camera.intrinsics.rows, 3, ' ');
    append_vectors(text, view->camera.rotation.rows, 3, ' ');
    append_vectors(text, &view->camera.translation, 1, ' ');
  }
  g_autofree char *box = views->has_bounds ? esp_bounds_to_text(&views->bounds) : NULL;
  return (box == NULL || write_text(folder, ESP_BOX_FILE, box, error)) &&
         write_text(folder, ESP_CAMERAS_FILE, text->str, error);
}
