/* Steps that may fail. The usual pass numbers them, and each later pass has one or all of them fail. */
#include "shell/machine/machine.h"

bool step_fails(struct machine *machine, bool is_likely)
{
    struct failures *failures = &machine->failures;
    if (machine->script)
        return false;
    failures->steps++;
    return failures->chosen == failures->steps ||
           (failures->chosen == EVERY_STEP && (is_likely || failures->is_unlikely));
}

void step_matters(struct machine *machine, size_t step, bool is_likely)
{
    struct failures *failures = &machine->failures;
    if (!machine->script)
        VEC_PUSH(machine->arena, &failures->found, (struct fallible){ step, failures->risks, is_likely });
}

bool step_may_fail(struct machine *machine, bool is_likely)
{
    bool fails = step_fails(machine, is_likely);
    step_matters(machine, machine->failures.steps, is_likely);
    return fails;
}
