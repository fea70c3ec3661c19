#include "geometry/pose-model.h"

#include <glib/gi18n-lib.h>

#include "geometry/depth-buffer.h"

#define DRAFT_TRIANGLES 12000 /* a mesh with more is simplified */
#define DRAFT_CELLS 64
#define MIDDLE ((ESP_POSE_SIDE - 1) / 2.0)

/* Turns from one view to the next, each as its cosine and sine. The golden angle spreads the views
 * over the sphere. The roll makes neighbours fill the gaps between each other's turns. */
static const EspVec golden_angle = {-0.7373688780783197, 0.6754902942615238};
static const EspVec roll_angle = {1, 0.41721};

static EspVec add_angles(EspVec a, EspVec b) {
  return esp_vec_unit((EspVec){a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x});
}

static EspMat orient(double height, EspVec azimuth, EspVec roll) {
  const double ring = sqrt(1 - height * height);
  const EspVec ahead = {ring * azimuth.x, ring * azimuth.y, height};
  const EspVec east = {-azimuth.y, azimuth.x, 0};
  const EspVec right =
      esp_vec_add(esp_vec_scale(east, roll.x), esp_vec_scale(esp_vec_cross(ahead, east), roll.y));
  return (EspMat){{right, esp_vec_cross(ahead, right), ahead}};
}

/* The nearness is in pixels, from a plane that lies a side behind the centre. */
static EspDepthBuffer *draw(const EspPoseModel *model, EspMat rotation) {
  const EspMesh *mesh = model->draft;
  g_autofree EspVec *placed = g_new(EspVec, mesh->vertex_count);
  const double scale = 1 / model->cell;
  for (guint i = 0; i < mesh->vertex_count; i++) {
    const EspVec at =
        esp_vec_scale(esp_mat_apply(rotation, esp_vec_sub(mesh->vertices[i], mesh->centre)), scale);
    placed[i] = (EspVec){at.x + MIDDLE, at.y + MIDDLE, ESP_POSE_SIDE - at.z};
  }
  return esp_depth_buffer_draw(mesh, placed, ESP_POSE_SIDE, ESP_POSE_SIDE);
}

static short find_start(double centroid) {
  return (short)CLAMP(round(ESP_POSE_MARGIN + MIDDLE - centroid), 0, 2 * ESP_POSE_MARGIN);
}

/* Returns the area of the outline. */
static double render(const EspPoseModel *model, EspViewpoint *view, EspPoseReference *reference) {
  g_autoptr(EspDepthBuffer) buffer = draw(model, view->rotation);
  EspVec sum = {0};
  guint count = 0;
  for (int y = 0; y < ESP_POSE_SIDE; y++) {
    for (int x = 0; x < ESP_POSE_SIDE; x++) {
      const float nearness = buffer->nearness[y * ESP_POSE_SIDE + x];
      if (nearness == 0)
        continue;
      if (count++ == 0)
        reference->top = (short)y;
      reference->bottom = (short)(y + 1);
      sum = esp_vec_add(sum, (EspVec){x, y, nearness});
    }
  }
  const EspVec mean = esp_vec_scale(sum, 1.0 / MAX(count, 1));
  view->mean_depth = (ESP_POSE_SIDE - mean.z) * model->cell;
  reference->start_x = find_start(mean.x);
  reference->start_y = find_start(mean.y);
  short *sample = reference->samples;
  for (int step = 1; step < 1 << ESP_POSE_LEVELS; step *= 2) {
    for (int y = 0; y < ESP_POSE_SIDE; y += step) {
      for (int x = 0; x < ESP_POSE_SIDE; x += step) {
        const float nearness = buffer->nearness[y * ESP_POSE_SIDE + x];
        *sample++ =
            (short)(nearness > 0 ? (mean.z - nearness) * ESP_POSE_DEPTH_STEPS : ESP_POSE_EMPTY);
      }
    }
  }
  return count * model->cell * model->cell;
}

EspStack *esp_pose_carrier_new(gsize bytes, gpointer *data) {
  g_autoptr(EspImage) image =
      esp_image_new(ESP_UNPADDED_WIDTH, (guint)(bytes / sizeof(float) / ESP_UNPADDED_WIDTH + 1), 1);
  EspStack *stack = esp_stack_new();
  esp_stack_append(stack, image);
  *data = image->pixels;
  return stack;
}

EspPoseModel *esp_pose_model_new(EspMesh *mesh, guint views, const EspLoading *loading,
                                 GError **error) {
  g_autoptr(EspPoseModel) model = g_atomic_rc_box_new0(EspPoseModel);
  EspMesh *draft =
      mesh->triangle_count > DRAFT_TRIANGLES ? esp_mesh_simplify(mesh, DRAFT_CELLS) : NULL;
  gpointer references = NULL;
  *model = (EspPoseModel){mesh,
                          draft != NULL ? draft : mesh,
                          2 * mesh->radius / ESP_POSE_SIDE,
                          views,
                          g_new(EspViewpoint, views),
                          esp_pose_carrier_new(views * sizeof(EspPoseReference), &references)};
  EspVec azimuth = {1, 0};
  EspVec roll = {1, 0};
  for (guint i = 0; i < views; i++) {
    if (!esp_loading_step(esp_loading_or_none(loading), _("Rendering references"), i, views, error))
      return NULL;
    model->views[i].rotation = orient(1 - (2.0 * i + 1) / views, azimuth, roll);
    const double area = render(model, &model->views[i], (EspPoseReference *)references + i);
    model->mean_area += area / views;
    model->largest_area = MAX(model->largest_area, area);
    azimuth = add_angles(azimuth, golden_angle);
    roll = add_angles(roll, roll_angle);
  }
  return g_steal_pointer(&model);
}

EspPoseModel *esp_pose_model_ref(EspPoseModel *model) {
  return g_atomic_rc_box_acquire(model);
}

static void clear_model(gpointer data) {
  const EspPoseModel *model = data;
  if (model->draft != model->mesh)
    esp_mesh_free(model->draft);
  esp_mesh_free(model->mesh);
  g_free(model->views);
  esp_stack_free(model->references);
}

void esp_pose_model_unref(EspPoseModel *model) {
  g_atomic_rc_box_release_full(model, clear_model);
}

const EspPoseReference *esp_pose_model_get_reference(const EspPoseModel *model, guint view) {
  const EspImage *carrier = model->references->images->pdata[0];
  return (const EspPoseReference *)(gconstpointer)carrier->pixels + view;
}
