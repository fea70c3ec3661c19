/* Tokens and declarations. expression.c has the rest. */
#include "graph/profile/syntax.h"

#include "graph/profile/tokens.h"

static const char *const qualifiers[] = {"const",    "volatile", "restrict",      "static",
                                         "inline",   "kernel",   "global",        "local",
                                         "constant", "private",  "__attribute__", NULL};
static const char *const other_starts[] = {"struct", "union", "enum", "unsigned", "signed", NULL};

static void free_record(gpointer record) {
  g_hash_table_unref(((EspRecord *)record)->fields);
  g_free(record);
}

static GHashTable *new_names(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
}

static void add_built_in_types(EspSyntax *syntax) {
  static const struct {
    const char *name;
    guint size;
  } scalars[] = {{"void", 0},   {"bool", 1},  {"char", 1},   {"uchar", 1}, {"short", 2},
                 {"ushort", 2}, {"half", 2},  {"int", 4},    {"uint", 4},  {"float", 4},
                 {"long", 8},   {"ulong", 8}, {"double", 8}, {"size_t", 8}};
  static const guint widths[] = {1, 2, 3, 4, 8, 16};
  for (gsize i = 0; i < G_N_ELEMENTS(scalars); i++) {
    for (gsize k = 0; k < G_N_ELEMENTS(widths); k++) {
      g_autofree char *name = g_strdup_printf("%s%u", scalars[i].name, widths[k]);
      const EspType type = {.size = scalars[i].size * widths[k]};
      g_hash_table_insert(syntax->typedefs,
                          (gpointer)(k == 0 ? scalars[i].name : esp_token_intern(name)),
                          g_memdup2(&type, sizeof type));
    }
  }
}

void esp_syntax_init(EspSyntax *syntax, GPtrArray *tokens) {
  *syntax = (EspSyntax){.tokens = tokens,
                        .notes = g_new0(GString *, tokens->len + 1),
                        .typedefs = new_names(),
                        .variables = new_names(),
                        .tags = g_hash_table_new(g_str_hash, g_str_equal),
                        .lengths = g_hash_table_new(g_str_hash, g_str_equal),
                        .records = g_ptr_array_new_with_free_func(free_record)};
  add_built_in_types(syntax);
}

void esp_syntax_clear(EspSyntax *syntax) {
  for (guint i = 0; i <= syntax->tokens->len; i++)
    if (syntax->notes[i] != NULL)
      g_string_free(syntax->notes[i], TRUE);
  g_free(syntax->notes);
  g_ptr_array_unref(syntax->tokens);
  g_hash_table_unref(syntax->typedefs);
  g_hash_table_unref(syntax->variables);
  g_hash_table_unref(syntax->tags);
  g_hash_table_unref(syntax->lengths);
  g_ptr_array_unref(syntax->records);
}

const char *esp_syntax_peek(const EspSyntax *syntax, guint ahead) {
  const guint index = syntax->at + ahead;
  return !syntax->lost && index < syntax->tokens->len ? syntax->tokens->pdata[index] : "";
}

gboolean esp_syntax_accept(EspSyntax *syntax, const char *token) {
  const gboolean found = g_str_equal(esp_syntax_peek(syntax, 0), token);
  syntax->at += found;
  return found;
}

void esp_syntax_expect(EspSyntax *syntax, const char *token) {
  if (syntax->lost || esp_syntax_accept(syntax, token))
    return;
  g_debug("Expected %s, not %s %s %s", token, esp_syntax_peek(syntax, 0),
          esp_syntax_peek(syntax, 1), esp_syntax_peek(syntax, 2));
  syntax->lost = TRUE;
}

gboolean esp_syntax_continues(EspSyntax *syntax, const char *closer) {
  const char *next = esp_syntax_peek(syntax, 0);
  if (*next != '\0' && !g_str_equal(next, closer))
    return TRUE;
  esp_syntax_expect(syntax, closer);
  return FALSE;
}

void esp_syntax_note(EspSyntax *syntax, guint index, const char *text) {
  if (syntax->lost || index > syntax->tokens->len)
    return;
  if (syntax->notes[index] == NULL)
    syntax->notes[index] = g_string_new(NULL);
  g_string_append(syntax->notes[index], text);
}

/* "__global" is "global". */
static const char *peek_word(const EspSyntax *syntax, guint ahead) {
  const char *token = esp_syntax_peek(syntax, ahead);
  return g_str_has_prefix(token, "__") && !g_str_has_suffix(token, "__") ? token + 2 : token;
}

gboolean esp_syntax_starts_type(const EspSyntax *syntax, guint ahead) {
  const char *word = peek_word(syntax, ahead);
  return g_strv_contains(qualifiers, word) || g_strv_contains(other_starts, word) ||
         g_hash_table_contains(syntax->typedefs, word);
}

static void skip_brackets(EspSyntax *syntax, const char *opener, const char *closer) {
  esp_syntax_expect(syntax, opener);
  while (esp_syntax_continues(syntax, closer))
    if (g_str_equal(esp_syntax_peek(syntax, 0), opener))
      skip_brackets(syntax, opener, closer);
    else
      syntax->at++;
}

static void read_qualifiers(EspSyntax *syntax, EspSpace *space) {
  while (g_strv_contains(qualifiers, peek_word(syntax, 0))) {
    const char *word = peek_word(syntax, 0);
    syntax->at++;
    if (g_str_equal(word, "global"))
      *space = ESP_SPACE_GLOBAL;
    else if (g_str_equal(word, "local"))
      *space = ESP_SPACE_LOCAL;
    else if (g_str_equal(word, "__attribute__"))
      skip_brackets(syntax, "(", ")");
  }
}

static const char *read_name(EspSyntax *syntax) {
  const char *name = esp_syntax_peek(syntax, 0);
  syntax->at += esp_token_is_name(name);
  return esp_token_is_name(name) ? name : NULL;
}

/* Its size leaves out padding, and takes an array for one element. */
static EspRecord *read_record(EspSyntax *syntax, gboolean overlaid) {
  const char *tag = read_name(syntax);
  EspRecord *record = tag != NULL ? g_hash_table_lookup(syntax->tags, tag) : NULL;
  if (record == NULL) {
    record = g_memdup2(&(EspRecord){new_names()}, sizeof *record);
    g_ptr_array_add(syntax->records, record);
  }
  if (tag != NULL)
    g_hash_table_insert(syntax->tags, (gpointer)tag, record);
  if (!esp_syntax_accept(syntax, "{"))
    return record;
  while (esp_syntax_continues(syntax, "}")) {
    const EspType base = esp_syntax_read_specifiers(syntax);
    do {
      EspType field = base;
      esp_syntax_read_declarator(syntax, &field, record->fields);
      const guint size = field.record != NULL ? field.record->size : field.size;
      record->size = overlaid ? MAX(record->size, size) : record->size + size;
    } while (esp_syntax_accept(syntax, ","));
    esp_syntax_expect(syntax, ";");
  }
  return record;
}

EspType esp_syntax_read_specifiers(EspSyntax *syntax) {
  EspSpace space = ESP_SPACE_PRIVATE;
  EspType type = {.size = sizeof(guint32)};
  read_qualifiers(syntax, &space);
  if (!esp_syntax_accept(syntax, "unsigned"))
    esp_syntax_accept(syntax, "signed");
  const char *word = esp_syntax_peek(syntax, 0);
  const EspType *named = g_hash_table_lookup(syntax->typedefs, word);
  if (named != NULL) {
    type = *named;
    syntax->at++;
  } else if (esp_syntax_accept(syntax, "struct") || esp_syntax_accept(syntax, "union")) {
    type.record = read_record(syntax, g_str_equal(word, "union"));
  } else if (esp_syntax_accept(syntax, "enum")) {
    read_name(syntax);
    if (*esp_syntax_peek(syntax, 0) == '{')
      skip_brackets(syntax, "{", "}");
  }
  read_qualifiers(syntax, &space);
  type.home = space;
  return type;
}

const char *esp_syntax_read_declarator(EspSyntax *syntax, EspType *type, GHashTable *names) {
  const gboolean bracketed = *esp_syntax_peek(syntax, 1) == '*' && esp_syntax_accept(syntax, "(");
  while (esp_syntax_accept(syntax, "*")) {
    type->target = type->pointers++ == 0 ? type->home : type->target;
    type->home = ESP_SPACE_PRIVATE;
    read_qualifiers(syntax, &type->home);
  }
  const char *name = read_name(syntax);
  if (bracketed)
    esp_syntax_expect(syntax, ")");
  for (; *esp_syntax_peek(syntax, 0) == '['; type->arrays += !bracketed)
    skip_brackets(syntax, "[", "]");
  read_qualifiers(syntax, &type->home);
  if (name != NULL && names != NULL)
    g_hash_table_insert(names, (gpointer)name, g_memdup2(type, sizeof *type));
  return name;
}
