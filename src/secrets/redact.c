#include "secrets/redact.h"

/* A value is judged by so much of it, or a long line of near misses would take quadratic time. */
#define LOOK_AHEAD_BYTES 128
#define SHORTEST_SECRET_KEY 17 /* of a JSON member: no token or address with a password is shorter */

/* Issued tokens: a prefix, then at least so many token characters. */
static const struct token_form {
    struct str prefix;
    size_t min_rest;
} token_forms[] = {
    { STR_INIT("ghp_"), 20 },      { STR_INIT("gho_"), 20 },     { STR_INIT("ghu_"), 20 },
    { STR_INIT("ghs_"), 20 },      { STR_INIT("ghr_"), 20 },     { STR_INIT("github_pat_"), 20 },
    { STR_INIT("glpat-"), 16 },    { STR_INIT("glrt-"), 16 },    { STR_INIT("sk-"), 20 },
    { STR_INIT("sk_live_"), 16 },  { STR_INIT("sk_test_"), 16 }, { STR_INIT("rk_live_"), 16 },
    { STR_INIT("whsec_"), 20 },    { STR_INIT("xoxb-"), 12 },    { STR_INIT("xoxp-"), 12 },
    { STR_INIT("xoxa-"), 12 },     { STR_INIT("xoxr-"), 12 },    { STR_INIT("xoxs-"), 12 },
    { STR_INIT("xapp-"), 12 },     { STR_INIT("AKIA"), 16 },     { STR_INIT("ASIA"), 16 },
    { STR_INIT("AIza"), 30 },      { STR_INIT("ya29."), 20 },    { STR_INIT("GOCSPX-"), 20 },
    { STR_INIT("npm_"), 30 },      { STR_INIT("pypi-"), 30 },    { STR_INIT("rubygems_"), 30 },
    { STR_INIT("hf_"), 30 },       { STR_INIT("SG."), 30 },      { STR_INIT("dop_v1_"), 30 },
    { STR_INIT("dckr_pat_"), 20 }, { STR_INIT("shpat_"), 30 },   { STR_INIT("hvs."), 20 },
    { STR_INIT("sbp_"), 30 },      { STR_INIT("gsk_"), 30 },     { STR_INIT("xai-"), 30 },
    { STR_INIT("lin_api_"), 30 },  { STR_INIT("tskey-"), 20 },   { STR_INIT("AGE-SECRET-KEY-"), 30 },
    { STR_INIT("eyJ"), 30 },
};

static bool is_name_char(char c)
{
    return is_alnum(c) || c == '_' || c == '-';
}

static size_t span(struct str text, size_t at, bool (*accepts)(char))
{
    while (at < text.len && accepts(text.ptr[at]))
        at++;
    return at;
}

static size_t span_until(struct str text, size_t at, const char *stops)
{
    while (at < text.len && !is_one_of(text.ptr[at], stops))
        at++;
    return at;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static char char_at(struct str text, size_t at)
{
    return (char)(at < text.len ? text.ptr[at] : '\0');
}

/* Words joined by _ or - are names; what is issued has a digit, or mixes cases. */
static bool looks_issued(struct str text)
{
    bool upper = false, lower = false;
    for (size_t i = 0; i < text.len; i++) {
        if (is_digit(text.ptr[i]))
            return true;
        upper = upper || is_upper(text.ptr[i]);
        lower = lower || is_lower(text.ptr[i]);
    }
    return (upper && lower) || span_until(text, 0, "_-") == text.len;
}

static bool is_dotted_token_char(char c)
{
    return is_name_char(c) || c == '.';
}

static struct str issued_token(struct str text)
{
    for (size_t i = 0; i < ARRAY_SIZE(token_forms); i++) {
        const struct token_form *form = &token_forms[i];
        if (*text.ptr != *form->prefix.ptr || !str_starts(text, form->prefix))
            continue;
        bool jwt = *text.ptr == 'e', dotted = jwt || str_ends(form->prefix, STR("."));
        struct str rest =
            str_slice(text, form->prefix.len,
                      span(text, form->prefix.len, dotted ? is_dotted_token_char : is_name_char));
        if (rest.len >= form->min_rest && looks_issued(rest) && (!jwt || str_contains(rest, STR("."))))
            return str_slice(text, 0, form->prefix.len + rest.len);
    }
    return (struct str){ 0 };
}

/* The body of a PEM private key. Without an end marker, that is the run of base64 which follows. */
static struct str private_key(struct str text)
{
    if (!str_starts(text, STR("-----BEGIN ")))
        return (struct str){ 0 };
    size_t label = str_find(str_slice(text, 0, 64), STR("PRIVATE KEY"));
    size_t start = label == STR_NOT_FOUND ? text.len : span_until(text, label, "-"), end = 0;
    while (char_at(text, start) == '-')
        start++;
    for (end = start; end < text.len && !str_starts(str_from(text, end), STR("-----")); end++)
        if (!is_alnum(text.ptr[end]) && !is_space(text.ptr[end]) &&
            !is_one_of(text.ptr[end], "+/=\\:,-.\"'#"))
            break;
    struct str body = str_trim(str_slice(text, start, end));
    return body.len >= 16 ? body : (struct str){ 0 };
}

static bool is_base64_char(char c)
{
    return is_alnum(c) || is_one_of(c, "+/=");
}

static size_t span_back(struct str text, size_t end, bool (*accepts)(char))
{
    while (end && accepts(text.ptr[end - 1]))
        end--;
    return end;
}

static bool is_margin(char c)
{
    return is_blank(c) || c == '\r' || c == '-';
}

/* The lines of base64 that `text` ends with: a key whose first line was cut off, as in a diff's context. */
static struct str headless_key(struct str text)
{
    size_t start = text.len;
    for (size_t end = text.len; end; end = start - (start > 0)) {
        size_t line =
            span_back(text, span_back(text, span_back(text, end, is_margin), is_base64_char), is_margin);
        if (line && text.ptr[line - 1] != '\n')
            break;
        start = line;
    }
    struct str body = str_trim(str_from(text, start));
    return body.len >= 16 ? body : (struct str){ 0 };
}

static bool ends_private_key(struct str text)
{
    return str_starts(text, STR("-----END ")) && str_contains(str_slice(text, 0, 64), STR("PRIVATE KEY"));
}

static bool is_placeholder(struct str value)
{
    static const char *const starts[] = { "$",        "<",        "{",      "%",       "`",
                                          "***",      "...",      REDACTED, "example", "placeholder",
                                          "redacted", "changeme", "your",   "xxx",     NULL };
    LIST_EACH (start, starts)
        if (str_starts_nocase(value, str_of(start)))
            return true;
    LIST_EACH (word, LIST("", "true", "false", "null", "none", "nil", "undefined"))
        if (str_eq_nocase(value, str_of(word)))
            return true;
    return false;
}

/* Tools shorten long lines, and "user:passw..." has lost its @. A port is no password. */
static struct str shortened_password(struct str authority)
{
    size_t colon = str_find(authority, STR(":"));
    if (colon == STR_NOT_FOUND || *authority.ptr == '[' || !str_ends(authority, STR("...")))
        return (struct str){ 0 };
    struct str password = str_slice(authority, colon + 1, authority.len - strlen("..."));
    return span(password, 0, is_digit) < password.len ? password : (struct str){ 0 };
}

/* text follows "://": the password before an @, or the path of a webhook, which is its secret. */
static struct str url_secret(struct str text)
{
    size_t end = span_until(text, 0, "/?# \t\r\n\"'<>");
    LIST_EACH (hook, LIST("hooks.slack.com/services/", "discord.com/api/webhooks/", "api.telegram.org/bot"))
        if (str_starts(text, str_of(hook)))
            return str_slice(text, strlen(hook), span_until(text, 0, " \t\r\n\"'<>"));
    size_t at = str_after_last(str_slice(text, 0, end), '@');
    if (!at)
        return shortened_password(str_slice(text, 0, end));
    struct str user = str_slice(text, 0, at - 1);
    size_t colon = str_find(user, STR(":"));
    if (colon != STR_NOT_FOUND)
        return str_from(user, colon + 1);
    return user.len >= 24 ? user : (struct str){ 0 };
}

bool is_secret_name(struct str name)
{
    static const char *const endings[] = {
        "password",   "passwd",          "passphrase", "secret",      "token",         "apikey",
        "accesskey",  "secretkey",       "privatekey", "signingkey",  "encryptionkey", "masterkey",
        "accountkey", "subscriptionkey", "keybase",    "credentials", "authorization", "cookie",
        NULL,
    };
    char tail[20];
    size_t start = sizeof tail;
    if (!name.len || !is_one_of(to_lower(name.ptr[name.len - 1]), "detnysh"))
        return false;
    for (size_t i = name.len; i && start; i--)
        if (is_alnum(name.ptr[i - 1]))
            tail[--start] = to_lower(name.ptr[i - 1]);
    LIST_EACH (ending, endings)
        if (str_ends((struct str){ tail + start, sizeof tail - start }, str_of(ending)))
            return true;
    LIST_EACH (ending, LIST("_pass", "_pwd", "_auth"))
        if (str_eq_nocase(str_from(name, name.len - MIN(name.len, strlen(ending))), str_of(ending)))
            return true;
    return false;
}

/* A quoted string's content, or a bare word. */
static struct str value_at(struct str text, size_t at, bool *quoted)
{
    at += char_at(text, at) == '\\' && is_one_of(char_at(text, at + 1), "\"'");
    char quote = char_at(text, at);
    *quoted = quote == '"' || quote == '\'';
    size_t end = *quoted ? span_until(text, ++at, (char[]){ quote, '\r', '\n', '\0' })
                         : span_until(text, at, " \t\r\n\"'`,;&|<>");
    return str_slice(text, at, end - (end > at && text.ptr[end - 1] == '\\'));
}

/* Unquoted after a spaced `=` or a `:`, only what could not be code or prose counts. */
static bool looks_like_literal(struct str value)
{
    bool digit = false;
    for (size_t i = 0; i < value.len; i++) {
        if (is_one_of(value.ptr[i], "([{"))
            return false;
        digit = digit || is_digit(value.ptr[i]);
    }
    return digit && value.len >= 6;
}

/* The value that the name before `at` is given: NAME=value, "name": "value", Header: value, --flag value. */
static struct str named_value(struct str text, struct str name, size_t at)
{
    size_t name_end = at;
    while (at < name_end + 3 && is_one_of(char_at(text, at), "\\\"']"))
        at++;
    at = span(text, at, is_blank);
    struct str sign = str_slice(text, at, at + 2);
    size_t sign_len =
        str_eq(sign, STR(":=")) || str_eq(sign, STR("=>")) ? 2 : is_one_of(char_at(text, at), ":=");
    bool flag = str_starts(name, STR("--")) && !sign_len && at > name_end && char_at(text, at) != '-';
    if ((!sign_len && !flag) || str_eq(sign, STR("==")) || str_eq(sign, STR("::")))
        return (struct str){ 0 };

    size_t start = span(text, at + sign_len, is_blank);
    bool quoted = false, tight = flag || (start == name_end + 1 && text.ptr[at] == '=');
    struct str value = value_at(text, start, &quoted);
    if (str_eq_nocase(name, STR("cookie")) || str_eq_nocase(name, STR("set-cookie"))) {
        struct str line = quoted ? value : str_slice(text, start, span_until(text, start, "\"'\r\n"));
        return text.ptr[at] == ':' && str_contains(value, STR("=")) ? line : (struct str){ 0 };
    }
    LIST_EACH (scheme, LIST("bearer ", "basic ", "token ", "bot "))
        if (str_starts_nocase(str_from(text, (size_t)(value.ptr - text.ptr)), str_of(scheme)))
            return value_at(text, (size_t)(value.ptr - text.ptr) + strlen(scheme), &quoted);
    /* `f(token=token)` passes a variable on. */
    bool code = span_until(value, 0, "([{") < value.len ||
                (is_secret_name(str_slice(value, 0, span_until(value, 0, ")"))) && is_lower(*name.ptr));
    bool literal = false;
    if (quoted)
        literal = value.len >= 4;
    else if (tight)
        literal = !code;
    else
        literal = looks_like_literal(value);
    return literal ? value : (struct str){ 0 };
}

/* Short flags mean a password only to some programs, so these look back along the line. */
static bool line_mentions(struct str text, size_t at, const char *const *programs)
{
    size_t start = at;
    while (start && at - start < 400 && !is_one_of(text.ptr[start - 1], "\n;|&"))
        start--;
    LIST_EACH (program, programs)
        if (str_contains(str_slice(text, start, at), str_of(program)))
            return true;
    return false;
}

static struct str flag_value(struct str text, size_t start, size_t end)
{
    struct str flag = str_slice(text, start, end);
    bool quoted = false;
    if ((str_eq(flag, STR("-u")) || str_eq(flag, STR("--user"))) &&
        line_mentions(text, start, LIST("curl "))) {
        struct str pair = value_at(text, end + 1, &quoted);
        return str_from(pair, span_until(pair, 0, ":") + 1);
    }
    if (str_starts(flag, STR("-p")) && line_mentions(text, start, LIST("mysql", "mariadb")))
        return value_at(text, start + 2, &quoted);
    if ((str_eq(flag, STR("-p")) && line_mentions(text, start, LIST("sshpass ", " login ", "mongo"))) ||
        (str_eq(flag, STR("-a")) && line_mentions(text, start, LIST("redis-cli "))))
        return value_at(text, end + 1, &quoted);
    return (struct str){ 0 };
}

static size_t after_argument(struct str text, size_t at)
{
    bool quoted = false;
    struct str value = value_at(text, at, &quoted);
    return span(text, (size_t)(value.ptr - text.ptr) + value.len + quoted, is_blank);
}

/* Only the browser can tell whether a field is for a password. Its own receipt has any other text. */
static struct str browser_entry(struct str text, size_t at)
{
    bool quoted = false, has_target = str_starts(str_from(text, at), STR(" browser fill "));
    if (!has_target && !str_starts(str_from(text, at), STR(" browser type ")) &&
        !str_starts(str_from(text, at), STR(" browser form ")))
        return (struct str){ 0 };
    at += strlen(" browser fill ");
    /* Flags that come first take a value each, and that of --text or --fields is the entry. */
    for (;; at = after_argument(text, at)) {
        struct str rest = str_from(text, at);
        if (str_starts(rest, STR("--text")) || str_starts(rest, STR("--fields")))
            return value_at(text, span_until(text, at, "= ") + 1, &quoted);
        if (str_starts(rest, STR("--"))) {
            has_target = has_target && !str_starts(rest, STR("--target"));
            at = span_until(text, at, "= ") + 1;
        } else if (has_target) {
            has_target = false;
        } else {
            return value_at(text, at, &quoted);
        }
    }
}

/* A form's fields are JSON, which would pass for a placeholder. */
static struct str inside_braces(struct str value)
{
    return str_skip(&value, STR("{")) ? str_slice(value, 0, value.len - 1) : value;
}

static struct str value_at_word(struct str text, size_t start, size_t end)
{
    struct str word = str_slice(text, start, end), rest = str_from(text, start), found = { 0 };
    bool quoted = false;
    if (*word.ptr == '-')
        found = flag_value(text, start, end);
    else if (str_eq(word, STR("native-control")))
        found = inside_braces(browser_entry(text, end));
    else if (word.len >= 19 || char_at(text, end) == '.' || (word.len > 4 && word.ptr[4] == '-'))
        found = issued_token(rest);
    if (!found.len && word.len >= 5 && is_secret_name(word))
        found = named_value(text, word, end);
    if (!found.len && char_at(text, end) == ' ' && str_eq(word, STR("Bearer"))) {
        struct str value = value_at(text, end + 1, &quoted);
        found = looks_like_literal(value) ? value : found;
    }
    if (!found.len && char_at(text, end + 1) == '\'' &&
        (str_eq(word, STR("PASSWORD")) || str_eq(word, STR("IDENTIFIED"))))
        found = value_at(text, end + 1, &quoted);
    return found;
}

static struct str secret_at_word(struct str text, size_t start, size_t end)
{
    struct str rest = str_from(text, start);
    if (str_starts(rest, STR("-----")))
        return private_key(rest);
    struct str near = str_slice(text, 0, end + LOOK_AHEAD_BYTES), found = value_at_word(near, start, end);
    if (!found.len && char_at(text, end) == ':' && str_starts(str_from(text, end), STR("://")))
        return url_secret(str_from(text, end + 3));
    /* One byte short, since a value gives up a last backslash. */
    if (!found.len || is_placeholder(found) || found.ptr + found.len + 1 < near.ptr + near.len)
        return found;
    struct str whole = value_at_word(text, start, end);
    size_t at = (size_t)(found.ptr - text.ptr);
    return whole.len ? whole : str_slice(text, at, span_until(text, at, " \t\r\n"));
}

bool secret_find(struct str text, size_t *offset, struct str *secret)
{
    for (size_t start = *offset, end; start < text.len; start = MAX(end, start + 1)) {
        /* In escaped text, the n of a \n is not part of the word after it. */
        start += text.ptr[start] == '\\' && is_one_of(char_at(text, start + 1), "nrt") ? 2 : 0;
        end = span(text, start, is_name_char);
        if (end == start)
            continue;
        *secret = secret_at_word(text, start, end);
        if (text.ptr[start] == '-' && ends_private_key(str_from(text, start)))
            *secret = headless_key(str_slice(text, *offset, start));
        if (secret->len && !is_placeholder(*secret)) {
            *offset = (size_t)(secret->ptr - text.ptr) + secret->len;
            return true;
        }
    }
    return false;
}

struct str redact(struct arena *arena, struct str text)
{
    struct buf out = { arena };
    size_t copied = 0, offset = 0;
    for (struct str secret; secret_find(text, &offset, &secret); copied = offset) {
        buf_add(&out, str_slice(text, copied, (size_t)(secret.ptr - text.ptr)));
        buf_puts(&out, REDACTED);
        for (size_t i = 0; i < secret.len; i++)
            if (secret.ptr[i] == '\n')
                buf_putc(&out, '\n');
    }
    if (!copied)
        return text;
    buf_add(&out, str_from(text, copied));
    return buf_str(&out);
}

/* In an argument list, the words before one can show it to be a secret: `mysql -pX`, `--token X`. */
static bool follows_flag_for_secret(struct arena *arena, const struct json *words, size_t index)
{
    struct str word = json_str(json_at(words, index)), before = json_str(json_at(words, index - 1)), secret;
    if (!index || word.len > KIB || !(str_starts(word, STR("-p")) || str_starts(before, STR("-"))))
        return false;
    struct str program = str_slice(json_str(json_at(words, 0)), 0, 64),
               verb = str_slice(json_str(json_at(words, 1)), 0, 64);
    const char *context =
        format(arena, "%.*s %.*s %.*s ", STR_ARG(program), STR_ARG(verb), STR_ARG(str_slice(before, 0, 64)));
    struct str line = str_of(format(arena, "%s%s", context, word.ptr));
    for (size_t offset = 0; secret_find(line, &offset, &secret);)
        if (offset > strlen(context))
            return redact(arena, word).ptr == word.ptr;
    return false;
}

static bool is_browser_entry(const struct json *words, size_t index)
{
    return index > 3 && equal(json_cstr(json_at(words, 1)), "native-control") &&
           equal(json_cstr(json_at(words, 2)), "browser") && json_cstr(json_at(words, 3)) &&
           among(json_cstr(json_at(words, 3)), "fill type form");
}

static bool names_secret(struct arena *arena, const struct json *container, size_t index)
{
    return container->type == JSON_ARRAY ? follows_flag_for_secret(arena, container, index)
                                         : is_secret_name(container->items[index].key);
}

/* What a secret's name hides. A number may be a count of tokens, unless it is a password. */
static bool can_be_secret(struct json_member member)
{
    if (json_is_number(member.value))
        return member.key.len && strcasestr(member.key.ptr, "pass");
    const struct json *first =
        json_is(member.value, JSON_ARRAY) && member.key.len ? json_at(member.value, 0) : member.value;
    return json_cstr(first) && !is_placeholder(first->text);
}

/* Numbered, so that the keys of an object stay distinct. */
static struct str redact_key(struct arena *arena, struct str key, size_t index)
{
    struct str clean = key.len >= SHORTEST_SECRET_KEY ? redact(arena, key) : key;
    return clean.ptr == key.ptr ? key : str_of(format(arena, "%s #%zu", clean.ptr, index + 1));
}

struct json *redact_json(struct arena *arena, const struct json *value)
{
    struct json *result = (struct json *)value;
    if (json_is(value, JSON_STRING)) {
        struct str text = redact(arena, value->text);
        return text.ptr == value->text.ptr ? result : json_new_str(arena, text);
    }
    for (size_t i = 0; i < json_count(value); i++) {
        struct json_member member = value->items[i];
        bool named = (can_be_secret(member) && names_secret(arena, value, i)) || is_browser_entry(value, i);
        struct json_member clean = { redact_key(arena, member.key, i),
                                     named ? json_new_cstr(arena, REDACTED)
                                           : redact_json(arena, member.value) };
        if (clean.value == member.value && clean.key.ptr == member.key.ptr)
            continue;
        if (result == value) {
            result = value->type == JSON_ARRAY ? json_new_array(arena) : json_new_object(arena);
            VEC_EACH (original, value)
                VEC_PUSH(arena, result, *original);
        }
        result->items[i] = clean;
    }
    return result;
}
