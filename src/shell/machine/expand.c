/* From words to values: tildes, variables, substitutions and field splitting. */
#include <inttypes.h>

#include "base/os/os.h"
#include "base/system/dirs.h"
#include "base/system/path.h"
#include "shell/invocation/printing.h"
#include "shell/machine/zsh.h"

struct builder {
    struct machine *machine;
    struct values *fields; /* NULL: one value, without splitting */
    struct buf text, pattern;
    struct value value;
    bool started;
};

static struct builder builder_for(struct machine *machine, struct values *fields)
{
    return (struct builder){
        .machine = machine, .fields = fields, .text = { machine->arena }, .pattern = { machine->arena }
    };
}

static bool is_zsh(const struct builder *builder)
{
    return builder->machine->scope.dialect == DIALECT_ZSH;
}

static struct value finish(struct builder *builder)
{
    struct value value = builder->value;
    value.text = buf_cstr(&builder->text);
    value.pattern = buf_cstr(&builder->pattern);
    *builder = builder_for(builder->machine, builder->fields);
    return value;
}

static void end_field(struct builder *builder)
{
    if (!builder->started)
        return;
    struct value field = finish(builder);
    if (is_zsh(builder))
        zsh_read_pattern(builder->machine, &field);
    VEC_PUSH(builder->machine->arena, builder->fields, field);
    builder->value.origin.downloaded = field.origin.downloaded;
}

static void add_text(struct builder *builder, struct str text, bool quoted)
{
    if (!shell_spend(builder->machine, text.len / 64))
        return;
    builder->started = builder->started || quoted || text.len;
    buf_add(&builder->text, text);
    const char *signs = !is_zsh(builder)                               ? "*?[(\\"
                        : builder->machine->scope.words.globs_extended ? "*?[(\\<^~#"
                                                                       : "*?[(\\<";
    for (size_t i = 0; i < text.len; i++) {
        bool special = is_one_of(text.ptr[i], signs);
        if (special && (quoted || text.ptr[i] == '\\'))
            buf_putc(&builder->pattern, '\\');
        else if (special)
            builder->value.globs = true;
        buf_putc(&builder->pattern, text.ptr[i]);
    }
}

static void mark_unknown(struct builder *builder, size_t known_len, bool unset)
{
    struct value *value = &builder->value;
    value->known_len = value->unknown ? value->known_len : known_len;
    value->unset = unset && (value->unset || !value->unknown);
    value->unknown = builder->started = true;
}

static void add_unknown(struct builder *builder)
{
    mark_unknown(builder, builder->pattern.len, false);
    buf_puts(&builder->text, UNKNOWN_TEXT);
}

static void add_split(struct builder *builder, struct str text, bool globs)
{
    const char *separators = variable_separators(builder->machine);
    if (!separators) {
        add_unknown(builder);
        builder->value.may_vanish = true;
        return;
    }
    for (size_t start = 0, end = 0; end <= text.len; end++) {
        if (end < text.len && !is_one_of(text.ptr[end], separators))
            continue;
        /* A separator that is no blank ends a field, even an empty one. */
        bool is_field = builder->started ||
                        (end < text.len && !is_space(text.ptr[end]) && !(end && is_space(text.ptr[end - 1])));
        add_text(builder, str_slice(text, start, end), !globs);
        builder->started = builder->text.len || is_field;
        if (end < text.len)
            end_field(builder);
        start = end + 1;
    }
}

/* zsh neither splits a variable's value nor takes any value for a pattern, unless it is asked to. */
static void add_zsh_value(struct builder *builder, const char *text, const struct part *part)
{
    struct machine *machine = builder->machine;
    bool is_output = part->kind == PART_COMMAND,
         globs = !part->quoted && (part->globs || machine->scope.words.globs_values);
    bool splits = part->splits || (!part->quoted && (is_output || machine->scope.words.splits_values));
    if (!part->quoted &&
        (strpbrk(text, is_output ? "*?[(" : "*?[( \t\n") || map_get(&machine->variables, STR("IFS"))))
        machine->differs_from_bash = true;
    if (machine->scope.words.is_unknown && !part->quoted && strpbrk(text, "*?[( \t\n"))
        add_unknown(builder);
    else if (splits && builder->fields)
        add_split(builder, str_of(text), globs);
    else if (*text || part->quoted)
        add_text(builder, str_of(text), !globs);
}

/* The known parts of "build/a ${name}" are words of their own, and do not confine the unknown one. */
static void add_split_unknown(struct builder *builder, struct str text)
{
    for (size_t start = 0, end = 0; end <= text.len; end++) {
        if (end < text.len && !is_space(text.ptr[end]))
            continue;
        struct str word = str_slice(text, start, end);
        size_t known_len = str_find(word, STR("${"));
        add_text(builder, str_slice(word, 0, known_len), false);
        if (known_len < word.len) {
            mark_unknown(builder, builder->pattern.len, false);
            buf_add(&builder->text, str_from(word, known_len));
            builder->value.may_vanish = true;
        }
        if (end < text.len)
            end_field(builder);
        start = end + 1;
    }
}

static void add_value(struct builder *builder, const struct value *value, const struct part *part)
{
    origin_add(builder->machine, &builder->value.origin, &value->origin);
    bool is_split = builder->fields && !part->quoted;
    bool has_blanks =
        value->unknown && is_split && strstr(value->text, "${") && strpbrk(value->text, " \t\n");
    builder->machine->differs_from_bash = builder->machine->differs_from_bash || has_blanks;
    if (has_blanks && (!is_zsh(builder) || part->splits || builder->machine->scope.words.splits_values)) {
        add_split_unknown(builder, str_of(value->text));
    } else if (value->unknown) {
        mark_unknown(builder, builder->pattern.len + value->known_len, value->unset);
        builder->value.may_vanish = builder->value.may_vanish || is_split;
        buf_puts(&builder->text, value->text);
        buf_puts(&builder->pattern, value->pattern);
    } else if (is_zsh(builder)) {
        add_zsh_value(builder, value->text, part);
    } else if (part->quoted || !builder->fields) {
        add_text(builder, str_of(value->text), part->quoted);
    } else {
        add_split(builder, str_of(value->text), true);
    }
}

static void add_parts(struct builder *builder, const struct word *word);

/* "$*" joins its items with the first separator. */
static void add_joint(struct builder *builder)
{
    const char *separators = variable_separators(builder->machine);
    if (separators)
        add_text(builder, str_slice(str_of(separators), 0, 1), true);
    else
        add_unknown(builder);
}

static void doubt_fields(struct builder *builder, size_t first)
{
    for (size_t i = first; i < builder->fields->count; i++)
        builder->fields->items[i].may_vanish = true;
    builder->value.may_vanish = true;
}

static void add_variable(struct builder *builder, const struct part *part)
{
    struct machine *machine = builder->machine;
    if (part->is_indirect)
        part = parameter_follow(machine, part);
    machine->differs_from_bash =
        machine->differs_from_bash || part->modifiers.len || part->splits || part->globs;
    struct values items = { 0 };
    bool set = parameter_select(machine, part, &items),
         empty = !items.count || (part->operation.len == 2 && !*items.items->text);
    char operation = (char)(part->operation.len ? part->operation.ptr[part->operation.len - 1] : '\0');
    bool is_list = str_eq(part->text, STR("@")) || str_eq(part->subscript, STR("[@]"));
    bool is_joined = !builder->fields || (part->quoted && !is_list);
    bool is_hidden = !set && machine->script && machine->scope.has_unseen_variables;
    bool takes_unset_for_empty = machine->script || machine->failures.is_unlikely;
    bool may_be_empty = items.count == 1 && items.items->unknown && operation == '+';
    if (is_hidden || may_be_empty) {
        struct value unknown = value_unknown();
        add_value(builder, &unknown, part);
        return;
    }
    if (is_one_of(operation, empty ? "-=" : "+")) {
        if (operation == '=')
            variable_set_value(machine, part->text, expand_whole(machine, part->operand), false);
        add_parts(builder, part->operand);
    } else if (operation == '?' && empty && (set || takes_unset_for_empty)) {
        machine->unwinding = UNWIND_SHELL;
    } else if (!set && operation != '+' && (!takes_unset_for_empty || machine->scope.exits_on_unset)) {
        mark_unknown(builder, builder->pattern.len, operation != '?');
        buf_printf(&builder->text, "${%.*s}", STR_ARG(part->text));
        builder->value.may_vanish = builder->value.may_vanish || !is_joined;
    }
    if (is_joined && values_may_vanish(machine, items) && (items.count > 1 || !items.items->unknown))
        items = values_unknown(machine);
    builder->started = builder->started || (part->quoted && !is_list);
    for (size_t i = 0;
         i < items.count && !is_one_of(operation, empty ? "-=+" : "+") && shell_spend(machine, i > 0); i++) {
        struct value item = parameter_edit(machine, items.items[i], part);
        if (i && is_joined)
            add_joint(builder);
        else if (i)
            end_field(builder);
        size_t first_field = builder->fields ? builder->fields->count : 0;
        add_value(builder, &item, part);
        if (item.may_vanish && !is_joined)
            doubt_fields(builder, first_field);
    }
}

static void add_output(struct builder *builder, const struct part *part)
{
    struct stream *output = shell_run_captured(builder->machine, part->body);
    while (part->kind == PART_COMMAND && str_ends(buf_str(&output->text), STR("\n")))
        output->text.len--;
    bool is_split = builder->fields && !part->quoted && part->kind == PART_COMMAND;
    output->unknown = output->unknown || (output->is_loose && !is_split);
    struct value value = output->unknown ? value_unknown() : value_of_text(buf_cstr(&output->text));
    value.origin = output->origin;
    /* Under its name, a secret is still known when the text is printed. */
    if (output->unknown && output->secrets.count)
        value.text = format(builder->machine->arena, "${%.*s}", (int)strcspn(*output->secrets.items, "="),
                            *output->secrets.items);
    builder->value.stream = part->kind == PART_PROCESS;
    size_t first_field = is_split ? builder->fields->count : 0;
    add_value(builder, &value, part);
    if (is_split && output->is_loose)
        doubt_fields(builder, first_field);
}

/* Only a variable plus or minus a number is worked out, as in `shift $((OPTIND - 1))`. */
static struct value arithmetic_value(struct machine *machine, struct str expression)
{
    struct str rest = str_trim(str_slice(expression, 2, expression.len - 2));
    str_skip(&rest, STR("$"));
    struct str name = str_slice(rest, 0, syntax_name_length(rest));
    const struct variable *variable = name.len ? variable_get(machine, name) : NULL;
    int32_t sign = 0;
    int64_t left = 0, right = 0;
    rest = str_trim(str_from(rest, name.len));
    if (rest.len && is_one_of(*rest.ptr, "+-"))
        sign = *rest.ptr == '+' ? 1 : -1;
    if (sign && variable && variable->items.count && strlen(variable->items.items->text) < 10 &&
        rest.len < 10 && str_to_int(str_of(variable->items.items->text), &left) &&
        str_to_int(str_trim(str_from(rest, 1)), &right))
        return value_of_text(format(machine->arena, "%" PRId64, left + sign * right));
    variables_blur_arithmetic(machine, expression);
    return value_unknown();
}

/* Returns the text after a leading "~" or "~user". */
static struct str add_tilde(struct builder *builder, struct str text, bool ends_word)
{
    size_t slash = str_find(text, STR("/"));
    const char *user = str_dup(builder->machine->arena, str_slice(text, 1, slash));
    if (slash == STR_NOT_FOUND && !ends_word)
        return text;
    struct part home = { PART_VARIABLE, true, equal(user, "+") ? STR("PWD") : STR("HOME") };
    if (!*user || equal(user, "+") || (home_dir() && equal(user, path_name(home_dir()))))
        add_variable(builder, &home);
    else
        add_text(
            builder,
            str_of(equal(user, "root") ? OS_ROOT_HOME : path_join(builder->machine->arena, OS_HOMES, user)),
            true);
    return str_from(text, slash);
}

static void add_parts(struct builder *builder, const struct word *word)
{
    VEC_EACH (part, &word->parts) {
        struct str text = part->text;
        switch (part->kind) {
        case PART_TEXT:
            if (part == word->parts.items && !builder->started && !part->quoted && str_starts(text, STR("~")))
                text = add_tilde(builder, text, word->parts.count == 1);
            add_text(builder, text, part->quoted);
            break;
        case PART_VARIABLE:
            add_variable(builder, part);
            break;
        case PART_COMMAND:
        case PART_PROCESS:
            add_output(builder, part);
            break;
        case PART_ARITHMETIC: {
            struct value value = arithmetic_value(builder->machine, text);
            add_value(builder, &value, &(struct part){ .quoted = true });
            break;
        }
        case PART_OPAQUE:
            add_unknown(builder);
            buf_puts(&builder->text, shell_secret_within(builder->machine, text, part->kept_bytes));
            builder->value.may_vanish = builder->fields != NULL;
            break;
        }
    }
}

struct value expand_whole(struct machine *machine, const struct word *word)
{
    struct builder builder = builder_for(machine, NULL);
    add_parts(&builder, word);
    return finish(&builder);
}

void expand_fields(struct machine *machine, const struct word *word, struct values *fields)
{
    struct words words = { 0 };
    if (!braces_expand(machine->arena, (struct word *)word, &words)) {
        VEC_PUSH(machine->arena, fields, *values_unknown(machine).items);
        return;
    }
    VEC_EACH (each, &words) {
        struct builder builder = builder_for(machine, fields);
        if (!shell_spend(machine, each > words.items))
            return;
        add_parts(&builder, *each);
        end_field(&builder);
    }
}
