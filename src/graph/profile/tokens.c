#include "graph/profile/tokens.h"

#include <string.h>

typedef struct {
  GPtrArray *parameters; /* NULL for a macro without parentheses */
  GPtrArray *body;
  gboolean expanding;
} Macro;

/* Of an #if. */
typedef enum {
  BRANCH_TAKEN,
  BRANCH_AWAITED,
  BRANCH_OVER
} Branch;

typedef struct {
  GHashTable *macros;
  GArray *branches;
  GPtrArray *pending; /* the tokens since the last directive */
  GPtrArray *result;
} Reader;

static const char *peek(const GPtrArray *tokens, guint index) {
  return index < tokens->len ? tokens->pdata[index] : "";
}

static gboolean has(const GPtrArray *tokens, guint index, const char *text) {
  return g_str_equal(peek(tokens, index), text);
}

static void add(GPtrArray *tokens, const char *text) {
  g_ptr_array_add(tokens, (gpointer)esp_token_intern(text));
}

static gsize measure_token(const char *text) {
  static const char *const long_ones[] = {
      "<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",
      "&&",  "||",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##"};
  const gboolean number = g_ascii_isdigit(text[0]) || (text[0] == '.' && g_ascii_isdigit(text[1]));
  gsize length = 1;
  if (number || esp_token_is_name(text)) {
    while (g_ascii_isalnum(text[length]) || text[length] == '_' ||
           (number && text[length] == '.') ||
           (number && (text[length] == '+' || text[length] == '-') &&
            strchr("eEpP", text[length - 1]) != NULL))
      length++;
    return length;
  }
  if (*text == '"' || *text == '\'') {
    const char *end = strchr(text + 1, *text);
    return end != NULL ? (gsize)(end - text) + 1 : 1;
  }
  for (gsize i = 0; i < G_N_ELEMENTS(long_ones); i++)
    if (g_str_has_prefix(text, long_ones[i]))
      return strlen(long_ones[i]);
  return 1;
}

static GPtrArray *split(const char *line) {
  GPtrArray *tokens = g_ptr_array_new();
  for (line += strspn(line, " \t\r"); *line != '\0'; line += strspn(line, " \t\r")) {
    g_autofree char *token = g_strndup(line, measure_token(line));
    add(tokens, token);
    line += strlen(token);
  }
  return tokens;
}

guint esp_token_precedence(const char *token) {
  static const char *const levels[][5] = {
      {"||"},       {"&&"},     {"|"},          {"^"}, {"&"}, {"==", "!="}, {"<", ">", "<=", ">="},
      {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}};
  for (guint i = 0; i < G_N_ELEMENTS(levels); i++)
    if (g_strv_contains(levels[i], token))
      return i + 1;
  return 0;
}

static void expand(Reader *reader, const GPtrArray *tokens, GPtrArray *result);

/* `at` moves from the opening parenthesis to the closing one. */
static GPtrArray *read_arguments(const GPtrArray *tokens, guint *at) {
  GPtrArray *arguments = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  g_ptr_array_add(arguments, g_ptr_array_new());
  for (int depth = 0; ++*at < tokens->len;) {
    depth += has(tokens, *at, "(") - has(tokens, *at, ")");
    if (depth < 0)
      break;
    if (depth == 0 && has(tokens, *at, ","))
      g_ptr_array_add(arguments, g_ptr_array_new());
    else
      g_ptr_array_add(arguments->pdata[arguments->len - 1], tokens->pdata[*at]);
  }
  return arguments;
}

static GPtrArray *substitute(Reader *reader, const Macro *macro, const GPtrArray *arguments) {
  GPtrArray *body = g_ptr_array_new();
  for (guint i = 0; i < macro->body->len; i++) {
    guint index = 0;
    if (arguments == NULL || !g_ptr_array_find(macro->parameters, macro->body->pdata[i], &index) ||
        index >= arguments->len)
      g_ptr_array_add(body, macro->body->pdata[i]);
    else if (has(macro->body, i - 1, "##") || has(macro->body, i + 1, "##"))
      g_ptr_array_extend(body, arguments->pdata[index], NULL, NULL);
    else
      expand(reader, arguments->pdata[index], body);
  }
  for (guint i = body->len; i-- > 1;) {
    if (!has(body, i, "##") || i + 1 >= body->len)
      continue;
    g_autofree char *joined = g_strconcat(peek(body, i - 1), peek(body, i + 1), NULL);
    body->pdata[i - 1] = (gpointer)esp_token_intern(joined);
    g_ptr_array_remove_range(body, i, 2);
  }
  return body;
}

static void expand(Reader *reader, const GPtrArray *tokens, GPtrArray *result) {
  for (guint at = 0; at < tokens->len; at++) {
    Macro *macro = g_hash_table_lookup(reader->macros, tokens->pdata[at]);
    if (macro == NULL || macro->expanding ||
        (macro->parameters != NULL && !has(tokens, at + 1, "("))) {
      g_ptr_array_add(result, tokens->pdata[at]);
      continue;
    }
    at += macro->parameters != NULL;
    g_autoptr(GPtrArray) arguments = macro->parameters != NULL ? read_arguments(tokens, &at) : NULL;
    g_autoptr(GPtrArray) body = substitute(reader, macro, arguments);
    macro->expanding = TRUE;
    expand(reader, body, result);
    macro->expanding = FALSE;
  }
}

static gint64 combine(const char *op, gint64 a, gint64 b) {
  const struct {
    const char *op;
    gint64 value;
  } results[] = {{"||", a || b},
                 {"&&", a && b},
                 {"|", a | b},
                 {"^", a ^ b},
                 {"&", a & b},
                 {"==", a == b},
                 {"!=", a != b},
                 {"<", a < b},
                 {">", a > b},
                 {"<=", a <= b},
                 {">=", a >= b},
                 {"<<", (gint64)((guint64)a << (b & 63))},
                 {">>", a >> (b & 63)},
                 {"+", a + b},
                 {"-", a - b},
                 {"*", (gint64)((guint64)a * (guint64)b)},
                 {"/", b != 0 ? a / b : 0},
                 {"%", b != 0 ? a % b : 0}};
  for (gsize i = 0; i < G_N_ELEMENTS(results); i++)
    if (g_str_equal(results[i].op, op))
      return results[i].value;
  return 0;
}

/* Reads an operand, and what follows it with a precedence above `floor`. A name is 0. */
static gint64 evaluate(const GPtrArray *tokens, guint *at, guint floor) {
  const char *token = peek(tokens, (*at)++);
  gint64 value = g_ascii_strtoll(token, NULL, 0);
  if (*token == '(') {
    value = evaluate(tokens, at, 0);
    ++*at;
  } else if (*token == '!' || *token == '-') {
    value = evaluate(tokens, at, G_MAXUINT);
    value = *token == '!' ? !value : -value;
  }
  while (esp_token_precedence(peek(tokens, *at)) > floor) {
    const char *op = peek(tokens, (*at)++);
    value = combine(op, value, evaluate(tokens, at, esp_token_precedence(op)));
  }
  return value;
}

/* `words` is a whole #if, #ifdef, #ifndef, #elif or #else. */
static gboolean holds(Reader *reader, const GPtrArray *words) {
  if (has(words, 1, "else"))
    return TRUE;
  if (g_str_has_suffix(peek(words, 1), "def"))
    return g_hash_table_contains(reader->macros, peek(words, 2)) == has(words, 1, "ifdef");
  g_autoptr(GPtrArray) condition = g_ptr_array_new();
  for (guint i = 2; i < words->len; i++) {
    if (!has(words, i, "defined")) {
      add(condition, peek(words, i));
      continue;
    }
    const guint bracketed = has(words, i + 1, "(");
    add(condition,
        g_hash_table_contains(reader->macros, peek(words, i + 1 + bracketed)) ? "1" : "0");
    i += 1 + 2 * bracketed;
  }
  g_autoptr(GPtrArray) expanded = g_ptr_array_new();
  expand(reader, condition, expanded);
  guint at = 0;
  return evaluate(expanded, &at, 0) != 0;
}

static void free_macro(gpointer data) {
  Macro *macro = data;
  g_clear_pointer(&macro->parameters, g_ptr_array_unref);
  g_ptr_array_unref(macro->body);
  g_free(macro);
}

/* `text` is what follows "#define". */
static void define(Reader *reader, const char *text) {
  text += strspn(text, " \t");
  Macro *macro = g_new0(Macro, 1);
  macro->body = split(text);
  const char *name = peek(macro->body, 0);
  guint head = 1;
  if (text[strlen(name)] == '(') {
    macro->parameters = g_ptr_array_new();
    for (; head < macro->body->len && !has(macro->body, head - 1, ")"); head++)
      if (esp_token_is_name(peek(macro->body, head)))
        g_ptr_array_add(macro->parameters, macro->body->pdata[head]);
  }
  g_ptr_array_remove_range(macro->body, 0, MIN(head, macro->body->len));
  g_hash_table_insert(reader->macros, (gpointer)name, macro);
}

static void flush(Reader *reader) {
  expand(reader, reader->pending, reader->result);
  g_ptr_array_set_size(reader->pending, 0);
}

static void read_line(Reader *reader, const char *line) {
  g_autoptr(GPtrArray) words = split(line);
  GArray *branches = reader->branches;
  Branch *branch = &g_array_index(branches, Branch, branches->len - 1);
  const gboolean live = *branch == BRANCH_TAKEN;
  if (!has(words, 0, "#")) {
    if (live)
      g_ptr_array_extend(reader->pending, words, NULL, NULL);
    return;
  }
  flush(reader);
  if (g_str_has_prefix(peek(words, 1), "if")) {
    const Branch inner = !live ? BRANCH_OVER : holds(reader, words) ? BRANCH_TAKEN : BRANCH_AWAITED;
    g_array_append_val(branches, inner);
  } else if (has(words, 1, "elif") || has(words, 1, "else")) {
    if (*branch != BRANCH_AWAITED)
      *branch = BRANCH_OVER;
    else if (holds(reader, words))
      *branch = BRANCH_TAKEN;
  } else if (has(words, 1, "endif")) {
    g_array_set_size(branches, MAX(branches->len - 1, 1));
  } else if (live && has(words, 1, "define")) {
    define(reader, strstr(line, "define") + strlen("define"));
  } else if (live && has(words, 1, "undef")) {
    g_hash_table_remove(reader->macros, peek(words, 2));
  } else if (live && has(words, 1, "pragma") && has(words, 2, "OPENCL")) {
    g_autofree char *whole = g_strdup_printf("\n%s\n", line);
    add(reader->result, whole);
  }
}

/* The lines, without comments and with continued ones joined. */
static GStrv list_lines(const char *source) {
  g_autoptr(GString) text = g_string_new(NULL);
  while (*source != '\0') {
    const char *end = source[0] == '/' && source[1] == '*' ? strstr(source + 2, "*/") : NULL;
    if (end != NULL) {
      g_string_append_c(text, ' ');
      source = end + 2;
    } else if (source[0] == '/' && source[1] == '/') {
      source += strcspn(source, "\n");
    } else if (source[0] == '\\' && source[1] == '\n') {
      source += 2;
    } else {
      g_string_append_c(text, *source++);
    }
  }
  return g_strsplit(text->str, "\n", -1);
}

GPtrArray *esp_tokens_read(const char *source, const char *options) {
  g_autoptr(GHashTable) macros = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_macro);
  g_autoptr(GArray) branches = g_array_new(FALSE, FALSE, sizeof(Branch));
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  Reader reader = {macros, branches, pending, g_ptr_array_new()};
  g_array_append_vals(branches, &(Branch){BRANCH_TAKEN}, 1);
  define(&reader, "__OPENCL_VERSION__ 120");
  define(&reader, "_Pragma(text)");
  g_auto(GStrv) flags = g_strsplit(options, " ", -1);
  for (GStrv flag = flags; *flag != NULL; flag++)
    if (g_str_has_prefix(*flag, "-D"))
      define(&reader, g_strdelimit(*flag + 2, "=", ' '));
  g_auto(GStrv) lines = list_lines(source);
  for (GStrv line = lines; *line != NULL; line++)
    read_line(&reader, *line);
  flush(&reader);
  return reader.result;
}

const char *esp_token_intern(const char *text) {
  static GMutex lock;
  static GStringChunk *texts;
  g_mutex_lock(&lock);
  if (texts == NULL)
    texts = g_string_chunk_new(4096);
  const char *kept = g_string_chunk_insert_const(texts, text);
  g_mutex_unlock(&lock);
  return kept;
}
