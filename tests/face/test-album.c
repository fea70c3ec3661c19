/* Folders of faces, and framing. */
#include "face/album.h"
#include "face/photos.h"
#include "support.h"

static void save_noise(const char *name, guint width, guint height, guint channels, guint64 seed) {
  g_autoptr(EspImage) image = esp_test_noise(width, height, channels, 8, seed);
  esp_test_save(name, image);
}

static EspAlbum *load(const char *folder) {
  g_autoptr(GError) error = NULL;
  EspAlbum *album = esp_album_load(esp_test_path(folder), NULL, NULL, &error);
  g_assert_no_error(error);
  return album;
}

static void assert_faces(const EspAlbum *album, const char *expected) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < album->faces->len; i++) {
    const EspFace *face = esp_album_face(album, i);
    g_string_append_printf(text, "%s:%s ", (const char *)album->people->pdata[face->person],
                           face->file);
  }
  g_assert_cmpstr(g_strchomp(text->str), ==, expected);
}

static void assert_note(const EspAlbum *album, const char *part) {
  for (guint i = 0; i < album->notes->len; i++)
    if (strstr(album->notes->pdata[i], part) != NULL)
      return;
  g_error("No note says “%s”", part);
}

static void test_names(void) {
  static const char *const cases[][2] = {
      {"subject01.happy|subject01.sad.gif|subject02.gif", "subject01|subject01|subject02"},
      {"alice_03.jpg|alice_03 (2).jpg|alice_03 copy.JPG|bob-1.png", "alice|alice|alice|bob"},
      {"Ann Lee (2).png|Ann Lee.png|J. Doe 4.png", "Ann Lee|Ann Lee|J. Doe"},
      {"yaleB01_P00A+000E+00.pgm|yaleB01_P00A-005E-10.pgm", "yaleB01|yaleB01"},
      {"Mary_Ann_Lee_0001.jpg|001_02.png|7.png|ann.happy|bob.tif#2", "Mary_Ann_Lee|001||ann|bob"},
      {"ann1.png|ann2.png|bob1.png|bob2.png", "ann|ann|bob|bob"},
      {"ann_sad.png|ann_glad.png|bob_sad.png|bob_glad.png", "ann|ann|bob|bob"},
      {"s1.png|s2.png|s3.png|s4.png", "s1|s2|s3|s4"},
      {"Ann_Lee.png|Ann_Roe.png|Bob_Lee.png", "Ann_Lee|Ann_Roe|Bob_Lee"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(GStrv) names = g_strsplit(cases[i][0], "|", -1);
    g_auto(GStrv) people = esp_photos_guess_people((const char *const *)names);
    g_autofree char *joined = g_strjoinv("|", people);
    g_assert_cmpstr(joined, ==, cases[i][1]);
  }
}

static void test_container(void) {
  g_autoptr(EspImage) image = esp_image_new(8, 8, 1);
  g_autoptr(EspAlbum) album = esp_album_new(8, 8);
  static const char *const faces[][2] = {{"s10", "1"}, {"s2", "10"}, {"s2", "9"},
                                         {"Ann", "b"}, {"s3", "1"},  {"Ann", "a"}};
  for (gsize i = 0; i < G_N_ELEMENTS(faces); i++)
    esp_album_insert(album, faces[i][0], faces[i][1], image);
  g_autoptr(EspAlbum) copy = esp_album_copy(album);
  g_assert_true(esp_album_remove(album, "s2", NULL));
  assert_faces(album, "Ann:a Ann:b s3:1 s10:1");
  assert_faces(copy, "Ann:a Ann:b s2:9 s2:10 s3:1 s10:1");
  g_autoptr(GError) error = NULL;
  g_assert_false(esp_album_remove(album, "Anne", &error));
  esp_assert_contains(error->message, "did you mean “Ann”");
}

static void test_untidy(void) {
  save_noise("f/ann/1.png", 20, 24, 1, 1);
  save_noise("f/ann/2.png", 40, 60, 3, 2);
  save_noise("f/ann/3.pgm", 20, 24, 1, 1);
  save_noise("f/ann/tiny.png", 3, 3, 1, 1);
  save_noise("f/ann/old/1.png", 20, 24, 1, 5);
  save_noise("f/bob/1.png", 20, 24, 1, 1);
  save_noise("f/all.png", 20, 24, 1, 4);
  g_autoptr(EspImage) blank = esp_image_new(20, 24, 1);
  esp_test_save("f/bob/blank.png", blank);
  esp_test_write("f/bob/broken.png", "damaged", -1);
  esp_test_write("f/README", "text", -1);
  esp_test_write("f/eve/.hidden", "", -1);
  g_autoptr(EspAlbum) album = load("f");
  assert_faces(album, "ann:ann/1.png ann:ann/2.png bob:bob/1.png");
  g_autoptr(EspImage) first = esp_test_load(esp_test_path("f/ann/1.png"));
  esp_assert_same_pixels(esp_album_face(album, 0)->image, first);
  static const char *const notes[] = {
      "“ann/3.pgm”: it is a duplicate of “ann/1.png”",
      "“bob/1.png” of bob is a duplicate of “ann/1.png” of ann",
      "“ann/tiny.png”: The photo has 3×3",
      "“ann/old”: it is a folder",
      "“all.png”: it is in no person’s folder",
      "“bob/blank.png”: it is blank",
      "broken.png”: It is not a PNG",
      "“README”: it is not an image",
      "“eve”: the folder has no images",
  };
  for (gsize i = 0; i < G_N_ELEMENTS(notes); i++)
    assert_note(album, notes[i]);
  g_assert_cmpuint(album->notes->len, ==, G_N_ELEMENTS(notes));

  g_autoptr(GError) error = NULL;
  const char *const again[] = {esp_test_path("f/ann/3.pgm"), NULL};
  g_assert_false(esp_album_add(album, "bob", again, NULL, NULL, &error));
  esp_assert_contains(error->message, "duplicate of “bob/1.png”");
  g_assert_cmpuint(album->notes->len, ==, G_N_ELEMENTS(notes));
  g_assert_true(esp_album_add(album, "Al", (const char *const[]){esp_test_path("f/ann/old"), NULL},
                              NULL, NULL, NULL));
  assert_faces(album, "Al:1.png ann:ann/1.png ann:ann/2.png bob:bob/1.png");
  g_clear_error(&error);
  g_assert_null(esp_album_load(esp_test_path("f/eve"), NULL, NULL, &error));
  esp_assert_contains(error->message, "no usable images");
}

static void test_flat(void) {
  save_noise("a.png", 320, 243, 1, 1);
  gsize size = 0;
  g_autofree char *bytes = esp_test_read(esp_test_path("a.png"), &size);
  esp_test_write("yale/subject01.happy", bytes, (gssize)size);
  save_noise("yale/subject02.sad.png", 320, 243, 1, 2);
  save_noise("yale/thumbnails/1.png", 20, 20, 1, 3);
  g_autoptr(EspAlbum) album = load("yale");
  assert_faces(album, "subject01:subject01.happy subject02:subject02.sad.png");
  assert_note(album, "the folder “thumbnails”");
  g_assert_cmpuint(album->width, ==, 146);
  g_assert_cmpuint(album->height, ==, 111);

  const EspFraming eyes = {ESP_FRAMING_EYES, 100, 90, 160, 95};
  g_assert_true(esp_framing_save(esp_test_path("yale/subject02.sad.png"), &eyes, NULL));
  g_autoptr(EspAlbum) framed = load("yale");
  g_assert_cmpuint(framed->height, ==, ESP_PORTRAIT_HEIGHT);
  g_autoptr(EspAlbum) alone = load("yale/thumbnails");
  assert_faces(alone, "thumbnails:1.png");

  g_autoptr(GCancellable) stop = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  g_cancellable_cancel(stop);
  g_assert_null(esp_album_load(esp_test_path("yale"), NULL, &(EspLoading){stop}, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

/* A wide colour photo of 12 bits in 16 gives the means of blocks of its middle. */
static void test_shrinking(void) {
  g_autoptr(EspImage) photo = esp_test_noise(42, 36, 3, 16, 1);
  for (gsize i = 0; i < 3 * esp_image_area(photo); i++)
    photo->pixels[i] /= 16;
  photo->white = 1.0f / 16;
  g_autoptr(EspImage) face = esp_framing_apply(&(EspFraming){0}, photo, 10, 12, NULL);
  static const double weights[] = {0.299, 0.587, 0.114};
  for (guint i = 0; i < 10 * 12; i++) {
    double sum = 0;
    for (guint j = 0; j < 27; j++)
      sum += weights[j / 9] *
             esp_image_plane(photo, j / 9)[(i / 10 * 3 + j / 3 % 3) * 42 + 6 + i % 10 * 3 + j % 3];
    g_assert_cmpfloat_with_epsilon(face->pixels[i], sum * 16 / 9, 0.501 / 255);
  }
}

static void test_box(void) {
  g_autoptr(EspImage) photo = esp_test_noise(50, 40, 1, 8, 1);
  g_autoptr(EspImage) face =
      esp_framing_apply(&(EspFraming){ESP_FRAMING_BOX, 16, 5, 7, 16}, photo, 10, 12, NULL);
  for (guint i = 0; i < 10 * 12; i++)
    g_assert_cmpfloat(face->pixels[i], ==, photo->pixels[(5 + i / 10) * 50 + 7 + i % 10]);
  static const struct {
    EspFraming framing;
    const char *cause;
  } wrong[] = {
      {{ESP_FRAMING_BOX, 60, 0, 90, 30}, "outside the photo, which is 50×40"},
      {{ESP_FRAMING_BOX, 47, 0, 90, 30}, "holds 3×31"},
      {{ESP_FRAMING_EYES, 10, 10, 55, 10}, "outside"},
      {{ESP_FRAMING_EYES, 10, 10, 11, 10}, "apart"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(wrong); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(esp_framing_apply(&wrong[i].framing, photo, 10, 12, &error));
    esp_assert_contains(error->message, wrong[i].cause);
  }
}

/* In a photo whose shade is a point's x or y, the face says where each of its pixels came from. */
static void test_eyes(void) {
  const EspFraming eyes = {ESP_FRAMING_EYES, 160, 120, 100, 100};
  for (guint down = 0; down < 2; down++) {
    g_autoptr(EspImage) photo = esp_image_new(256, 256, 1);
    for (guint i = 0; i < 256 * 256; i++)
      photo->pixels[i] = (float)(down ? i / 256 : i % 256) / 255;
    g_autoptr(EspImage) face = esp_framing_apply(&eyes, photo, 50, 75, NULL);
    /* The eyes land on the centres (15, 34) and (34, 34); 19 rows lower is one eye distance. */
    g_assert_cmpfloat_with_epsilon(face->pixels[34 * 50 + 15] * 255, 100, 0.1);
    g_assert_cmpfloat_with_epsilon(face->pixels[34 * 50 + 34] * 255, (down ? 120 : 160), 0.1);
    g_assert_cmpfloat_with_epsilon(face->pixels[53 * 50 + 15] * 255, (down ? 160 : 80), 0.1);
  }
}

static void test_framings_file(void) {
  const char *odd = esp_test_path("f/a [1]=\xff%20.png");
  const char *other = esp_test_path("f/b.png");
  const EspFraming eyes = {ESP_FRAMING_EYES, 1.25f, 2, 30.1f, 4};
  EspFraming read;
  g_assert_true(esp_framing_save(odd, &eyes, NULL));
  g_assert_true(esp_framing_save(other, &(EspFraming){ESP_FRAMING_BOX, 0, 0, 9, 9}, NULL));
  g_assert_true(esp_framing_save(other, &(EspFraming){0}, NULL));
  g_assert_true(esp_framing_load(odd, &read, NULL));
  g_assert_cmpmem(&read, sizeof read, &eyes, sizeof eyes);
  g_assert_true(esp_framing_load(other, &read, NULL));
  g_assert_cmpint(read.kind, ==, ESP_FRAMING_WHOLE);

  const char *file = esp_test_write("f/" ESP_FRAMINGS_FILE, "[b.png]\neyes=1,2\n", -1);
  g_autoptr(GError) error = NULL;
  g_assert_false(esp_framing_save(odd, &eyes, &error));
  esp_assert_contains(error->message, ESP_FRAMINGS_FILE "”: [b.png]: Give the two eyes");
  g_autofree char *text = esp_test_read(file, NULL);
  g_assert_cmpstr(text, ==, "[b.png]\neyes=1,2\n");
}

static void test_orl(void) {
  const char *folder = esp_test_shared_data("faces/orl");
  if (folder == NULL)
    return;
  g_autoptr(EspAlbum) album = esp_album_load(folder, NULL, NULL, NULL);
  g_assert_cmpuint(album->faces->len, ==, 400);
  g_assert_cmpuint(album->people->len, ==, 40);
  for (guint i = 0; i < album->faces->len; i++) {
    g_autofree char *path = g_build_filename(folder, esp_album_face(album, i)->file, NULL);
    g_autoptr(EspImage) photo = esp_test_load(path);
    esp_assert_same_pixels(esp_album_face(album, i)->image, photo);
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/album/names", test_names);
  g_test_add_func("/album/container", test_container);
  g_test_add_func("/album/untidy", test_untidy);
  g_test_add_func("/album/flat", test_flat);
  g_test_add_func("/album/orl", test_orl);
  g_test_add_func("/framing/shrinking", test_shrinking);
  g_test_add_func("/framing/box", test_box);
  g_test_add_func("/framing/eyes", test_eyes);
  g_test_add_func("/framing/file", test_framings_file);
  return g_test_run();
}
