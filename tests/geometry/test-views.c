/* Camera files, against poses worked out by hand and photos of a known pattern. */
#include "geometry/calibration.h"
#include "support.h"

#define K "50 0 19.5 0 50 14.5 0 0 1"
#define R "1 0 0 0 1 0 0 0 1"
#define FIRST "a.png " K " " R " 0 0 4\n"
#define SECOND "b.png " K " 0 0 1 0 1 0 -1 0 0 1 2 3\n"
#define PINHOLE "1 PINHOLE 40 30 50 50 20 15\n"
#define IMAGES                                                                                     \
  "# IMAGE_ID, QW, QX, QY, QZ, TX, TY, TZ, CAMERA_ID, NAME\n"                                      \
  "7 0.70710678118654752 0 0.70710678118654752 0 1 2 3 1 b.png\n\n"                                \
  "3 1 0 0 0 0 0 4 1 a.png\n1.5 2.5 -1 3.5 4.5 12\n"

static void write_photos(const char *folder, guint width, guint height) {
  g_autoptr(EspImage) photo = esp_test_noise(width, height, 3, 8, 1);
  g_autofree char *a = g_build_filename(folder, "a.png", NULL);
  g_autofree char *b = g_build_filename(folder, "b.png", NULL);
  esp_test_save(a, photo);
  esp_test_save(b, photo);
}

static EspViews *load(const char *path, guint longest_side) {
  g_autoptr(GError) error = NULL;
  EspViews *views = esp_views_load(path, &(EspViewOptions){NULL, longest_side}, NULL, &error);
  g_assert_no_error(error);
  return views;
}

static void assert_refused(const char *path, const char *part) {
  g_autoptr(GError) error = NULL;
  g_assert_null(esp_views_load(path, NULL, NULL, &error));
  esp_assert_contains(error->message, part);
}

static void assert_near(EspVec actual, EspVec expected) {
  g_assert_cmpfloat(esp_vec_length(esp_vec_sub(actual, expected)), <, 1e-9);
}

static void assert_usual_pair(const char *path) {
  g_autoptr(EspViews) views = load(path, 0);
  g_assert_cmpuint(views->views->len, ==, 2);
  g_assert_cmpuint(views->notes->len, ==, 0);
  g_assert_cmpstr(esp_views_get(views, 1)->name, ==, "b.png");
  assert_near(esp_camera_project(&esp_views_get(views, 0)->camera, (EspVec){1, -1, 1}),
              (EspVec){29.5, 4.5, 5});
  assert_near(esp_camera_project(&esp_views_get(views, 1)->camera, (EspVec){1, -1, 1}),
              (EspVec){69.5, 39.5, 2});
}

static void test_bounds(void) {
  EspBounds box;
  g_assert_true(esp_bounds_parse("-1, 5,0.1 2e0,-3,0.25", &box, NULL));
  g_autofree char *text = esp_bounds_to_text(&box);
  g_assert_cmpstr(text, ==, "-1,-3,0.1,2,5,0.25");
  static const char *const bad[][2] = {{"", "has 0"},
                                       {"0,0,0,1,1,1,5", "has 7"},
                                       {"0,0,0,1,nan,1", "“nan”"},
                                       {"0,0,0,1,1,1e99", "“1e99”"},
                                       {"0,2,0,1,2,1", "Y0 and Y1"}};
  for (gsize i = 0; i < G_N_ELEMENTS(bad); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_false(esp_bounds_parse(bad[i][0], &box, &error));
    esp_assert_contains(error->message, bad[i][1]);
  }
}

static void test_middlebury(void) {
  static const char *const spellings[] = {
      "2\n" FIRST SECOND,
      FIRST "\n\n" SECOND,
      "\xef\xbb\xbf# two views\r\n2\r\n\ta.png\t" K "  " R " +0 0 4e0 # first\r" SECOND,
      "2\na.png -100 0 -39 0 -100 -29 0 0 -2 1.001 0 0 0 1 0 0 0 0.999 0 0 4\n" SECOND,
  };
  write_photos("", 40, 30);
  for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++)
    assert_usual_pair(esp_test_write("pair_par.txt", spellings[i], -1));
  assert_usual_pair(esp_test_path(""));
  g_autofree char *near = esp_views_find_near(esp_test_path("images/c.png"));
  g_assert_true(g_str_has_suffix(near, "/pair_par.txt"));
  esp_test_write("other_par.txt", "", -1);
  assert_refused(esp_test_path(""), "several camera files");
}

static void test_bad_middlebury(void) {
  static const char *const cases[][2] = {
      {"", "at least two views"},
      {"3\n" FIRST SECOND, "is 3, but the file has 2"},
      {"2\n" FIRST FIRST, "Line 3: “a.png” has a camera already, on line 2"},
      {FIRST "b.png " K " " R " 0 0\n", "Line 2: a Middlebury camera"},
      {FIRST "b.png " K " " R " 0 0 4 5\n", "but this has 23"},
      {FIRST "b.png " K " " R " 0 0 4,5\n", "decimal point"},
      {FIRST "b.png " K " " R " 0 0 inf\n", "“inf” is not a finite number"},
      {FIRST "b.png " K " 2 0 0 0 1 0 0 0 1 0 0 4\n", "R is not a rotation"},
      {FIRST "b.png " K " -1 0 0 0 1 0 0 0 1 0 0 4\n", "reflection"},
      {FIRST "b.png 50 0 0 0 50 0 20 15 1 " R " 0 0 4\n", "K is not of the form"},
      {FIRST "b.png 50 0 20 0 50 15 0 0 0 " R " 0 0 4\n", "K is not of the form"},
      {FIRST "b.png 0.9 0 0.5 0 0.9 0.5 0 0 1 " R " 0 0 4\n", "in pixels"},
      {FIRST "\nlost one.png " K " " R " 0 0 4\n",
       "bad.txt”: Line 3: the photo “lost one.png” is not in"},
      {FIRST "damaged.png " K " " R " 0 0 4\n", "Line 2: Cannot read"},
  };
  write_photos("", 40, 30);
  esp_test_write("damaged.png", "damaged", -1);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
    assert_refused(esp_test_write("bad.txt", cases[i][0], -1), cases[i][1]);
  assert_refused(esp_test_path("a.png"), "not text");
  assert_refused(esp_test_path(""), "no camera file");
}

static const char *write_model(const char *cameras, const char *images) {
  esp_test_write("sparse/0/images.txt", images, -1);
  return esp_test_write("sparse/0/cameras.txt", cameras, -1);
}

static void test_colmap(void) {
  write_photos("images", 40, 30);
  assert_usual_pair(write_model("# a camera\n" PINHOLE, IMAGES));
  assert_usual_pair(esp_test_path("sparse/0/images.txt"));
  assert_usual_pair(esp_test_path(""));
  /* Without the lines of keypoints. */
  assert_usual_pair(write_model("1 SIMPLE_PINHOLE 40 30 50 20 15\n",
                                "1 1 0 0 0 0 0 4 1 a.png\n2 0.7071 0 0.7071 0 1 2 3 1 b.png"));

  g_autoptr(EspViews) halved = load(write_model("1 PINHOLE 80 60 100 100 40 30\n", IMAGES), 0);
  assert_near(esp_views_get(halved, 0)->camera.intrinsics.rows[0], (EspVec){50, 0, 19.5});
  esp_assert_contains(halved->notes->pdata[0], "scaled to fit");

  assert_refused(write_model("1 PINHOLE 30 40 50 50 20 15\n", IMAGES),
                 "is 40×30, but its camera is for 30×40");
  assert_refused(write_model("1 FOV 40 30 50 50 20 15 1\n", IMAGES), "colmap image_undistorter");
  assert_refused(write_model("1 RADIAL 40 30 50 20 15 0\n", IMAGES),
                 "RADIAL has 5 parameters, not 4");
  assert_refused(write_model(PINHOLE PINHOLE, IMAGES), "cameras.txt”: Line 2");
  assert_refused(write_model(PINHOLE, IMAGES "4 1 0 0 0 0 0 4 2 c.png\n"),
                 "images.txt”: Line 6: there is no camera 2");
  assert_refused(write_model(PINHOLE, IMAGES "4 0 0 0 0 0 0 4 1 c.png\n"), "quaternion");
  /* A line that has lost its name must not pass for keypoints. */
  assert_refused(write_model(PINHOLE, "1 1 0 0 0 0 0 4 1 c.png\n\n2 1 0 0 0 0 0 4 1\n\n" IMAGES),
                 "Line 3");
  esp_test_write("binary/cameras.bin", "\1\0\0", 3);
  assert_refused(esp_test_path("binary"), "colmap model_converter");
}

static void test_suggested_box(void) {
  write_photos("images", 40, 30);
  const char *path = write_model(PINHOLE, IMAGES);
  g_autoptr(GString) points = g_string_new("1 900 -900 900 0 0 0 0.5\n");
  for (int i = 0; i < 121; i++)
    g_string_append_printf(points, "%d %d %d 3 9 9 9 0.5 3 0\n", i + 2, i % 11, i / 11);
  esp_test_write("sparse/0/points3D.txt", points->str, -1);
  g_autoptr(EspViews) views = load(path, 0);
  g_assert_true(views->has_bounds);
  assert_near(views->bounds.low, (EspVec){-1, -1, 2.6});
  assert_near(views->bounds.high, (EspVec){11, 11, 3.4});

  esp_test_write("sparse/0/box.txt", "0,0,0\n1,1", -1);
  g_autoptr(EspViews) unboxed = load(path, 0);
  g_assert_false(unboxed->has_bounds);
  esp_assert_contains(unboxed->notes->pdata[0], "box.txt");
}

static double pattern(double x, double y) {
  return 0.5 + 0.2 * sin(14 * x) + 0.2 * cos(11 * y + 3 * x);
}

/* The lens is inverted by iteration here, so the photo is made without the code under test. */
static EspImage *photograph(EspDistortion d) {
  EspImage *photo = esp_image_new(160, 120, 1);
  photo->depth = 16;
  for (guint i = 0; i < esp_image_area(photo); i++) {
    const guint row = i / 160;
    const double seen[] = {(i % 160 + 0.5 - 82) / 150, (row + 0.5 - 59) / 150};
    double x = seen[0];
    double y = seen[1];
    for (int round = 0; round < 30; round++) {
      const double r2 = x * x + y * y;
      const double radial = d.k1 * r2 + d.k2 * r2 * r2;
      const double dx = x * radial + 2 * d.p1 * x * y + d.p2 * (r2 + 2 * x * x);
      y = seen[1] - (y * radial + 2 * d.p2 * x * y + d.p1 * (r2 + 2 * y * y));
      x = seen[0] - dx;
    }
    photo->pixels[i] = (float)pattern(x, y);
  }
  return photo;
}

static void assert_shows_pattern(const EspView *view, double tolerance) {
  const EspMat rays = esp_camera_get_rays(&view->camera);
  for (guint y = 3; y + 3 < view->image->height; y++) {
    for (guint x = 3; x + 3 < view->image->width; x++) {
      const EspVec ray = esp_mat_apply(rays, (EspVec){x, y, 1});
      g_assert_cmpfloat_with_epsilon(view->image->pixels[y * view->image->width + x],
                                     pattern(ray.x, ray.y), tolerance);
    }
  }
}

/* Half a pixel is an error of 0.009. */
static void test_lenses(void) {
  static const struct {
    const char *line;
    EspDistortion distortion;
  } lenses[] = {
      {"1 SIMPLE_PINHOLE 160 120 150 82 59", {0}},
      {"1 SIMPLE_RADIAL 160 120 150 82 59 -0.15", {-0.15}},
      {"1 RADIAL 160 120 150 82 59 -0.2 0.1", {-0.2, 0.1}},
      {"1 OPENCV 160 120 150 150 82 59 -0.2 0.1 0.01 -0.02", {-0.2, 0.1, 0.01, -0.02}},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(lenses); i++) {
    g_autoptr(EspImage) photo = photograph(lenses[i].distortion);
    esp_test_save("images/a.png", photo);
    esp_test_save("images/b.png", photo);
    g_autoptr(EspViews) whole = load(write_model(lenses[i].line, IMAGES), 0);
    assert_shows_pattern(esp_views_get(whole, 0), 0.0005);
    g_autoptr(EspViews) shrunk = load(esp_test_path(""), 101);
    g_assert_cmpuint(esp_views_get(shrunk, 0)->image->height, ==, 76);
    assert_shows_pattern(esp_views_get(shrunk, 0), 0.004);
  }
}

static void test_orientation(void) {
  g_autoptr(EspImage) photo = esp_test_noise(40, 30, 3, 8, 2);
  write_photos("images", 40, 30);
  gsize size = 0;
  g_autofree char *jpeg = esp_test_read(esp_test_save("plain.jpg", photo), &size);
  g_autoptr(EspImage) stored = esp_test_load(esp_test_path("plain.jpg"));
  char exif[] = "\xff\xe1\0\x22"
                "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0?\0\0\0\0\0\0";
  for (char orientation = 1; orientation <= 8; orientation++) {
    exif[29] = orientation;
    g_autoptr(GString) file =
        g_string_insert_len(g_string_new_len(jpeg, (gssize)size), 2, exif, sizeof exif - 1);
    g_autoptr(EspImage) upright =
        esp_test_load(esp_test_write("images/a.png", file->str, (gssize)file->len));
    g_assert_cmpuint(upright->width, ==, orientation >= 5 ? 30 : 40);
    g_autoptr(EspViews) views = load(write_model(PINHOLE, IMAGES), 0);
    esp_assert_same_pixels(esp_views_get(views, 0)->image, stored);
  }
}

static void test_saving(void) {
  write_photos("", 40, 30);
  g_autoptr(EspViews) views = load(esp_test_write("pair.txt", FIRST SECOND, -1), 0);
  EspCamera camera = esp_views_get(views, 1)->camera;
  camera.translation.x = 1.0 / 3;
  esp_views_add(views, "right/a.jpg", &camera, esp_views_get(views, 0)->image);
  views->has_bounds = esp_bounds_parse("-1,-2,-3,0.1,0.2,0.3", &views->bounds, NULL);
  g_assert_true(esp_views_save(views, esp_test_path("saved"), NULL));
  g_autoptr(EspViews) again = load(esp_test_path("saved"), 0);
  g_assert_cmpstr(esp_views_get(again, 2)->name, ==, "a-2.png");
  g_assert_cmpmem(&again->bounds, sizeof again->bounds, &views->bounds, sizeof views->bounds);
  g_assert_cmpmem(&esp_views_get(again, 2)->camera, sizeof camera, &camera, sizeof camera);
  esp_assert_same_pixels(esp_views_get(again, 2)->image, esp_views_get(views, 0)->image);

  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  g_cancellable_cancel(cancellable);
  g_assert_null(esp_views_load(esp_test_path("saved"), NULL, &(EspLoading){cancellable}, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

/* Eight cameras look down on (1, 2, 3), with z up; they are level, or lie on either side. */
static void test_rig(void) {
  g_autoptr(EspImage) photo = esp_image_new(40, 30, 1);
  const EspVec target = {1, 2, 3};
  for (int roll = -1; roll <= 1; roll++) {
    g_autoptr(EspViews) views = esp_views_new();
    for (int i = 0; i < 8; i++) {
      const EspVec ahead = esp_vec_unit((EspVec){cos(i * G_PI_4), sin(i * G_PI_4), -0.3});
      const EspVec level = esp_vec_unit(esp_vec_cross(ahead, (EspVec){0, 0, 1}));
      const EspVec right = roll == 0 ? level : esp_vec_scale(esp_vec_cross(ahead, level), roll);
      EspCamera camera = {{{{50, 0, 19.5}, {0, 50, 14.5}, {0, 0, 1}}},
                          {{right, esp_vec_cross(ahead, right), ahead}}};
      camera.translation = esp_vec_sub((EspVec){0, 0, 5}, esp_mat_apply(camera.rotation, target));
      esp_views_add(views, "view", &camera, photo);
    }
    assert_near(esp_views_get_up(views), (EspVec){0, 0, 1});
    assert_near(esp_views_guess_bounds(views).low, (EspVec){-1, 0, 1});
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/views/bounds", test_bounds);
  g_test_add_func("/views/middlebury", test_middlebury);
  g_test_add_func("/views/bad-middlebury", test_bad_middlebury);
  g_test_add_func("/views/colmap", test_colmap);
  g_test_add_func("/views/suggested-box", test_suggested_box);
  g_test_add_func("/views/lenses", test_lenses);
  g_test_add_func("/views/orientation", test_orientation);
  g_test_add_func("/views/saving", test_saving);
  g_test_add_func("/views/rig", test_rig);
  return g_test_run();
}
