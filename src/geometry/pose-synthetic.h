/* A made-up part, and range images of any mesh whose true pose is known. */
#pragma once

#include "geometry/mesh.h"
#include "geometry/range.h"
#include "image/loading.h"

#define ESP_DEMO_PART "part.obj"
#define ESP_DEMO_SCANS 6

typedef enum {
  ESP_SCAN_GAP,      /* the occluded pixels have no reading */
  ESP_SCAN_OCCLUDER, /* they see something nearer */
  ESP_SCAN_ROOM,     /* likewise, and there are a wall and a table */
  ESP_SCAN_KINDS,
} EspScanKind;

typedef struct {
  EspScanKind kind;
  double occlusion; /* the share of the object's pixels under a disc or a bar */
  double noise;     /* the depths' deviation, as a share of the mesh's diameter */
} EspScanRecipe;

#define ESP_SCAN_RECIPE(kind) ((EspScanRecipe){kind, 0.2, 0.005})

/* A bracket without any symmetry, in metres. */
EspMesh *esp_synthetic_part(void);

/* 640×480. Any rotation is as likely as another; the mesh is 2 to 4 diameters away, anywhere that
 * it is wholly in view. */
EspRangeImage *esp_synthetic_scan(const EspMesh *mesh, EspScanRecipe recipe, guint64 seed);

/* Writes ESP_DEMO_PART, and scan-1.png and so on with their sidecars. `loading` may be NULL. */
gboolean esp_synthetic_scans_write(const char *folder, guint64 seed, const EspLoading *loading,
                                   GError **error);
