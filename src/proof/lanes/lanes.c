/* The table of these lanes. */
#include "proof/lanes/lanes.h"

const struct lane proof_lanes[] = {
    [LANE_ACTION] = {
        .name = "agent-action",
        .schema = AGENT_ACTION_SCHEMA,
        .required = "objective.claim objective.scope objective.success_criterion source_refs[+] "
                    "context_refs[] route.lane route.decided_by route.route_ref admission.action_id "
                    "admission.decision admission.policy_ref admission.authority_ref "
                    "admission.admitted_ordinal# action.action_id action.event_id action.tool_id "
                    "action.action_kind action.args_hash action.executed_ordinal# action.idempotency_key "
                    "side_effect.class side_effect.reversible? compensation.required? outputs[+] "
                    "artifacts{} final_status.state final_status.stop_reason",
        .check = action_check,
        .export = action_export,
    },
    [LANE_RESEARCH] = {
        .name = "research",
        .schema = "project-telos.research-proof-packet/v1",
        .required = "objective.claim objective.scope objective.statement objective.bounded? source_refs[+] "
                    "negative_fixture.id negative_fixture.description negative_fixture.body "
                    "negative_fixture.content_hash negative_fixture.control_outcome checks[+] "
                    "verdicts.overall promotion uncertainty[]",
        .check = research_check,
        .fill = research_fill,
        .export = research_export,
    },
    [LANE_VISUAL] = {
        .name = "visual",
        .schema = "project-telos.visual-proof-packet/v1",
        .required = "claim scope artifact.name artifact.digest artifact.kind artifact.samples{} "
                    "color.color_space color.transfer read_only? display_caveats[] "
                    "calibration_boundary.hardware_measurement_used? "
                    "calibration_boundary.physical_calibration_claim? measurements[]",
        .check = visual_check,
        .fill = visual_fill,
        .export = visual_export,
    },
    [LANE_OSCILLATOR] = {
        .name = "build",
        .schema = "project-telos.build-proof-packet/v1",
        .required = "claim scope receipt.source_id receipt.source_program receipt.source_digest "
                    "receipt.effect_class receipt.policy_summary receipt.backend_label "
                    "receipt.backend_maturity run.constants.mass# run.constants.stiffness# run.samples[] "
                    "invariant.name invariant.method invariant.value# invariant.unit invariant.tolerance# "
                    "drift.method drift.value# drift.tolerance# negative_fixture.id "
                    "negative_fixture.description negative_fixture.samples[] negative_fixture.drift_method "
                    "negative_fixture.conservation_tolerance# boundary_run.id boundary_run.description "
                    "boundary_run.samples[]",
        .check = oscillator_check,
        .fill = oscillator_fill,
        .export = conservation_export,
    },
    [LANE_BUILD] = {
        .name = "build",
        .schema = "telos.build-proof-packet/v1",
        .required = "claim scope invariant.name invariant.declared invariant.constants{} invariant.value# "
                    "drift.method drift.value# drift.tolerance# run.ref run.table "
                    "negative_fixture.description negative_fixture.table negative_fixture.drift#",
        .check = build_check,
        .export = conservation_export,
    },
    [LANE_WORKFLOW] = {
        .name = "workflow-ledger",
        .schema = "project-telos.native-control-ledger/v1",
        .required = "",
        .check = workflow_check,
        .bare = true,
    },
    [LANE_ACTION_RECEIPT] = {
        .name = "action-receipt",
        .schema = "project-telos.action-receipt/v1",
        .required = "",
        .check = action_receipt_check,
        .bare = true,
    },
    { 0 },
};
