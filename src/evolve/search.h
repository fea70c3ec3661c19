/* What the searches share while they run: the data, the clock, the reports and the steering. */
#pragma once

#include "evolve/evolve.h"
#include "evolve/set.h"
#include "evolve/splitter.h"

/* These bound the time and the memory. Of a larger set, a part is searched, drawn anew for each
 * stage, and a larger part is fitted on. */
#define ESP_SEARCH_PIXELS 2000000
#define ESP_FIT_PIXELS 8000000

/* A chore that only a watching person needs, and that may take a small share of the time. */
typedef struct {
  double due; /* seconds into the search */
  double began;
} EspChore;

typedef struct EspSearch EspSearch;

/* What a search is to find: classes of pixels, or objects, for which steps follow the stages. */
typedef struct {
  EspSet *(*make_set)(const EspDataset *dataset); /* with the classes that are learnt */
  double time_share;                              /* of a time budget, that the stages take */
  double progress_share;                          /* and of the progress */

  /* Both are NULL where no steps follow. The first adds them to each pipeline that is reported. The
   * second comes after the last stage, and keeps the pipeline within `max_operators`. */
  void (*attach_steps)(const EspSearch *search, EspGraph *graph);
  gboolean (*choose_steps)(EspSearch *search, guint max_operators, GError **error);
} EspGoal;

struct EspSearch {
  EspRunner *runner;
  const EspGoal *goal;
  EspEvolveOptions options;
  EspRandom random;
  GCancellable *cancellable; /* `stop`, once the journal is retraced; until then NULL */
  GCancellable *stop;
  EspEvolveState *state;

  /* The data. `renewal` waits for esp_search_renew(). */
  const EspDataset *dataset;
  EspDataset *own_dataset; /* `dataset`, if it came from the steering */
  EspDataset *renewal;
  EspSet *all;

  GArray *favours;    /* of EspFavour */
  GPtrArray *starred; /* of EspCandidate; NULL without steering */

  EspEvolveFunc func;
  gpointer user_data;
  gint64 start;      /* monotonic, and moved on by pauses */
  double paced_from; /* the seconds and the fraction from which the time left is estimated */
  double paced_fraction;
  guint generations; /* in all stages */

  EspChore leaders;
  EspChore image_dice;
  gboolean image_dice_stale;

  EspGraph *validated; /* see esp_search_keep_validated(); else NULL */
  gboolean drew_starred;

  /* With `options.objects`. */
  struct {
    EspSplitter splitter; /* is attached to every pipeline that is reported */
    guint max_operators;  /* with it */
  } objects;
};

/* The training and validation parts of the data, within ESP_FIT_PIXELS. */
typedef struct {
  EspSet *training;
  EspSet *validation;
} EspDivision;

/* Each leaves its result in the state. Cancelling makes them fail with G_IO_ERROR_CANCELLED. */
gboolean esp_search_staged(EspSearch *search, GError **error);
gboolean esp_search_classic(EspSearch *search, GError **error);

/* Changes the graph `options.start` until `deadline`: its values, and with `structure` its nodes.
 */
gboolean esp_search_refine(EspSearch *search, gboolean structure, double deadline, GError **error);

/* Seconds since the search began, without pauses. */
double esp_search_elapsed(const EspSearch *search);

/* The same, by way of the journal: for the times that a decision rests on. */
double esp_search_read_clock(EspSearch *search);

/* Whether the journal has the `count` numbers that the search is about to compute. If not, it must
 * compute and record them before it draws a random number. */
gboolean esp_search_recall(EspSearch *search, double *answers, guint count);
void esp_search_record(EspSearch *search, const double *answers, guint count);

/* Waits out a pause, and takes note of what the steering says. There must be one. */
void esp_search_listen(EspSearch *search);

/* Takes over a dataset that the steering has brought, if there is one. */
gboolean esp_search_renew(EspSearch *search);

/* Divides the data, in the same way for as long as the same images have masks. */
void esp_search_divide(const EspSearch *search, EspDivision *division);
void esp_division_clear(EspDivision *division);

/* The whole of the two parts that such a division is drawn from. */
void esp_search_hold_out(const EspSearch *search, EspSet **kept, EspSet **held);

/* Of a search that has ended with a result; see provenance.h. */
EspProvenance *esp_provenance_new(const EspSearch *search, gboolean stopped);

/* Call it before the best pipeline is replaced by one that has learnt from the held-out part. */
void esp_search_keep_validated(EspSearch *search);

/* Starts the stage or level `stage`, from 1, of `stages`, and returns the time by which it should
 * end: its share of what is left of the first `portion` of the time budget, or infinity. */
double esp_search_begin_stage(EspSearch *search, guint stage, guint stages, double portion);

/* Counts a generation of `programs`, each run on `images`. */
void esp_search_count(EspSearch *search, guint programs, guint images);

/* Reports that `fraction` of the work is done, or more by the clock, and listens to the steering.
 */
void esp_search_report(EspSearch *search, double fraction);

/* Reports a generation, waits out a pause, listens to the steering, and says whether the stage has
 * another generation. `generations` is the search's own default, which holds if the options set
 * neither generations nor a time. */
gboolean esp_search_end_generation(EspSearch *search, guint generations, double deadline);

/* Makes a graph of stages a whole pipeline, by adding the goal's steps. */
void esp_search_complete(const EspSearch *search, EspGraph *graph);

/* Takes `graph`, which must be complete. */
void esp_search_set_best(EspSearch *search, EspGraph *graph, double training, double validation);

/* A starred candidate to breed from, in four draws of ten if there is one; else NULL. */
const EspCandidate *esp_search_draw_starred(EspSearch *search);

/* The winner among `size` random entrants from a population of `count`, whose fittest come first.
 */
guint esp_tournament(guint count, guint size, EspRandom *random);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EspDivision, esp_division_clear)
