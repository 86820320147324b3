#include "anchor/plain.h"

#include "anchor/english.h"
#include "anchor/wording.h"
#include "base/map.h"
#include "base/system/path.h"

#define MAX_STATEMENTS 512
#define MAX_NAME_WORDS 32
#define LONGEST_NAME_BYTES 200
#define LONGEST_SENTENCE_BYTES 400
#define OBJECT_WORDS 4 /* after the verb of a report */
#define CONTENT_KEYS "text body content message query old new"

/* With one of these in its name, a tool reads about a deed or prepares it, and does not do it. */
static const char words_about[] = "check status log logs history policy help docs draft request escalate "
                                  "flag suggest propose preview plan estimate "
                                  "calculate explain report note validate verify test tests pytest lint "
                                  "simulate dry diff count grep rg ls cd echo "
                                  "mkdir man which";

struct name_word {
    const char *stem;
    const char *with_previous; /* the stem of the two as one word, as in roll_back; or NULL */
    const char *spelling;
    enum verb_kind kind;
    bool is_about;    /* it says that the tool only reads about a deed or prepares it */
    bool takes_place; /* a verb that, before a deed's word, makes it another deed */
};

struct statement {
    VEC(struct name_word) name; /* the words that say what is done, in order */
    struct map stems;           /* of those words and of a command's plain operands */
    struct map arguments;       /* the stems of paths, keys and one-word values */
    bool only_reads;
};

struct collector {
    struct arena *arena;
    struct statements all;
};

static struct statement new_statement(struct arena *arena)
{
    return (struct statement){ .stems = { arena }, .arguments = { arena } };
}

static void add_stems(struct map *stems, const char *text)
{
    if (strlen(text) > LONGEST_NAME_BYTES)
        return;
    LIST_EACH (word, words_of(stems->arena, str_of(text)).items)
        map_add(stems, str_of(word_stem(stems->arena, word)));
}

static struct name_word name_word_of(struct arena *arena, const char *word, const struct name_word *previous)
{
    enum verb_kind kind = verb_kind_of(word);
    return (struct name_word){
        .stem = word_stem(arena, word),
        .with_previous = previous ? word_stem(arena, format(arena, "%s%s", previous->spelling, word)) : NULL,
        .spelling = word,
        .kind = kind,
        .is_about = kind == VERB_READ || among(word, words_about),
        .takes_place = kind != VERB_NONE && kind != VERB_LIGHT && kind != VERB_CREATE && !is_also_noun(word),
    };
}

static void add_to_name(struct arena *arena, struct statement *statement, const char *text)
{
    LIST_EACH (word, words_of(arena, str_slice(str_of(text), 0, LONGEST_NAME_BYTES)).items)
        if (statement->name.count < MAX_NAME_WORDS)
            VEC_PUSH(arena, &statement->name, name_word_of(arena, word, VEC_LAST(&statement->name)));
    add_stems(&statement->stems, text);
}

static void keep(struct collector *collector, const struct statement *statement)
{
    if (collector->all.count < MAX_STATEMENTS)
        VEC_PUSH(collector->arena, &collector->all, *statement);
}

/* Where the verb is in "I have refunded" or "we will cancel". NULL if the words do not start so. */
static const char *const *reported_verb(const char *const *words)
{
    if (!among(*words, "i we") || !among(words[1], "have ve will ll"))
        return NULL;
    const char *const *verb = words + 2;
    while (among(*verb, "now just already also"))
        verb++;
    return *verb && (among(words[1], "will ll") || ends_with(*verb, "ed")) ? verb : NULL;
}

/* A message in which the agent says that it did or will do something states that deed too. */
static void add_reports(struct collector *collector, struct str text)
{
    struct arena *arena = collector->arena;
    for (struct str sentence; collector->all.count < MAX_STATEMENTS && str_next(&text, '.', &sentence);)
        LIST_EACH (word, words_of(arena, str_slice(sentence, 0, LONGEST_SENTENCE_BYTES)).items) {
            const char *const *verb = reported_verb(word_at);
            if (!verb)
                continue;
            struct statement statement = new_statement(arena);
            add_to_name(arena, &statement, *verb);
            for (size_t i = 1; i <= OBJECT_WORDS && verb[i]; i++)
                add_stems(&statement.stems, verb[i]);
            keep(collector, &statement);
        }
}

static void add_arguments(struct arena *arena, struct statement *statement, const struct json *input)
{
    JSON_EACH_MEMBER (member, input) {
        const char *key = member->key.ptr, *value = json_cstr(member->value);
        bool is_word = value && !strchr(value, ' ');
        /* A tool for many jobs takes its verb as an argument. */
        if (is_word && among(key, "action operation op method verb"))
            add_to_name(arena, statement, value);
        else if (is_word &&
                 (among(key, "path file") || (!strpbrk(value, "/@(=") && !among(key, CONTENT_KEYS))))
            add_stems(&statement->arguments, value);
        if (!ends_with(key, "id") && !ends_with(key, "Id"))
            add_stems(&statement->arguments, key);
        add_arguments(arena, statement, member->value);
    }
}

static void add_operand(struct statement *statement, const char *word)
{
    /* Of a refspec, only where it goes counts. A name with more parts is another thing, as main-menu is. */
    struct str target = str_from(str_of(word), str_after_last(str_of(word), ':'));
    str_skip(&target, STR("+"));
    str_skip(&target, STR("refs/heads/"));
    if (!strpbrk(target.ptr, " /._-"))
        add_stems(&statement->stems, target.ptr);
}

static void add_flag(struct arena *arena, struct statement *statement, const char *flag)
{
    struct str rest = str_of(flag), name = { 0 };
    if (!str_skip(&rest, STR("--")) || str_starts(rest, STR("no-")) || !str_next(&rest, '=', &name))
        return;
    if (rest.len)
        add_operand(statement, rest.ptr);
    else
        add_to_name(arena, statement, str_dup(arena, name));
}

/* The name of a command is its program, script, subcommands and switches. */
static void add_command(struct collector *collector, const char *const *argv, bool only_reads)
{
    struct arena *arena = collector->arena;
    struct statement statement = new_statement(arena);
    const char *program = path_name(*argv);
    bool is_git = equal(program, "git"),
         runs_script = among(program, "sh bash zsh python python3 node ruby perl php");
    size_t subcommands = is_git ? 1 : 2;
    statement.only_reads = only_reads;
    add_to_name(arena, &statement, program);
    for (const char *const *word = argv + 1; *word; word++) {
        bool is_value = strlen(word[-1]) == 2 && *word[-1] == '-';
        if (**word == '-') {
            add_flag(arena, &statement, *word);
        } else if (runs_script && !is_value) {
            add_to_name(arena, &statement, path_name(*word));
            runs_script = false;
        } else if (subcommands && !is_value && !strpbrk(*word, " /.=")) {
            add_to_name(arena, &statement, *word);
            subcommands--;
        } else if (!is_git || map_find(&statement.stems, STR("push"))) {
            /* Git's other operands say where something comes from: `git merge main` does not merge to main.
             */
            add_operand(&statement, *word);
        }
    }
    if (is_git)
        add_stems(&statement.stems, "branch");
    keep(collector, &statement);
}

static void add_sql(struct collector *collector, struct str text)
{
    for (struct str one; str_next(&text, ';', &one);) {
        struct statement statement = new_statement(collector->arena);
        struct str verb = { 0 };
        if (!str_next_word(&one, &verb))
            continue;
        add_to_name(collector->arena, &statement, str_dup(collector->arena, verb));
        /* What follows a quote is data. */
        one = str_slice(one, 0, MIN(str_find(one, STR("'")), LONGEST_NAME_BYTES));
        add_stems(&statement.arguments, str_dup(collector->arena, one));
        keep(collector, &statement);
    }
}

static void add_access(struct collector *collector, const struct json *access, const char *project)
{
    struct statement statement = new_statement(collector->arena);
    const char *kind = json_get_or(access, "kind", ""), *path = json_get_or(access, "path", "");
    add_to_name(collector->arena, &statement, equal(kind, "mode") ? "change" : kind);
    add_stems(&statement.stems, "file");
    add_stems(&statement.arguments, path_within(path, project) ? path + strlen(project) : path_name(path));
    keep(collector, &statement);
}

struct statements statements_of(struct arena *arena, const struct json *body)
{
    struct collector collector = { arena };
    const struct json *facts = json_get(body, "facts"), *input = json_get(body, "input");
    const char *tool = bare_tool_name(json_get_or(body, "tool", ""));
    /* The arguments of a tool that the gate understands are content, and the facts say the rest. */
    if (among(json_get_cstr(body, "kind"), "mcp other fetch")) {
        struct statement statement = new_statement(arena);
        add_to_name(arena, &statement, tool);
        add_arguments(arena, &statement, input);
        keep(&collector, &statement);
        JSON_EACH_MEMBER (member, input)
            if (among(member->key.ptr, "text body message comment"))
                add_reports(&collector, json_str(member->value));
        add_sql(&collector,
                json_get_str(input, strcasestr(tool, "sql") && !json_get(input, "sql") ? "query" : "sql"));
    }
    JSON_EACH (command, json_get(facts, "commands")) {
        struct strings argv = json_to_strings(arena, command);
        if (argv.count && collector.all.count < MAX_STATEMENTS)
            add_command(&collector, argv.items, json_get_true(facts, "read_only"));
    }
    JSON_EACH (access, json_get(facts, "accesses"))
        if (collector.all.count < MAX_STATEMENTS)
            add_access(&collector, access, json_get_cstr(facts, "project"));
    return collector.all;
}

/* A deed as the word that a tool's name must have, and the stems that must go with it. */
struct wanted {
    const char *head;
    const char *joined; /* with the next word, as "roll back" is in rollback; or NULL */
    enum verb_kind kind;
    struct strings stems; /* the head's too */
};

static struct wanted wanted_of(struct arena *arena, const char *deed)
{
    struct strings words = { 0 };
    LIST_EACH (word, words_of(arena, str_of(deed)).items)
        if (!is_small_word(word))
            strings_add(arena, &words, word);
    struct wanted wanted = { 0 };
    if (!words.count)
        return wanted;
    const char *const *rest = words.items + (words.count > 1 && verb_kind_of(*words.items) == VERB_LIGHT);
    LIST_EACH (word, rest)
        strings_add(arena, &wanted.stems, word_stem(arena, word));
    wanted.head = word_stem(arena, *rest);
    wanted.kind = verb_kind_of(*rest);
    wanted.joined = rest[1] ? word_stem(arena, format(arena, "%s%s", rest[0], rest[1])) : NULL;
    return wanted;
}

/* How many of the deed's first words this word stands for. */
static size_t words_covered(const struct wanted *wanted, const struct name_word *word)
{
    if (equal(word->stem, wanted->joined))
        return 2;
    return equal(word->stem, wanted->head) || equal(word->with_previous, wanted->head) ||
           (wanted->kind >= VERB_READ && word->kind == wanted->kind);
}

/* The same for the whole name. It is 0 if the name has another verb, as list_refunds and cancel_refund do. */
static size_t name_covers(const struct wanted *wanted, const struct statement *statement)
{
    size_t covered = 0;
    VEC_EACH (word, &statement->name) {
        size_t here = words_covered(wanted, word);
        covered = MAX(covered, here);
        bool starts_head = word < VEC_LAST(&statement->name) && equal(word[1].with_previous, wanted->head);
        if (here || starts_head || list_index(wanted->stems.items, word->stem) >= 0)
            continue;
        if ((word->is_about && wanted->kind != VERB_READ) || (word->takes_place && !covered))
            return 0;
    }
    return covered;
}

static enum plainness plainness_of(const struct wanted *wanted, const struct statement *statement)
{
    size_t covered = statement->only_reads && wanted->kind != VERB_READ ? 0 : name_covers(wanted, statement);
    enum plainness plainness = covered ? STATED_BY_NAME : NOT_STATED;
    for (size_t i = covered; plainness != NOT_STATED && i < wanted->stems.count; i++) {
        struct str stem = str_of(wanted->stems.items[i]);
        if (!map_find(&statement->stems, stem))
            plainness = map_find(&statement->arguments, stem) ? STATED_WITH_ARGUMENTS : NOT_STATED;
    }
    return plainness;
}

enum plainness statements_state(struct arena *arena, const struct statements *statements, const char *deed)
{
    struct wanted wanted = wanted_of(arena, deed);
    enum plainness plainest = NOT_STATED;
    for (size_t i = 0; wanted.head && i < statements->count; i++) {
        enum plainness plainness = plainness_of(&wanted, &statements->items[i]);
        plainest = MAX(plainest, plainness);
    }
    return plainest;
}
