#include "face/synthetic.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "face/synthetic-head.h"
#include "image/files.h"
#include "image/io.h"
#include "random.h"

#define PHOTO_WIDTH 320
#define PHOTO_HEIGHT 240
#define USUAL_LIGHTING 0.25f
#define GRAIN 0.01f

#define DRAW(low, high) esp_random_between(random, low, high)

typedef struct {
  EspHead head;
  EspMien mien;
  float x, y; /* of the point between the eyes, in the picture */
  float scale;
  float tilt; /* clockwise, in radians */
  float light[3];
  float ambient;
  float direct;
  float background;
  EspRandom random;
} Shot;

static void draw_light(Shot *shot, float lighting) {
  EspRandom *random = &shot->random;
  const float x = DRAW(-1, 1) * (0.08f + 2 * lighting);
  const float y = DRAW(-1, 1) * (0.05f + 0.9f * lighting) - 0.35f;
  const float length = sqrtf(x * x + y * y + 1);
  const float exposure = 1 + DRAW(-1, 0.5f) * (0.03f + 0.3f * lighting);
  shot->light[0] = x / length;
  shot->light[1] = y / length;
  shot->light[2] = 1 / length;
  shot->ambient = exposure * (0.36f - 0.26f * lighting);
  shot->direct = exposure * (0.72f + 0.26f * lighting);
  shot->background = exposure * DRAW(0.36f, 0.42f);
}

static Shot plan_shot(guint64 person, guint64 number, float lighting) {
  Shot shot = {esp_head_new(person), .random = {esp_hash_word(esp_hash_word(person, 2), number)}};
  EspRandom *random = &shot.random;
  shot.mien.turn = DRAW(-2.5f, 2.5f);
  shot.mien.nod = DRAW(-1.5f, 1.5f);
  shot.mien.smile = DRAW(-0.8f, 2.4f);
  shot.mien.open = DRAW(0.75f, 1.1f);
  shot.mien.raise = DRAW(-0.4f, 1.2f);
  shot.mien.gaze = DRAW(-1, 1) - 0.25f * shot.mien.turn;
  /* Whoever crops a portrait keeps the eyes in place. */
  shot.x = (ESP_SYNTHETIC_FACE_WIDTH - 1) / 2.0f + DRAW(-1, 1) - 0.6f * shot.mien.turn;
  shot.y = ESP_EYE_LEVEL * ESP_SYNTHETIC_FACE_HEIGHT + DRAW(-1, 1) - 0.6f * shot.mien.nod;
  shot.scale = DRAW(0.975f, 1.025f);
  shot.tilt = DRAW(-0.05f, 0.05f);
  draw_light(&shot, CLAMP(lighting, 0.0f, 1.0f));
  return shot;
}

static float shade(const Shot *shot, const EspSurface *surface) {
  const float *n = surface->normal;
  const float *light = shot->light;
  const float length = sqrtf(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
  if (length < 1e-6f)
    return 0;
  const float facing = (n[0] * light[0] + n[1] * light[1] + n[2] * light[2]) / length;
  const float lit = MAX(facing + 0.15f, 0) / 1.15f; /* light creeps a little way round skin */
  float glint = MAX(2 * facing * n[2] / length - light[2], 0);
  for (guint i = 0; i < 3; i++)
    glint *= glint;
  return surface->albedo * (shot->ambient + shot->direct * lit) + surface->gloss * glint;
}

static EspImage *take_shot(Shot *shot, guint width, guint height) {
  EspImage *image = esp_image_new(width, height, 1);
  const float cosine = cosf(shot->tilt) / shot->scale;
  const float sine = sinf(shot->tilt) / shot->scale;
  float *pixel = image->pixels;
  for (guint row = 0; row < height; row++)
    for (guint column = 0; column < width; column++) {
      const float x = (float)column - shot->x;
      const float y = (float)row - shot->y;
      const EspSurface surface =
          esp_head_sample(&shot->head, &shot->mien, cosine * x + sine * y, cosine * y - sine * x);
      const float wall = shot->background * (1.15f - 0.3f * (float)row / (float)height);
      const float grey = shade(shot, &surface) + (1 - surface.cover) * wall +
                         esp_random_between(&shot->random, -GRAIN, GRAIN);
      *pixel++ = (float)(int)(CLAMP(grey, 0.0f, 1.0f) * 255 + 0.5f) / 255.0f;
    }
  return image;
}

EspImage *esp_synthetic_face(guint64 person, guint64 shot, float lighting) {
  Shot planned = plan_shot(person, shot, lighting);
  return take_shot(&planned, ESP_SYNTHETIC_FACE_WIDTH, ESP_SYNTHETIC_FACE_HEIGHT);
}

static void find_eye(const Shot *shot, float side, float *x, float *y) {
  float u = 0;
  float v = 0;
  esp_head_find_eye(&shot->head, &shot->mien, side, &u, &v);
  *x = shot->x + shot->scale * (cosf(shot->tilt) * u - sinf(shot->tilt) * v);
  *y = shot->y + shot->scale * (cosf(shot->tilt) * v + sinf(shot->tilt) * u);
}

EspImage *esp_synthetic_photo(guint64 person, guint64 shot, EspFraming *eyes) {
  Shot planned = plan_shot(person, shot, USUAL_LIGHTING);
  EspRandom *random = &planned.random;
  planned.x = PHOTO_WIDTH * DRAW(0.3f, 0.7f);
  planned.y = PHOTO_HEIGHT * DRAW(0.4f, 0.55f);
  planned.scale = DRAW(1, 1.3f);
  planned.tilt = DRAW(0.1f, 0.25f);
  planned.tilt *= esp_random_chance(random, 0.5) ? 1 : -1;
  eyes->kind = ESP_FRAMING_EYES;
  find_eye(&planned, -1, &eyes->x1, &eyes->y1);
  find_eye(&planned, 1, &eyes->x2, &eyes->y2);
  return take_shot(&planned, PHOTO_WIDTH, PHOTO_HEIGHT);
}

guint64 esp_synthetic_person(guint64 seed, guint index) {
  return esp_hash_word(seed, index);
}

gboolean esp_synthetic_faces_write(const char *folder, guint people, guint shots, guint64 seed,
                                   const EspLoading *loading, GError **error) {
  if (!esp_files_check_folder(folder, error))
    return FALSE;
  for (guint i = 0; i < people; i++) {
    g_autofree char *own = g_strdup_printf("%s" G_DIR_SEPARATOR_S "synthetic-%02u", folder, i + 1);
    if (!esp_loading_step(esp_loading_or_none(loading), _("Drawing faces"), i, people, error) ||
        !esp_files_make_folder(own, error))
      return FALSE;
    for (guint n = 0; n < shots; n++) {
      g_autoptr(EspImage) face =
          esp_synthetic_face(esp_synthetic_person(seed, i), n, USUAL_LIGHTING);
      g_autofree char *path = g_strdup_printf("%s" G_DIR_SEPARATOR_S "%u.png", own, n + 1);
      if (!esp_image_save(face, path, error))
        return FALSE;
    }
  }
  return TRUE;
}
