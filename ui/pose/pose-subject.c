/* The canvas gets a pipeline that shows where depths jump, and the view finds the pose. */
#include <glib/gi18n.h>

#include "geometry/pose-synthetic.h"
#include "graph/chain.h"
#include "ops/catalog.h"
#include "pose/pose-view.h"

#define DEMO_SEED 1

static EspGraph *make_pipeline(void) {
  return esp_chain_parse("median | sobel | threshold 0.008", esp_operators(), NULL);
}

static gboolean write_demo(const char *folder, const EspLoading *loading, GError **error) {
  return esp_synthetic_scans_write(folder, DEMO_SEED, loading, error);
}

/* No pipeline says that its images are depths. */
static gboolean suits(const EspGraph *graph) {
  return FALSE;
}

const EspSubject esp_subject_pose = {
    .id = "pose",
    .template_name = N_("Pose"),
    .summary = N_("Find a Mesh’s Rotation and Translation in a Range Image"),
    .view_name = N_("Pose"),
    .demo_notice = N_("Demo: this part and its range images are synthetic, drawn by Espalier"),
    .make_pipeline = make_pipeline,
    .opens_view = TRUE,
    .write_demo = write_demo,
    .suits = suits,
    .make_view = esp_pose_view_new,
};
