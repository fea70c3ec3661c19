/* Recognition on synthetic faces, whose people are known, and on ORL against OpenCV's figures. */
#include <math.h>

#include "errors.h"
#include "face/looks.h"
#include "face/search.h"
#include "face/synthetic.h"
#include "face/trial.h"
#include "graph/chain.h"
#include "graph/project.h"
#include "ops/catalog.h"
#include "support.h"

static EspRunner *runner;

static EspImage *draw(guint person, guint shot, float lighting) {
  g_autoptr(EspImage) face = esp_synthetic_face(person, shot, lighting);
  return esp_framing_apply(&(EspFraming){0}, face, face->width, face->height, NULL);
}

static EspAlbum *make_album(guint people, guint shots, float lighting) {
  EspAlbum *album = esp_album_new(ESP_SYNTHETIC_FACE_WIDTH, ESP_SYNTHETIC_FACE_HEIGHT);
  for (guint i = 0; i < people * shots; i++) {
    g_autofree char *person = g_strdup_printf("p%u", i / shots);
    g_autofree char *file = g_strdup_printf("%u.png", i % shots);
    g_autoptr(EspImage) face = draw(i / shots, i % shots, lighting);
    esp_album_insert(album, person, file, face);
  }
  return album;
}

static EspFaceModel *train(const EspAlbum *album, EspFaceOptions options) {
  g_autoptr(GError) error = NULL;
  EspFaceModel *model = esp_face_train(runner, album, &options, NULL, &error);
  g_assert_no_error(error);
  return model;
}

static EspFaceTrial *try(const EspAlbum *album, EspFaceOptions options, EspFaceProtocol protocol) {
  g_autoptr(GError) error = NULL;
  EspFaceTrial *trial = esp_face_trial_run(runner, album, &options, &protocol, NULL, &error);
  g_assert_no_error(error);
  g_test_message("%u correct and %u accepted of %u; %u of %u strangers rejected", trial->correct,
                 trial->accepted, trial->tested, trial->rejected, trial->strangers);
  return trial;
}

/* Takes `face`. */
static EspVerdict judge(const EspFaceModel *model, EspImage *face, EspIdentity *identity) {
  g_assert_true(esp_face_identify(runner, model, &face, 1, identity, NULL, NULL));
  esp_image_unref(face);
  return esp_face_judge(model, identity, model->threshold);
}

/* With every component kept, eigenfaces order the gallery as plain distances between pixels do. */
static void test_nearest(void) {
  g_autoptr(EspAlbum) album = make_album(6, 3, 0);
  g_autoptr(EspFaceModel) model = train(album, (EspFaceOptions){ESP_FACE_EIGENFACES, 500});
  g_assert_cmpuint(model->looks.count, ==, 17);
  esp_assert_contains(model->notes->pdata[0], "only 17 components");
  EspImage *probe = esp_album_face(album, 7)->image;
  EspIdentity identity;
  g_assert_cmpint(judge(model, esp_image_ref(probe), &identity), ==, ESP_VERDICT_KNOWN);
  g_assert_cmpuint(identity.count, ==, ESP_NEAREST_FACES);
  double distances[18] = {0};
  for (guint i = 0; i < 18; i++)
    for (gsize k = 0; k < esp_image_area(probe); k++)
      distances[i] += pow(probe->pixels[k] - esp_album_face(album, i)->image->pixels[k], 2);
  for (guint n = 0; n < identity.count; n++) {
    guint nearer = 0;
    for (guint i = 0; i < 18; i++)
      nearer += distances[i] < distances[identity.nearest[n].face];
    g_assert_cmpuint(nearer, ==, n);
    g_assert_cmpfloat_with_epsilon(identity.nearest[n].distance,
                                   sqrt(distances[identity.nearest[n].face]), 1e-3);
  }
  g_assert_cmpfloat_with_epsilon(esp_face_get_explained(model, 17), 1, 1e-5);
  for (guint components = 0; components <= 17; components += 17) {
    double deviation = -1;
    g_autoptr(EspImage) rebuilt =
        esp_face_rebuild(runner, model, probe, components, &deviation, NULL, NULL);
    double sum = 0;
    for (gsize k = 0; k < esp_image_area(probe); k++)
      sum += pow(255 * (rebuilt->pixels[k] - probe->pixels[k]), 2);
    g_assert_cmpfloat_with_epsilon(deviation, sqrt(sum / esp_image_area(probe)), 0.2);
    g_assert_true((deviation < 0.2) == (components == 17));
  }
}

static void test_methods(void) {
  g_autoptr(EspAlbum) album = make_album(16, 10, 1);
  guint correct[ESP_FACE_METHOD_COUNT];
  for (EspFaceMethod method = 0; method < ESP_FACE_METHOD_COUNT; method++) {
    g_autoptr(EspFaceTrial) trial = try(album, (EspFaceOptions){method}, (EspFaceProtocol){0});
    g_assert_cmpuint(trial->tested, ==, 80);
    guint confused = 0;
    for (guint i = 0; i < trial->confusions->len; i++)
      confused += g_array_index(trial->confusions, EspFaceConfusion, i).count;
    g_assert_cmpuint(confused + trial->correct, ==, 80);
    correct[method] = trial->correct;
  }
  g_assert_cmpuint(correct[ESP_FACE_TEXTURE], >=, 72);
  g_assert_cmpuint(correct[ESP_FACE_FISHERFACES], >, correct[ESP_FACE_EIGENFACES]);
  g_autoptr(EspFaceTrial) folded =
      try(album, (EspFaceOptions){ESP_FACE_EIGENFACES}, (EspFaceProtocol){0, 3, 2});
  g_assert_cmpuint(folded->tested, ==, 140);
  g_assert_cmpuint(folded->strangers, ==, 20);
  g_assert_cmpuint(folded->rejected, >=, 10);
  for (guint i = 0; i < 160; i++)
    g_assert_cmpuint(g_array_index(folded->outcomes, EspFaceOutcome, i).face, ==, i);
}

static void test_verdicts(void) {
  g_autoptr(EspAlbum) album = make_album(12, 5, 0);
  for (EspFaceMethod method = 0; method < ESP_FACE_METHOD_COUNT; method++) {
    g_autoptr(EspFaceModel) model = train(album, (EspFaceOptions){method});
    EspIdentity identity;
    guint right = 0;
    for (guint person = 0; person < 24; person++)
      right += (judge(model, draw(person, 9, 0), &identity) == ESP_VERDICT_KNOWN) == (person < 12);
    g_test_message("%s: %u of 24", esp_face_method_name(method), right);
    g_assert_cmpuint(right, >=, method == ESP_FACE_TEXTURE ? 22 : 18);
    g_assert_cmpint(judge(model, esp_test_noise(92, 112, 1, 8, 1), &identity), ==,
                    ESP_VERDICT_NOT_A_FACE);
    g_assert_cmpint(judge(model, esp_image_new(92, 112, 1), &identity), ==, ESP_VERDICT_NOT_A_FACE);
  }
}

static void test_small_albums(void) {
  static const struct {
    guint people;
    guint shots;
    const char *note;
  } cases[] = {{1, 6, "too few people"}, {2, 4, "too few people"}, {6, 1, "Nobody has two"}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases) * ESP_FACE_METHOD_COUNT; i++) {
    const guint last = cases[i / 3].people - 1;
    g_autoptr(EspAlbum) album = make_album(last + 1, cases[i / 3].shots, 0);
    g_autoptr(EspFaceModel) model = train(album, (EspFaceOptions){i % 3});
    if (i % 3 == ESP_FACE_TEXTURE)
      esp_assert_contains(model->notes->pdata[0], cases[i / 3].note);
    EspIdentity identity;
    g_assert_cmpint(judge(model, draw(last, 0, 0), &identity), ==, ESP_VERDICT_KNOWN);
    g_assert_cmpuint(esp_album_face(album, identity.nearest[0].face)->person, ==, last);
    guint rejected = 0;
    guint accepted = 0;
    for (guint k = 0; k < 10; k++) {
      rejected += judge(model, draw(50 + k, 0, 0), &identity) != ESP_VERDICT_KNOWN;
      accepted += judge(model, draw(last, 20 + k, 0), &identity) == ESP_VERDICT_KNOWN;
    }
    g_test_message("case %zu: %u rejected, %u accepted", i, rejected, accepted);
    g_assert_cmpuint(rejected + accepted, >=, 12);
  }
}

static void test_misfiled_photo(void) {
  g_autoptr(EspAlbum) album = make_album(2, 4, 0);
  g_autoptr(EspImage) misfiled = draw(0, 9, 0);
  esp_album_insert(album, "p1", "9.png", misfiled);
  g_autoptr(EspFaceModel) model = train(album, (EspFaceOptions){0});
  g_assert_cmpfloat(model->threshold, <, G_SQRT2);
}

static void assert_refused(guint people, guint shots, const char *chain, const char *part) {
  g_autoptr(EspAlbum) album = make_album(people, shots, 0);
  g_autoptr(EspGraph) pipeline = esp_chain_parse(chain, esp_operators(), NULL);
  g_autoptr(GError) error = NULL;
  g_assert_null(esp_face_train(runner, album, &(EspFaceOptions){ESP_FACE_FISHERFACES, 0, pipeline},
                               NULL, &error));
  esp_assert_contains(error->message, part);
}

static void test_refusals(void) {
  assert_refused(0, 0, "negative", "no faces");
  assert_refused(1, 1, "negative", "only one photo, of “p0”");
  assert_refused(2, 2, "mean", "gives no image");
  assert_refused(2, 2, "multiply value=0 | add value=0.3", "the same after preprocessing");
  assert_refused(2, 2, "multiply value=1e30", "too large");
  g_autoptr(EspAlbum) album = make_album(3, 1, 0);
  g_autoptr(GError) error = NULL;
  g_assert_null(
      esp_face_trial_run(runner, album, &(EspFaceOptions){0}, &(EspFaceProtocol){0}, NULL, &error));
  esp_assert_contains(error->message, "No photo is left to test");
  g_clear_error(&error);
  g_assert_null(
      esp_face_evolve(runner, album, &(EspFaceOptions){0}, &(EspFaceSearch){0}, NULL, &error));
  g_assert_error(error, ESP_ERROR, ESP_ERROR_DATA);
}

/* Under harsh light, the search finds what helps eigenfaces, and it helps with other people too. */
static void test_evolution(void) {
  g_autoptr(EspAlbum) album = make_album(6, 6, 1);
  const EspFaceOptions options = {ESP_FACE_EIGENFACES};
  const EspFaceSearch search = {.seed = 1, .generations = 3};
  EspFaceProgress last;
  g_autoptr(EspGraph) found = esp_face_evolve(runner, album, &options, &search, &last, NULL);
  g_assert_cmpfloat(last.best.accuracy, >, last.start.accuracy + 0.1);
  g_autoptr(EspGraph) again = esp_face_evolve(runner, album, &options, &search, NULL, NULL);
  g_autofree char *text = esp_project_to_text(&(EspProject){found}, ".");
  g_autofree char *text_again = esp_project_to_text(&(EspProject){again}, ".");
  g_assert_cmpstr(text, ==, text_again);
  g_autoptr(EspAlbum) more = make_album(16, 8, 1);
  g_autoptr(EspFaceTrial) before = try(more, options, (EspFaceProtocol){0});
  g_autoptr(EspFaceTrial) after =
      try(more, (EspFaceOptions){ESP_FACE_EIGENFACES, 0, found}, (EspFaceProtocol){0});
  g_assert_cmpuint(after->correct, >, before->correct);
}

static void test_orl(void) {
  const char *folder = esp_test_shared_data("faces/orl");
  if (folder == NULL)
    return;
  g_autoptr(EspAlbum) album = esp_album_load(folder, &(EspAlbumOptions){0}, NULL, NULL);
  g_autoptr(EspAlbum) half = esp_album_new(album->width, album->height);
  for (guint i = 0; i < album->faces->len; i++) {
    const EspFace *face = esp_album_face(album, i);
    if (i % 10 < 5)
      esp_album_insert(half, album->people->pdata[face->person], face->file, face->image);
  }
  const EspFaceOptions eigenfaces = {ESP_FACE_EIGENFACES, 50};
  g_autoptr(EspFaceModel) model = train(half, eigenfaces);
  const double eigenvalues[] = {3058593, 2039857, 1164350};
  for (guint k = 0; k < 3; k++)
    g_assert_cmpfloat_with_epsilon(esp_face_get_eigenvalue(model, k) / eigenvalues[k], 1, 1e-4);
  g_autoptr(EspFaceTrial) plain = try(album, eigenfaces, (EspFaceProtocol){5});
  g_assert_cmpuint(plain->correct, ==, 177);
  g_autoptr(EspFaceTrial) best = try(album, (EspFaceOptions){0}, (EspFaceProtocol){5});
  g_assert_cmpuint(best->correct, >=, 196);
  g_autoptr(EspFaceTrial) open = try(album, (EspFaceOptions){0}, (EspFaceProtocol){5, 0, 10});
  g_assert_cmpuint(open->rejected, >=, 90);
  g_assert_cmpuint(open->accepted, >=, 135);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  runner = esp_test_runner();
  g_test_add_func("/recognition/nearest", test_nearest);
  g_test_add_func("/recognition/methods", test_methods);
  g_test_add_func("/recognition/verdicts", test_verdicts);
  g_test_add_func("/recognition/small-albums", test_small_albums);
  g_test_add_func("/recognition/misfiled-photo", test_misfiled_photo);
  g_test_add_func("/recognition/refusals", test_refusals);
  g_test_add_func("/recognition/evolution", test_evolution);
  g_test_add_func("/recognition/orl", test_orl);
  const int status = g_test_run();
  esp_runner_free(runner);
  return status;
}
