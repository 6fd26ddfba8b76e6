// What the server sends. Fields that the page does not read are left out.

export interface Usage {
  input: number;
  output: number;
  cost?: number | null;
  is_estimate?: boolean;
  is_partial?: boolean;
}

export type MarkdownNode =
  | string
  | {
      tag: string;
      children?: MarkdownNode[];
      text?: string;
      lang?: string;
      href?: string;
      start?: number;
      display?: boolean;
    };

export interface Home {
  root: string | null;
  home: string | null;
  recent: string[];
  strategies: { name: string; description: string }[];
}

export interface Folders {
  path: string;
  parent: string | null;
  folders: { name: string; path: string; is_project: boolean }[];
  truncated: boolean;
}

export interface Project {
  root: string;
  name: string;
  model: string;
  models: string[];
  strategy: string | null;
  checks: string[];
  council: string[];
  limits: { cost: number | null; steps: number | null };
  trust: { withheld: string[]; text: string; digest: string } | null;
}

export interface Provider {
  name: string;
  variable: string;
  source: "environment" | "stored" | null;
  /** A stored key may lie unused behind one in the environment. */
  stored: boolean;
}

export interface Skills {
  skills: { name: string; description: string; origin: string }[];
  proposals: { id: string; skill: string; action: string; diff: string }[];
  problems: string[];
}

export interface Session {
  id: string;
  kind: "run" | "chat";
  title: string;
  root: string;
  started: number;
  status: string;
  strategy: string | null;
  usage: Usage | null;
  decision: "applied" | "discarded" | null;
}

export interface Question {
  id: string | number;
  kind: string;
  text: string;
  subject: string | null;
}

export interface Draft {
  text: string;
  reasoning: string;
  progress: string | null;
  proposed: { model: string; summary: string }[];
}

export interface State {
  kind: "run" | "chat";
  root: string;
  title: string;
  running: boolean;
  ours: boolean;
  activity: string | null;
  notices: { level: "info" | "warning"; text: string }[];
  error: string | null;
  decision: "applied" | "discarded" | null;
  questions: Question[];
  drafts: Record<string, Draft>;
  /** The rest are a chat's. This is a message that its trace does not hold yet. */
  queued: string | null;
  patch: string | null;
  assessment: Assessment | null;
  can_undo: boolean | null;
}

export interface Assessment {
  verdict: string;
  reason: string;
  evidence: Record<
    "fixed" | "broke" | "still_failing" | "unknown" | "flaky" | "model_written",
    string[]
  > & { unchanged: number };
  tests_changed: string[];
  hits: { path: string; line: number; message: string }[];
  blocked: string[];
}

export interface ToolCall {
  id: string;
  name: string;
  arguments: any;
}

export interface Proposal {
  model: string;
  text?: string;
  calls?: ToolCall[];
  fault?: string;
  agrees?: boolean;
}

export interface Deliberation {
  proposals: Proposal[];
  chosen: number;
  reason: string;
}

export interface Message {
  parts: { text?: string; reasoning?: { text: string } }[];
}

export interface Place {
  path: string;
  line: number;
}

export interface Finished {
  event: "finished";
  status: string;
  reason: string;
  patch: string;
  summary: string;
  usage: Usage;
  markdown?: MarkdownNode[];
  assessment?: Assessment | null;
}

export interface ToolFinished {
  event: "tool_finished";
  tool: string;
  result: { call_id: string; text: string; is_error: boolean };
  advice?: string[];
  failure?: string;
  spent?: [number, Usage];
}

export type RunEvent =
  | {
      event: "started";
      goal: string;
      strategy: string;
      checks: string[];
      sandbox: string;
      follows?: { feedback: string[] };
    }
  | { event: "resumed" }
  | { event: "warned"; message: string }
  | { event: "stage"; doing: string }
  | {
      event: "baseline";
      check: string;
      outcome: string | Record<string, string>;
      tests: number;
      failing: string[];
    }
  | { event: "assembled"; accounting: { tokens: number } }
  | { event: "suspected"; lines: Place[] }
  | { event: "consulted"; model: string; usage: Usage }
  | { event: "tried"; at: Place; text: string; passed: boolean }
  | { event: "assessed" | "amended"; assessment: Assessment }
  | Finished;

export type AgentEvent = { agent: string } & (
  | { event: "prompted"; by: string; message: Message }
  | { event: "asked"; model: string }
  | {
      event: "replied";
      reply: { message: Message; warnings?: string[]; deliberation?: Deliberation };
      spent: Usage;
      markdown?: MarkdownNode[];
    }
  | { event: "compacted"; tokens_before: number; tokens_after: number }
  | { event: "tool_started"; call: ToolCall }
  | ToolFinished
  | { event: "answered" | "recovered" }
  | { event: "halted"; spent: Usage }
);

export type ChatEvent =
  | { event: "chat_opened" | "switched"; model: string }
  | { event: "said"; text: string; mode: string }
  | {
      event: "turn_ended";
      status: string;
      reason: string;
      answer: string;
      files: string[];
      usage: Usage;
      markdown?: MarkdownNode[];
    }
  | { event: "refreshed"; edited: string[]; set_aside_diff: string; restored?: string[] }
  | { event: "rolled_back"; files: string[]; reason: string }
  | { event: "applied" | "discarded"; files: string[] }
  | { event: "undone"; what: string; files: string[] };

export type TraceLine = { at_ms: number } & (RunEvent | AgentEvent | ChatEvent);

/** A screen. It stops its work when the signal that it was given aborts. */
export interface View {
  element: HTMLElement;
  /** Takes the rest of the address, which can change while the screen stays. */
  show?: (part: string) => void;
}
