/* The profiler's instruments on one device: a queue that times, and the twins of the programs. */
#pragma once

#include "graph/batch.h"
#include "graph/profile/twin.h"

#define ESP_NEIGHBOURS 32 /* work-items that a GPU runs in step */

/* What some launches have done. All of it adds up. */
typedef struct {
  double launches;
  double seconds;
  double serial_seconds; /* of launches with one work-item for an image */
  double bytes;
  double occupied_seconds; /* weighted by occupancy */
  double filled_seconds;   /* weighted by how much of the device the launch could fill */

  /* Of the launches that a twin has repeated. */
  double items, arithmetic, global, local, barriers;
  double work;     /* arithmetic and accesses */
  double lockstep; /* the same, if each work-item did as much as the busiest of its neighbours */
} EspSums;

typedef struct EspProbe EspProbe;

EspProbe *esp_probe_new(EspDevice *device, GError **error);
void esp_probe_free(EspProbe *probe);
EspDevice *esp_probe_get_device(const EspProbe *probe);

/* Runs the launch and waits for it. Its queue must be idle. If `counting`, its twin also runs, on a
 * copy of the pool; should that fail, there are no `items`. */
gboolean esp_probe_launch(EspProbe *probe, const EspLaunch *launch, cl_kernel kernel,
                          gboolean counting, EspSums *sums, GError **error);

/* Of a kernel that has been launched; 0 if unknown. */
guint esp_probe_get_length(const EspProbe *probe, const EspKernel *kernel);

/* Bytes read and written in a second, by the best of some large copies; NAN if they fail. */
double esp_probe_measure_bandwidth(EspProbe *probe);

/* Adds the tallies of a launch's work-items to `sums`, and returns their bytes. */
double esp_sums_add_tallies(EspSums *sums, const EspTally *tallies, gsize count);
