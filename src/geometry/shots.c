#include "geometry/shots.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "geometry/lens.h"
#include "image/files.h"
#include "image/io.h"
#include "image/metadata.h"
#include "threads.h"

#define MAX_THREADS 8
#define FARTHEST_CENTRE 0.35 /* from the middle, in sides of the photo, before it gets a note */

typedef struct {
  const EspShot *shot;
  char *path;
  guint longest_side;
  EspCamera camera;
  EspImage *image;
  gboolean rescaled; /* the photo is a larger or smaller copy of the one that was calibrated */
  gboolean shrunk;
  GError *error;
} Photo;

static void clear_photo(gpointer data) {
  Photo *photo = data;
  g_free(photo->path);
  g_clear_pointer(&photo->image, esp_image_unref);
  g_clear_error(&photo->error);
}

static char *locate(const char *folder, const EspShot *shot) {
  if (!g_path_is_absolute(shot->name))
    return g_build_filename(folder, shot->name, NULL);
  g_autofree char *name = g_path_get_basename(shot->name);
  return g_file_test(shot->name, G_FILE_TEST_EXISTS) ? g_strdup(shot->name)
                                                     : g_build_filename(folder, name, NULL);
}

static guint count_present(const char *folder, const GArray *shots) {
  guint count = 0;
  for (guint i = 0; i < shots->len; i++) {
    g_autofree char *path = locate(folder, &g_array_index(shots, EspShot, i));
    count += g_file_test(path, G_FILE_TEST_IS_REGULAR) != FALSE;
  }
  return count;
}

/* The usual place that has the most of the photos. */
static char *find_folder(const char *file, const GArray *shots) {
  static const char *const places[] = {".", "images", "../images", "../../images"};
  g_autofree char *beside = g_path_get_dirname(file);
  char *best = g_strdup(beside);
  guint most = 0;
  for (guint i = 0; i < G_N_ELEMENTS(places) && most < shots->len; i++) {
    g_autofree char *folder = i == 0 ? g_strdup(beside) : g_build_filename(beside, places[i], NULL);
    const guint count = count_present(folder, shots);
    if (count > most) {
      most = count;
      g_free(best);
      best = g_steal_pointer(&folder);
    }
  }
  return best;
}

static gboolean check_present(const GArray *photos, const char *folder, GError **error) {
  const EspShot *first = NULL;
  guint missing = 0;
  for (guint i = 0; i < photos->len; i++) {
    const Photo *photo = &g_array_index(photos, Photo, i);
    if (!g_file_test(photo->path, G_FILE_TEST_EXISTS) && missing++ == 0)
      first = photo->shot;
  }
  if (first == NULL)
    return TRUE;
  g_autofree char *shown = g_filename_display_name(folder);
  g_autofree char *more = missing == photos->len
                              ? g_strdup(_(", nor is any other. Name the folder of the photos"))
                              : g_strdup_printf(ngettext(", and %u more is missing",
                                                         ", and %u more are missing", missing - 1),
                                                missing - 1);
  g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
              _("Line %u: the photo “%s” is not in “%s”%s"), first->line, first->name, shown,
              missing > 1 ? more : "");
  return FALSE;
}

static void replace_image(Photo *photo, EspImage *image) {
  esp_image_unref(photo->image);
  photo->image = image;
}

/* Whether the image could be a scaled copy of the shot's, with its sides rounded either way. */
static gboolean has_shape(const EspImage *image, const EspShot *shot) {
  return fabs((double)image->width * shot->height - (double)image->height * shot->width) <
         (double)shot->width + shot->height;
}

/* COLMAP calibrates the pixels as they are stored. If only the upright photo has the camera's
 * shape, another program has written the model. */
static void undo_orientation(Photo *photo) {
  g_autoptr(GBytes) bytes = esp_files_read(photo->path, NULL);
  const guint orientation = bytes != NULL ? esp_jpeg_get_orientation(bytes) : 1;
  if (orientation <= 1)
    return;
  g_autoptr(EspImage) stored = esp_lens_turn_back(photo->image, orientation);
  if (has_shape(stored, photo->shot))
    replace_image(photo, g_steal_pointer(&stored));
}

static gboolean match_size(Photo *photo) {
  const EspShot *shot = photo->shot;
  const EspImage *image = photo->image;
  if (!has_shape(image, shot)) {
    g_set_error(&photo->error, ESP_ERROR, ESP_ERROR_DATA,
                _("“%s” is %u×%u, but its camera is for %u×%u. Use the photos that the model was "
                  "made from"),
                shot->name, image->width, image->height, shot->width, shot->height);
    return FALSE;
  }
  photo->rescaled = image->width != shot->width || image->height != shot->height;
  esp_camera_scale(&photo->camera, (double)image->width / shot->width,
                   (double)image->height / shot->height);
  return TRUE;
}

static void shrink(Photo *photo) {
  const EspImage *image = photo->image;
  const double scale = (double)photo->longest_side / MAX(image->width, image->height);
  photo->shrunk = scale < 1;
  if (!photo->shrunk)
    return;
  const guint width = (guint)MAX(1, lround(image->width * scale));
  const guint height = (guint)MAX(1, lround(image->height * scale));
  esp_camera_scale(&photo->camera, (double)width / image->width, (double)height / image->height);
  replace_image(photo, esp_lens_shrink(image, width, height));
}

static void develop(Photo *photo) {
  photo->image = esp_image_load(photo->path, &photo->error);
  if (photo->image == NULL)
    return;
  if (photo->shot->width > 0) {
    undo_orientation(photo);
    if (!match_size(photo))
      return;
  }
  shrink(photo);
  const EspDistortion *d = &photo->shot->distortion;
  if (d->k1 != 0 || d->k2 != 0 || d->p1 != 0 || d->p2 != 0)
    replace_image(photo, esp_lens_undistort(photo->image, photo->camera.intrinsics, d));
}

static void develop_in_pool(gpointer photo, gpointer finished) {
  develop(photo);
  g_async_queue_push(finished, photo);
}

/* Photos start in their order, and those that have started finish. So the first error is the same
 * on every run. */
static gboolean develop_all(GArray *photos, const EspLoading *loading, GError **error) {
  g_autoptr(GAsyncQueue) finished = g_async_queue_new();
  GThreadPool *pool = g_thread_pool_new(develop_in_pool, finished,
                                        (int)MIN(esp_count_processors(), MAX_THREADS), FALSE, NULL);
  for (guint i = 0; i < photos->len; i++)
    g_thread_pool_push(pool, &g_array_index(photos, Photo, i), NULL);
  gboolean going = TRUE;
  for (guint done = 0; done < photos->len; done++) {
    going = esp_loading_step(loading, _("Reading photos"), done, photos->len, error);
    if (!going || ((const Photo *)g_async_queue_pop(finished))->error != NULL)
      break;
  }
  g_thread_pool_free(pool, TRUE, TRUE);
  for (guint i = 0; going && i < photos->len; i++) {
    Photo *photo = &g_array_index(photos, Photo, i);
    going = photo->error == NULL;
    if (!going)
      g_propagate_prefixed_error(error, g_steal_pointer(&photo->error), _("Line %u: "),
                                 photo->shot->line);
  }
  return going;
}

static gboolean is_off_centre(const Photo *photo) {
  const EspVec *k = photo->camera.intrinsics.rows;
  return fabs(k[0].z / photo->image->width - 0.5) > FARTHEST_CENTRE ||
         fabs(k[1].z / photo->image->height - 0.5) > FARTHEST_CENTRE;
}

static void add_notes(const GArray *photos, GPtrArray *notes) {
  guint rescaled = 0;
  guint shrunk = 0;
  const Photo *off_centre = NULL;
  for (guint i = photos->len; i-- > 0;) {
    const Photo *photo = &g_array_index(photos, Photo, i);
    rescaled += photo->rescaled;
    shrunk += photo->shrunk;
    off_centre = is_off_centre(photo) ? photo : off_centre;
  }
  if (rescaled > 0)
    g_ptr_array_add(
        notes,
        g_strdup_printf(
            ngettext("%u photo has another size than its camera, which was scaled to fit",
                     "%u photos have another size than their cameras, which were scaled to fit",
                     rescaled),
            rescaled));
  if (shrunk > 0)
    g_ptr_array_add(
        notes,
        g_strdup_printf(ngettext("%u photo was shrunk to a longest side of %u pixels",
                                 "%u photos were shrunk to a longest side of %u pixels", shrunk),
                        shrunk, g_array_index(photos, Photo, 0).longest_side));
  if (off_centre != NULL)
    g_ptr_array_add(notes, g_strdup_printf(_("The principal point of “%s” is far from its middle. "
                                             "Was the photo resized after calibration?"),
                                           off_centre->shot->name));
}

gboolean esp_shots_load(const GArray *shots, const char *file, const EspViewOptions *options,
                        const EspLoading *loading, EspViews *views, GError **error) {
  g_autofree char *folder =
      options->images != NULL ? g_strdup(options->images) : find_folder(file, shots);
  g_autoptr(GArray) photos = g_array_new(FALSE, FALSE, sizeof(Photo));
  g_array_set_clear_func(photos, clear_photo);
  for (guint i = 0; i < shots->len; i++) {
    const EspShot *shot = &g_array_index(shots, EspShot, i);
    const Photo photo = {.shot = shot,
                         .path = locate(folder, shot),
                         .longest_side = options->longest_side > 0 ? options->longest_side
                                                                   : ESP_DEFAULT_LONGEST_SIDE,
                         .camera = shot->camera};
    g_array_append_val(photos, photo);
  }
  if (!check_present(photos, folder, error) ||
      !develop_all(photos, esp_loading_or_none(loading), error))
    return FALSE;
  for (guint i = 0; i < photos->len; i++) {
    const Photo *photo = &g_array_index(photos, Photo, i);
    esp_views_add(views, photo->shot->name, &photo->camera, photo->image);
  }
  add_notes(photos, views->notes);
  return TRUE;
}
