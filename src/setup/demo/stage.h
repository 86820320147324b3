/* What the demo's chapters play on. After the first failure every step does nothing. */
#pragma once

#include "base/system/process.h"
#include "command/call.h"

#define DEMO_SESSION "demo"

struct stage {
    struct arena *arena;
    const char *home, *project;
    struct strings env;
    struct json *steps;
    bool failed;
    struct err err;
};

/* Starts a chapter. */
void stage_title(struct stage *stage, const char *title);
void stage_remark(struct stage *stage, const char *text);

/* Runs a shell command in the project, unseen. */
void stage_prepare(struct stage *stage, const char *script);

/* The owner starts a turn. */
void stage_prompt(struct stage *stage, const char *prompt);

/* The agent calls its shell tool: the hook decides, and only then does the command run. */
void stage_agent(struct stage *stage, const char *command, bool expect_allowed);

/* Shows `telos ARGS` with its summary. Any other exit status than the expected one fails the demo. */
void stage_telos(struct stage *stage, const char *const *args, int expected_status);

/* The same, as the agent's own command, which the hook sees first. */
void stage_agent_telos(struct stage *stage, const char *const *args, int expected_status);

/* The chapters, in order. */
void chapter_rewind(struct stage *stage);
void chapter_gate(struct stage *stage);
void chapter_run(struct stage *stage);
void chapter_ledger(struct stage *stage);
void chapter_proof(struct stage *stage);
