/* A model's file: what is saved answers as before, and what is damaged is refused. */
#include "errors.h"
#include "face/identify.h"
#include "face/synthetic.h"
#include "graph/chain.h"
#include "ops/catalog.h"
#include "support.h"

#define WIDTH 16
#define HEIGHT 20

static EspRunner *runner;

static EspImage *draw(guint person, guint shot) {
  g_autoptr(EspImage) face = esp_synthetic_face(person, shot, 0);
  return esp_framing_apply(&(EspFraming){0}, face, WIDTH, HEIGHT, NULL);
}

static void enrol(EspAlbum *album, const char *name, guint person) {
  for (guint shot = 0; shot < 3; shot++) {
    g_autofree char *file = g_strdup_printf("%u.png", shot);
    g_autoptr(EspImage) face = draw(person, shot);
    esp_album_insert(album, name, file, face);
  }
}

static EspFaceModel *train(EspFaceMethod method) {
  g_autoptr(EspAlbum) album = esp_album_new(WIDTH, HEIGHT);
  enrol(album, "synthetic 2", 0);
  enrol(album, "synthetic 10", 1);
  enrol(album, "합성", 2);
  g_autoptr(EspGraph) pipeline = esp_chain_parse("gaussian 0.7", esp_operators(), NULL);
  return esp_face_train(runner, album, &(EspFaceOptions){method, 3, pipeline}, NULL, NULL);
}

static EspIdentity identify(const EspFaceModel *model, EspImage *face) {
  EspIdentity identity;
  g_assert_true(esp_face_identify(runner, model, &face, 1, &identity, NULL, NULL));
  return identity;
}

static void test_round_trip(void) {
  for (EspFaceMethod method = 0; method < ESP_FACE_METHOD_COUNT; method++) {
    g_autoptr(EspFaceModel) model = train(method);
    model->threshold = 0.25f;
    const char *path = esp_test_path("people.faces");
    g_assert_true(esp_face_model_save(model, path, NULL));
    g_autoptr(EspFaceModel) loaded = esp_face_model_load(path, NULL);
    g_assert_cmpfloat(loaded->threshold, ==, 0.25f);
    g_assert_cmpstr(loaded->album->people->pdata[2], ==, "합성");
    g_autoptr(EspImage) probe = draw(1, 7);
    const EspIdentity before = identify(model, probe);
    const EspIdentity after = identify(loaded, probe);
    g_assert_cmpmem(&before, sizeof before, &after, sizeof after);
    /* The file holds all that training needs. */
    g_autoptr(EspFaceModel) again = esp_face_retrain(runner, loaded, loaded->album, NULL, NULL);
    esp_assert_same_pixels(again->points, model->points);
    g_assert_cmpfloat_with_epsilon(again->threshold, 0.25f, 1e-6);
  }
}

/* A model that was trained on a part of each photo takes the same part of a later one. */
static void test_box(void) {
  g_autoptr(EspFaceModel) model = train(ESP_FACE_EIGENFACES);
  model->album->framing = (EspFraming){ESP_FRAMING_BOX, 10, 20, 10 + WIDTH - 1, 20 + HEIGHT - 1};
  g_autoptr(GBytes) bytes = esp_face_model_encode(model);
  g_autoptr(EspFaceModel) loaded = esp_face_model_decode(bytes, NULL);
  g_autoptr(EspImage) photo = esp_test_noise(50, 60, 1, 8, 1);
  g_autoptr(EspImage) face =
      esp_album_load_face(loaded->album, esp_test_save("photo.png", photo), NULL, NULL);
  g_assert_cmpfloat(face->pixels[WIDTH + 2], ==, photo->pixels[21 * 50 + 12]);
  g_autoptr(EspImage) again =
      esp_album_load_face(loaded->album, esp_test_save("cropped.png", face), NULL, NULL);
  esp_assert_same_pixels(again, face);
}

static void assert_refused(const void *data, gsize size, const char *part) {
  g_autoptr(GBytes) bytes = g_bytes_new(data, size);
  g_autoptr(GError) error = NULL;
  g_assert_null(esp_face_model_decode(bytes, &error));
  g_assert_error(error, ESP_ERROR, ESP_ERROR_FORMAT);
  esp_assert_contains(error->message, part);
}

static void test_damage(void) {
  g_autoptr(EspFaceModel) model = train(ESP_FACE_FISHERFACES);
  gsize size = 0;
  g_autofree guint8 *data = g_bytes_unref_to_data(esp_face_model_encode(model), &size);
  assert_refused(data, 0, "empty");
  assert_refused("{\"version\": 1}", 14, "not a face model");
  for (gsize at = 12; at < size; at += 37) {
    assert_refused(data, at, "cut short");
    data[at] ^= 4;
    assert_refused(data, size, "damaged");
    data[at] ^= 4;
  }
  data[8] = 9;
  assert_refused(data, size, "version 9");
  g_autoptr(GError) error = NULL;
  g_assert_null(esp_face_model_load(esp_test_path("absent.faces"), &error));
  esp_assert_contains(error->message, "absent.faces");
}

/* The samples were saved by version 1, and know their own faces in every later one. */
static void test_version_1(void) {
  for (EspFaceMethod method = 0; method < ESP_FACE_METHOD_COUNT; method++) {
    g_autofree char *name = g_strdup_printf("version-1-%s.faces", esp_face_method_name(method));
    g_autoptr(GError) error = NULL;
    g_autoptr(EspFaceModel) model =
        esp_face_model_load(g_test_get_filename(G_TEST_DIST, "face", name, NULL), &error);
    g_assert_no_error(error);
    g_assert_cmpint(model->method, ==, method);
    g_assert_cmpuint(model->album->faces->len, ==, 9);
    for (guint i = 0; i < 9; i++) {
      const EspIdentity identity = identify(model, esp_album_face(model->album, i)->image);
      g_assert_cmpuint(identity.nearest[0].face, ==, i);
      g_assert_cmpfloat(identity.nearest[0].distance, <, 1e-3);
    }
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  runner = esp_test_runner();
  g_test_add_func("/model/round-trip", test_round_trip);
  g_test_add_func("/model/box", test_box);
  g_test_add_func("/model/damage", test_damage);
  g_test_add_func("/model/version-1", test_version_1);
  const int status = g_test_run();
  esp_runner_free(runner);
  return status;
}
