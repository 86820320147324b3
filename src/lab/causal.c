/*
 * `telos lab causal`. A set adjusts if it holds no descendant of a causal path and separates exposure from
 * outcome in the moral graph of their ancestors, once the first edges of those paths are cut (van der Zander
 * et al., 2014).
 */
#include "lab/dag.h"
#include "lab/trial.h"

struct study {
    struct arena *arena;
    struct dag dag;
    size_t exposure, outcome;
    size_t size;                  /* of the moral graph: each node, and then a hub for each node's family */
    bool *barred;                 /* may not be in a set */
    bool *causal;                 /* lies on a directed path from the exposure to the outcome */
    struct node_list *neighbours; /* in the moral graph */
    size_t *stack;
    struct json *sets;
    size_t max_sets;
};

static void spread(const struct study *study, bool *marks, bool upward)
{
    size_t count = 0;
    for (size_t i = 0; i < study->dag.count; i++)
        if (marks[i])
            study->stack[count++] = i;
    while (count) {
        const struct variable *node = &study->dag.items[study->stack[--count]];
        VEC_EACH (next, upward ? &node->parents : &node->children)
            if (!marks[*next]) {
                marks[*next] = true;
                study->stack[count++] = *next;
            }
    }
}

static bool *marks_of(const struct study *study, struct arena *arena, const bool *from)
{
    bool *marks = ARENA_ARRAY(arena, bool, study->size);
    return from ? memcpy(marks, from, study->size) : marks;
}

static void find_barred(struct study *study)
{
    bool *below = marks_of(study, study->arena, NULL), *above = marks_of(study, study->arena, NULL);
    below[study->exposure] = above[study->outcome] = true;
    spread(study, below, false);
    spread(study, above, true);
    study->causal = below;
    for (size_t i = 0; i < study->dag.count; i++)
        below[i] = below[i] && above[i] && i != study->exposure;
    study->barred = marks_of(study, study->arena, study->causal);
    spread(study, study->barred, false);
    for (size_t i = 0; i < study->size; i++)
        study->barred[i] = study->barred[i] || i >= study->dag.count || study->dag.items[i].latent ||
                           i == study->exposure || i == study->outcome;
}

/* A minimal set holds only ancestors of the two, so one graph serves for all such sets. */
static void moralise(struct study *study, const bool *given)
{
    bool *kept = marks_of(study, study->arena, given);
    kept[study->exposure] = kept[study->outcome] = true;
    spread(study, kept, true);
    study->neighbours = ARENA_ARRAY(study->arena, struct node_list, study->size);
    for (size_t i = 0, hub = study->dag.count; i < study->dag.count; i++, hub++) {
        const struct node_list *parents = &study->dag.items[i].parents;
        for (size_t n = 0; kept[i] && n <= parents->count; n++) {
            size_t member = n < parents->count ? parents->items[n] : i;
            if (member == study->exposure && study->causal[i])
                continue;
            VEC_PUSH(study->arena, &study->neighbours[member], hub);
            VEC_PUSH(study->arena, &study->neighbours[hub], member);
        }
    }
}

/* What `start` reaches without entering a wall. *met, if wanted, is the walls that it touches. */
static bool *flood(const struct study *study, struct arena *arena, size_t start, const bool *walls, bool *met)
{
    bool *reached = marks_of(study, arena, NULL);
    reached[start] = true;
    study->stack[0] = start;
    for (size_t count = 1; count;) {
        const struct node_list *neighbours = &study->neighbours[study->stack[--count]];
        VEC_EACH (next, neighbours) {
            if (walls[*next] && met)
                met[*next] = true;
            if (walls[*next] || reached[*next])
                continue;
            reached[*next] = true;
            study->stack[count++] = *next;
        }
    }
    return reached;
}

static bool leaves_path_open(const struct study *study, const bool *set)
{
    return flood(study, study->arena, study->exposure, set, NULL)[study->outcome];
}

static bool adjusts(const struct study *study, const bool *set)
{
    for (size_t i = 0; i < study->dag.count; i++)
        if (set[i] && study->barred[i])
            return false;
    return !leaves_path_open(study, set);
}

static void add_set(struct study *study, const bool *set)
{
    struct strings names = { 0 };
    for (size_t i = 0; i < study->dag.count; i++)
        if (set[i])
            strings_add(study->arena, &names, study->dag.items[i].name);
    strings_sort_unique(&names);
    json_push(study->sets, json_new_list(study->arena, names.items));
}

/* Takata's listing of the minimal separators that leave `side` with the exposure and keep `fixed` away from
 * it. */
static void list_sets(struct study *study, const bool *side, const bool *fixed)
{
    AUTO(arena_release) struct arena arena = { 0 };
    bool *walls = marks_of(study, &arena, NULL), *border = marks_of(study, &arena, NULL),
         *set = marks_of(study, &arena, NULL);
    for (size_t i = 0; i < study->size; i++)
        walls[i] = !side[i] && !study->barred[i];
    if (flood(study, &arena, study->exposure, walls, border)[study->outcome])
        return;
    flood(study, &arena, study->outcome, border, set);
    bool *wider = flood(study, &arena, study->exposure, set, NULL),
         *now_fixed = marks_of(study, &arena, fixed);
    for (size_t i = 0; i < study->size; i++)
        if (wider[i] && fixed[i])
            return;
    if (study->sets->count <= study->max_sets)
        add_set(study, set);
    for (size_t i = 0; i < study->dag.count && study->sets->count <= study->max_sets; i++) {
        if (!set[i] || fixed[i])
            continue;
        wider[i] = true;
        list_sets(study, wider, now_fixed);
        wider[i] = false;
        now_fixed[i] = true;
    }
}

static int compare_sets(const void *left, const void *right)
{
    const struct json *a = ((const struct json_member *)left)->value,
                      *b = ((const struct json_member *)right)->value;
    int order = (int)a->count - (int)b->count;
    for (size_t i = 0; !order && i < a->count; i++)
        order = str_compare(json_str(json_at(a, i)), json_str(json_at(b, i)));
    return order;
}

static bool find_role(const struct trial *trial, const struct dag *dag, const char *role, size_t *number,
                      struct err *err)
{
    size_t marked = 0;
    if (arg_given(trial->call, role))
        return dag_find(dag, str_of(arg_text(trial->call, role)), number, err);
    for (size_t i = 0; i < dag->count; i++)
        if (equal(role, "exposure") ? dag->items[i].exposure : dag->items[i].outcome) {
            *number = i;
            marked++;
        }
    return marked == 1 || fail(err, ERR_USAGE, "give --%s, or mark one node so", role);
}

static bool read_study(struct trial *trial, struct study *study, struct err *err)
{
    const struct input *input = NULL;
    if (!trial_only(trial, "file", &input, err))
        return false;
    if (!dag_parse(study->arena, input->bytes, &study->dag, err))
        return fail_in(err, "%s", input->name);
    if (!find_role(trial, &study->dag, "exposure", &study->exposure, err) ||
        !find_role(trial, &study->dag, "outcome", &study->outcome, err))
        return false;
    study->size = 2 * study->dag.count;
    study->stack = ARENA_ARRAY(study->arena, size_t, study->size);
    return study->exposure != study->outcome ||
           fail(err, ERR_USAGE, "the exposure and the outcome must differ");
}

static bool read_given_set(const struct trial *trial, const struct study *study, bool *set, struct err *err)
{
    size_t number = 0;
    for (struct str rest = str_of(arg_text(trial->call, "adjust")), name; str_next(&rest, ',', &name);) {
        if (!dag_find(&study->dag, str_trim(name), &number, err))
            return false;
        set[number] = true;
    }
    return true;
}

/* Leaves the smallest of them in `set`, which starts empty. */
static void find_minimal_sets(struct trial *trial, struct study *study, bool *set)
{
    size_t number = 0;
    list_sets(study, set, set);
    json_set(trial->results, "minimal_sets", study->sets);
    json_set_bool(trial->results, "truncated", study->sets->count > study->max_sets);
    study->sets->count = MIN(study->sets->count, study->max_sets);
    VEC_SORT(study->sets, compare_sets);
    JSON_EACH (name, json_at(study->sets, 0))
        if (dag_find(&study->dag, name->text, &number, NULL))
            set[number] = true;
}

static void add_hidden_cause(struct study *study)
{
    size_t outcome_family = study->dag.count + study->outcome;
    VEC_PUSH(study->arena, &study->neighbours[study->exposure], outcome_family);
}

bool causal_compute(struct trial *trial, struct err *err)
{
    struct arena *arena = trial->arena;
    struct study study = { .arena = arena,
                           .sets = json_new_array(arena),
                           .max_sets = (size_t)arg_int(trial->call, "max_sets") };
    if (!read_study(trial, &study, err))
        return false;
    bool *set = marks_of(&study, arena, NULL);
    if (!read_given_set(trial, &study, set, err))
        return false;
    const char *outcome = study.dag.items[study.outcome].name;
    json_set_cstr(trial->results, "exposure", study.dag.items[study.exposure].name);
    json_set_cstr(trial->results, "outcome", outcome);
    find_barred(&study);
    moralise(&study, set);

    bool given = arg_given(trial->call, "adjust");
    if (!given)
        find_minimal_sets(trial, &study, set);
    bool has_set = given || study.sets->count, valid = has_set && adjusts(&study, set);
    if (given)
        json_set_bool(trial->results, "valid", valid);
    trial_check(trial, valid,
                has_set ? "the set blocks every biasing path, and no causal one"
                        : "some set of observed nodes adjusts");
    add_hidden_cause(&study);
    trial_control(trial, leaves_path_open(&study, set),
                  format(arena, "a hidden common cause of %s and the exposure defeats it", outcome));
    return true;
}
