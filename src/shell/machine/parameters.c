/* What stands between the braces of ${name[1]%.txt}: which items it selects, and how it edits them. */
#include "secrets/redact.h"
#include "shell/machine/zsh.h"

#define MAX_TRIMMED_BYTES 4096

static struct value trimmed(struct machine *machine, const char *text, const struct part *part)
{
    struct value operand = expand_whole(machine, part->operand);
    size_t len = strlen(text);
    if (operand.unknown || len > MAX_TRIMMED_BYTES)
        return value_unknown();
    bool from_start = *part->operation.ptr == '#', longest = part->operation.len == 2;
    char *prefix = str_dup(machine->arena, str_of(text));
    for (size_t i = 0; i <= len; i++) {
        size_t cut = from_start == longest ? len - i : i;
        prefix[cut] = '\0';
        if (pattern_fits(operand.pattern, from_start ? prefix : text + cut))
            return value_of_text(from_start ? text + cut : prefix);
        prefix[cut] = text[cut];
    }
    return value_of_text(text);
}

static struct value replaced(struct machine *machine, const char *text, const struct part *part)
{
    struct value operand = expand_whole(machine, part->operand);
    struct str to = str_of(operand.text), from = { 0 };
    str_next(&to, '/', &from);
    size_t at = str_find(str_of(text), from);
    if (operand.unknown || operand.globs || strchr(operand.pattern, '\\') ||
        is_one_of(*operand.text, "#%/") || strlen(text) > MAX_TRIMMED_BYTES || to.len > KIB)
        return value_unknown();
    if (part->operation.len == 2 || at == STR_NOT_FOUND)
        return value_of_text(str_replace(machine->arena, str_of(text), from, to));
    return value_of_text(
        format(machine->arena, "%.*s%.*s%s", (int)at, text, STR_ARG(to), text + at + from.len));
}

/* zsh counts an array from 1, and takes a name alone for all of it. Of one item, a subscript may pick a
 * letter. */
static void select_zsh_items(struct machine *machine, struct str subscript, struct values *items)
{
    int64_t place = 0, count = (int64_t)items->count;
    machine->differs_from_bash = machine->differs_from_bash || subscript.len || count > 1;
    if (!subscript.len)
        return;
    bool is_known = count != 1 && str_to_int(str_slice(subscript, 1, subscript.len - 1), &place);
    VEC_EACH (item, items)
        is_known = is_known && !item->unknown && !item->may_vanish &&
                   shell_spend(machine, (item - items->items) % 64 == 63);
    place += place < 0 ? count + 1 : 0;
    struct values all = *items;
    *items = (struct values){ 0 };
    if (!is_known || (place >= 1 && place <= count))
        VEC_PUSH(machine->arena, items, is_known ? all.items[place - 1] : value_unknown());
}

bool values_may_vanish(struct machine *machine, struct values items)
{
    for (size_t i = 0; i < items.count && shell_spend(machine, i % 64 == 63); i++)
        if (items.items[i].may_vanish)
            return true;
    return false;
}

/* After an item that may be none or many, no place is known. A negative index counts from the end. */
static struct values item_at(struct machine *machine, struct values items, int64_t index)
{
    struct values deciding = { items.items, index < 0 ? items.count : MIN(items.count, (size_t)index + 1) };
    bool is_only_unknown = items.count == 1 && !index && items.items->unknown;
    if (!is_only_unknown && values_may_vanish(machine, deciding))
        return values_unknown(machine);
    index += index < 0 ? (int64_t)items.count : 0;
    return index >= 0 && (size_t)index < items.count ? (struct values){ &items.items[index], 1 }
                                                     : (struct values){ 0 };
}

bool parameter_select(struct machine *machine, const struct part *part, struct values *items)
{
    int64_t index = 0;
    bool all = str_eq(part->subscript, STR("[@]")) || str_eq(part->subscript, STR("[*]"));
    if (str_eq(part->text, STR("@")) || str_eq(part->text, STR("*"))) {
        *items = machine->scope.arguments;
        if (!all && part->subscript.len)
            select_zsh_items(machine, part->subscript, items);
        return true;
    }
    if (str_to_int(part->text, &index) && index > 0) {
        *items = machine->scope.arguments;
        index--;
    } else {
        const struct variable *variable = variable_get(machine, part->text);
        if (!variable)
            return false;
        *items = variable->items;
        if (!all && machine->scope.dialect == DIALECT_ZSH) {
            select_zsh_items(machine, part->subscript, items);
            return true;
        }
        if (!all && part->subscript.len &&
            !str_to_int(str_slice(part->subscript, 1, part->subscript.len - 1), &index)) {
            *items = (struct values){ 0 };
            VEC_PUSH(machine->arena, items, value_unknown());
            return true;
        }
    }
    if (!all)
        *items = item_at(machine, *items, index);
    return true;
}

const struct part *parameter_follow(struct machine *machine, const struct part *part)
{
    const struct variable *pointer = variable_get(machine, part->text);
    struct str name = pointer && pointer->items.count ? str_of(pointer->items.items->text) : STR("");
    struct part *direct = ARENA_NEW(machine->arena, struct part);
    *direct = *part;
    direct->text = name.len && syntax_name_length(name) == name.len ? name : STR(UNKNOWN_NAME);
    return direct;
}

/* A secret keeps its name, unless a wildcard may take most of it away, as in ${DATABASE_URL##*@}. */
static struct value edited_unknown(struct machine *machine, struct value item, const struct part *part)
{
    struct value edited = value_unknown();
    if (is_secret_name(part->text) && !expand_whole(machine, part->operand).globs)
        edited.text = item.text;
    return edited;
}

struct value parameter_edit(struct machine *machine, struct value item, const struct part *part)
{
    bool may_vanish = item.may_vanish;
    if (part->operation.len && is_one_of(*part->operation.ptr, "#%/")) {
        if (item.unknown)
            item = edited_unknown(machine, item, part);
        else if (*part->operation.ptr == '/')
            item = replaced(machine, item.text, part);
        else
            item = trimmed(machine, item.text, part);
    }
    if (part->modifiers.len)
        item = zsh_modify(machine, item, part->modifiers);
    item.may_vanish = may_vanish;
    return item;
}
