#include "evolve/objects.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "errors.h"
#include "evolve/object-trial.h"

#define RIM 1               /* pixels of boundary along the background */
#define SEAM 2              /* and along another object, so that the interiors lie well apart */
#define PASSES 3            /* over the genes of a method, at most */
#define STAGES_SHARE 0.8    /* of the time and of the progress */
#define CHOOSING_SHARE 0.93 /* of a time budget, by which the steps are chosen */
#define OPERATOR_COST 0.0005
#define OVERLAP_WEIGHT 0.25 /* F1 moves in jumps, and the matches' IoU shows the way */
#define LEAST_GAIN 0.003    /* for a gene to move; less is one object by chance */
#define USUAL_TRIALS 150    /* for the progress */
#define UNFIT (-1.0)

/* On new images, faint objects score lower than on those that the curves were fitted to. So each
 * unit of the threshold above a lenient one has a cost. */
#define LENIENT_THRESHOLD (-1.0)
#define STRICTNESS_COST 0.015

typedef struct {
  EspSplitter splitter;
  double fitness;
} Choice;

typedef struct {
  EspSearch *search;
  EspObjectTrial *training;
  GArray *tried; /* of Choice */
  double deadline;
  gboolean late;
} Chooser;

static void clear_chooser(Chooser *chooser) {
  g_clear_pointer(&chooser->training, esp_object_trial_free);
  g_array_unref(chooser->tried);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Chooser, clear_chooser)

/* Whether a labelled pixel within `reach` is of another object, or with `background` of none. */
static gboolean is_near_other(const EspImage *objects, guint x, guint y, guint reach,
                              gboolean background) {
  const float own = objects->pixels[(gsize)y * objects->width + x];
  for (guint v = MAX(y, reach) - reach; v <= MIN(y + reach, objects->height - 1); v++) {
    for (guint u = MAX(x, reach) - reach; u <= MIN(x + reach, objects->width - 1); u++) {
      const float other = objects->pixels[(gsize)v * objects->width + u];
      if (other != own && other >= (background ? 0.0f : 1.0f))
        return TRUE;
    }
  }
  return FALSE;
}

EspImage *esp_objects_derive_classes(const EspImage *objects) {
  EspImage *classes = esp_image_new(objects->width, objects->height, 1);
  classes->classes = ESP_OBJECT_CLASSES;
  gsize at = 0;
  for (guint y = 0; y < objects->height; y++) {
    for (guint x = 0; x < objects->width; x++, at++) {
      if (objects->pixels[at] <= 0)
        classes->pixels[at] = objects->pixels[at];
      else if (is_near_other(objects, x, y, RIM, TRUE) || is_near_other(objects, x, y, SEAM, FALSE))
        classes->pixels[at] = ESP_OBJECT_BOUNDARY;
      else
        classes->pixels[at] = ESP_OBJECT_INTERIOR;
    }
  }
  return classes;
}

EspSet *esp_objects_make_set(const EspDataset *dataset) {
  EspSet *set = esp_set_new(ESP_OBJECT_CLASSES);
  for (guint i = 0; i < dataset->examples->len; i++) {
    const EspExample *example = dataset->examples->pdata[i];
    g_autoptr(EspImage) classes = esp_objects_derive_classes(example->objects);
    esp_set_add(set, example->image, classes);
  }
  return set;
}

gboolean esp_objects_check_options(const EspEvolveOptions *options, GError **error) {
  if (options->preset == ESP_PRESET_STAGED &&
      (options->start == NULL ||
       (options->stages_done > 0 && esp_splitter_find_classify(options->start) != NULL)))
    return TRUE;
  g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE,
                      _("Only a new staged search can learn to separate objects"));
  return FALSE;
}

guint esp_objects_count_reserve(const EspEvolveOptions *options, guint limit) {
  return options->objects
             ? CLAMP(limit / 3, ESP_SPLITTER_FEWEST_OPERATORS, ESP_SPLITTER_MOST_OPERATORS)
             : 0;
}

static gboolean is_allowed(const EspSearch *search, const EspGraph *steps) {
  for (guint n = 0; n < steps->nodes->len; n++)
    if (esp_favour_weigh(search->favours, ((const EspNode *)steps->nodes->pdata[n])->op, 1) == 0)
      return FALSE;
  return TRUE;
}

/* The best pipeline so far, with other steps. */
static EspGraph *copy_best_with(const EspSearch *search, const EspSplitter *splitter) {
  EspGraph *graph = esp_graph_copy(search->state->best);
  esp_splitter_detach(graph);
  esp_splitter_attach(splitter, graph);
  return graph;
}

static gboolean has_room_for(const EspSearch *search, const EspSplitter *splitter) {
  g_autoptr(EspGraph) graph = copy_best_with(search, splitter);
  return esp_graph_count_operators(graph) <= search->objects.max_operators;
}

static gboolean measure(const Chooser *chooser, Choice *choice, GError **error) {
  EspSearch *search = chooser->search;
  g_autoptr(EspGraph) steps = esp_object_trial_make_graph(&choice->splitter);
  choice->fitness = UNFIT;
  if (!is_allowed(search, steps) || !has_room_for(search, &choice->splitter))
    return TRUE;
  if (!esp_search_recall(search, &choice->fitness, 1)) {
    EspObjectOutcome outcome = {0};
    if (!esp_object_trial_run(chooser->training, &choice->splitter, FALSE, &outcome, error))
      return FALSE;
    const EspMatches *matches = &outcome.matches;
    const double overlap = matches->overlap / (double)MAX(matches->matched, 1);
    const double strictness =
        esp_splitter_get(&choice->splitter, ESP_SPLIT_GENE_THRESHOLD) - LENIENT_THRESHOLD;
    choice->fitness = esp_matches_measure(matches).f1 * (1 - OVERLAP_WEIGHT * (1 - overlap)) -
                      OPERATOR_COST * esp_graph_count_operators(steps) -
                      STRICTNESS_COST * MAX(strictness, 0);
    esp_search_record(search, &choice->fitness, 1);
  }
  esp_search_count(search, 1, esp_object_trial_count_images(chooser->training));
  return TRUE;
}

/* Replaces `best` if the splitter is clearly fitter. */
static gboolean try_out(Chooser *chooser, EspSplitter splitter, Choice *best, GError **error) {
  for (guint i = 0; i < chooser->tried->len; i++) {
    const EspSplitter *old = &g_array_index(chooser->tried, Choice, i).splitter;
    if (old->method == splitter.method && memcmp(old->genes, splitter.genes, ESP_SPLIT_GENES) == 0)
      return TRUE;
  }
  Choice choice = {splitter};
  if (!measure(chooser, &choice, error))
    return FALSE;
  g_array_append_val(chooser->tried, choice);
  if (choice.fitness > best->fitness + LEAST_GAIN)
    *best = choice;
  EspSearch *search = chooser->search;
  const double left = 1 - MAX(search->state->fraction, STAGES_SHARE);
  esp_search_report(search, search->options.seconds > 0 ? 0 : 1 - left * (1 - 2.0 / USUAL_TRIALS));
  chooser->late = search->state->seconds >= chooser->deadline;
  return TRUE;
}

/* Moves each gene in turn, for as long as a value within `reach` of it is better. */
static gboolean climb(Chooser *chooser, Choice *best, int reach, GError **error) {
  for (guint gene = 0; gene < ESP_SPLIT_GENES; gene++) {
    for (Choice centre = {.fitness = 2 * UNFIT}; best->fitness > centre.fitness;) {
      centre = *best;
      for (int steps = -reach; steps <= reach && !chooser->late; steps++) {
        EspSplitter splitter = centre.splitter;
        if (esp_splitter_move(&splitter, gene, steps) && !try_out(chooser, splitter, best, error))
          return FALSE;
      }
    }
  }
  return TRUE;
}

static gboolean assess(const EspObjectTrial *trial, const EspSplitter *splitter, double *dice,
                       double *f1, GError **error) {
  EspObjectOutcome outcome = {0};
  if (!esp_object_trial_run(trial, splitter, TRUE, &outcome, error))
    return FALSE;
  *dice = esp_confusion_dice(&outcome.foreground);
  *f1 = esp_matches_measure(&outcome.matches).f1;
  return TRUE;
}

/* Makes the choice the search's best. Without `held`, the validation scores stay. */
static gboolean adopt(const Chooser *chooser, const Choice *choice, const EspObjectTrial *held,
                      GError **error) {
  EspSearch *search = chooser->search;
  EspEvolveState *state = search->state;
  const EspSplitter splitter =
      choice->fitness > UNFIT ? choice->splitter : search->objects.splitter;
  double dice[] = {0, state->validation};
  double f1[] = {0, state->validation_object_f1};
  if (!assess(chooser->training, &splitter, &dice[0], &f1[0], error) ||
      (held != NULL && !assess(held, &splitter, &dice[1], &f1[1], error)))
    return FALSE;
  search->objects.splitter = splitter;
  esp_search_set_best(search, copy_best_with(search, &splitter), dice[0], dice[1]);
  state->training_object_f1 = f1[0];
  state->validation_object_f1 = f1[1];
  return TRUE;
}

static Chooser make_chooser(EspSearch *search, double share) {
  const double budget = search->options.seconds;
  return (Chooser){search, .tried = g_array_new(FALSE, FALSE, sizeof(Choice)),
                   .deadline = budget > 0 ? budget * share : INFINITY};
}

static int compare_choices(gconstpointer a, gconstpointer b, gpointer user_data) {
  const double first = ((const Choice *)a)->fitness;
  const double second = ((const Choice *)b)->fitness;
  return (first < second) - (first > second);
}

static gboolean choose_steps(EspSearch *search, guint max_operators, GError **error) {
  search->objects.max_operators = max_operators;
  g_auto(Chooser) chooser = make_chooser(search, CHOOSING_SHARE);
  g_autoptr(EspSet) kept = NULL;
  g_autoptr(EspSet) held_out = NULL;
  esp_search_hold_out(search, &kept, &held_out);
  search->state->splitting = TRUE;
  chooser.training = esp_object_trial_new(search, kept, error);
  g_autoptr(EspObjectTrial) held =
      chooser.training != NULL ? esp_object_trial_new(search, held_out, error) : NULL;
  if (held == NULL)
    return FALSE;

  Choice choices[ESP_SPLIT_METHODS];
  for (guint m = 0; m < ESP_SPLIT_METHODS; m++) {
    choices[m] = (Choice){esp_splitter_new(m), UNFIT};
    if (!try_out(&chooser, choices[m].splitter, &choices[m], error))
      return FALSE;
  }
  /* The most promising methods come first, and fewer go on after each pass. */
  const guint generations = search->options.generations;
  for (guint pass = 0;; pass++) {
    g_qsort_with_data(choices, ESP_SPLIT_METHODS, sizeof *choices, compare_choices, NULL);
    if (!adopt(&chooser, &choices[0], held, error))
      return FALSE;
    if (pass == PASSES || (generations > 0 && pass == generations) || chooser.late)
      return TRUE;
    for (guint m = 0; m < PASSES - pass; m++) {
      if (!climb(&chooser, &choices[m], pass == 0 ? 1 : 2, error))
        return FALSE;
    }
  }
}

static void attach_steps(const EspSearch *search, EspGraph *graph) {
  esp_splitter_attach(&search->objects.splitter, graph);
}

const EspGoal esp_goal_objects = {esp_objects_make_set, STAGES_SHARE, STAGES_SHARE, attach_steps,
                                  choose_steps};

/* The curves have been fitted again, on all images, and now the steps follow. */
static gboolean polish(EspSearch *search, GError **error) {
  g_auto(Chooser) chooser = make_chooser(search, 1);
  esp_search_keep_validated(search);
  chooser.training = esp_object_trial_new(search, search->all, error);
  Choice best = {search->objects.splitter, UNFIT};
  return chooser.training != NULL && try_out(&chooser, best.splitter, &best, error) &&
         climb(&chooser, &best, 1, error) && adopt(&chooser, &best, NULL, error);
}

gboolean esp_search_objects(EspSearch *search, GError **error) {
  EspEvolveOptions *options = &search->options;
  g_autoptr(EspGraph) start = options->start != NULL ? esp_graph_copy(options->start) : NULL;
  if (start != NULL)
    esp_splitter_detach(start);
  options->start = start;

  search->objects.splitter = esp_splitter_new(ESP_SPLIT_NECKS);
  g_autoptr(EspGraph) steps = esp_object_trial_make_graph(&search->objects.splitter);
  if (!is_allowed(search, steps)) {
    search->objects.splitter.method = ESP_SPLIT_NONE;
    search->objects.splitter.genes[ESP_SPLIT_GENE_SMALLEST] = 0;
  }
  const gboolean finished = esp_search_staged(search, error) && polish(search, error);
  options->start = NULL;
  return finished;
}
