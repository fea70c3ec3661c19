/* Each statement and condition is preceded by a call that adds its operations to the work-item's
 * tally, which every function is given as a first argument. */
#include "graph/profile/twin.h"

#include "graph/profile/syntax.h"
#include "graph/profile/tokens.h"

static const char preamble[] =
    "typedef struct { uint arithmetic, globals, locals, barriers, bytes; } Tally_;\n"
    "static inline __attribute__((always_inline))\n"
    "void count_(Tally_ *t, uint arithmetic, uint globals, uint locals, uint barriers, uint bytes) "
    "{\n"
    "  t->arithmetic += arithmetic; t->globals += globals; t->locals += locals;\n"
    "  t->barriers += barriers; t->bytes += bytes;\n"
    "}\n";
static const char kernel_start[] = "Tally_ own_ = {0}; Tally_ *const tally_ = &own_;";
static const char kernel_end[] =
    "tallies_[(get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + "
    "get_global_id(0)] = own_;";

static void read_statement(EspSyntax *syntax, gboolean in_kernel);

/* Notes the tally so far before the token `start`, followed by `end`, and clears it. */
static void settle(EspSyntax *syntax, guint start, const char *end) {
  const EspTally tally = syntax->tally;
  const guint operations = tally.arithmetic + tally.global + tally.local + tally.barriers;
  g_autofree char *call =
      g_strdup_printf("count_(tally_, %u, %u, %u, %u, %u)%s", tally.arithmetic, tally.global,
                      tally.local, tally.barriers, tally.bytes, end);
  if (operations > 0)
    esp_syntax_note(syntax, start, call);
  syntax->length += operations;
  syntax->tally = (EspTally){0};
}

/* An expression, which may be absent, and `closer`. */
static void read_clause(EspSyntax *syntax, const char *closer) {
  const guint start = syntax->at;
  if (!esp_syntax_continues(syntax, closer))
    return;
  esp_syntax_read_value(syntax);
  settle(syntax, start, ",");
  esp_syntax_expect(syntax, closer);
}

/* What follows the first declarator. */
static void finish_declaration(EspSyntax *syntax, EspType base, GHashTable *names) {
  for (;;) {
    if (esp_syntax_accept(syntax, "="))
      esp_syntax_read_initialiser(syntax);
    if (!esp_syntax_accept(syntax, ","))
      break;
    EspType type = base;
    esp_syntax_read_declarator(syntax, &type, names);
  }
  esp_syntax_expect(syntax, ";");
}

/* Reads a declaration if there is one, and counts it before the token `start`. */
static gboolean read_declaration(EspSyntax *syntax, guint start) {
  GHashTable *names = esp_syntax_accept(syntax, "typedef") ? syntax->typedefs : syntax->variables;
  if (!esp_syntax_starts_type(syntax, 0))
    return FALSE;
  const EspType base = esp_syntax_read_specifiers(syntax);
  EspType type = base;
  esp_syntax_read_declarator(syntax, &type, names);
  finish_declaration(syntax, base, names);
  settle(syntax, start, ";");
  return TRUE;
}

/* A `for` or a `return`. Braces keep it one statement with what is put before it. */
static void read_braced(EspSyntax *syntax, gboolean in_kernel) {
  const guint start = syntax->at;
  esp_syntax_note(syntax, start, "{");
  if (esp_syntax_accept(syntax, "return")) {
    esp_syntax_note(syntax, start, in_kernel ? kernel_end : "");
    if (*esp_syntax_peek(syntax, 0) != ';')
      esp_syntax_read_value(syntax);
    settle(syntax, start, ";");
    esp_syntax_expect(syntax, ";");
  } else {
    esp_syntax_expect(syntax, "for");
    esp_syntax_expect(syntax, "(");
    if (!read_declaration(syntax, start))
      read_clause(syntax, ";");
    read_clause(syntax, ";");
    read_clause(syntax, ")");
    read_statement(syntax, in_kernel);
  }
  esp_syntax_note(syntax, syntax->at, "}");
}

static void read_statement(EspSyntax *syntax, gboolean in_kernel) {
  const char *word = esp_syntax_peek(syntax, 0);
  if (esp_syntax_accept(syntax, "{")) {
    while (esp_syntax_continues(syntax, "}"))
      read_statement(syntax, in_kernel);
  } else if (g_str_equal(word, "for") || g_str_equal(word, "return")) {
    read_braced(syntax, in_kernel);
  } else if (g_strv_contains((const char *[]){"if", "while", "switch", NULL}, word)) {
    syntax->at++;
    esp_syntax_expect(syntax, "(");
    read_clause(syntax, ")");
    read_statement(syntax, in_kernel);
    if (g_str_equal(word, "if") && esp_syntax_accept(syntax, "else"))
      read_statement(syntax, in_kernel);
  } else if (esp_syntax_accept(syntax, "do")) {
    read_statement(syntax, in_kernel);
    read_statement(syntax, in_kernel); /* the rest looks like a loop with an empty body */
  } else if (esp_syntax_accept(syntax, "case") || g_str_equal(esp_syntax_peek(syntax, 1), ":")) {
    read_clause(syntax, ":");
  } else if (*word == '\n') {
    syntax->at++; /* a pragma */
  } else if (!read_declaration(syntax, syntax->at)) {
    esp_syntax_accept(syntax, "goto");
    read_clause(syntax, ";");
  }
}

static void read_parameters(EspSyntax *syntax, gboolean kernel) {
  if (g_str_equal(esp_syntax_peek(syntax, 0), "void") && *esp_syntax_peek(syntax, 1) == ')')
    syntax->tokens->pdata[syntax->at++] = (gpointer) " ";
  const gboolean some = *esp_syntax_peek(syntax, 0) != ')';
  if (!kernel)
    esp_syntax_note(syntax, syntax->at, some ? "Tally_ *tally_," : "Tally_ *tally_");
  for (gboolean more = some; more; more = esp_syntax_accept(syntax, ",")) {
    EspType type = esp_syntax_read_specifiers(syntax);
    esp_syntax_read_declarator(syntax, &type, syntax->variables);
  }
  if (kernel)
    esp_syntax_note(syntax, syntax->at,
                    some ? ", global Tally_ *tallies_" : "global Tally_ *tallies_");
  esp_syntax_expect(syntax, ")");
}

/* From after the opening parenthesis. */
static void read_function(EspSyntax *syntax, const char *name, EspType result, gboolean kernel) {
  g_autofree char *call = g_strconcat(name, "()", NULL);
  g_hash_table_insert(syntax->variables, (gpointer)esp_token_intern(call),
                      g_memdup2(&result, sizeof result));
  syntax->length = 0;
  syntax->tally = (EspTally){0};
  read_parameters(syntax, kernel);
  if (!esp_syntax_accept(syntax, ";")) {
    esp_syntax_note(syntax, syntax->at + 1, kernel ? kernel_start : "");
    read_statement(syntax, kernel);
    esp_syntax_note(syntax, syntax->at - 1, kernel ? kernel_end : "");
  }
  g_hash_table_insert(syntax->lengths, (gpointer)name, GUINT_TO_POINTER(syntax->length));
}

static void read_outermost(EspSyntax *syntax) {
  const guint start = syntax->at;
  GHashTable *names = esp_syntax_accept(syntax, "typedef") ? syntax->typedefs : syntax->variables;
  const EspType base = esp_syntax_read_specifiers(syntax);
  gboolean kernel = FALSE;
  for (guint i = start; i < syntax->at; i++)
    kernel |=
        g_strv_contains((const char *[]){"kernel", "__kernel", NULL}, syntax->tokens->pdata[i]);
  EspType type = base;
  const char *name = esp_syntax_read_declarator(syntax, &type, names);
  if (name != NULL && esp_syntax_accept(syntax, "("))
    read_function(syntax, name, type, kernel);
  else
    finish_declaration(syntax, base, names);
}

EspTwin *esp_twin_new(const char *source, const char *options) {
  g_auto(EspSyntax) syntax;
  esp_syntax_init(&syntax, esp_tokens_read(source, options));
  while (*esp_syntax_peek(&syntax, 0) != '\0')
    if (*esp_syntax_peek(&syntax, 0) == '\n')
      syntax.at++;
    else
      read_outermost(&syntax);
  if (syntax.lost)
    return NULL;

  GString *text = g_string_new(preamble);
  for (guint i = 0; i < syntax.tokens->len; i++) {
    const char *token = syntax.tokens->pdata[i];
    g_string_append(text, syntax.notes[i] != NULL ? syntax.notes[i]->str : "");
    g_string_append(text, token);
    g_string_append_c(text, *token == ';' ? '\n' : ' ');
  }
  EspTwin *twin = g_new(EspTwin, 1);
  *twin = (EspTwin){g_string_free(text, FALSE), g_hash_table_ref(syntax.lengths)};
  return twin;
}

void esp_twin_free(EspTwin *twin) {
  g_free(twin->source);
  g_hash_table_unref(twin->lengths);
  g_free(twin);
}
