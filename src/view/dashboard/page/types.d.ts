// What src/view/dashboard/views.c answers.

interface Cause {
  rule: string;
  reason: string;
  details: string[];
  more?: number;
}
interface Entry {
  ts: string;
  session_id: string;
  verb: string;
  status: string;
  subject: string;
  decision?: string;
  rules?: string[];
  exit_code?: number;
  outcome?: string;
  state?: string;
  turn?: number;
}
interface Session {
  name: string;
  modified_ms: number;
  receipts: number;
  host: string;
}
interface Hold {
  hold_id: string;
  session_id: string;
  created_at: string;
  review: { subject: string; cwd?: string; causes?: Cause[] };
}
interface Act {
  receipt_id: string;
  at: string;
  session_id: string;
  subject: string;
  undone: boolean;
  to_restore: number;
  changed: number;
  files: { path: string; state: string }[];
}
interface Run {
  fault?: string;
  slug: string;
  goal: string;
  status: string;
  iteration: number;
  max_iterations: number;
  asked: { id: string; text: string }[];
  criteria: { id: string; status: string; by: string; evidence: string | null }[] | null;
  checks: { name: string; command: string; status: string; output?: string }[] | null;
  history: { iteration: number; status: string; summary?: string; at: string }[];
}
interface Point {
  ts: string;
  subject: string;
  score: { verdict: string; composite_e4: number };
}
interface Verification {
  verdict: string;
  reason: string;
  session_id: string;
  sessions?: Verification[];
}
interface PassedOver {
  renderer: string;
  code: string;
  missing: string[];
  implemented: boolean;
}

interface Answers {
  pulse: { stamp: number; holds: number; project: string };
  sessions: { sessions: Session[]; total: number };
  log: { entries: Entry[]; truncated: boolean };
  holds: { holds: Hold[]; unlocked: boolean };
  decide: object;
  saved: { acts: Act[]; truncated: boolean };
  diff: { diff?: string; note?: string };
  undo: { to_restore: number };
  runs: { runs: Run[] };
  scores: { points: Point[] };
  replay: {
    n_total: number;
    n_changed: number;
    n_unverifiable: number;
    truncated: boolean;
    note?: string;
    changes: { subject: string | null; was: string; now: string; causes?: Cause[] }[];
  };
  verify: Verification;
  kernel: {
    verdict: string;
    claim: string;
    does_not_prove: string;
    checks: { check: string; verdict: string }[];
    picture: string;
    media_type: string;
    renderer: string;
    passed_over: PassedOver[];
    receipt_id: string;
  };
}

/** The part of WebGPU that the page probes. */
interface Gpu {
  requestAdapter(): Promise<{ limits: { maxBufferSize: number } } | null>;
}

type Child = Node | string | number | false | null | undefined;

interface View {
  title: string;
  about: string;
  /** Fills `root`. What it returns is called whenever a ledger has grown. */
  open(root: HTMLElement, argument: string): Promise<(() => Promise<void>) | undefined>;
}
