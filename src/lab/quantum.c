/* `telos lab quantum`. Two errors with one syndrome that differ by no stabilizer make a logical operator. */
#include "base/text/utf8.h"
#include "lab/trial.h"

#define MAX_QUBITS 64
#define MAX_STABILIZERS 256
#define MAX_STORED_ERRORS 2e6
#define MAX_TABLE_BITS 22 /* about twice as many slots */

struct pauli {
    uint64_t x, z;
};

/* Both members are linear in the error. */
struct effect_of_error {
    uint64_t syndrome;
    struct pauli rest; /* modulo the stabilizers */
};

struct code {
    size_t qubits, rank;
    struct pauli basis[MAX_QUBITS], pivots[MAX_QUBITS], generators[MAX_QUBITS];
    int phases[MAX_QUBITS];
    struct effect_of_error singles[MAX_QUBITS][3];
    struct slot {
        struct effect_of_error effect;
        bool used;
    } *slots;
    size_t slot_mask;
    struct pauli logical; /* zero until one is found */
};

static bool is_identity(struct pauli pauli)
{
    return !pauli.x && !pauli.z;
}

/* Without its phase. */
static struct pauli product(struct pauli a, struct pauli b)
{
    return (struct pauli){ a.x ^ b.x, a.z ^ b.z };
}

static bool anticommute(struct pauli a, struct pauli b)
{
    return __builtin_parityll((a.x & b.z) ^ (a.z & b.x));
}

/* An operator is i^phase X^x Z^z. */
static struct pauli reduce(const struct code *code, struct pauli pauli, int *phase)
{
    for (size_t i = 0; i < code->rank; i++)
        if ((pauli.x & code->pivots[i].x) | (pauli.z & code->pivots[i].z)) {
            *phase += code->phases[i] + 2 * __builtin_parityll(pauli.z & code->basis[i].x);
            pauli = product(pauli, code->basis[i]);
        }
    return pauli;
}

static uint64_t syndrome_of(const struct code *code, struct pauli error)
{
    uint64_t syndrome = 0;
    for (size_t i = 0; i < code->rank; i++)
        syndrome |= (uint64_t)anticommute(error, code->generators[i]) << i;
    return syndrome;
}

static bool read_pauli(struct str line, struct pauli *pauli, int *phase, size_t *qubits)
{
    *phase = str_skip(&line, STR("-")) ? 2 : 0;
    str_skip(&line, STR("+"));
    for (size_t i = 0; i < line.len; i++) {
        char letter = to_lower(line.ptr[i]);
        if (is_one_of(letter, " \t,;"))
            continue;
        if (!is_one_of(letter, "ixyz_") || *qubits == MAX_QUBITS)
            return false;
        pauli->x |= (uint64_t)is_one_of(letter, "xy") << *qubits;
        pauli->z |= (uint64_t)is_one_of(letter, "zy") << (*qubits)++;
        *phase += letter == 'y';
    }
    return *qubits > 0;
}

/* NULL, or the relation that it lacks to the others. One that they already generate adds nothing. */
static const char *add_stabilizer(struct code *code, struct pauli pauli, int phase)
{
    struct pauli reduced = reduce(code, pauli, &phase);
    if (syndrome_of(code, pauli))
        return "commutes with";
    if (is_identity(reduced))
        return phase % 4 ? "agrees in sign with" : NULL;
    code->generators[code->rank] = pauli;
    code->phases[code->rank] = phase % 4;
    code->pivots[code->rank] =
        (struct pauli){ reduced.x & -reduced.x, reduced.x ? 0 : reduced.z & -reduced.z };
    code->basis[code->rank++] = reduced;
    return NULL;
}

/* *fault says why the lines make no code. */
static bool read_code(struct arena *arena, const struct input *input, struct code *code, const char **fault,
                      struct err *err)
{
    size_t number = 0, count = 0;
    for (struct str rest = utf8_skip_bom(input->bytes), line; str_next_line(&rest, &line);) {
        struct pauli pauli = { 0 };
        size_t qubits = 0;
        int phase = 0;
        number++;
        if (!(line = str_trim(str_slice(line, 0, str_find(line, STR("#"))))).len)
            continue;
        if (!read_pauli(line, &pauli, &phase, &qubits) || (count && qubits != code->qubits) ||
            ++count > MAX_STABILIZERS)
            return fail(err, ERR_INPUT,
                        "%s:%zu: give at most %d lines of I, X, Y and Z, of one length up to %d", input->name,
                        number, MAX_STABILIZERS, MAX_QUBITS);
        code->qubits = qubits;
        const char *lacks = add_stabilizer(code, pauli, phase);
        if (lacks && !*fault)
            *fault = format(arena, "line %zu %s the lines before it", number, lacks);
    }
    return count || fail(err, ERR_INPUT, "%s has no stabilizers", input->name);
}

/* Looks for an error in the table with the same syndrome, and stores this one if asked. */
static void meet_error(struct code *code, struct effect_of_error effect, bool stores)
{
    size_t at = (size_t)(effect.syndrome * 0x9e3779b97f4a7c15 >> 36) & code->slot_mask;
    while (code->slots[at].used && code->slots[at].effect.syndrome != effect.syndrome)
        at = (at + 1) & code->slot_mask;
    struct slot *slot = &code->slots[at];
    struct pauli difference = product(slot->effect.rest, effect.rest);
    if (slot->used && !is_identity(difference))
        code->logical = difference;
    else if (stores)
        *slot = (struct slot){ effect, true };
}

/* Meets every error that has `more` further qubits, from qubit `from` on. */
static void try_errors(struct code *code, struct effect_of_error effect, size_t from, size_t more,
                       bool stores)
{
    if (!more) {
        meet_error(code, effect, stores);
        return;
    }
    for (size_t qubit = from; qubit < code->qubits && is_identity(code->logical); qubit++)
        for (const struct effect_of_error *one = code->singles[qubit]; one < code->singles[qubit] + 3;
             one++) {
            struct effect_of_error both = { effect.syndrome ^ one->syndrome,
                                            product(effect.rest, one->rest) };
            try_errors(code, both, qubit + 1, more - 1, stores);
        }
}

/* A table of the errors below `weight`, with room for the `errors` of that weight too. */
static void start_table(struct arena *arena, struct code *code, size_t weight, double errors)
{
    size_t bits = 1;
    while (bits < MIN(code->rank + 1, MAX_TABLE_BITS) && (double)((size_t)1 << bits) < 4 * errors)
        bits++;
    code->slot_mask = ((size_t)1 << bits) - 1;
    code->slots = ARENA_ARRAY(arena, struct slot, code->slot_mask + 1);
    for (size_t lower = 0; lower < weight; lower++)
        try_errors(code, (struct effect_of_error){ 0 }, 0, lower, true);
}

/* The distance if code->logical is then set, and otherwise the least that it can be. */
static size_t find_distance(struct arena *arena, struct code *code)
{
    double errors = 1;
    start_table(arena, code, 1, errors);
    for (size_t distance = 1;; distance++) {
        size_t weight = (distance + 1) / 2;
        bool stores = distance % 2 == 0;
        if (!stores)
            errors *= 3.0 * (double)(code->qubits - weight + 1) / (double)weight;
        else if (errors > MAX_STORED_ERRORS)
            return distance;
        else
            start_table(arena, code, weight, errors);
        try_errors(code, (struct effect_of_error){ 0 }, 0, weight, stores);
        if (!is_identity(code->logical))
            return distance;
    }
}

static void list_syndromes(struct trial *trial, struct code *code)
{
    struct json *syndromes = json_set_object(trial->results, "syndromes");
    for (size_t qubit = 0; qubit < code->qubits; qubit++)
        for (size_t kind = 0; kind < 3; kind++) {
            struct pauli error = { (uint64_t)(kind < 2) << qubit, (uint64_t)(kind > 0) << qubit };
            char bits[MAX_QUBITS + 1] = "";
            code->singles[qubit][kind] =
                (struct effect_of_error){ syndrome_of(code, error), reduce(code, error, &(int){ 0 }) };
            for (size_t i = 0; i < code->rank; i++)
                bits[i] = code->singles[qubit][kind].syndrome >> i & 1 ? '1' : '0';
            json_set_cstr(syndromes, format(trial->arena, "%c%zu", "XYZ"[kind], qubit), bits);
        }
}

bool quantum_compute(struct trial *trial, struct err *err)
{
    struct code *code = ARENA_NEW(trial->arena, struct code);
    const struct input *input = NULL;
    const char *fault = NULL;
    if (!trial_only(trial, "file", &input, err) || !read_code(trial->arena, input, code, &fault, err))
        return false;
    json_set_size(trial->results, "n", code->qubits);
    trial_check(trial, !fault, "%s", fault ? fault : "the stabilizers commute, and agree in sign");
    if (fault)
        return true;
    json_set_size(trial->results, "k", code->qubits - code->rank);
    json_set(trial->results, "distance", NULL);
    list_syndromes(trial, code);
    if (code->rank == code->qubits) {
        trial_check(trial, false, "it encodes a qubit");
        return true;
    }
    size_t distance = find_distance(trial->arena, code), wanted = (size_t)arg_int(trial->call, "distance");
    bool exact = !is_identity(code->logical);
    json_set_size(trial->results, exact ? "distance" : "distance_at_least", distance);
    json_set_size(trial->results, "correctable_weight", (distance - 1) / 2);
    if (wanted && (exact || distance >= wanted))
        trial_check(trial, distance >= wanted, "the distance is at least %zu", wanted);
    if (exact)
        trial_control(trial, !syndrome_of(code, code->logical), "a logical error goes undetected");
    else
        trial_conclude(trial, VERDICT_UNVERIFIABLE, "the distance is too large to find exactly");
    return true;
}
