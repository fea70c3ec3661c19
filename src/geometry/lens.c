#include "geometry/lens.h"

void esp_camera_scale(EspCamera *camera, double across, double down) {
  const EspMat scaling = {{{across, 0, (across - 1) / 2}, {0, down, (down - 1) / 2}, {0, 0, 1}}};
  camera->intrinsics = esp_mat_multiply(scaling, camera->intrinsics);
}

static EspImage *make_like(const EspImage *photo, guint width, guint height) {
  EspImage *image = esp_image_new(width, height, photo->channels);
  image->depth = photo->depth;
  image->white = photo->white;
  return image;
}

/* Adds `count` items of `size` floats to `fewer` items, each to the one or two that it overlaps. */
static inline void pour(const float *from, guint count, float *to, guint fewer, gsize size) {
  /* An item is `fewer` long before and `count` long after, so overlaps are whole numbers. */
  const float unit = 1.0f / (float)count;
  guint room = count;
  for (guint i = 0; i < count; i++, from += size) {
    for (guint left = fewer; left > 0;) {
      const guint part = MIN(left, room);
      const float weight = (float)part * unit;
      for (gsize j = 0; j < size; j++)
        to[j] += weight * from[j];
      left -= part;
      room -= part;
      if (room == 0) {
        room = count;
        to += size;
      }
    }
  }
}

EspImage *esp_lens_shrink(const EspImage *photo, guint width, guint height) {
  EspImage *small = make_like(photo, width, height);
  for (guint c = 0; c < photo->channels; c++) {
    g_autofree float *rows = g_new0(float, (gsize)photo->width *height);
    pour(esp_image_plane(photo, c), photo->height, rows, height, photo->width);
    for (gsize y = 0; y < height; y++)
      pour(rows + y * photo->width, photo->width, esp_image_plane(small, c) + y * width, width, 1);
  }
  return small;
}

/* Catmull–Rom. Linear weights would blur some parts of a photo and leave others sharp. */
typedef struct {
  gsize at[4];
  float weights[4];
} Taps;

static Taps find_taps(double position, guint size) {
  const int first = (int)(position + 1) - 2;
  const float t = (float)(position - (first + 1));
  Taps taps = {.weights = {((2 - t) * t - 1) * t / 2, ((3 * t - 5) * t * t + 2) / 2,
                           ((4 - 3 * t) * t + 1) * t / 2, (t - 1) * t * t / 2}};
  for (int i = 0; i < 4; i++)
    taps.at[i] = (gsize)CLAMP(first + i, 0, (int)size - 1);
  return taps;
}

static float sample(const float *plane, guint width, const Taps *across, const Taps *down) {
  float sum = 0;
  for (int j = 0; j < 4; j++)
    for (int i = 0; i < 4; i++)
      sum += down->weights[j] * across->weights[i] * plane[down->at[j] * width + across->at[i]];
  return sum;
}

/* FALSE beyond the radius at which the polynomial folds back. */
static gboolean distort(const EspDistortion *d, EspVec *ray) {
  const double x = ray->x;
  const double y = ray->y;
  const double r2 = x * x + y * y;
  const double gain = 1 + (d->k1 + d->k2 * r2) * r2;
  ray->x = x * gain + 2 * d->p1 * x * y + d->p2 * (r2 + 2 * x * x);
  ray->y = y * gain + 2 * d->p2 * x * y + d->p1 * (r2 + 2 * y * y);
  return 1 + (3 * d->k1 + 5 * d->k2 * r2) * r2 > 0;
}

EspImage *esp_lens_undistort(const EspImage *photo, EspMat intrinsics,
                             const EspDistortion *distortion) {
  EspImage *straight = make_like(photo, photo->width, photo->height);
  const EspMat inverse = esp_mat_invert(intrinsics);
  for (guint y = 0; y < photo->height; y++) {
    for (guint x = 0; x < photo->width; x++) {
      EspVec ray = esp_mat_apply(inverse, (EspVec){x, y, 1});
      const gboolean unfolded = distort(distortion, &ray);
      const EspVec from = esp_mat_apply(intrinsics, ray);
      if (!(unfolded && from.x >= -0.5 && from.x <= photo->width - 0.5 && from.y >= -0.5 &&
            from.y <= photo->height - 0.5))
        continue;
      const Taps across = find_taps(from.x, photo->width);
      const Taps down = find_taps(from.y, photo->height);
      for (guint c = 0; c < photo->channels; c++)
        esp_image_plane(straight, c)[(gsize)y * photo->width + x] =
            sample(esp_image_plane(photo, c), photo->width, &across, &down);
    }
  }
  return straight;
}

EspImage *esp_lens_turn_back(const EspImage *photo, guint orientation) {
  const gboolean transposed = orientation >= 5;
  const gboolean mirrored = orientation % 4 == 2 || orientation % 4 == 3;
  const gboolean flipped = orientation % 4 == 3 || orientation % 4 == 0;
  EspImage *stored = make_like(photo, transposed ? photo->height : photo->width,
                               transposed ? photo->width : photo->height);
  const float *from = photo->pixels;
  for (guint c = 0; c < photo->channels; c++) {
    for (gsize y = 0; y < photo->height; y++) {
      for (gsize x = 0; x < photo->width; x++) {
        const gsize u = mirrored ? photo->width - 1 - x : x;
        const gsize v = flipped ? photo->height - 1 - y : y;
        esp_image_plane(stored, c)[transposed ? u * stored->width + v : v * stored->width + u] =
            *from++;
      }
    }
  }
  return stored;
}
