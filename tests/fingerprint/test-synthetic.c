/* The truth that comes with a synthetic print must be what its pixels show. */
#include <complex.h>
#include <math.h>

#include "fingerprint/synthetic.h"
#include "image/files.h"
#include "support.h"

#define REACH 8
#define WINDOW 12 /* reaches over the bends that ridges make around a minutia */

static double at(const EspImage *image, int x, int y) {
  return image->pixels[(gsize)y * image->width + x];
}

static gboolean is_inside(const EspImpression *print, int x, int y, int margin) {
  return x >= margin && y >= margin && x + margin < (int)print->mask->width &&
         y + margin < (int)print->mask->height && at(print->mask, x - margin, y - margin) > 0 &&
         at(print->mask, x + margin, y - margin) > 0 &&
         at(print->mask, x - margin, y + margin) > 0 && at(print->mask, x + margin, y + margin) > 0;
}

/* In degrees, between the truth and what the gradients around a pixel say. */
static double angle_error(const EspImpression *print, int x, int y) {
  double complex sum = 0;
  for (int v = y - WINDOW; v <= y + WINDOW; v++) {
    for (int u = x - WINDOW; u <= x + WINDOW; u++) {
      const double complex gradient = at(print->image, u + 1, v) - at(print->image, u - 1, v) +
                                      I * (at(print->image, u, v - 1) - at(print->image, u, v + 1));
      sum -= gradient * gradient;
    }
  }
  return fabs(carg(sum * cexp(-2 * I * G_PI * at(print->angle, x, y)))) * 90 / G_PI;
}

/* The half turns that the true angle makes on a small circle: 1 at a core and -1 at a delta. */
static long poincare_index(const EspImpression *print, EspPrintPoint point) {
  double turns = 0;
  double last = 0;
  for (int i = 0; i <= 16; i++) {
    const double angle = at(print->angle, (int)lround(point.x + 2.5 * cos(i * G_PI / 8)),
                            (int)lround(point.y - 2.5 * sin(i * G_PI / 8)));
    turns += i > 0 ? remainder(angle - last, 1) : 0;
    last = angle;
  }
  return lround(turns);
}

/* The phase of ridges that cross `normal`, 9 pixels apart, around a pixel. */
static double complex ridge_phase(const EspImage *image, int x, int y, double complex normal) {
  double complex waves[2][2 * REACH + 1];
  for (int i = -REACH; i <= REACH; i++) {
    waves[0][i + REACH] = cexp(-i * i / 24.0 + I * 2 * G_PI / 9 * i * creal(normal));
    waves[1][i + REACH] = cexp(-i * i / 24.0 - I * 2 * G_PI / 9 * i * cimag(normal));
  }
  double complex sum = 0;
  for (int v = -REACH; v <= REACH; v++)
    for (int u = -REACH; u <= REACH; u++)
      sum += (at(image, x + u, y + v) - 0.55) * waves[0][u + REACH] * waves[1][v + REACH];
  return sum;
}

/* A minutia is where one more ridge goes into a small square than comes out of it. */
static guint count_minutiae(const EspImpression *print) {
  static const int corners[5][2] = {{0, 0}, {6, 0}, {6, 6}, {0, 6}, {0, 0}};
  guint count = 0;
  for (int y = 0; y < (int)print->image->height; y += 6) {
    for (int x = 0; x < (int)print->image->width; x += 6) {
      if (!is_inside(print, x + 3, y + 3, REACH + 4))
        continue;
      const double complex normal = I * cexp(I * G_PI * at(print->angle, x + 3, y + 3));
      double turns = 0;
      double last = 0;
      for (int i = 0; i < 5; i++) {
        const int *corner = corners[i];
        const double phase =
            carg(ridge_phase(print->image, x + corner[0], y + corner[1], normal)) / (2 * G_PI) +
            (corner[0] * creal(normal) - corner[1] * cimag(normal)) / 9;
        turns += i > 0 ? remainder(phase - last, 1) : 0;
        last = phase;
      }
      count += lround(turns) != 0;
    }
  }
  return count;
}

static void check_flow(const EspImpression *print) {
  double error = 0;
  double crossings = 0;
  guint count = 0;
  for (int y = 0; y < (int)print->image->height; y += 7) {
    for (int x = 0; x < (int)print->image->width; x += 7) {
      if (at(print->mask, x, y) == 0)
        g_assert_cmpfloat(at(print->image, x, y), ==, 1);
      if (!is_inside(print, x, y, 16))
        continue;
      count++;
      error += angle_error(print, x, y);
      const double angle = G_PI * at(print->angle, x, y);
      gboolean was_dark = FALSE;
      for (int i = -10; i <= 10; i++) {
        const gboolean dark = at(print->image, (int)lround(x + i * sin(angle)),
                                 (int)lround(y + i * cos(angle))) < 0.55;
        crossings += i > -10 && dark != was_dark;
        was_dark = dark;
      }
    }
  }
  g_test_message("angle error %.2f°, period %.2f", error / count, 40 * count / crossings);
  g_assert_cmpuint(count, >, 1000);
  g_assert_cmpfloat(error / count, <, 3);
  g_assert_cmpfloat_with_epsilon(40 * count / crossings, 9, 1);
}

static void test_truth(gconstpointer data) {
  const EspHenryClass henry = GPOINTER_TO_INT(data);
  g_autoptr(EspFinger) finger = esp_finger_new(7, henry);
  g_autoptr(EspImpression) upright = esp_impression_new(finger, NULL);
  const EspPress press = {3, 400, 440, .rotation = 30, .shift_x = 12, .shift_y = -9, .stretch = 8};
  g_autoptr(EspImpression) turned = esp_impression_new(finger, &press);
  check_flow(upright);
  check_flow(turned);
  const guint minutiae = count_minutiae(upright);
  g_test_message("%u minutiae", minutiae);
  g_assert_cmpuint(minutiae, >=, 30);
  g_assert_cmpuint(minutiae, <=, 60);

  g_assert_cmpint(turned->henry, ==, henry);
  g_assert_cmpuint(turned->core_count, ==, (henry != ESP_HENRY_ARCH) + (henry == ESP_HENRY_WHORL));
  g_assert_cmpuint(turned->delta_count, ==, turned->core_count);
  for (guint i = 0; i < turned->core_count; i++) {
    g_assert_cmpint(poincare_index(turned, turned->cores[i]), ==, 1);
    g_assert_cmpint(poincare_index(turned, turned->deltas[i]), ==, -1);
  }
  const float aside = upright->deltas[0].x - upright->cores[0].x;
  if (henry == ESP_HENRY_LEFT_LOOP || henry == ESP_HENRY_RIGHT_LOOP)
    g_assert_cmpfloat(henry == ESP_HENRY_LEFT_LOOP ? aside : -aside, >, 50);
  if (henry == ESP_HENRY_TENTED_ARCH) /* Turning anticlockwise takes what is below to the right. */
    g_assert_cmpfloat(turned->deltas[0].x - turned->cores[0].x, >, aside + 15);
}

static double total(const EspImage *image) {
  double sum = 0;
  for (gsize i = 0; i < esp_image_area(image); i++)
    sum += image->pixels[i];
  return sum;
}

static void test_presses(void) {
  g_autoptr(EspFinger) finger = esp_finger_new(1, ESP_HENRY_WHORL);
  g_autoptr(EspImpression) light = esp_impression_new(finger, &(EspPress){.pressure = -1});
  g_autoptr(EspImpression) heavy = esp_impression_new(finger, &(EspPress){.pressure = 1});
  g_assert_cmpfloat(total(light->image), >, 1.2 * total(heavy->image));
  esp_assert_same_pixels(light->angle, heavy->angle);

  /* However it lies, the whole oval is on the skin. */
  for (int i = 0; i < 4; i++) {
    const EspPress press = {i, 640, 640, 45 + 90 * i, 90, -90, 12, 1, 1};
    g_autoptr(EspImpression) far = esp_impression_new(finger, &press);
    g_assert_cmpfloat_with_epsilon(total(far->mask) / total(light->mask), 1, 0.2);
  }
}

static void test_folder(void) {
  g_assert_true(esp_synthetic_prints_write(esp_test_path("a"), 2, 2, 5, NULL, NULL));
  g_assert_true(esp_synthetic_prints_write(esp_test_path("b"), 2, 2, 5, NULL, NULL));
  g_assert_true(esp_synthetic_prints_write(esp_test_path("c"), 1, 2, 6, NULL, NULL));
  esp_assert_same_folder(esp_test_path("a"), esp_test_path("b"));
  g_auto(GStrv) files = esp_files_list(esp_test_path("a"), NULL);
  g_assert_cmpuint(g_strv_length(files), ==, 4);
  g_assert_true(g_str_has_suffix(files[3], "/102_2.png"));
  g_autoptr(EspImage) image = esp_test_load(files[0]);
  g_autoptr(EspImage) other = esp_test_load(esp_test_path("c/101_1.png"));
  g_assert_cmpfloat(image->resolution.x, ==, 500);
  g_assert_cmpfloat(total(image), !=, total(other));
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  for (int henry = 0; henry < ESP_HENRY_CLASSES; henry++) {
    g_autofree char *name = g_strconcat("/synthetic/truth/", esp_henry_id(henry), NULL);
    g_test_add_data_func(name, GINT_TO_POINTER(henry), test_truth);
  }
  g_test_add_func("/synthetic/presses", test_presses);
  g_test_add_func("/synthetic/folder", test_folder);
  return g_test_run();
}
