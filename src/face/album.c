#include "face/album.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "errors.h"
#include "text.h"

#define DIGITS "0123456789"

static void clear_face(gpointer data) {
  const EspFace *face = data;
  g_free(face->file);
  esp_image_unref(face->image);
}

gboolean esp_album_parse_size(const char *text, EspAlbumOptions *options) {
  g_auto(GStrv) sides = g_strsplit(text, "x", -1);
  guint64 lengths[2] = {0};
  for (guint i = 0; i < 2; i++)
    if (g_strv_length(sides) != 2 ||
        !g_ascii_string_to_unsigned(sides[i], 10, ESP_MIN_FACE_SIDE, ESP_MAX_FACE_SIDE, &lengths[i],
                                    NULL))
      return FALSE;
  options->width = (guint)lengths[0];
  options->height = (guint)lengths[1];
  return TRUE;
}

EspAlbum *esp_album_new(guint width, guint height) {
  EspAlbum *album = g_new0(EspAlbum, 1);
  album->width = width;
  album->height = height;
  album->people = g_ptr_array_new_with_free_func(g_free);
  album->faces = g_array_new(FALSE, FALSE, sizeof(EspFace));
  g_array_set_clear_func(album->faces, clear_face);
  album->notes = g_ptr_array_new_with_free_func(g_free);
  return album;
}

EspAlbum *esp_album_copy(const EspAlbum *album) {
  EspAlbum *copy = esp_album_new(album->width, album->height);
  copy->framing = album->framing;
  for (guint i = 0; i < album->people->len; i++)
    g_ptr_array_add(copy->people, g_strdup(album->people->pdata[i]));
  for (guint i = 0; i < album->notes->len; i++)
    g_ptr_array_add(copy->notes, g_strdup(album->notes->pdata[i]));
  for (guint i = 0; i < album->faces->len; i++) {
    const EspFace *face = esp_album_face(album, i);
    const EspFace twin = {face->person, g_strdup(face->file), esp_image_ref(face->image)};
    g_array_append_val(copy->faces, twin);
  }
  return copy;
}

EspAlbum *esp_album_pick(const EspAlbum *album, const GArray *faces) {
  EspAlbum *part = esp_album_new(album->width, album->height);
  for (guint i = 0; i < faces->len; i++) {
    const guint index = g_array_index(faces, guint, i);
    const EspFace *face = esp_album_face(album, index);
    esp_album_insert(part, esp_album_person_of(album, index), face->file, face->image);
  }
  return part;
}

void esp_album_free(EspAlbum *album) {
  if (album == NULL)
    return;
  g_ptr_array_unref(album->people);
  g_array_unref(album->faces);
  g_ptr_array_unref(album->notes);
  g_free(album);
}

/* Compares the numbers that both texts start with, and moves past them. */
static int compare_numbers(const char **a, const char **b) {
  *a += strspn(*a, "0");
  *b += strspn(*b, "0");
  const gsize length = strspn(*a, DIGITS);
  const gsize other = strspn(*b, DIGITS);
  const int order = length == other ? memcmp(*a, *b, length) : (length > other) - (length < other);
  *a += length;
  *b += other;
  return order;
}

int esp_album_compare_names(const char *a, const char *b) {
  const char *left = a;
  const char *right = b;
  int order = 0;
  while (order == 0 && (*left != '\0' || *right != '\0')) {
    if (g_ascii_isdigit(*left) && g_ascii_isdigit(*right))
      order = compare_numbers(&left, &right);
    else
      order = (guchar)g_ascii_tolower(*left++) - (guchar)g_ascii_tolower(*right++);
  }
  return order != 0 ? order : strcmp(a, b);
}

/* The index of the first person who does not come before `person`. */
static guint locate_person(const EspAlbum *album, const char *person) {
  guint low = 0;
  for (guint high = album->people->len; low < high;) {
    const guint middle = low + (high - low) / 2;
    if (esp_album_compare_names(album->people->pdata[middle], person) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static gboolean is_person(const EspAlbum *album, guint index, const char *person) {
  return index < album->people->len && g_str_equal(album->people->pdata[index], person);
}

void esp_album_insert(EspAlbum *album, const char *person, const char *file, EspImage *image) {
  g_return_if_fail(image->width == album->width && image->height == album->height);
  const guint index = locate_person(album, person);
  const gboolean is_new = !is_person(album, index, person);
  if (is_new)
    g_ptr_array_insert(album->people, (int)index, g_strdup(person));
  guint place = album->faces->len;
  for (; place > 0; place--) {
    EspFace *before = &g_array_index(album->faces, EspFace, place - 1);
    if (is_new && before->person >= index)
      before->person++;
    if (before->person < index ||
        (before->person == index && esp_album_compare_names(before->file, file) <= 0))
      break;
  }
  const EspFace face = {index, g_strdup(file), esp_image_ref(image)};
  g_array_insert_val(album->faces, place, face);
}

int esp_album_find_person(const EspAlbum *album, const char *person, GError **error) {
  const guint index = locate_person(album, person);
  if (is_person(album, index, person))
    return (int)index;
  if (error == NULL)
    return -1;
  g_autofree const char **names = g_new0(const char *, album->people->len + 1);
  for (guint i = 0; i < album->people->len; i++)
    names[i] = album->people->pdata[i];
  const char *similar = esp_text_nearest(person, names);
  if (similar != NULL)
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                _("Nobody called “%s” is enrolled; did you mean “%s”?"), person, similar);
  else
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE, _("Nobody called “%s” is enrolled"), person);
  return -1;
}

gboolean esp_album_remove(EspAlbum *album, const char *person, GError **error) {
  const int found = esp_album_find_person(album, person, error);
  if (found < 0)
    return FALSE;
  guint first = 0;
  guint count = 0;
  for (guint i = 0; i < album->faces->len; i++) {
    EspFace *face = &g_array_index(album->faces, EspFace, i);
    first += face->person < (guint)found;
    count += face->person == (guint)found;
    face->person -= face->person > (guint)found;
  }
  g_array_remove_range(album->faces, first, count);
  g_ptr_array_remove_index(album->people, (guint)found);
  return TRUE;
}
