// A Chat Completions server on loopback, whose every reply is written by the caller.

/** @import { Server, ServerResponse } from "node:http" */
/** @import { AddressInfo } from "node:net" */
import { EventEmitter, on, once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** Starts `server` on a free port, and gives its origin. @param {Server} server */
export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}`;
}

/** @param {Server} server */
export const close = (server) => server.close().closeAllConnections();

/** So that a test that goes wrong fails, and cleans up, where it would hang. */
export const PATIENCE_MS = 120_000;
let calls = 0;

/** One request, which waits until `end` answers it. */
class Step {
  #response;

  /** @param {any} body @param {ServerResponse} response */
  constructor(body, response) {
    this.body = body;
    this.#response = response.writeHead(200, { "Content-Type": "text/event-stream" });
  }

  /** @param {unknown} chunk */
  #send(chunk) {
    this.#response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  }

  /** @param {string} content */
  say(content) {
    this.#send({ choices: [{ delta: { content } }] });
    return this;
  }

  /** @param {[name: string, parameters: object][]} tools */
  end(...tools) {
    const tool_calls = tools.map(([name, parameters], index) => ({
      index,
      id: `call-${++calls}`,
      function: { name, arguments: JSON.stringify(parameters) },
    }));
    const usage = { prompt_tokens: 1200, completion_tokens: 80, cost: 0.0005 };
    this.#send({
      choices: [{ delta: { tool_calls }, finish_reason: tools.length ? "tool_calls" : "stop" }],
      usage,
    });
    this.#response.end("data: [DONE]\n\n");
  }
}

export async function scriptedModel() {
  const steps = new EventEmitter();
  const queue = on(steps, "step");
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") response.writeHead(404).end();
    else steps.emit("step", new Step(await json(request), response));
  });
  return {
    url: `${await listen(server)}/v1`,
    /** The next request. @returns {Promise<Step>} */
    async asked() {
      const timer = setTimeout(
        () => steps.emit("error", new Error("the model was not asked")),
        PATIENCE_MS,
      );
      return (await queue.next().finally(() => clearTimeout(timer))).value[0];
    },
    stop: () => close(server),
  };
}
