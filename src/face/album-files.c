/* Reading photos into an album. Each thread holds one photo at a time, and keeps only its face. */
#include <glib/gi18n-lib.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "errors.h"
#include "face/album.h"
#include "face/photos.h"
#include "image/io.h"
#include "order.h"
#include "threads.h"

#define MAX_VOTES 41 /* so many photos, evenly spread, decide the faces' size */
#define PIXELS_AT_ONCE ((guint64)1 << 27) /* in all threads together */
#define MAX_THREADS 32

typedef struct {
  guint width;
  guint height;
} Size;

typedef struct {
  Size size; /* of the part that shows the face; 0 if the photo cannot be read */
  EspImage *face;
  guint hash;
  GError *error;
} Slot;

typedef struct {
  const GArray *photos;
  Slot *slots; /* for `count` of the photos, evenly spread */
  guint count;
  Size size; /* of the faces; 0 to find only the sizes of the photos */
  EspFraming usual;
  _Atomic guint next;
} Reading;

static void clear_reading(const Reading *reading) {
  for (guint i = 0; i < reading->count; i++) {
    g_clear_pointer(&reading->slots[i].face, esp_image_unref);
    g_clear_error(&reading->slots[i].error);
  }
  g_free(reading->slots);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, clear_reading)

static const EspPhoto *get_photo(const Reading *reading, guint slot) {
  return &g_array_index(reading->photos, EspPhoto,
                        (guint64)slot * reading->photos->len / reading->count);
}

static guint hash_face(const EspImage *face) {
  guint hash = 0;
  for (gsize i = 0; i < esp_image_area(face); i++)
    hash = hash * 16777619U + (guint)(face->pixels[i] * 255 + 0.5f);
  return hash;
}

static Size measure(const EspPhoto *photo) {
  const EspFraming *framing = &photo->framing;
  if (framing->kind == ESP_FRAMING_EYES)
    return (Size){ESP_PORTRAIT_WIDTH, ESP_PORTRAIT_HEIGHT};
  g_autoptr(EspImage) image = esp_image_load(photo->path, NULL);
  if (image == NULL)
    return (Size){0};
  if (framing->kind == ESP_FRAMING_WHOLE)
    return (Size){image->width, image->height};
  return (Size){MIN((guint)(fabsf(framing->x2 - framing->x1) + 1.5f), image->width),
                MIN((guint)(fabsf(framing->y2 - framing->y1) + 1.5f), image->height)};
}

static gboolean fits(const EspFraming *framing, const EspImage *image) {
  return MAX(framing->x1, framing->x2) <= (float)image->width &&
         MAX(framing->y1, framing->y2) <= (float)image->height;
}

/* `usual` is the album's framing. A photo that is too small for it has been cropped already. */
static EspImage *read_face(const EspPhoto *photo, Size size, const EspFraming *usual,
                           GError **error) {
  g_autoptr(EspImage) image = esp_image_load(photo->path, error);
  if (image == NULL)
    return NULL;
  const gboolean own = photo->framing.kind != ESP_FRAMING_WHOLE || !fits(usual, image);
  EspImage *face =
      esp_framing_apply(own ? &photo->framing : usual, image, size.width, size.height, error);
  if (face == NULL)
    g_prefix_error(error, _("Cannot take a face from “%s”: "), photo->file);
  return face;
}

static gboolean read_next(Reading *reading) {
  const guint index = reading->next++;
  if (index >= reading->count)
    return FALSE;
  Slot *slot = &reading->slots[index];
  if (reading->size.width == 0) {
    slot->size = measure(get_photo(reading, index));
  } else {
    slot->face = read_face(get_photo(reading, index), reading->size, &reading->usual, &slot->error);
    slot->hash = slot->face != NULL ? hash_face(slot->face) : 0;
  }
  return TRUE;
}

static gpointer keep_reading(gpointer data) {
  while (read_next(data))
    continue;
  return NULL;
}

static guint count_threads(const Reading *reading) {
  guint64 largest = 1;
  for (guint i = 0; i < reading->count; i += reading->count / MAX_VOTES + 1) {
    const guint64 pixels = esp_image_count_pixels(get_photo(reading, i)->path);
    largest = MAX(largest, pixels);
  }
  const guint wanted = MIN(esp_count_processors(), MIN(reading->count, MAX_THREADS));
  return (guint)MAX(MIN(wanted, PIXELS_AT_ONCE / largest), 1);
}

static gboolean read_photos(Reading *reading, const GArray *photos, guint count,
                            const EspLoading *loading, GError **error) {
  reading->count = count;
  reading->slots = g_new0(Slot, count);
  reading->photos = photos;
  GThread *helpers[MAX_THREADS] = {0};
  const guint threads = count_threads(reading);
  for (guint i = 1; i < threads; i++)
    helpers[i] = g_thread_try_new("faces", keep_reading, reading, NULL);
  const char *task = reading->size.width > 0 ? _("Reading photos") : _("Measuring photos");
  gboolean going = TRUE;
  do {
    const guint begun = reading->next;
    going = esp_loading_step(loading, task, MIN(begun, count), count, error);
  } while (going && read_next(reading));
  reading->next = count;
  for (guint i = 1; i < threads; i++)
    if (helpers[i] != NULL)
      g_thread_join(helpers[i]);
  return going;
}

/* The size that a third of the photos share, or else their median shape and area. */
static Size find_usual_size(const Reading *votes) {
  double aspects[MAX_VOTES];
  double areas[MAX_VOTES];
  guint count = 0;
  guint most = 0;
  Size commonest = {ESP_PORTRAIT_WIDTH, ESP_PORTRAIT_HEIGHT};
  for (guint i = 0; i < votes->count; i++) {
    const Size size = votes->slots[i].size;
    if (MIN(size.width, size.height) < ESP_MIN_FACE_SIDE)
      continue;
    aspects[count] = (double)size.width / size.height;
    areas[count++] = (double)size.width * size.height;
    guint same = 0;
    for (guint j = 0; j < votes->count; j++)
      same +=
          votes->slots[j].size.width == size.width && votes->slots[j].size.height == size.height;
    commonest = same > most ? size : commonest;
    most = MAX(most, same);
  }
  if (count < 2 || (most >= 2 && most * 3 >= count))
    return commonest;
  qsort(aspects, count, sizeof *aspects, esp_compare_doubles);
  qsort(areas, count, sizeof *areas, esp_compare_doubles);
  const double height = sqrt(areas[count / 2] / aspects[count / 2]);
  return (Size){(guint)(height * aspects[count / 2] + 0.5), (guint)(height + 0.5)};
}

static guint limit_side(double side) {
  return (guint)CLAMP(side, ESP_MIN_FACE_SIDE, ESP_MAX_FACE_SIDE);
}

static Size fit_size(Size usual, Size asked) {
  const double aspect = (double)usual.width / usual.height;
  if (asked.width > 0)
    return (Size){asked.width, limit_side(asked.width / aspect + 0.5)};
  if (asked.height > 0)
    return (Size){limit_side(asked.height * aspect + 0.5), asked.height};
  const double scale = fmin(sqrt(ESP_MAX_FACE_PIXELS / ((double)usual.width * usual.height)), 1);
  return (Size){limit_side(usual.width * scale + 1e-6), limit_side(usual.height * scale + 1e-6)};
}

static gboolean choose_size(const GArray *photos, Size *size, const EspLoading *loading,
                            GError **error) {
  if (size->width > 0 && size->height > 0)
    return TRUE;
  g_auto(Reading) votes = {0};
  if (!read_photos(&votes, photos, MIN(photos->len, MAX_VOTES), loading, error))
    return FALSE;
  Size usual = find_usual_size(&votes);
  /* A wide face that is aligned by its eyes has no room for a mouth. */
  for (guint i = 0; usual.width > usual.height && i < photos->len; i++)
    if (g_array_index(photos, EspPhoto, i).framing.kind == ESP_FRAMING_EYES)
      usual = (Size){ESP_PORTRAIT_WIDTH, ESP_PORTRAIT_HEIGHT};
  *size = fit_size(usual, *size);
  return TRUE;
}

/* A face that was met before. */
typedef struct {
  const EspImage *face;
  guint hash;
  const char *person;
  const char *file;
} Sighting;

static guint hash_sighting(gconstpointer data) {
  return ((const Sighting *)data)->hash;
}

static gboolean is_same_face(gconstpointer a, gconstpointer b) {
  const EspImage *face = ((const Sighting *)a)->face;
  const void *other = ((const Sighting *)b)->face->pixels;
  return memcmp((const void *)face->pixels, other, esp_image_area(face) * sizeof(float)) == 0;
}

static gboolean is_blank(const EspImage *face) {
  for (gsize i = 1; i < esp_image_area(face); i++)
    if (face->pixels[i] != face->pixels[0])
      return FALSE;
  return TRUE;
}

/* Whether the slot's face is to be kept. */
static gboolean check_slot(const Slot *slot, const EspPhoto *photo, GHashTable *seen,
                           GPtrArray *notes) {
  if (slot->face == NULL) {
    if (slot->error != NULL)
      g_ptr_array_add(notes, g_strdup(slot->error->message));
    return FALSE;
  }
  if (is_blank(slot->face)) {
    g_ptr_array_add(notes, g_strdup_printf(_("Left out “%s”: it is blank"), photo->file));
    return FALSE;
  }
  const Sighting sighting = {slot->face, slot->hash, photo->person, photo->file};
  const Sighting *earlier = g_hash_table_lookup(seen, &sighting);
  if (earlier != NULL && g_str_equal(earlier->person, photo->person)) {
    g_ptr_array_add(notes, g_strdup_printf(_("Left out “%s”: it is a duplicate of “%s”"),
                                           photo->file, earlier->file));
    return FALSE;
  }
  if (earlier != NULL)
    g_ptr_array_add(
        notes, g_strdup_printf(_("“%s” of %s is a duplicate of “%s” of %s; one of the two names "
                                 "must be wrong"),
                               photo->file, photo->person, earlier->file, earlier->person));
  g_hash_table_add(seen, g_memdup2(&sighting, sizeof sighting));
  return TRUE;
}

/* Of equal faces, that of `person`, who may be NULL, is the one remembered. */
static GHashTable *remember_faces(const EspAlbum *album, const char *person) {
  GHashTable *seen = g_hash_table_new_full(hash_sighting, is_same_face, g_free, NULL);
  for (guint i = 0; i < album->faces->len; i++) {
    const EspFace *face = esp_album_face(album, i);
    const Sighting sighting = {face->image, hash_face(face->image), esp_album_person_of(album, i),
                               face->file};
    if (g_strcmp0(sighting.person, person) == 0 || !g_hash_table_contains(seen, &sighting))
      g_hash_table_add(seen, g_memdup2(&sighting, sizeof sighting));
  }
  return seen;
}

static gboolean add_photos(EspAlbum *album, const GArray *photos, const char *person,
                           GPtrArray *notes, const EspLoading *loading, GError **error) {
  g_auto(Reading) reading = {.size = {album->width, album->height}, .usual = album->framing};
  if (!read_photos(&reading, photos, photos->len, loading, error))
    return FALSE;
  g_autoptr(GHashTable) seen = remember_faces(album, person);
  for (guint i = 0; i < reading.count; i++) {
    const Slot *slot = &reading.slots[i];
    const EspPhoto *photo = get_photo(&reading, i);
    if (check_slot(slot, photo, seen, notes))
      esp_album_insert(album, photo->person, photo->file, slot->face);
  }
  return TRUE;
}

static gboolean check_side(guint side, GError **error) {
  if (side == 0 || (side >= ESP_MIN_FACE_SIDE && side <= ESP_MAX_FACE_SIDE))
    return TRUE;
  g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
              _("The width and height of a face must be from %d to %d pixels"), ESP_MIN_FACE_SIDE,
              ESP_MAX_FACE_SIDE);
  return FALSE;
}

static const char *get_last_note(const GPtrArray *notes, const char *otherwise) {
  return notes->len > 0 ? notes->pdata[notes->len - 1] : otherwise;
}

EspAlbum *esp_album_load(const char *folder, const EspAlbumOptions *options,
                         const EspLoading *loading, GError **error) {
  const EspAlbumOptions chosen = options != NULL ? *options : (EspAlbumOptions){0};
  loading = esp_loading_or_none(loading);
  if (!check_side(chosen.width, error) || !check_side(chosen.height, error))
    return NULL;
  g_autoptr(EspAlbum) album = esp_album_new(0, 0);
  g_autoptr(GArray) photos = esp_photos_find(folder, album->notes, loading, error);
  if (photos == NULL)
    return NULL;
  for (guint i = 0; i < photos->len; i++)
    if (g_array_index(photos, EspPhoto, i).framing.kind == ESP_FRAMING_WHOLE)
      g_array_index(photos, EspPhoto, i).framing = chosen.framing;
  Size size = {chosen.width, chosen.height};
  if (!choose_size(photos, &size, loading, error))
    return NULL;
  album->width = size.width;
  album->height = size.height;
  album->framing = chosen.framing;
  if (!add_photos(album, photos, NULL, album->notes, loading, error))
    return NULL;
  if (album->faces->len > 0)
    return g_steal_pointer(&album);
  g_autofree char *name = g_filename_display_name(folder);
  const char *advice = _("It needs a folder of photos for each person, or photos with names such "
                         "as “alice_01.png”");
  g_set_error(error, ESP_ERROR, ESP_ERROR_DATA, _("There are no usable images in “%s”. %s"), name,
              photos->len > 0 ? get_last_note(album->notes, advice) : advice);
  return NULL;
}

static gboolean is_framed(const EspFraming *framing) {
  return framing != NULL && framing->kind != ESP_FRAMING_WHOLE;
}

gboolean esp_album_add(EspAlbum *album, const char *person, const char *const *paths,
                       const EspFraming *framing, const EspLoading *loading, GError **error) {
  g_autofree char *name = g_strstrip(g_utf8_make_valid(person, -1));
  if (name[0] == '\0') {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE, _("The person needs a name"));
    return FALSE;
  }
  g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GArray) photos = esp_photos_list(name, paths, notes, error);
  if (photos == NULL)
    return FALSE;
  for (guint i = 0; is_framed(framing) && i < photos->len; i++)
    g_array_index(photos, EspPhoto, i).framing = *framing;
  const guint before = album->faces->len;
  if (!add_photos(album, photos, name, notes, esp_loading_or_none(loading), error))
    return FALSE;
  if (album->faces->len == before) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_DATA, _("No face of %s was added. %s"), name,
                get_last_note(notes, _("Name at least one photo")));
    return FALSE;
  }
  g_ptr_array_extend_and_steal(album->notes, g_steal_pointer(&notes));
  return TRUE;
}

EspImage *esp_album_load_face(const EspAlbum *album, const char *path, const EspFraming *framing,
                              GError **error) {
  g_autofree char *name = g_filename_display_name(path);
  EspPhoto photo = {.path = (char *)path, .file = name};
  if (is_framed(framing))
    photo.framing = *framing;
  else if (!esp_framing_load(path, &photo.framing, error))
    return NULL;
  return read_face(&photo, (Size){album->width, album->height}, &album->framing, error);
}
