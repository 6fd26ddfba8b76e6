// Follows a session's stream, and takes it up again from the same place whenever it breaks.

/** @import { State, TraceLine } from "../types.js" */
import { ApiError, ofSession, report, request } from "./api.js";

/** The server sends a line every 15 seconds, so a longer silence is a dead connection. */
const SILENCE_MS = 40_000;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 3000;

/** @param {ReadableStream<BufferSource>} body @param {() => void} onBytes */
async function* lines(body, onBytes) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let begun = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    onBytes();
    const pieces = chunk.value.split("\n");
    pieces[0] = begun + pieces[0];
    begun = pieces.pop() ?? "";
    yield* pieces.filter(Boolean);
  }
}

/** @param {number} ms */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @param {AbortSignal} signal @param {boolean} wakesEarly */
async function untilSeen(signal, wakesEarly) {
  const done = new AbortController();
  await new Promise((resolve) => {
    const either = AbortSignal.any([signal, done.signal]);
    document.addEventListener("visibilitychange", resolve, { signal: either });
    if (wakesEarly) setTimeout(resolve, LONGEST_PAUSE_MS);
  });
  done.abort();
}

/**
 * Returns when `signal` aborts, and throws if the server refuses.
 * @param {string} id @param {AbortSignal} signal
 * @param {{ events: (events: TraceLine[]) => void, state: (state: State) => void }} listener
 */
export async function follow(id, signal, listener) {
  let cursor = 0;
  let wait = FIRST_PAUSE_MS;
  let isRunning = true;
  // A browser has six connections to a host, so tabs in the background give theirs up.
  const isAsleep = () => document.hidden;

  while (!signal.aborted) {
    const attempt = new AbortController();
    const either = AbortSignal.any([signal, attempt.signal]);
    let watchdog = 0;
    const onBytes = () => {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => attempt.abort(), SILENCE_MS);
    };
    document.addEventListener("visibilitychange", () => isAsleep() && attempt.abort(), {
      signal: either,
    });
    try {
      onBytes();
      const { body } = await request(
        "GET",
        ofSession(id, `events?after=${cursor}`),
        undefined,
        either,
      );
      for await (const line of body ? lines(body, onBytes) : []) {
        const message = JSON.parse(line);
        wait = FIRST_PAUSE_MS;
        if (message.state) {
          isRunning = message.state.running;
          listener.state(message.state);
          if (isAsleep()) break;
        } else if (message.events) {
          cursor = message.cursor;
          listener.events(message.events);
          // A long backlog must leave room for input.
          if (message.events.length > 100) await pause(0);
        }
      }
    } catch (error) {
      if (error instanceof ApiError && error.status >= 400 && error.status < 500) throw error;
    } finally {
      clearTimeout(watchdog);
      attempt.abort();
    }
    if (signal.aborted) return;
    if (isAsleep()) {
      // One that is at work looks in now and then, so that its title can say that Jig is waiting.
      await untilSeen(signal, isRunning);
    } else {
      report("offline");
      await pause(wait);
      wait = Math.min(2 * wait, LONGEST_PAUSE_MS);
    }
  }
}
