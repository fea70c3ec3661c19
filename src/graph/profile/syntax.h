/* Reading the declarations and expressions of OpenCL C, for twin.c. Types are followed only as far
 * as it takes to tell which memory an access goes to, and how wide it is. */
#pragma once

#include "graph/profile/twin.h"

/* Constant memory counts as private: it holds small tables, which a cache serves. */
typedef enum {
  ESP_SPACE_PRIVATE,
  ESP_SPACE_GLOBAL,
  ESP_SPACE_LOCAL
} EspSpace;

typedef struct {
  GHashTable *fields; /* name to EspType */
  guint size;
} EspRecord;

typedef struct {
  EspSpace home;   /* where the object lies, as long as it has not been read */
  EspSpace target; /* where the last of its pointers leads */
  guint arrays;    /* it is so many arrays, of so many pointers, to a record or to `size` bytes */
  guint pointers;
  EspRecord *record;
  guint size;
  gboolean constant;
} EspType;

typedef struct {
  GPtrArray *tokens;
  guint at;
  GString **notes; /* text to put before each token, or NULL */
  gboolean lost;   /* a token was not the expected one, and there are now no more */

  /* By name. There are no scopes: the latest declaration counts. */
  GHashTable *typedefs;  /* of EspType */
  GHashTable *variables; /* likewise, and what functions return */
  GHashTable *tags;      /* of EspRecord */
  GHashTable *lengths;   /* of the functions so far */
  GPtrArray *records;

  EspTally tally; /* of what has been read since it was last cleared */
  guint length;   /* of the function so far */
} EspSyntax;

/* Takes `tokens`. */
void esp_syntax_init(EspSyntax *syntax, GPtrArray *tokens);
void esp_syntax_clear(EspSyntax *syntax);

/* The token so far ahead, or "" beyond the end. */
const char *esp_syntax_peek(const EspSyntax *syntax, guint ahead);
gboolean esp_syntax_accept(EspSyntax *syntax, const char *token);
void esp_syntax_expect(EspSyntax *syntax, const char *token);

/* Whether there is more before `closer`, which is otherwise passed. */
gboolean esp_syntax_continues(EspSyntax *syntax, const char *closer);

/* Adds text before the token `index`, after any that is there. */
void esp_syntax_note(EspSyntax *syntax, guint index, const char *text);

gboolean esp_syntax_starts_type(const EspSyntax *syntax, guint ahead);
EspType esp_syntax_read_specifiers(EspSyntax *syntax);

/* Completes `type`, and enters it into `names` unless that is NULL. Returns the name, or NULL. */
const char *esp_syntax_read_declarator(EspSyntax *syntax, EspType *type, GHashTable *names);

/* These add to the tally, and note the argument that each call of a function needs. */
void esp_syntax_read_value(EspSyntax *syntax); /* an expression */
void esp_syntax_read_initialiser(EspSyntax *syntax);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EspSyntax, esp_syntax_clear)
