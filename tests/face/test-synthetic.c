/* Synthetic faces. */
#include <math.h>

#include "face/synthetic.h"
#include "support.h"

#define PEOPLE 20

static double find_distance(const EspImage *a, const EspImage *b) {
  double sum = 0;
  for (gsize i = 0; i < esp_image_area(a); i++)
    sum += fabsf(a->pixels[i] - b->pixels[i]);
  return sum / (double)esp_image_area(a);
}

static void test_people_differ(void) {
  g_autoptr(GPtrArray) firsts = g_ptr_array_new_with_free_func((GDestroyNotify)esp_image_unref);
  for (guint person = 0; person < PEOPLE; person++)
    g_ptr_array_add(firsts, esp_synthetic_face(person, 0, 0));
  for (guint person = 0; person < PEOPLE; person++) {
    g_autoptr(EspImage) second = esp_synthetic_face(person, 1, 0);
    const double own = find_distance(second, firsts->pdata[person]);
    g_assert_cmpfloat(own, >, 0.01);
    for (guint other = 0; other < PEOPLE; other++)
      g_assert_cmpfloat(find_distance(second, firsts->pdata[other]), >=, own);
  }
}

static void test_lighting(void) {
  double changes[2] = {0};
  for (guint harsh = 0; harsh < 2; harsh++)
    for (guint person = 0; person < PEOPLE; person++) {
      g_autoptr(EspImage) first = esp_synthetic_face(person, 0, (float)harsh);
      g_autoptr(EspImage) second = esp_synthetic_face(person, 1, (float)harsh);
      changes[harsh] += find_distance(first, second);
    }
  g_assert_cmpfloat(changes[1], >, 2 * changes[0]);
}

static float get_pixel(const EspImage *image, float x, float y) {
  return image->pixels[lroundf(y) * image->width + lroundf(x)];
}

/* An eye has a dark middle, and its white beside that. */
static void test_eyes(void) {
  float middles = 0;
  float whites = 0;
  for (guint person = 0; person < PEOPLE; person++) {
    EspFraming eyes;
    g_autoptr(EspImage) photo = esp_synthetic_photo(person, 0, &eyes);
    const float dx = (eyes.x2 - eyes.x1) / 7;
    const float dy = (eyes.y2 - eyes.y1) / 7;
    g_assert_cmpint(eyes.kind, ==, ESP_FRAMING_EYES);
    middles += get_pixel(photo, eyes.x1, eyes.y1) + get_pixel(photo, eyes.x2, eyes.y2);
    whites +=
        get_pixel(photo, eyes.x1 + dx, eyes.y1 + dy) + get_pixel(photo, eyes.x2 - dx, eyes.y2 - dy);
  }
  g_assert_cmpfloat(whites, >, 2 * middles);
}

static void test_write(void) {
  g_assert_true(esp_synthetic_faces_write(esp_test_path("a"), 2, 3, 7, NULL, NULL));
  g_assert_true(esp_synthetic_faces_write(esp_test_path("b"), 2, 3, 7, NULL, NULL));
  esp_assert_same_folder(esp_test_path("a"), esp_test_path("b"));
  g_autoptr(EspImage) face = esp_test_load(esp_test_path("a/synthetic-02/3.png"));
  g_assert_cmpuint(face->width, ==, ESP_SYNTHETIC_FACE_WIDTH);
  g_assert_cmpuint(face->height, ==, ESP_SYNTHETIC_FACE_HEIGHT);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/synthetic/people-differ", test_people_differ);
  g_test_add_func("/synthetic/lighting", test_lighting);
  g_test_add_func("/synthetic/eyes", test_eyes);
  g_test_add_func("/synthetic/write", test_write);
  return g_test_run();
}
